"""A call on the container of a field does the same compiled and interpreted."""

BAG = """
@dataclass(order=True)
class Job:
    rank: int
    notes: list[str]

class Bag(Component):
    items: list[int] = field(default_factory=lambda: [1, 2])
    none: list[int] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=list)
    recent: deque[int] = field(default_factory=deque)
    ring: deque[int] = field(default_factory=lambda: deque([1, 2]))
    seen: set[int] = field(default_factory=set)
    table: dict[int, int] = field(default_factory=dict)
    tally: Counter[int] = field(default_factory=Counter)
    jobs: list[Job] = field(default_factory=list)
    frontier: list[tuple[float, int]] = field(default_factory=list)

class Turn(Resource):
    count: int = 0

def set_up(app):
    app.world.spawn(Bag())
"""
WATCHED_BAG = f"""{BAG}
    app.add_systems(Last, report)

def report(changed: Query[Bag, Changed[Bag]]):
    print(len(list(changed)))
"""


def test_an_iterator_sees_the_field_that_it_fills(same):
    script = """
def failing():
    yield 5
    raise KeyError

def run(bags: Query[Mut[Bag]]):
    for bag in bags:
        bag.items.extend(each for each in (3, 3, 1) if each not in bag.items)
        bag.seen.update(len(bag.seen) for _ in range(2))
        bag.table.update((len(bag.table), 1) for _ in range(2))
        bag.ring.extendleft(len(bag.ring) for _ in range(2))
        for fill in (bag.items.extend, bag.recent.extend, bag.recent.extendleft):
            try:
                fill(failing())
            except KeyError:
                pass
        print(bag.items, bag.seen, bag.table, bag.recent, bag.ring)
"""
    assert same(BAG + script) == [
        "[1, 2, 3, 5] {0, 1} {0: 1, 1: 1} deque([5, 5]) deque([3, 2, 1, 2])"
    ]


def test_an_assignment_past_the_end_of_a_nested_list_says_so(same):
    script = """
def run(bags: Query[Mut[Bag]]):
    for bag in bags:
        bag.rows[0] = [1]
"""
    [line] = same(BAG + script, may_raise=True)
    assert line.startswith("raised IndexError list assignment index out of range")


def changes_by(same, calls):
    """The calls that count as a change, when each is made in a frame of its own."""
    cases = "".join(f"        if turn.count == {n + 1}: {c}\n" for n, c in enumerate(calls))
    script = f"""
def run(bags: Query[Mut[Bag]], turn: Local[Turn]):
    for bag in bags:
{cases}    turn.count += 1
"""
    _, *counts = same(WATCHED_BAG + script, frames=len(calls) + 1)
    return [call for call, count in zip(calls, counts, strict=True) if count == "1"]


def test_a_call_that_has_nothing_to_do_is_no_change(same):
    calls = """
        bag.items.sort() ;; bag.items.sort(key=abs) ;; bag.items.extend([]) ;; bag.none.clear()
        bag.items.extend(n for n in bag.none) ;; bag.none.reverse() ;; bag.none.extend(bag.none)
        del bag.items[5:] ;; del bag.items[5::2] ;; bag.items[1:1] = [] ;; bag.none[::2] = []
        bag.recent.rotate() ;; bag.ring.rotate(0) ;; bag.ring.rotate(-2) ;; bag.recent.clear()
        bag.recent.reverse() ;; bag.ring.extendleft([]) ;; bag.ring.extend(bag.recent)
        bag.seen.discard(1) ;; bag.seen.clear() ;; bag.seen.update([])
        bag.seen.difference_update([1]) ;; bag.seen.intersection_update([1])
        bag.seen.symmetric_difference_update([]) ;; bag.table.pop(1, 0) ;; bag.table.update({})
        bag.table.clear() ;; bag.tally.update([]) ;; bag.tally.subtract([]) ;; del bag.tally[1]
        heapq.heapify(bag.none) ;; heapq.heappushpop(bag.items, 0)
    """
    assert (
        changes_by(same, [c.strip() for c in calls.strip().replace(";;", "\n").split("\n")]) == []
    )


def test_a_call_is_a_change_only_the_first_time_if_it_then_has_nothing_to_do(same):
    calls = ["bag.seen.add(1)", "bag.seen.update([1, 2])", "bag.table.setdefault(1, 2)"]
    calls += ["bag.items.sort(reverse=True)", "bag.seen.discard(1)", "bag.table.pop(1, 0)"]
    calls += ["bag.seen.clear()", "bag.ring.clear()", "del bag.items[1:]", "bag.items.clear()"]
    assert changes_by(same, [call for call in calls for _ in range(2)]) == calls


def test_an_assignment_is_a_change_and_so_is_a_step_that_is_taken_back(same):
    calls = ["bag.items[0] = 1", "bag.items[:] = [1, 2]", "bag.table[1] = 1", "bag.table[1] = 1"]
    calls += ["bag.items.append(3); bag.items.pop()", "bag.ring.rotate()", "bag.items.reverse()"]
    calls += ["heapq.heappush(bag.none, 1); heapq.heappop(bag.none)"]
    assert changes_by(same, calls) == calls


def test_heapq_stores_a_copy_at_once(same):
    script = """
from heapq import heappush

def run(bags: Query[Mut[Bag]]):
    for bag in bags:
        job = Job(1, [])
        for add in (heappush, heapq.heappush, heapq.heapreplace, heapq.heappushpop):
            add(bag.jobs, job)
            job.rank += 1
            job.notes.append("x")
        print([(each.rank, len(each.notes)) for each in bag.jobs])
        heappush(bag.frontier, (0, 7))
        print(heapq.heappop(bag.frontier))
"""
    assert same(BAG + script) == ["[(3, 2), (4, 3)]", "(0.0, 7)"]
