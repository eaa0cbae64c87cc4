"""Random programs of containers, text, functions and fields do the same compiled and interpreted.

COVEY_TEST_SEEDS=100:500 tries other seeds.
"""

import pytest

from .writing import Writer, seeds

HEAD = """
class Spent(Exception): ...

class Fuel:
    def __init__(self):
        self.left = 30

    def burn(self):
        self.left -= 1
        if self.left < 0:
            raise Spent(f"{self.left} left")

@dataclass(order=True)
class Item:
    name: str
    count: int = 1
    marks: list[int] = dataclasses.field(default_factory=list)

class Spot(NamedTuple):
    x: int
    y: int

class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next

    def __len__(self):
        return 1 + (0 if self.next is None else len(self.next))

    def __iter__(self):
        yield self.value
        if self.next is not None:
            yield from self.next

    @property
    def weight(self):
        return self.value

class Heavy(Node):
    def __init__(self, value, next, label):
        super().__init__(value, next)
        self.label = label

    @property
    def weight(self):
        return super().weight + len(self.label)

def halves(n):
    return [n] if n < 2 else [*halves(n // 2), n % 2]

def counter(start):
    def step(by):
        nonlocal start
        start = (start + by) % 97
        return start
    return step

def dividing(numbers):
    seen = []
    for each in numbers:
        seen.append(str(each))
        yield 12 // each + len(seen)

def noted(value):
    print("noted", value)
    return value

def kind_of(subject):
    match subject:
        case None | True:
            return "single"
        case int(n) if n > 2:
            return f"int {n}"
        case float() | "ab":
            return "real"
        case Spot(x, y=1) | [x]:
            return f"one {x}"
        case [first, *rest]:
            return f"{first} and {rest}"
        case {"a": found}:
            return f"a is {found}"
        case Item(name, count=count) if count:
            return name
    return "other"

PRICES = {"a": 3, "ab": 0, "b": -2}
WORDS = ["b", "a", "\\u00e9t\\u00e9", "a b"]
"""
FIELDS = """
class Bag(Component):
    label: str = "bag"
    note: str | None = None
    numbers: list[int] = field(default_factory=lambda: [1, 2])
    words: list[str] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=lambda: [[0], []])
    items: list[Item] = field(default_factory=list)
    best: Item = field(default_factory=lambda: Item("best"))
    prices: dict[str, int] = field(default_factory=dict)
    groups: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    tally: Counter[str] = field(default_factory=Counter)
    seen: set[int] = field(default_factory=set)
    recent: deque[int] = field(default_factory=lambda: deque(maxlen=4))
    path: list[tuple[int, int]] = field(default_factory=list)

class Store(Resource):
    numbers: list[int] = field(default_factory=lambda: [5, 0, 7])
    shelves: dict[str, Item] = field(default_factory=dict)
    title: str = "store"
    room: int = 4

class Parcel(Event):
    label: str
    numbers: list[int]

def watch(bags: Query[tuple[Entity, Bag]], store: Res[Store], parcels: EventReader[Parcel]):
    for entity, bag in bags:
        print(entity, *(getattr(bag, each.name) for each in Bag.__schema__.fields))
    print(store.numbers, store.shelves, store.title, [(p.label, p.numbers) for p in parcels])

def set_up(app):
    app.insert_resource(Store()).add_systems(First, before).add_systems(PostUpdate, after)
    app.add_systems(Last, watch)
    for n in range(3):
        items = [Item(word, n, [n]) for word in WORDS[:n]]
        bag = Bag(WORDS[n], None, [n, 3, -1], WORDS[n:], items=items, prices=PRICES, seen={n, 9})
        app.world.spawn(bag)

def before_frame(app, frame):
    if frame == 1:
        before_frame.snapshot = app.world.snapshot()
    elif frame in (3, 5):
        app.world.restore(before_frame.snapshot)
"""
PARAMETERS = """
    bags: Query[tuple[Entity, Mut[Bag]]], store: ResMut[Store], commands: Commands,
    writer: EventWriter[Parcel], parcels: EventReader[Parcel],
"""
# Each variable's kind and first value. `turn` differs from run to run.
VARIABLES = {
    "i": ("whole", "turn"),
    "j": ("whole", "3"),
    "x": ("mixed", "turn / 2"),
    "h": ("hash", "2166136261 + turn"),
    "s": ("text", "'ab' * turn"),
    "t": ("text", "'a b,c'"),
    "xs": ("list", "[3, turn, 0, -2]"),
    "ys": ("list", "[turn] * turn"),
    "ws": ("words", "t.split()"),
    "grid": ("grid", "[[1, 2], xs]"),
    "d": ("dict", "{'a': 1, s: 2}"),
    "seen": ("set", "{turn, 8, 16}"),
    "q": ("deque", "deque(xs, maxlen=5)"),
    "groups": ("groups", "defaultdict(list)"),
    "tally": ("tally", "Counter(t)"),
    "item": ("item", "Item(s)"),
    "node": ("node", "Node(turn)"),
    "f": ("function", "counter(turn)"),
    "g": ("generator", "dividing(xs[:])"),
    "maybe": ("maybe", "None"),
}
KINDS = [*dict.fromkeys(kind for kind, _ in VARIABLES.values())]
KINDS += ["loop", "gives", "yields", "helper", "source", "bag", "entity", "parcel", "world"]


