# What the heap needs of CPython's C API, and Cython does not declare.

from cpython.object cimport PyObject
from libc.stdint cimport uint32_t


cdef extern from "Python.h":
    enum: PyUnicode_4BYTE_KIND
    uint32_t* PyUnicode_AsUCS4(object, uint32_t*, Py_ssize_t, int) except NULL
    str PyUnicode_FromKindAndData(int, const void*, Py_ssize_t)
    bint PyUnicode_CHECK_INTERNED(object)

    ctypedef struct PyHash_FuncDef:
        Py_hash_t (*hash)(const void*, Py_ssize_t) noexcept nogil

    PyHash_FuncDef* PyHash_GetFuncDef() nogil


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define covey_prefetch(place) __builtin_prefetch(place)
    #else
    #define covey_prefetch(place) ((void)(place))
    #endif
    """
    void prefetch "covey_prefetch"(const void*) noexcept nogil


cdef extern from "Python.h":
    enum:
        METH_O
        METH_FASTCALL

    ctypedef struct MethodTable "PyMethodDef":
        void* ml_meth
        int ml_flags

    ctypedef struct BuiltinFunction "PyCFunctionObject":
        MethodTable* m_ml
        PyObject* m_self

    object builtin_of "PyCFunction_NewEx"(MethodTable* table, PyObject* owner, PyObject* module)
    object call_with_array "PyObject_Vectorcall"(
        object function, PyObject** arguments, size_t count, PyObject* names
    )


cdef extern from "Python.h":
    ctypedef struct setentry:
        PyObject* key
        Py_hash_t hash

    ctypedef struct PySetObject:
        Py_ssize_t fill, used, mask, finger
        setentry* table

    enum: PySet_MINSIZE
    bint PyAnySet_Check(object)
    # `frozenset()` may give a shared object, which must not be written to.
    object new_frozenset "PyFrozenSet_New"(PyObject*)
