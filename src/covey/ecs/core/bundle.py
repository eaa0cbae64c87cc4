"""What a world remembers about component types, sets of them, and moves between tables."""

import cython

from covey.ecs import mistakes

if not cython.compiled:
    from .events import EventQueue
    from .field_mirrors import OpenMirrors
    from .lookup import StorageLookup
    from .record import Record
    from .schema import Schema
    from .table import Part, Table


@cython.final
@cython.cclass
class Store:
    """The storage of one component type in one world.

    The garbage collector clears it, to break its cycle with `sparse`.
    """

    parts = cython.declare(list, visibility="readonly")
    tracked = cython.declare(cython.bint, visibility="readonly")
    is_hooked: cython.bint  # World has to hear when it comes or goes
    schema: Schema
    sparse: Part  # None for table storage
    removed: EventQueue  # None until a system asks for Removed
    constant_default: Record
    home: OpenMirrors  # None unless it has a native field
    last_removal: TableEdge  # noqa: F821 (changes come in runs, so this saves most lookups)

    def __cinit__(self, schema: Schema):
        self.schema = schema
        self.parts = []
        if schema.options.storage == "sparse":
            self.sparse = Table(0, [self]).parts[0]
            self.sparse.fit_sparse(1)
            self.parts.append(self.sparse)

    @cython.cfunc
    def make_default(self) -> Record:
        if self.constant_default is not None:
            return self.constant_default
        value: Record = self.schema.cls()
        if value.schema is not self.schema:
            raise mistakes.not_a_component(value)
        value = value.plain_copy()
        if self.schema.cls._has_constant_default():
            self.constant_default = value
        return value


@cython.final
@cython.no_gc_clear
@cython.cclass
class Bundle:
    """Component types that are inserted together: the `given` ones, then those they require."""

    types = cython.declare(tuple, visibility="readonly")
    stores: list
    given: cython.Py_ssize_t
    has_cells: cython.bint
    longer: dict  # Schema -> this bundle with that type given next
    last_longer: Bundle  # noqa: F821 (as in Store)
    last_given: Schema
    last_move: TableEdge  # noqa: F821

    def __cinit__(self, world: StorageLookup, given: list):
        self.stores = list(given)
        self.given = len(given)
        self.longer = {}
        store: Store
        if given:
            self.last_given = cython.cast(Store, given[-1]).schema
        for store in self.stores:  # It grows on the way, which reaches indirect requirements.
            for required in store.schema.options.requires:
                if world.store_for(required) not in self.stores:
                    self.stores.append(world.store_for(required))
        self.types = tuple([store.schema.cls for store in self.stores])
        self.has_cells = True in [len(store.schema.cell_fields) > 0 for store in self.stores]

    @cython.cfunc
    def then(self, world: StorageLookup, schema: Schema) -> Bundle:  # noqa: F821
        if self.last_longer is not None and self.last_longer.last_given is schema:
            return self.last_longer
        bundle = self.longer.get(schema)
        if bundle is None:
            store: Store = world.store_for(schema.cls)
            given: list = self.stores[: self.given]
            if store in given:
                raise mistakes.given_twice(schema.cls)
            bundle = self.longer[schema] = Bundle(world, [*given, store])
        self.last_longer = cython.cast(Bundle, bundle)
        return self.last_longer


@cython.final
@cython.cclass
class TableEdge:
    """The cached way to move a row from one table to another.

    The garbage collector clears it, as it does a Store.
    """

    source: Table
    target: Table
    sources: list  # the parts that both tables have
    targets: list
    written: list  # per store of the bundle, the part that takes its value
    is_fresh: list  # and whether the source lacks that part

    def __cinit__(self, source: Table, target: Table, stores: list):
        part: Part
        store: Store
        self.source = source
        self.target = target
        self.is_fresh = [store not in source.part_of for store in stores]
        self.sources = [part for part in source.parts if part.store in target.part_of]
        self.targets = [target.part_of[part.store] for part in self.sources]
        self.written = [
            target.part_of[store] if store.sparse is None else store.sparse for store in stores
        ]


@cython.cfunc
def gather(components: tuple, values: list, copy: cython.bint) -> cython.int:
    """Flatten nested tuples into plain values. References are always copied."""
    for item in components:
        if isinstance(item, Record) and cython.cast(Record, item).schema.is_component:
            record: Record = cython.cast(Record, item)
            is_plain: cython.bint = record.world is None and record.owner is None
            is_ready: cython.bint = is_plain and not copy and not record.may_share()
            values.append(record if is_ready else record.for_entity())
        elif isinstance(item, tuple):
            for inner in flattened(item):
                gather((inner,), values, copy)
        else:
            raise mistakes.not_a_component(item)
    return 0


def flattened(items: object) -> list:
    """Everything in these nested tuples, in order. Any depth works."""
    flat: list = []
    stack: list = [items]
    while stack:
        item = stack.pop()
        if isinstance(item, tuple):
            stack.extend(reversed(item))
        else:
            flat.append(item)
    return flat
