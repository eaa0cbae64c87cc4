"""Digests of values. They depend on no address or hash seed, and not on what is shared.

Each value gets a *token*: text that stands for all that is in it. Each object is visited once.
"""

import hashlib
from collections.abc import Iterable
from itertools import chain
from typing import Any

from covey.reflect.descriptor import DESCRIPTORS

_PLAIN = frozenset([str, int, float, bool, type(None)])
"""For these, the token is what `ascii` gives, and so is that of a list of them."""
_LONGEST = 200
_MOST_ROUNDS = 8
_ORDERED, _PAIRS, _UNORDERED = range(3)


class _DigestNode:
    """An object whose token is being worked out. It keeps one if it leads to a cycle."""

    __slots__ = ("items", "label", "name", "order", "tokens", "value")

    def __init__(self, value: Any, name: str, contents: Any) -> None:
        self.value, self.name, self.label = value, name, ""
        self.tokens: list[str | _DigestNode] = []
        if type(contents) is dict:
            self.order, self.items = _PAIRS, [each for pair in contents.items() for each in pair]
        elif type(contents) in (set, frozenset):
            self.order, self.items = _UNORDERED, list(contents)
        else:
            self.order = _ORDERED
            self.items = contents if type(contents) in (list, tuple) else [contents]

    def texts(self) -> list[str]:
        return [each if isinstance(each, str) else each.label for each in self.tokens]

    def token(self) -> str:
        texts = self.texts()
        if self.order == _PAIRS:
            texts = [f"{key}: {each}" for key, each in zip(texts[::2], texts[1::2], strict=True)]
        return _short(f"{self.name}[{', '.join(sorted(texts) if self.order else texts)}]")


def digest(values: list[Any]) -> bytes:
    """The digest of these values, in their order."""
    graph = _Graph()
    root = _DigestNode(None, "", values)
    root.tokens = _flat_tokens(values) or list(map(graph.token_of, values))
    cycles = graph.label_cycles(root)
    return hashlib.sha256("\n".join([*root.texts(), *cycles]).encode()).digest()[:16]


def _flat_tokens(values: list[Any]) -> list[Any] | None:
    """Those of a column that has only short text, or only lists of plain values."""
    kinds = set(map(type, values))
    if kinds == {str} and max(map(len, values)) <= _LONGEST:
        return list(map(ascii, values))
    if kinds == {list} and _PLAIN.issuperset(map(type, chain.from_iterable(values))):
        tokens = list(map(_flat, values))
        return None if None in tokens else tokens
    return None


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else "#" + hashlib.sha256(text.encode()).hexdigest()[:32]


class _Graph:
    def __init__(self) -> None:
        self._known: dict[int, str | _DigestNode] = {}
        self._alive: list[Any] = []  # Or another object could get an id that is known.
        self._open: list[_DigestNode] = []
        self._cyclic: list[_DigestNode] = []

    def token_of(self, value: Any) -> str | _DigestNode:
        token = self._begin(value)
        while self._open:
            node = self._open[-1]
            while len(node.tokens) < len(node.items) and self._open[-1] is node:
                node.tokens.append(self._begin(node.items[len(node.tokens)]))
            if self._open[-1] is node:
                token = self._end(self._open.pop())
                if self._open:
                    self._open[-1].tokens[-1] = token
        return token

    def _begin(self, value: Any) -> str | _DigestNode:
        """The token, if it takes no walk; or else the node, which is opened if it is new."""
        kind = type(value)
        if kind is str and len(value) <= _LONGEST:
            return ascii(value)
        if (token := self._known.get(id(value))) is not None:
            return token
        if kind is list and _PLAIN.issuperset(map(type, value)):
            token = _flat(value)
        if token is None:
            descriptor = DESCRIPTORS[kind]
            if (token := descriptor.token(value)) is None:
                token = _DigestNode(value, descriptor.name, descriptor.contents(value))
                self._open.append(token)
            elif len(token) <= _LONGEST and descriptor.is_atom:
                return token
            elif kind is not str:
                token = _short(token)
        self._known[id(value)] = token
        self._alive.append(value)
        return token

    def _end(self, node: _DigestNode) -> str | _DigestNode:
        if _DigestNode in map(type, node.tokens):
            self._cyclic.append(node)
            return node
        self._alive.append(node.items)
        token = self._known[id(node.value)] = node.token()
        return token

    def label_cycles(self, root: _DigestNode) -> list[str]:
        """Label the nodes that lead to a cycle, and return what all of them hold.

        A node is numbered as it is reached from the root. The members of a set have no order, so
        those that only a set leads to are told apart by their neighbours, over a few rounds.
        """
        reached = [root] if self._cyclic else []
        for node in reached:
            for each in _in_order(node):
                if not each.label:
                    each.label = f"@{len(reached)}"
                    reached.append(each)
        others = [node for node in self._cyclic if not node.label]
        for _ in range(_MOST_ROUNDS if others else 0):
            for node, label in [(node, node.token()) for node in others]:
                node.label = hashlib.sha256(label.encode()).hexdigest()[:32]
        return sorted(node.label + node.token() for node in self._cyclic)


def _flat(items: list[Any]) -> str | None:
    try:
        return _short("list" + ascii(items))
    except ValueError:  # An int in it is too long for decimals.
        return None


def _in_order(node: _DigestNode) -> Iterable[_DigestNode]:
    tokens = [] if node.order == _UNORDERED else node.tokens
    if node.order == _PAIRS:
        pairs = [
            pair for pair in zip(tokens[::2], tokens[1::2], strict=True) if type(pair[0]) is str
        ]
        keys = [key for key, _ in pairs]
        is_unique = len(set(keys)) == len(keys)
        tokens = [each for _, each in sorted(pairs, key=lambda pair: str(pair[0]))] * is_unique
    return [each for each in tokens if isinstance(each, _DigestNode)]
