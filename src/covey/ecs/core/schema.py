"""How the fields of one record type are laid out."""

import sys

import cython
import numpy as np
from cython import cast, p_char, p_int, p_void, pointer
from cython.cimports.covey.ecs.heap._runtime import CellType
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .memory import resized
    from .scalars import load_leaf, store_leaf

MISSING = object()

# A scalar field, with nothing to count references to: looking one up is the interpreter's hot path.
Scalar = cython.struct(
    name=p_void, leaf=p_void, position=cython.int, single=cython.bint, is_double=cython.bint
)


@cython.final
@cython.cclass
class Leaf:
    """One scalar: a column of a table, or a place in a packed value."""

    label = cython.declare(str, visibility="readonly")
    dtype = cython.declare(object, visibility="readonly")
    offset = cython.declare(cython.int, visibility="readonly")
    position = cython.declare(cython.int, visibility="readonly")
    size: cython.int
    is_float: cython.bint
    is_bool: cython.bint
    lowest: int64_t
    highest: int64_t

    def __cinit__(self, label: str, dtype: object, position: cython.int, offset: cython.int):
        self.position = position
        self.label = label
        self.dtype = np.dtype(dtype)
        self.size = self.dtype.itemsize
        self.offset = (offset + self.size - 1) // self.size * self.size
        self.is_float = self.dtype.kind == "f"
        self.is_bool = self.dtype.kind == "b"
        if self.dtype.kind in "iu":
            self.lowest = np.iinfo(self.dtype).min
            self.highest = np.iinfo(self.dtype).max


@cython.final
@cython.no_gc_clear
@cython.cclass
class Field:
    """One declared field: its options, and which leaves and which object column hold it."""

    name = cython.declare(str, visibility="readonly")
    label = cython.declare(str, visibility="readonly")
    type = cython.declare(object, visibility="readonly")
    options = cython.declare(object, visibility="readonly")
    first_leaf = cython.declare(cython.int, visibility="readonly")
    leaves = cython.declare(tuple, visibility="readonly")
    object_column = cython.declare(cython.int, visibility="readonly")
    cell = cython.declare(Leaf, visibility="readonly")  # of a native field; it is not in `leaves`
    cell_type: CellType
    kept: cython.int  # its place among the fields that keep a Python object, or -1
    owner: object
    scalar: Leaf  # set where the leaf is the value, with nothing to encode
    nested: Schema  # noqa: F821 (a record that is reached in place)
    default: object

    def __cinit__(
        self,
        schema: Schema,  # noqa: F821
        name: str,
        kind: object,
        options: object,
        part: Leaf | None = None,
    ):
        """With a `part`, it is an alias: a second name for one leaf of another field."""
        self.name = sys.intern(name)
        self.label = f"{schema.cls.__name__}.{name}"
        self.owner = schema.cls
        self.type = kind
        self.options = options
        self.default = options.default
        self.first_leaf = len(schema.leaves) if part is None else part.position
        for dtype in kind.dtypes if part is None else ():
            leaf: Leaf = Leaf(self.label, dtype, len(schema.leaves), schema.size)
            schema.size = leaf.offset + leaf.size
            schema.leaves += (leaf,)
        self.leaves = schema.leaves[self.first_leaf : self.first_leaf + len(kind.dtypes)]
        self.object_column = schema.object_count if kind.has_object else -1
        schema.object_count += kind.has_object
        self.cell_type = kind.cell_type
        self.kept = schema.kept_count if kind.has_object and self.cell_type is None else -1
        schema.kept_count += self.kept >= 0
        self.scalar = self.leaves[0] if kind.is_scalar else None
        self.nested = kind.nested

    def __repr__(self) -> str:
        return f"<field {self.label}>"

    def __reduce__(self) -> tuple:
        return getattr, (self.owner, self.name)

    def check(self, value: object) -> tuple:
        """Raise unless the value fits. Returns its leaves, and then its object if it has one."""
        place: int64_t = 0
        encoded: list = list(self.type.encode(value, self.label))
        for position, leaf in enumerate(self.leaves):
            store_leaf(leaf, cast(p_char, cython.address(place)), encoded[position])
            encoded[position] = load_leaf(leaf, cast(p_char, cython.address(place)))
        return tuple(encoded)

    @cython.ccall
    def make_default(self) -> object:
        """The default, or MISSING."""
        if self.default is MISSING and self.options.default_factory is not None:
            return self.options.default_factory()
        return self.default


