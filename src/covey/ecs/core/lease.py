"""Keeping track of the writable NumPy views of a table."""

import cython
from cython.cimports.cpython.weakref import PyWeakref_NewRef

if not cython.compiled:
    from .memory import pause_collector, resume_collector


@cython.final
@cython.cclass
class Lease:
    """The writable views of one table, which are valid until its rows or its memory move."""

    has_ended = cython.declare(cython.bint, visibility="readonly")
    stale_class: object
    views: list  # weak references
    limit: cython.Py_ssize_t

    def __cinit__(self, stale_class: object):
        self.stale_class = stale_class
        self.views = []
        self.limit = 32

    def add(self, view: object) -> None:
        """Have this view refuse writes once the lease has ended."""
        if self.has_ended:
            self.revoke(view)
            return
        self.views.append(PyWeakref_NewRef(view, None))
        if len(self.views) > self.limit:
            self.views = [each for each in self.views if each() is not None]
            self.limit = 32 + 2 * len(self.views)

    @cython.cfunc
    @cython.exceptval(check=False)
    def end(self) -> cython.void:
        """This runs no Python code, since the table is in the middle of a change."""
        self.has_ended = True
        was_collecting: cython.bint = pause_collector()
        try:
            for reference in self.views:
                view = reference()
                if view is not None:
                    self.revoke(view)
            self.views.clear()
        finally:
            resume_collector(was_collecting)

    @cython.cfunc
    def revoke(self, view: object) -> cython.int:
        view.setflags(False)
        view.__class__ = self.stale_class
        return 0
