/* Making and freeing floats would be a fifth of an interpreted loop. So a few take turns, and one
   that nobody else holds any more is given the next value, as `zip` does with its tuple. */

#include <Python.h>

static inline PyObject *covey_float(double value) {
#if defined(Py_GIL_DISABLED) || defined(PYPY_VERSION)
    return PyFloat_FromDouble(value);
#else
    static PyObject *kept[8];
    static unsigned turn;
    PyObject **place = kept + (turn++ & 7);
    if (*place != NULL && Py_REFCNT(*place) == 1) {
        ((PyFloatObject *)*place)->ob_fval = value;
    } else {
        Py_XDECREF(*place);
        *place = PyFloat_FromDouble(value);
    }
    Py_XINCREF(*place);
    return *place;
#endif
}