@cython.final
@cython.no_gc_clear
@cython.cclass
class Schema:
    """The fields of a component, resource, event or timer."""

    cls = cython.declare(object, visibility="readonly")
    options = cython.declare(object, visibility="readonly")
    fields = cython.declare(tuple, visibility="readonly")
    aliases = cython.declare(tuple, visibility="readonly")
    by_name = cython.declare(dict, visibility="readonly")
    leaves = cython.declare(tuple, visibility="readonly")
    handle_leaves = cython.declare(tuple, visibility="readonly")
    size = cython.declare(cython.int, visibility="readonly")
    object_count = cython.declare(cython.int, visibility="readonly")
    kept_count = cython.declare(cython.int, visibility="readonly")  # of those, the Python objects
    cell_fields = cython.declare(tuple, visibility="readonly")  # and the others
    has_handles: cython.bint  # in leaves or in cells
    first_cell: cython.int  # The leaves of cells follow all others.
    is_component: cython.bint
    frozen: cython.bint
    has_post_init: cython.bint
    leaf_count: cython.int
    offsets: p_int
    sizes: p_int
    scalars: pointer[Scalar]
    scalar_count: cython.int

    def __cinit__(self, cls: object, fields: list, aliases: list, options: object):
        self.cls = cls
        self.options = options
        self.is_component = options.storage is not None
        self.frozen = options.frozen
        self.has_post_init = hasattr(cls, "__post_init__")
        self.leaves = ()
        self.fields = tuple([Field(self, *declaration) for declaration in fields])
        self.by_name = {field.name: field for field in self.fields}
        self.aliases = tuple(
            [
                Field(self, name, kind, field_options, self.by_name[whole].leaves[part])
                for name, kind, field_options, whole, part in aliases
            ]
        )
        self.by_name.update({field.name: field for field in self.aliases})
        self.handle_leaves = tuple([each.leaves[0] for each in self.fields if each.type.is_handle])
        self.cell_fields = tuple([each for each in self.fields if each.type.cell_type is not None])
        self.has_handles = True in [
            each.type.is_handle or each.type.has_handles for each in self.fields
        ]
        self.first_cell = self.leaf_count = len(self.leaves)
        field: Field
        for field in self.cell_fields:
            field.cell = Leaf(field.label, np.int64, self.leaf_count, self.size)
            self.size, self.leaf_count = field.cell.offset + 8, self.leaf_count + 1
        self.size = max(8, (self.size + 7) // 8 * 8)
        self.offsets = cast(
            p_int, resized(cython.NULL, self.leaf_count * cython.sizeof(cython.int))
        )
        self.sizes = cast(p_int, resized(cython.NULL, self.leaf_count * cython.sizeof(cython.int)))
        leaf: Leaf
        for leaf in (*self.leaves, *[field.cell for field in self.cell_fields]):
            self.offsets[leaf.position] = leaf.offset
            self.sizes[leaf.position] = leaf.size
        self.scalars = cast(
            pointer[Scalar], resized(cython.NULL, len(self.by_name) * cython.sizeof(Scalar))
        )
        for field in self.by_name.values():
            if field.scalar is not None:
                single: cython.bint = field.scalar.is_float and field.scalar.size == 4
                self.scalars[self.scalar_count] = Scalar(
                    cast(p_void, field.name),
                    cast(p_void, field.scalar),
                    field.first_leaf,
                    single,
                    field.scalar.is_float and not single,
                )
                self.scalar_count += 1

    def __dealloc__(self):
        free(self.offsets)
        free(self.sizes)
        free(self.scalars)

    def __reduce__(self) -> tuple:
        return getattr, (self.cls, "__schema__")

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def find_scalar(self, name: object) -> pointer[Scalar]:
        """Names in code are interned, so comparing addresses nearly always finds them."""
        position: cython.int
        for position in range(self.scalar_count):
            if self.scalars[position].name == cast(p_void, name):
                return self.scalars + position
        return cython.NULL
