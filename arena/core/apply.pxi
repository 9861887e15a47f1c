# The method `apply`, for a module that defines `after(state, move)`. It is bound by hand, since
# that is quicker than Cython's way, and a wrong call then fails in the same words as in Python.

from types import MethodType

from arena.core.imitation import arguments_of_apply

cdef extern from "Python.h":
    ctypedef struct PyMethodDef:
        const char *ml_name
        void *ml_meth
        int ml_flags
        const char *ml_doc
    ctypedef struct PyTypeObject
    enum:
        METH_FASTCALL
        METH_KEYWORDS
    object PyDescr_NewMethod(PyTypeObject *owner, PyMethodDef *method)
    object PyObject_Vectorcall(object function, PyObject **arguments, size_t given, PyObject *names)

cdef PyMethodDef APPLY
cdef object pick_move


cdef object call_apply(object state, PyObject **arguments, Py_ssize_t given, PyObject *names):
    if given == 1 and names == NULL:
        return after(state, <object>arguments[0])
    return after(state, PyObject_Vectorcall(MethodType(pick_move, state), arguments, given, names))


cdef add_apply(compiled, reference):
    global pick_move
    pick_move = arguments_of_apply(reference)
    APPLY.ml_name = "apply"
    APPLY.ml_meth = <void *>call_apply
    APPLY.ml_flags = METH_FASTCALL | METH_KEYWORDS
    APPLY.ml_doc = "apply($self, move)\n--\n\nThe state after a move, given as itself or as its text."
    compiled.apply = PyDescr_NewMethod(<PyTypeObject *>compiled, &APPLY)
