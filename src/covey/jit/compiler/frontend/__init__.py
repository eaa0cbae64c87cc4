"""From the syntax tree of a function to its control-flow graph."""
