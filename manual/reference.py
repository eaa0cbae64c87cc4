"""The public modules, and their pages in the API reference."""

import ast
import importlib.util
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(importlib.util.find_spec("covey").origin).parent.parent
# These have an `__all__`, but only Covey itself imports them.
INTERNAL = ("covey.cli", "covey.demos", "covey.tooling", "covey.jit.compiler.prelude")


def public_modules() -> dict[str, str]:
    """Return the name of each module that exports something, with its docstring."""
    return dict(sorted(_public_modules()))


def _public_modules() -> Iterator[tuple[str, str]]:
    for file in (SOURCES / "covey").rglob("*.py"):
        name = ".".join(file.relative_to(SOURCES).with_suffix("").parts).removesuffix(".__init__")
        source = file.read_text(encoding="utf-8")
        if "\n__all__" not in source or any(f"{name}.".startswith(f"{x}.") for x in INTERNAL):
            continue
        module = ast.parse(source)
        for statement in module.body:
            match statement:
                case ast.Assign([ast.Name("__all__")]) | ast.AnnAssign(ast.Name("__all__")):
                    if ast.literal_eval(statement.value):
                        yield name, ast.get_docstring(module) or ""


def module_page(name: str) -> str:
    return f"# {name}\n\n::: {name}\n"


def module_table(modules: dict[str, str]) -> str:
    rows = [
        f"| [`{name}`]({name}.md) | {summary_of(docstring)} |\n"
        for name, docstring in modules.items()
    ]
    return "\n| Module | Contents |\n|---|---|\n" + "".join(rows)


def summary_of(docstring: str) -> str:
    """Return the first paragraph of a docstring, on one line."""
    return " ".join(docstring.strip().split("\n\n")[0].split())
