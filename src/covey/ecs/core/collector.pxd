# Cython's own declarations of the C API lack these. Each returns whether the collector was on.

cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()