def choices(text):
    return [each.strip() for each in text.replace(" ;; ", "\n").splitlines() if each.strip()]


LEAVES = {
    "whole": "<whole> ;; <whole> ;; 0 ;; 1 ;; 2 ;; -1 ;; 5 ;; <item>.count ;; len(<list>)",
    "mixed": "<mixed> ;; <whole> ;; 0.5 ;; -0.0 ;; 2 ;; -1.5",
    "hash": "<hash> ;; <whole> ;; 0x9E3779B97F4A7C15 ;; 6364136223846793005",
    "truth": "<whole> > 1 ;; <maybe> is None ;; bool(<list>) ;; <text> in <dict>",
    "text": """<text> ;; <text> ;; 'a' ;; 'ab' ;; '' ;; ' 12 ' ;; WORDS[2] ;; <item>.name
        <bag>.label ;; <bag>.note or 'b' ;; <world>store.title ;; <parcel>.label""",
    "list": """<list> ;; <list> ;; [2, 1] ;; <item>.marks ;; <bag>.numbers ;; <bag>.best.marks
        <world>store.numbers ;; <parcel>.numbers[:]""",
    "words": "<words> ;; WORDS[:] ;; <bag>.words",
    "grid": "<grid> ;; <bag>.rows",
    "dict": "<dict> ;; dict(PRICES) ;; <bag>.prices",
    "set": "<set> ;; {1, 9, 17} ;; <bag>.seen",
    "deque": "<deque> ;; <bag>.recent",
    "groups": "<groups> ;; <bag>.groups",
    "tally": "<tally> ;; <bag>.tally",
    "pair": "(<whole>, 1) ;; Spot(<whole>, 2)",
    "item": "<item> ;; <bag>.best",
    "node": "<node>",
    "function": "<function> ;; abs",
    "numbers": "<list> ;; <deque> ;; <set> ;; <generator> ;; range(3) ;; <node>",
    "any": "<maybe> ;; <whole> ;; <text> ;; <list>",
}
BRANCHES = {
    "whole": """
        [whole] + [whole] ;; [whole] * [whole] % 11 ;; [whole] // [whole] ;; noted([whole])
        [list][[whole]] ;; [list].pop() ;; [list].pop([whole]) ;; [list].index([whole])
        [list].count([whole]) ;; sum([numbers]) % 50 ;; max([numbers]) ;; len([text])
        min([numbers], key=[function], default=[whole]) ;; [dict][[text]] ;; PRICES[[text]]
        [dict].get([text], [whole]) ;; [dict].pop([text]) ;; [dict].setdefault([text], [whole])
        [dict].popitem()[1] ;; [set].pop() ;; [deque].popleft() ;; [deque].pop()
        [deque][[whole]] ;; [tally][[text]] ;; [text].find([text]) ;; int([text][:4])
        ord([text][[whole]]) ;; [pair][turn - [whole]] ;; [node].weight ;; len([node])
        [function]([whole]) ;; next(<generator>, [whole]) ;; next(iter([numbers]), -1)
        heapq.heappop([list]) ;; bisect.bisect([list], [whole]) ;; round([mixed]) ;; [hash] % 7
        [whole] if [truth] else [whole] ;; <helper>([list], [text], fuel) ;; <maybe> or [whole]
        sum(n * [whole] for n in [list][:4] if [truth]) % 9 ;; (i := [whole] % 9) ;; [item].count
    """,
    "mixed": """
        [mixed] + [mixed] ;; [mixed] - [whole] ;; [mixed] * [mixed] % 9 ;; [mixed] / [mixed]
        [mixed] // [mixed] ;; [mixed] % [mixed] ;; -[mixed] ;; abs([mixed]) ;; [mixed] or [mixed]
        max([mixed], [mixed]) ;; min([mixed], 0) ;; [mixed] if [truth] else [whole]
        sum([[mixed], [mixed]]) ;; round([mixed], 1) ;; divmod([mixed], [mixed])[1]
        sorted([[mixed], [mixed], 2.0])[1] ;; {[mixed]: 1, 2: [mixed]}.popitem()[0]
    """,
    "hash": """
        ([hash] * [hash] + [whole]) & 0xFFFFFFFFFFFFFFFF ;; ([hash] ^ [hash] << 13) & 0xFFFFFFFF
        [hash] * [hash] % (2**61 - 1) ;; [hash] ^ [hash] >> 7 ;; ([hash] - [hash]) % 2**64
        ([hash] * [hash] >> 64) % 1000003 ;; ~[hash] & 2**64 - 1 ;; hash([pair]) & 0xFFFF
    """,
    "truth": """
        [whole] in [numbers] ;; [text] in [text] ;; [text] < [text] ;; [list] <= [list]
        [list] == [list] ;; [dict] == [dict] ;; [set] <= [set] ;; [item] < [item] ;; not [truth]
        [item] == [item] ;; [pair] > [pair] ;; [truth] and [truth] ;; [truth] or [truth]
        [mixed] < [mixed] <= [whole] ;; [hash] > [hash] ;; [list] is [list] ;; [any] == [any]
        any(n > [whole] for n in [list][:4]) ;; isinstance([node], Heavy) ;; [list] in [grid]
        isinstance([mixed], int) ;; [text].startswith(([text], 'b')) ;; [text] in [words]
    """,
    "text": """
        [text] + [text] ;; [text] * ([whole] % 3) ;; [text][[whole]] ;; [text][[whole]:[whole]]
        [text][::-1] ;; [text].upper() ;; [text].strip() ;; [text].replace([text], [text])[:20]
        [text].join([words][:3]) ;; [words][[whole]] ;; [words].pop() ;; str([any])[:20]
        f"{<whole>:+03d}|{<mixed>:6.2f}|{<text>!r:>5}" ;; f"{<list>[:2]}{<maybe>}{<hash>:x}"
        '%s:%3d' % ([text], [whole]) ;; '{}/{:^5}'.format([mixed], [text]) ;; repr([item])[:30]
        [text].partition([text])[2] ;; kind_of([any]) ;; max([words], key=len) ;; [item].name
        [text] or [text] ;; [text].center([whole] % 9, '*') ;; min([dict], key=len)
        format([hash], ',')
    """,
    "list": """
        [[whole], [whole]] ;; [list] + [list] ;; [list] * ([whole] % 3) ;; [list][[whole]:[whole]]
        [list][::[whole]] ;; list([numbers]) ;; sorted([numbers], reverse=[truth])
        sorted([numbers], key=[function]) ;; [n + [whole] for n in [list][:4] if [truth]]
        [*[numbers], [whole]] ;; [grid][[whole]] ;; [grid].pop() ;; [groups][[whole]]
        list([dict].values()) ;; halves([whole]) ;; [item].marks ;; [list] or [list]
        [m - n for m, n in zip([numbers], [numbers])] ;; [n for row in [grid] for n in row]
        max([list], [list]) ;; [list] if [truth] else [list] ;; sum([grid], [])
        heapq.nsmallest(2, [numbers])
    """,
    "words": """
        [text].split() ;; [text].split([text]) ;; [[text], [text]] ;; sorted([dict])
        [word + [text] for word in [words][:3]] ;; list(map(str, [numbers])) ;; list([text])
        [word for word, _ in [tally].most_common(2)] ;; list(set([words]))
    """,
    "grid": "[[list], [list]] ;; [[list]] * 2 ;; list([groups].values()) ;; sorted([grid])",
    "dict": """
        {[text]: [whole], [text]: [whole]} ;; {word: len(word) for word in [words]}
        [dict] | [dict] ;; dict(zip([words], [numbers])) ;; {**[dict], 'b': [whole]}
        [dict].copy() ;; dict([tally])
    """,
    "set": """
        set([numbers]) ;; [set] | [set] ;; [set] & [set] ;; [set] - [set] ;; [set] ^ [set]
        {[whole], [whole]} ;; {n * 8 for n in [numbers]} ;; [set].union([list]) ;; [set].copy()
    """,
    "deque": "deque([numbers]) ;; deque([list], maxlen=3) ;; [deque].copy() ;; <deque>",
    "groups": "<groups> ;; <bag>.groups",
    "tally": "Counter([words]) ;; [tally] + [tally] ;; [tally] - [tally] ;; <tally>",
    "pair": """([whole], [whole]) ;; Spot([whole], y=[whole]) ;; divmod([whole], 3)
        <bag>.path[[whole]] ;; <bag>.path.pop() ;; max([pair], [pair])""",
    "item": """Item([text], [whole]) ;; Item([text], marks=[list]) ;; min([item], [item])
        copy.copy([item]) ;; <bag>.items[[whole]] ;; <bag>.items.pop()
        <world>store.shelves[[text]] ;; <world>store.shelves.setdefault([text], [item])""",
    "node": "Node([whole], [node]) ;; Heavy([whole], [node], [text]) ;; [node].next or <node>",
    "function": """lambda n: n + <whole> ;; lambda n, k=[whole]: n * k % 7 ;; counter([whole])
        lambda n: noted(n) % 3 ;; lambda n: 6 // n ;; [function] if [truth] else [function]""",
    "numbers": """
        [list] ;; [set] ;; [deque] ;; [pair] ;; [dict].values() ;; reversed([list])
        dividing([list]) ;; (n - <whole> for n in [numbers]) ;; map([function], [list])
        filter(None, [list]) ;; <source>([list], [text], fuel) ;; range([whole] % 5)
        (at * n for at, n in enumerate([list]))
    """,
    "any": """[whole] ;; [mixed] ;; [text] ;; [list] ;; [dict] ;; [pair] ;; [item] ;; [truth]
        [set] ;; [text] if [truth] else None""",
}
# What is stored is cut short, so that no loop makes it grow and grow.
STATEMENTS = """
    <whole> = [whole] % 50 ;; <mixed> = [mixed] % 64 ;; <mixed> -= [whole] ;; <hash> = [hash]
    <text> = [text][:12] ;; <text> += [text][:3] ;; <list> = [list] ;; <list> += [list][:2]
    <words> = [words][:5] ;; <grid> = [grid] ;; <dict> = [dict] ;; <set> = [set] ;; <item> = [item]
    <node> = [node] ;; <function> = [function] ;; <generator> = dividing([list][:6])
    <maybe> = [whole] % 9 if [truth] else None ;; print([any], [any]) ;; print([grid], [tally])
    [list].append([whole] % 50) ;; [list].insert([whole], [whole] % 50) ;; [list].remove([whole])
    [list].sort(key=[function]) ;; [list].reverse() ;; [list].clear() ;; del [list][[whole]]
    [list][[whole]] = [whole] % 50 ;; [list][[whole]] += 1 ;; del [list][[whole]::[whole]]
    [list][[whole]:[whole]] = [list][:3] ;; [list].extend([pair]) ;; [words].sort()
    heapq.heappush([list], [whole] % 50) ;; bisect.insort([words], [text][:5])
    [words].append([text][:9]) ;; [grid].append([list][:5]) ;; [grid][[whole]] = <list>
    <grid>[0], <grid>[-1] = <grid>[-1], <grid>[0] ;; [grid].sort(key=len) ;; [grid].reverse()
    [dict][[text][:5]] = [whole] % 50 ;; [dict][[text]] += 1 ;; del [dict][[text]]
    [dict].update([dict]) ;; [dict].clear() ;; [set].add([whole] % 50) ;; [set].remove([whole])
    [set].discard([whole]) ;; <set> ^= [set] ;; <set> &= [set] ;; [set].update([list])
    [deque].append([whole] % 50) ;; [deque].appendleft([whole] % 50) ;; [deque].rotate([whole])
    [deque].extend([list][:3]) ;; [groups][[whole]].append(1) ;; [groups].pop([whole], None)
    [tally][[text][:3]] += 2 ;; [tally].update([text][:4]) ;; [item].count = [whole] % 50
    [item].name = [text][:9] ;; [item].marks = [list][:5] ;; [node].value = [whole] % 50
    i, *<list> = [list][:6] ;; i, j = [pair] ;; s, t = [words] ;; xs, ys = ys, xs
    assert [truth], [text] ;; if [truth]: raise KeyError([any]) ;; <helper>([list], [text], fuel)
    <loop>if [truth]: break ;; <loop>if [truth]: continue ;; <gives>if [truth]: return [whole] % 50
    <yields>yield [whole] % 50 ;; <yields>yield from [list][:2] ;; <yields>if [truth]: return
"""
FIELD_STATEMENTS = """
    <bag>.label = [text][:9] ;; <bag>.label += 'x' ;; <bag>.note = [text][:9] if [truth] else None
    <bag>.numbers = [list][:6] ;; <bag>.numbers += [list][:2] ;; <bag>.words = [words][:4]
    <bag>.rows = [grid][:3] ;; <bag>.prices = [dict] ;; <bag>.seen = [set] ;; <bag>.seen -= [set]
    <bag>.recent = [deque] ;; <bag>.tally = [tally] ;; <bag>.best = [item]
    <bag>.items.append([item]) ;; <bag>.items[[whole]] = [item] ;; <bag>.items.sort()
    <bag>.items = [each for each in <bag>.items if each.count != [whole]]
    <bag>.path.append([pair]) ;; heapq.heappush(<bag>.path, [pair])
    <bag>.numbers, store.numbers = store.numbers, <bag>.numbers
    <bag>.groups[[whole]] += [list][:2] ;; <world>store.shelves[[text][:3]] = [item]
    <world>store.title = [text][:9] ;; <world>store.shelves.pop([text], None)
    <world>writer.send(Parcel([text], [list]))
    commands.insert(<entity>, Bag([text], rows=[grid]))
    <world>if store.room > 0: store.room -= 1; commands.spawn(Bag(numbers=[list], best=[item]))
    if len(bags) > 3: commands.despawn(<entity>)
"""
HEADS = """
    if [truth] ;; if [list] ;; while [truth] ;; for {whole} in [numbers] ;; for {text} in [words]
    for {text}, {whole} in [dict].items() ;; for {list} in [grid] ;; for {whole} in [deque]
    for {whole}, {text} in enumerate([text]) ;; for {whole}, {list} in [groups].items()
    for {whole}, {whole} in zip([numbers], [numbers]) ;; if ({whole} := <dict>.get([text]))
    try\\except LookupError ;; try\\except (ValueError, ArithmeticError)\\else
    try\\finally ;; try\\except IndexError\\except KeyError\\finally ;; match [any]
    for {item} in <bag>.items ;; <world>for {text}, {item} in store.shelves.items()
    <world>for {parcel} in parcels
"""
PATTERNS = ["int(n) if n", "[_, *_]", "str() | None", "(0 | 1, _)", "{'a': _}", "Item(count=1)"]


