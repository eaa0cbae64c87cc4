"""The compiler, which is imported only when a kernel is not in the cache.

1. `statements` and `expressions` rewrite a function so that each operation is a call of an
   Operation, and each `for` is a loop over runs around a loop over rows.
2. `inference` has Numba build the control-flow graph and SSA form of that, and infer its types.
3. `lowering` turns Numba's typed IR into LLVM's. What an operation does is up to the `Kind` of its
   operands, and follows CPython. Numba's own arithmetic, which does not, is never used.
4. `unit` adds the entry point, optimises, and emits object code that runs without Numba.
"""
