"""Turns pages that are written for GitHub into the site's pages.

The site holds only docs/. So a file or folder that a page links to outside docs/ gets a page that
shows its source, and the link is pointed at that page.
"""

import posixpath
import re
from pathlib import Path

from manual import DOCS, ROOT
from manual.gallery import EXAMPLES, Example, gallery_page, source_files

CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\((?P<target>[^)\s]+)\)", re.M | re.S)
PICTURE_SUFFIXES = {".png", ".svg", ".webp", ".jpg", ".gif"}
LANGUAGES = {".py": "python", ".pyx": "cython", ".pxd": "cython", ".toml": "toml", ".wgsl": "wgsl"}


def reading_order() -> dict[str, dict[str, str]]:
    """Return the parts of the guide in docs/index.md, each with its pages' titles and paths."""
    text = (DOCS / "index.md").read_text(encoding="utf-8")
    parts = re.findall(r"^### (.*?)\n(.*?)(?=^#|\Z)", text, re.M | re.S)
    return {part: dict(re.findall(r"^- \[(.*?)\]\((.*?)\)", lines, re.M)) for part, lines in parts}


def site_path(source: Path) -> str:
    """Return where a file or folder of the repository lies among the site's pages."""
    if source.is_relative_to(DOCS):
        return source.relative_to(DOCS).as_posix()
    if source == EXAMPLES:
        return "examples/index.md"
    name = source.relative_to(ROOT).as_posix()
    if source.parent == EXAMPLES:
        return f"{name.removesuffix('.py')}.md"
    # Names with a leading dot or underscore would be hidden, and a README would be an index.
    name = f"source/{re.sub(r'[^A-Za-z0-9]+', '-', name.lower()).strip('-')}"
    return name + (source.suffix if source.suffix in PICTURE_SUFFIXES else ".md")


def site_files() -> dict[str, bytes]:
    """Return all of docs/, and all that it leads to, by their paths in the site."""
    files: dict[str, bytes] = {}
    waiting = [EXAMPLES, *(each for each in DOCS.rglob("*") if each.is_file())]
    while waiting:
        source = waiting.pop()
        if (path := site_path(source)) in files:
            continue
        if path.endswith(".md"):
            page, targets = convert(markdown_of(source), source)
            files[path] = page.encode()
            waiting += targets
        else:
            files[path] = source.read_bytes()
    return files


def markdown_of(source: Path) -> str:
    if source == EXAMPLES:
        return gallery_page()
    if source.suffix == ".md":
        return source.read_text(encoding="utf-8")
    blocks = [f"# `{source.relative_to(ROOT).as_posix()}`"]
    if source.parent != EXAMPLES:
        blocks.insert(0, "---\nsearch:\n  exclude: true\n---")
    else:
        example = Example(source)
        blocks.append(example.summary)
        if example.drawing_script:
            picture = posixpath.relpath(example.picture.as_posix(), _folder(source).as_posix())
            blocks.append(f"![What the example draws]({picture})")
    for file in source_files(source):
        if file != source:
            blocks.append(f"## `{file.relative_to(source).as_posix()}`")
        language, code = LANGUAGES.get(file.suffix, "text"), file.read_text(encoding="utf-8")
        blocks.append(f"```{language}\n{code.rstrip()}\n```")
    return "\n\n".join(blocks) + "\n"


def convert(markdown: str, source: Path) -> tuple[str, list[Path]]:
    """Return a page as the site needs it, and the files and folders that it links to."""
    targets = []

    def replace(match: re.Match[str]) -> str:
        if match["target"] is None:
            # In a table, GitHub needs a bar in code escaped, and the site would show the escape.
            in_table = markdown.startswith("|", markdown.rfind("\n", 0, match.start()) + 1)
            return match[0].replace(r"\|", "|") if in_table else match[0]
        path, mark, anchor = match["target"].partition("#")
        if not path or ":" in path:
            return match[0]
        target = (_folder(source) / path).resolve()
        if not target.exists():
            raise FileNotFoundError(f"{source} links to {path}, which does not exist.")
        targets.append(target)
        link = posixpath.relpath(site_path(target), posixpath.dirname(site_path(source)) or ".")
        return f"]({link}{mark}{anchor})" if target.suffix == ".md" else f"]({link})"

    return CODE_OR_LINK.sub(replace, markdown), targets


def _folder(source: Path) -> Path:
    return source if source.is_dir() else source.parent
