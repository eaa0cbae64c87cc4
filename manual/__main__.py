"""Builds the site into build/manual/site, and fails on a broken link or any other warning.

python3 run.py python -m manual
"""

import json
import shutil
import subprocess
import sys

from manual import ROOT
from manual.gallery import examples
from manual.pages import reading_order, site_files, site_path
from manual.reference import module_page, module_table, public_modules

BUILD = ROOT / "build" / "manual"


def main() -> int:
    modules = public_modules()
    files = site_files()
    files |= {f"reference/{name}.md": module_page(name).encode() for name in modules}
    files["reference/index.md"] += module_table(modules).encode()
    files["site.css"] = (ROOT / "manual" / "site.css").read_bytes()

    guide = [
        {part: [{title: path} for title, path in pages.items()]}
        for part, pages in reading_order().items()
    ]
    programs = [{each.path.name: site_path(each.path)} for each in examples()]
    reference = [{name: f"reference/{name}.md"} for name in modules]
    navigation = [
        {"Home": "index.md"},
        {"Guide": guide},
        {"Examples": ["examples/index.md", *programs]},
        {"Reference": ["reference/index.md", *reference]},
    ]

    shutil.rmtree(BUILD, ignore_errors=True)
    for path, content in files.items():
        file = BUILD / "docs" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    settings = {"INHERIT": "../../manual/site.yml", "nav": navigation}
    (BUILD / "mkdocs.yml").write_text(json.dumps(settings), encoding="utf-8")
    command = [sys.executable, "-m", "zensical", "build", "--strict"]
    return subprocess.run(command, cwd=BUILD).returncode


if __name__ == "__main__":
    sys.exit(main())
