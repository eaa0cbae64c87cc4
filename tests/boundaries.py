"""Finds where a package reaches into another. Run it with the names of packages to list that."""

import ast
import functools
import sys
from collections import defaultdict
from pathlib import Path

from covey.tooling.attributes import USED_BY_TOOLS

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
            if package in TOOLS and package_of(module) in TOOLS:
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
    return getattr(attribute.value, "id", "") in ("self", "cls")


def is_private(name):
    return (
        name.startswith("_")
        and name != "_"
        and not name.endswith("__")
        and name not in NAMED_TUPLES
    )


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
        if (
            is_private(name)
            and name not in own
            and owners()[name]
            and package not in owners()[name]
        ):
            yield node.lineno, name


def attributes_of_engine(tree, package):
    """Yields the line and the name of what may be an underscore attribute of a lower layer.

    Any string counts, since a tool also replaces attributes by their names.
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            name, is_local = node.attr, is_own(node) and package in owners()[node.attr]
        elif isinstance(node, ast.Constant):
            name, is_local = str(node.value), False
        else:
            continue
        if is_private(name) and not is_local and owners()[name] - TOOLS - {"demos"}:
            yield node.lineno, name


@functools.cache
def engine_classes():
    below = {package_of(module_of(file)) for file in trees()} - TOOLS - {"demos"}
    tops = [node for tree in trees_of(*below).values() for node in tree.body]
    return {node.name: node for node in tops if isinstance(node, ast.ClassDef)}


def inherited_names(cls):
    for base in filter(None, (engine_classes().get(ast.unparse(each)) for each in cls.bases)):
        yield from defined_names(base)
        yield from inherited_names(base) if base is not cls else ()


def inherited_attributes(tree):
    """Yields the underscore members of a lower layer's class that a subclass uses or overrides."""
    for cls in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        names = {node.name for node in cls.body if isinstance(node, ast.FunctionDef)}
        names |= {n.attr for n in ast.walk(cls) if isinstance(n, ast.Attribute) and is_own(n)}
        for name in sorted(filter(is_private, names.intersection(inherited_names(cls)))):
            yield cls.lineno, name


def declared_attributes():
    return {name for names in USED_BY_TOOLS.values() for name in names.split()}


def undeclared_attributes(tree, package):
    own, declared = set(defined_names(tree)), declared_attributes()
    found = [each for each in attributes_of_engine(tree, package) if each[1] not in own]
    return [each for each in (*found, *inherited_attributes(tree)) if each[1] not in declared]


def trees_of(*packages):
    return {file: tree for file, tree in trees().items() if package_of(module_of(file)) in packages}


def breaches(package):
    attributes = undeclared_attributes if package in TOOLS else private_attributes
    return [
        f"{file.relative_to(SOURCE)}:{line}: {name}"
        for file, tree in trees_of(package).items()
        for find in (private_imports, attributes)
        for line, name in find(tree, package)
    ]


if __name__ == "__main__":
    for package in sys.argv[1:] or [*features(), *sorted(TOOLS)]:
        print(*breaches(package), sep="\n")
