"""NumPy arrays: a resource's, a module's, and local ones.

`views` has the kind. Operations on whole arrays are calls of NumPy's own inner loops, which
`walking` leads over the rows. The rules of NumPy's functions are in `library/numpy`.
"""
