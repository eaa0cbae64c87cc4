"""Which parameter of a system goes on with the state that a save has under which name."""

from covey.ecs.external import is_lasting_resource
from covey.ecs.parameters import ChannelParameter, CommandsParameter, LocalParameter
from covey.ecs.system import SystemRunner
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.origins import is_engine
from covey.scene.loading.registry import name_in_files
from covey.scene.saves.logic import SystemState
from covey.schedule.coroutines import CoroutinesParameter


def is_engines(runner: SystemRunner) -> bool:
    return is_engine(runner.system.namespace.get("__name__"))


def is_saved_local(kind: type) -> bool:
    is_cache = is_engine(kind.__module__) and not DESCRIPTORS[kind].is_in_scenes
    return is_lasting_resource(kind) and not is_cache


def kinds_of(runner: SystemRunner) -> dict[str, str]:
    """What each parameter that has state is, as `Local[Score]`."""
    kinds = {}
    for name, each in runner.system.parameters.items():
        if isinstance(each, LocalParameter):
            kinds[name] = f"Local[{name_in_files(each.kind)}]"
        elif isinstance(each, ChannelParameter):
            kinds[name] = f"{each.channel.__name__}[{name_in_files(each.kind)}]"
        elif isinstance(each, CommandsParameter | CoroutinesParameter):
            kinds[name] = type(each).__name__.removesuffix("Parameter")
    return kinds


def saved_names(runner: SystemRunner, state: SystemState | None) -> list[str | None]:
    """The name in the save of each parameter, or None for one that has state and is new.

    They pair up by name, and those that are left by kind, where there is no choice.
    """
    if state is None:
        return list(runner.system.parameters)
    kinds = kinds_of(runner)
    new = {name: kind for name, kind in kinds.items() if state.kinds.get(name) != kind}
    left = {name: kind for name, kind in state.kinds.items() if kinds.get(name) != kind}
    renamed: dict[str, str | None] = {}
    for name, kind in new.items():
        offered = [old for old in left if left[old] == kind]
        is_sure = len(offered) == 1 == list(new.values()).count(kind)
        renamed[name] = offered[0] if is_sure else None
    return [renamed.get(name, None if name in left else name) for name in runner.system.parameters]
