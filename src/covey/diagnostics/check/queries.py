"""Queries that never had an entity."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from covey import Startup
from covey.diagnostics.check.finding import Finding, Severity, counted, listed, warning_if
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.places import is_users_class, last_name, names_in
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.plugin import component_types
from covey.tooling.world import QuerySpec, filled_parts

_LOADERS = ("scene", "tilemap", "gltf")  # With these packages, files make entities too.


class EmptyQueries(Inspection):
    """A short run with no player meets no boss. So the source is asked whether one could come."""

    code = "empty-query"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._empty: dict[Runnable, dict[str, QuerySpec]] = {}
        self._held: set[Any] = set()  # the types that some entity has had
        self._too_early: dict[tuple[Runnable, QuerySpec], Runnable] = {}
        self._wanted: set[Any] = set()

    def meet(self, runnable: Runnable) -> None:
        if runnable.is_users and not runnable.is_condition:
            self._empty[runnable] = dict(runnable.queries)
            self._wanted.update(*(spec.present for spec in runnable.queries.values()))

    def before(self, runnable: Runnable) -> None:
        for name, spec in list(self._empty.get(runnable, {}).items()):
            if len(self.watch.rows.matching(spec)):
                del self._empty[runnable][name]

    def after_commands(self, spawner: Runnable) -> None:
        """Only in Startup, since a later system may be there to clear up after a last round."""
        for runnable, queries in self._empty.items() if spawner.label == Startup else ():
            for spec in queries.values() if runnable.runs and runnable is not spawner else ():
                if len(self.watch.rows.matching(spec)):
                    self._too_early.setdefault((runnable, spec), spawner)

    def end_frame(self) -> None:
        self._held |= {each for each in self._wanted - self._held if filled_parts(self.world, each)}

    def findings(self) -> Iterator[Finding]:
        for runnable, queries in self._empty.items():
            for name, spec in queries.items() if runnable.runs else ():
                if reason := self._reason(runnable, spec):
                    yield self.finding(
                        reason[0],
                        self.sources.of_parameter(runnable.code, name),
                        runnable.name,
                        f"{spec} matched nothing in {counted(runnable.runs, 'run')} of "
                        f"{runnable.name}. {reason[1]}",
                        *reason[2:],
                        runs=runnable.runs,
                    )

    def _reason(self, runnable: Runnable, spec: QuerySpec) -> tuple[Severity, str, str, str] | None:
        needed = [kind for kind in spec.slots if kind in spec.present]
        spawn = f"commands.spawn({', '.join(f'{kind.__name__}()' for kind in needed)})"
        if spawner := self._too_early.get((runnable, spec)):
            cause = f"{spawner.name} spawns its entities, but those commands apply only later."
            example = f"app.add_systems(Startup, {runnable.name}, after={spawner.name})"
            return Severity.WARNING, cause, f"Order it after {spawner.name}.", example
        if runnable.is_one_off:
            return None
        has_files = not self._uses.imported.isdisjoint(_LOADERS)
        missing = [kind for kind in needed if kind not in self._held]
        unmade = [kind.__name__ for kind in missing if not self._may_be_made(kind)]
        if unmade:
            is_sure = not has_files and any(map(is_users_class, missing))
            cause = f"No entity had {listed(unmade, 'or')}, and no code that is in use makes one."
            return warning_if(is_sure), cause, "Spawn an entity that has all it asks for.", spawn
        if missing or not needed or self._may_come_together(needed, spec):
            return None
        names = listed(kind.__name__ for kind in needed)
        if spec.absent and len(self.watch.rows.matching(QuerySpec(tuple(needed), ()))):
            shunned = listed((kind.__name__ for kind in spec.slots if kind in spec.absent), "or")
            cause = f"Each entity with {names} also had {shunned}."
            return Severity.NOTE, cause, "See whether Without leaves out too much.", ""
        cause = f"There were entities with each of {names}, but none had all."
        fix = "Give one entity all of them, or use a query for each kind of entity."
        return warning_if(not has_files), cause, fix, spawn

    def _may_be_made(self, kind: Any) -> bool:
        makers = [cls for cls in component_types(self.world) if kind in _requirements(cls)] + [kind]
        return any(cls.__name__ in self._uses.made for cls in makers)

    def _may_come_together(self, needed: list[Any], spec: QuerySpec) -> bool:
        uses, names = self._uses, {kind.__name__ for kind in needed}
        if names & uses.inserted or {kind.__name__ for kind in spec.absent} & uses.removed:
            return True
        by_name = {cls.__name__: cls for cls in component_types(self.world)}
        for spawned in uses.spawned:
            given = [by_name[name] for name in spawned if name in by_name]
            kinds = {*given, *(each for cls in given for each in _requirements(cls))}
            if kinds >= spec.present and kinds.isdisjoint(spec.absent):
                return True
        return False

    @cached_property
    def _uses(self) -> "_Uses":
        return _Uses([tree for _, tree in self.sources.trees()])


def _requirements(cls: Any) -> list[Any]:
    found = list(cls.__schema__.options.requires)
    for each in found:
        found += [other for other in each.__schema__.options.requires if other not in found]
    return found


class _Uses:
    """What the source does with which names, outside the functions that nothing mentions."""

    def __init__(self, trees: list[ast.Module]) -> None:
        self.imported: set[str] = set()
        """The packages of Covey."""
        self.made: set[str] = set()
        self.inserted: set[str] = set()
        self.removed: set[str] = set()
        self.spawned: list[set[str]] = []
        mentions = Counter(name for tree in trees for name in names_in(tree))
        for statement in (statement for tree in trees for statement in tree.body):
            if not _is_dead(statement, mentions):
                self._read(statement)

    def _read(self, statement: ast.stmt) -> None:
        annotations = [getattr(node, "annotation", None) for node in ast.walk(statement)]
        in_types = {id(node) for each in annotations if each for node in ast.walk(each)}
        for node in ast.walk(statement):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                paths = [f"{start}{alias.name}.".split(".") for alias in node.names]
                self.imported.update(path[1] for path in paths if path[0] == "covey")
            elif isinstance(node, ast.Subscript):  # With[Boss] makes no Boss.
                in_types.update(map(id, ast.walk(node.slice)))
            elif isinstance(node, (ast.Name, ast.Attribute)) and id(node) not in in_types:
                self.made.add(last_name(node))  # It is called, or passed to something that may.
            elif isinstance(node, ast.Call):
                called, names = last_name(node.func), set(names_in(node))
                if called == "insert":
                    self.inserted |= names
                elif called == "remove":
                    self.removed |= names
                elif called in ("spawn", "spawn_batch"):
                    self.spawned.append(names)


def _is_dead(statement: ast.stmt, mentions: Counter[str]) -> bool:
    if not isinstance(statement, ast.FunctionDef) or statement.name == "create_app":
        return False
    may_register = any(set(names_in(each)) - {"compiled"} for each in statement.decorator_list)
    return not (may_register or mentions[statement.name])
