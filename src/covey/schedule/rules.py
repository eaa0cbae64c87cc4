"""The rules about pairs of systems. A set of systems is a bit mask, by order of registration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs import mistakes
from covey.ecs.system import name_of_system
from covey.schedule.entry import SystemEntry, key_of
from covey.schedule.options import SystemSet

# The strengths, strongest first. An even one only cancels those that follow.
NAMED, ANY_ORDER, BY_TYPE, ANY_ORDER_BY_TYPE, INFERRED = range(1, 6)


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


@dataclass(frozen=True)
class Rule:
    """A rule that each of `earlier` runs before each of `later`; or, if it cancels, need not."""

    strength: int
    earlier: int
    later: int
    wording: str  # with {earlier} and {later}


def rules_of(
    entries: Sequence[SystemEntry], chains: Sequence[tuple[int, int]], infer: bool
) -> list[Rule]:
    """Systems that say the same share one rule, which keeps the work for large sets linear."""
    named: dict[Any, int] = defaultdict(int)
    readers: dict[Any, int] = defaultdict(int)
    writers: dict[Any, int] = defaultdict(int)
    holders: dict[tuple[str, Any, SystemSet | None], int] = defaultdict(int)
    targets: dict[Any, Any] = {}
    for at, entry in enumerate(entries):
        for key in entry.keys():  # noqa: SIM118
            named[key] |= 1 << at
        for claim in entry.claims():
            if claim.role in ("component", "resource", "event"):
                writers[claim.kind] |= claim.writes << at
                # To write is also to read, but a sender of events sees none of them.
                readers[claim.kind] |= (claim.role != "event" or not claim.writes) << at
        for source in entry.sources:
            for option, target in source.options.rules:
                holders[option, key_of(target), source.of_set] |= 1 << at
                targets[key_of(target)] = target
    rules = [Rule(NAMED, *link, "they are in that order in a chain") for link in chains]
    for (option, key, of_set), own in holders.items():
        by_type = option.endswith("_of")
        others = (readers if "readers" in option else writers)[key] if by_type else named[key]
        if by_type and of_set is not None:
            others &= ~own  # A set goes before or after the others, and not itself.
        holder = "{later}" if option.startswith("after") else "{earlier}"
        holder = holder if of_set is None else _escaped(of_set)
        wording = f"{holder} has {option}={_escaped(targets[key])}"
        strength = (BY_TYPE if by_type else NAMED) + option.startswith("any_order")
        sides = (others, own) if option.startswith("after") else (own, others)
        rules.append(Rule(strength, *sides, wording))
    for kind in writers if infer else ():
        wording = f"infer_order, as {{earlier}} writes {_escaped(kind)} and {{later}} uses it"
        rules.append(Rule(INFERRED, writers[kind], readers[kind], wording))
    return [rule for rule in rules if rule.earlier and rule.later]


def _escaped(target: Any) -> str:
    is_named = isinstance(target, (type, SystemSet))
    text = mistakes.name_of(target) if is_named else name_of_system(target)
    return text.replace("{", "{{").replace("}", "}}")
