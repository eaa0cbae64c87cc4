"""Writing random programs from templates.

In a template, `<kind>` is a variable that is in scope, `[kind]` is any expression, and in the head
of a block `{kind}` is a new variable. A head's further lines are the clauses that follow its block.
"""

import os
import random


def seeds(count):
    return range(*map(int, os.environ.get("COVEY_TEST_SEEDS", f"0:{count}").split(":")))


class Writer:
    depth = 3  # of a statement's expressions

    def __init__(self, seed, kinds, leaves, branches, statements, heads):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.kinds, self.leaves, self.branches = kinds, leaves, branches
        self.statements, self.heads = statements, heads
        self.lines, self.names = [], 0

    def fresh(self, scope, kind):
        self.names += 1
        scope[kind] = [*scope.get(kind, ()), f"{kind}{self.names}"]
        return f"{kind}{self.names}"

    def fill(self, scope, depth, templates):
        """Pick a template whose variables are in scope, and fill it in."""
        lacking = [f"<{kind}>" for kind in self.kinds if not scope.get(kind)]
        text = self.pick([t for t in templates if not any(each in t for each in lacking)])
        for kind in self.kinds:
            if f"<{kind}>" in text:
                text = text.replace(f"<{kind}>", self.pick(scope[kind]))
        for kind in self.leaves:
            while f"[{kind}]" in text:
                text = text.replace(f"[{kind}]", self.expression(scope, kind, depth - 1), 1)
        return text

    def expression(self, scope, kind, depth):
        is_leaf = depth <= 0 or self.random.random() < 0.25
        return f"({self.fill(scope, depth, (self.leaves if is_leaf else self.branches)[kind])})"

    def block(self, scope, indent, depth):
        for _ in range(self.random.randint(1, 3)):
            if depth > 0 and self.random.random() < 0.55:
                self.compound(scope, indent, depth)
            else:
                text = self.fill(scope, self.depth, self.statements)
                self.lines += [indent + line for line in text.splitlines()]

    def enter(self, head, scope):
        """Adjust the scope of a block, and return its first lines."""
        return []

    def compound(self, scope, indent, depth):
        inner = dict(scope)
        head, *clauses = self.fill(scope, self.depth, self.heads).splitlines()
        for kind in self.kinds:
            while f"{{{kind}}}" in head:
                head = head.replace(f"{{{kind}}}", self.fresh(inner, kind), 1)
        if head.startswith(("for", "while")):
            inner["loop"] = [""]
        self.lines += [f"{indent}{head}:", *(f"{indent}    {e}" for e in self.enter(head, inner))]
        self.block(inner, indent + "    ", depth - 1)
        for clause in clauses or ["else"] * (self.random.random() < 0.35):
            self.lines.append(f"{indent}{clause}:")
            self.block(scope, indent + "    ", depth - 1)
