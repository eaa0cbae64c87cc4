"""What covey.jit needs to know of the heap: offsets, constants and C functions."""

import cython
from cython import address, cast, p_void, size_t, sizeof
from cython.cimports.covey.ecs.heap.core.layout import (
    FLAT,
    IMMORTAL,
    INSTANCE,
    MOST_REFERENCE_WORDS,
    OWNED,
    TWINNED,
    WRITTEN,
    Heap,
    Object,
    Table,
    Text,
)

if not cython.compiled:
    from .integers import divide_wide, float_hash, ratio_of_wide
    from .lists import grow_front, grow_list, new_list
    from .objects import (
        bury,
        destroy,
        end_run,
        free_cycles,
        new_instance,
        owned_copy,
        watch_for_cycles,
    )
    from .tables import add_entry, free_slot, grow_dict, new_dict, new_set, resize_set
    from .texts import new_text, text_hash


@cython.cfunc
def offset(struct: p_void, member: p_void) -> size_t:
    return cast(size_t, member) - cast(size_t, struct)


def layout() -> dict:
    """`Struct.member` gives an offset, `Struct` a size, and a constant its value."""
    text = cython.declare(Text)
    table = cython.declare(Table)
    start: p_void = address(table)
    return {
        "FLAT": FLAT,
        "IMMORTAL": IMMORTAL,
        "TWINNED": TWINNED,
        "INSTANCE": INSTANCE,
        "MOST_REFERENCE_WORDS": MOST_REFERENCE_WORDS,
        "OWNED": OWNED,
        "WRITTEN": WRITTEN,
        "Head": sizeof(text.head),
        "Heap": sizeof(Heap),
        "Object": sizeof(Object),
        "Head.form": offset(start, address(table.list.base.head.form)),
        "Text.length": offset(address(text), address(text.length)),
        "Text.hash": offset(address(text), address(text.hash)),
        "Text.characters": offset(address(text), text.characters),
        "Object.twin": offset(start, address(table.list.base.twin)),
        "List.length": offset(start, address(table.list.length)),
        "List.elements": offset(start, address(table.list.elements)),
        "List.capacity": offset(start, address(table.list.capacity)),
        "List.block": offset(start, address(table.list.block)),
        "List.limit": offset(start, address(table.list.limit)),
        "List.version": offset(start, address(table.list.version)),
        "List.written_from": offset(start, address(table.list.written_from)),
        "List.written_to": offset(start, address(table.list.written_to)),
        "Table.size": offset(start, address(table.size)),
        "Table.fill": offset(start, address(table.fill)),
        "Table.index": offset(start, address(table.index)),
        "Table.mask": offset(start, address(table.mask)),
        "Table.finger": offset(start, address(table.finger)),
    }


def symbols() -> dict:
    """The addresses of the functions that kernels call. None of them needs the GIL."""
    return {
        "add_entry": cast(size_t, add_entry),
        "bury": cast(size_t, bury),
        "destroy": cast(size_t, destroy),
        "divide_wide": cast(size_t, divide_wide),
        "end_run": cast(size_t, end_run),
        "float_hash": cast(size_t, float_hash),
        "free_cycles": cast(size_t, free_cycles),
        "free_slot": cast(size_t, free_slot),
        "grow_dict": cast(size_t, grow_dict),
        "grow_front": cast(size_t, grow_front),
        "grow_list": cast(size_t, grow_list),
        "new_dict": cast(size_t, new_dict),
        "new_instance": cast(size_t, new_instance),
        "new_list": cast(size_t, new_list),
        "new_set": cast(size_t, new_set),
        "new_text": cast(size_t, new_text),
        "owned_copy": cast(size_t, owned_copy),
        "ratio_of_wide": cast(size_t, ratio_of_wide),
        "resize_set": cast(size_t, resize_set),
        "text_hash": cast(size_t, text_hash),
        "watch_for_cycles": cast(size_t, watch_for_cycles),
    }
