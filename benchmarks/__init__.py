"""Covey against plain C, NumPy and esper. Run it with `python3 run.py python -m benchmarks`."""
