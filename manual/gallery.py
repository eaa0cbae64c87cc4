"""The examples, and the page that shows them all."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

from manual import DOCS, ROOT
from manual.reference import summary_of

EXAMPLES = ROOT / "examples"
PICTURES = DOCS / "pictures" / "examples"


@dataclass(frozen=True)
class Example:
    """A program in examples/, or a folder there that holds a whole project."""

    path: Path

    @property
    def picture(self) -> Path:
        return PICTURES / f"{self.path.stem}.webp"

    @property
    def drawing_script(self) -> Path | None:
        """The example's first program that uses `DefaultPlugins`, if it has one."""
        scripts = (each for each in self._scripts if not each.name.startswith("test_"))
        return next((each for each in scripts if b"DefaultPlugins(" in each.read_bytes()), None)

    @property
    def summary(self) -> str:
        """The first paragraph of the folder's README, or else of the program's docstring."""
        readme = self.path / "README.md"
        if readme.is_file():
            prose = re.sub(r"\A#.*", "", readme.read_text(encoding="utf-8"))
            return re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", summary_of(prose))
        script = self.drawing_script or self._scripts[0]
        return summary_of(ast.get_docstring(ast.parse(script.read_bytes())) or "")

    @property
    def _scripts(self) -> list[Path]:
        return [each for each in source_files(self.path) if each.suffix == ".py"]


def source_files(path: Path) -> list[Path]:
    """Return a file itself, or the files of code in a folder, less what a build has left."""
    if path.is_file():
        return [path]
    return sorted(
        each
        for each in path.rglob("*")
        if each.suffix in {".py", ".pyx", ".pxd", ".wgsl", ".toml"}
        and not any(part == "build" or part[0] == "." for part in each.relative_to(path).parts)
    )


def examples() -> list[Example]:
    return [Example(path) for path in sorted(EXAMPLES.glob("[!._]*")) if source_files(path)]


def gallery_page() -> str:
    """Return the page as Markdown, with links that start from examples/."""
    cards, rows = [], []
    for example in examples():
        link = f"[{example.path.name}]({example.path.name})"
        if example.drawing_script:
            picture = f"![{example.path.stem}](../{example.picture.relative_to(ROOT).as_posix()})"
            cards.append(
                f"-   [{picture}]({example.path.name})\n\n    **{link}**\n\n    {example.summary}\n"
            )
        else:
            rows.append(f"| {link} | {example.summary} |")
    return "\n".join(
        [
            "# Examples\n",
            "Each example is a short program about one concept. It needs no window, and its",
            "docstring states what it prints. To run one in a clone of Covey, give its path:",
            "`python3 run.py python examples/world.py`.\n",
            "## Examples that draw\n",
            '<div class="grid cards gallery" markdown>\n',
            *cards,
            "</div>\n",
            "## Examples that print\n",
            "| Example | What it shows |\n|---|---|",
            *rows,
        ]
    )
