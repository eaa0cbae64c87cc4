"""Finds where a package reaches into another. Run it with the names of packages to list that."""

import ast
import functools
import sys
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
CORE = {"math", "resumable", "reflect", "ecs", "schedule", "jit", "app", "plugin", "scripting"}
ASSEMBLY = {"", "__main__", "defaults"}  # `covey` itself is made from these.
STORAGE = {"assets", "scene"}
TOOLS = {"diagnostics", "replay", "reloading", "remote", "editor", "sweep", "cli"}
INTERFACE_OF_TOOLS = "tooling"
NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}
OF_WGPU = {"_release", "_texture"}  # render/surface.py says why it needs them.


def module_of(file):
    return ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


def package_of(module):
    return (module + ".").split(".")[1]


@functools.cache
def trees():
    files = sorted([*SOURCE.glob("covey/**/*.py"), *SOURCE.glob("covey/**/*.pyi")])
    return {file: ast.parse(file.read_text(encoding="utf-8")) for file in files}


@functools.cache
def exports():
    """The `__all__` of each module that has one."""
    return {
        module_of(file): set(ast.literal_eval(node.value))
        for file, tree in trees().items()
        for node in tree.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    }


def features():
    packages = {package_of(module_of(file)) for file in trees()}
    return sorted(packages - CORE - STORAGE - TOOLS - ASSEMBLY - {INTERFACE_OF_TOOLS})


def private_imports(tree, package):
    """Yields the line and the name of each import that another package does not export."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            pairs = [(each.name, None) for each in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            pairs = [(node.module, each.name) for each in node.names]
        else:
            continue
        for module, name in pairs:
            if module.split(".")[0] != "covey" or package_of(module) == package:
                continue
            is_for_tools = package_of(module) == INTERFACE_OF_TOOLS
            whole = module if name is None else f"{module}.{name}"
            is_exported = name in exports().get(module, ()) or whole in exports()
            if not is_exported or (is_for_tools and package not in TOOLS):
                yield node.lineno, whole


def defined_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and is_own(node):
            yield node.attr


def is_own(attribute):
    return ast.unparse(attribute.value) in ("self", "cls")


@functools.cache
def owners():
    """The packages that define each name."""
    found = defaultdict(set)
    for file, tree in trees().items():
        for name in defined_names(tree):
            found[name].add(package_of(module_of(file)))
    return found


def private_attributes(tree, package):
    """Yields the line and the name of each underscore attribute that only others define."""
    own = set(defined_names(tree)) | (OF_WGPU if package == "render" else set())
    for node in ast.walk(tree):
        name = node.attr if isinstance(node, ast.Attribute) else ""
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("attr"):
            name = str(getattr(node.args[1], "value", "")) if node.args[1:] else ""
        is_private = name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLES
        if is_private and name not in own and owners()[name] and package not in owners()[name]:
            yield node.lineno, name


def breaches(package, *finders):
    return [
        f"{file.relative_to(SOURCE)}:{line}: {name}"
        for file, tree in trees().items()
        if package_of(module_of(file)) == package
        for find in finders or (private_imports, private_attributes)
        for line, name in find(tree, package)
    ]


if __name__ == "__main__":
    for package in sys.argv[1:] or features():
        print(*breaches(package), sep="\n")