class ProgramWriter(Writer):
    depth = 2

    def __init__(self, seed, has_fields):
        leaves, branches = ({k: choices(v) for k, v in each.items()} for each in (LEAVES, BRANCHES))
        statements = choices(STATEMENTS + FIELD_STATEMENTS * 2)
        heads = [each.replace("\\", "\n") for each in choices(HEADS)]
        super().__init__(seed, KINDS, leaves, branches, statements, heads)
        self.depth = self.pick([2, 2, 3])
        self.has_fields = has_fields

    def enter(self, head, scope):
        return ["fuel.burn()"] if head.startswith(("for", "while")) else []

    def compound(self, scope, indent, depth):
        start = len(self.lines)
        # Compiled code cannot yield where a `finally` or an `except` is to follow.
        super().compound(scope, indent, depth)
        if self.lines[start].lstrip().startswith("try") and scope.get("yields"):
            del self.lines[start:]
            super().compound(scope | {"yields": []}, indent, depth)
        if self.lines[start].lstrip().startswith("match"):
            self.lines[start + 1 :] = []
            for pattern in self.random.sample(PATTERNS, 2):
                self.lines.append(f"{indent}    case {pattern}:")
                self.block(scope, indent + "        ", depth - 1)

    def body(self, scope, indent, count):
        """Each part is tried by itself, so that one failure does not end the run."""
        for _ in range(count):
            self.lines.append(f"{indent}try:")
            self.block(scope, indent + "    ", self.pick([0, 1, 2]))
            caught = self.pick(["Exception", "Exception", "(LookupError, ValueError, Spent)"])
            self.lines += [f"{indent}except {caught} as error:", f"{indent}    print(error)"]

    def nested(self, scope, name, marker):
        start = len(self.lines)
        inner = scope | {marker: [""], "list": ["given"], "text": ["word"]}
        self.block(inner, " " * 8, 1)
        self.lines[start:start] = [
            f"    def {name}(given, word, fuel):",
            f"        nonlocal {', '.join(VARIABLES)}",
            "        fuel.burn()",
        ]
        self.lines.append("        " + ("return" if marker == "gives" else "yield") + " len(given)")
        return [name]

    def system(self, name, count):
        parameters = PARAMETERS if self.has_fields else ""
        self.lines += [f"def {name}(turns: Local[Turns], {parameters}):", "    turns.count += 1"]
        self.lines.append("    turn, fuel = turns.count, Fuel()")
        scope = {"world": [""] * self.has_fields}
        for variable, (kind, first) in VARIABLES.items():
            self.lines.append(f"    {variable} = {first}")
            scope[kind] = [*scope.get(kind, ()), variable]
        if self.random.random() < 0.5:
            scope["helper"] = self.nested(scope, "helper", "gives")
        if self.random.random() < 0.5:
            scope["source"] = self.nested(scope, "source", "yields")
        if self.has_fields:
            self.lines.append("    for entity, bag in bags:")
            self.body(scope | {"bag": ["bag"], "entity": ["entity"]}, " " * 8, count)
        else:
            self.body(scope, "    ", count)
        self.lines.append("    print(i, j, x, h, s, t, xs, ys, ws, grid, d, seen, q, maybe)")
        self.lines.append("    print(groups, tally, item, list(node), f(1))")

    def module(self):
        self.system("run", 3)
        for name in ("before", "after") * self.has_fields:
            self.system(name, 2)
        turns = "class Turns(Resource):\n    count: int = 0\n"
        return "\n".join([HEAD, turns, FIELDS * self.has_fields, *self.lines])


@pytest.mark.parametrize("has_fields", [False, True])
@pytest.mark.parametrize("seed", seeds(3))
def test_a_random_program_does_the_same_both_ways(same, seed, has_fields):
    same(ProgramWriter(seed, has_fields).module(), frames=7, may_raise=None)
