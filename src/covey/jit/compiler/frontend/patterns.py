"""Building the graph of a pattern of `match`."""

import ast
import operator

from covey.jit.compiler import matching, operations
from covey.jit.compiler.frontend.calls import CallBuilder
from covey.jit.compiler.graph import BasicBlock, KnownOperand, Operand


class PatternBuilder(CallBuilder):
    def match(self, node: ast.pattern, subject: Operand, failed: BasicBlock) -> None:
        """Go on where it matches. As in CPython, names are bound once all of it has."""
        captures: dict[str, tuple[ast.AST, str]] = {}
        self._pattern(node, subject, failed, captures)
        for name, (capture, held) in captures.items():
            self.store_name(capture, name, held)

    def _pattern(
        self,
        node: ast.pattern,
        subject: Operand,
        failed: BasicBlock,
        captures: dict[str, tuple[ast.AST, str]],
    ) -> None:
        def require(rule: object, *operands: Operand, **data: object) -> None:
            self.require(node, self.emit(node, rule, *operands, **data), failed)  # type: ignore[arg-type]

        def inner(pattern: ast.pattern, part: Operand) -> None:
            self._pattern(pattern, self.once(pattern, part), failed, captures)

        def capture(name: str | None) -> None:
            if name is not None:
                self.assign(node, captures.setdefault(name, (node, self.shared()))[1], subject)

        match node:
            case ast.MatchValue():
                require(operations.combine, subject, self.value(node.value), operator=operator.eq)
            case ast.MatchSingleton():
                require(operations.is_same, subject, KnownOperand(node.value), negate=False)
            case ast.MatchAs():
                if node.pattern is not None:
                    self._pattern(node.pattern, subject, failed, captures)
                capture(node.name)
            case ast.MatchStar():
                capture(node.name)
            case ast.MatchOr():
                matched = BasicBlock()
                for option in node.patterns:
                    other = BasicBlock()
                    self._pattern(option, subject, other, captures)
                    self.jump(matched)
                    self.block = other
                self.jump(failed)
                self.block = matched
            case ast.MatchSequence():
                count = len(node.patterns)
                stars = [at for at, p in enumerate(node.patterns) if isinstance(p, ast.MatchStar)]
                require(matching.has_length, subject, count=count, has_star=bool(stars))
                unpacked = self.emit(node, operations.unpack, subject, count=count, stars=stars)
                items = self.once(node, unpacked)
                for at, each in enumerate(node.patterns):
                    inner(each, self.emit(each, operations.item, items, KnownOperand(at)))
            case ast.MatchMapping(rest=None):
                require(matching.is_mapping, subject)
                for written, each in zip(node.keys, node.patterns, strict=True):
                    key = self.once(written, self.value(written))
                    require(operations.is_in, key, subject, negate=False)
                    inner(each, self.emit(each, operations.item, subject, key))
            case ast.MatchClass():
                cls = self.once(node, self.value(node.cls))
                require(matching.is_instance, subject, cls)
                for at, each in enumerate(node.patterns):
                    inner(each, self.emit(each, matching.positional, subject, cls, position=at))
                for name, each in zip(node.kwd_attrs, node.kwd_patterns, strict=True):
                    require(matching.has_attribute, subject, KnownOperand(name))
                    inner(each, self.emit(each, operations.attribute, subject, name=name))
            case _:
                self.refuse(node, "Compiled `match` has no `**rest`. Read the keys that you need.")
