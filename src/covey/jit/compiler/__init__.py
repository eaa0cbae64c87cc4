"""The compiler, which is imported only when a kernel is not in the cache.

1. `frontend` turns a function's syntax tree into a `graph` of operations.
2. `inference` finds the kind of each variable at each place. An operation is defined by the code
   that it writes, so its kind is found by writing that code on trial.
3. `lowering` writes the graph as LLVM's IR. What an operation does is up to the `Kind` of its
   operands, and follows CPython. What is easier to say in Python is in `prelude`.
4. `unit` adds the entry point, optimises, and emits object code.
"""
