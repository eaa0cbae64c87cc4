"""`textwrap`. Only the cutting of text into chunks is here, since Python's takes a look behind."""

import textwrap
from dataclasses import dataclass
from typing import Any


@dataclass
class _Wrapper:
    width: int = 70
    initial_indent: str = ""
    subsequent_indent: str = ""
    break_long_words: bool = True
    drop_whitespace: bool = True
    break_on_hyphens: bool = True
    max_lines: int | None = None
    placeholder: str = " [...]"

    _wrap_chunks = vars(textwrap.TextWrapper)["_wrap_chunks"]
    _handle_long_word = vars(textwrap.TextWrapper)["_handle_long_word"]


FROM_SOURCE = (_Wrapper._wrap_chunks, _Wrapper._handle_long_word)


def wrap(
    text: str,
    width: int = 70,
    *,
    initial_indent: str = "",
    subsequent_indent: str = "",
    break_long_words: bool = True,
    drop_whitespace: bool = True,
    break_on_hyphens: bool = True,
    max_lines: int | None = None,
    placeholder: str = " [...]",
) -> Any:
    wrapper = _Wrapper(
        width,
        initial_indent,
        subsequent_indent,
        break_long_words,
        drop_whitespace,
        break_on_hyphens,
        max_lines,
        placeholder,
    )
    text, chunks, start = _with_spaces(text), [], 0
    while start < len(text):
        end = _end_of_chunk(text, start, break_on_hyphens is True)
        chunks.append(text[start:end])
        start = end
    return wrapper._wrap_chunks(chunks)


def _with_spaces(text: str) -> str:
    pieces, column = [], 0
    for character in text:
        count = 8 - column % 8 if character == "\t" else 1
        pieces.append(" " * count if character in "\t\n\v\f\r" else character)
        column = 0 if character in "\n\r" else column + count
    return "".join(pieces)


def _end_of_chunk(text: str, start: int, parts_words: bool) -> int:
    if parts_words and (end := _end_of_dash(text, start)):
        return end
    is_blank = text[start] == " "
    for at in range(start + 1, len(text)):
        if (text[at] == " ") != is_blank or (parts_words and _end_of_dash(text, at)):
            return at
        if parts_words and text[at] == "-" and _has_letters(text, at, -1, 1):
            return at + 1
    return len(text)


def _end_of_dash(text: str, start: int) -> int:
    """0 unless two or more hyphens begin here, and stand between words."""
    if not start or not (_is_in_word(text, start - 1) or text[start - 1] in "!\"'&.,?"):
        return 0
    end = start
    while text.startswith("-", end):
        end += 1
    return end if end > start + 1 and _is_in_word(text, end) else 0


def _has_letters(text: str, hyphen: int, *steps: int) -> bool:
    """Whether two letters are in each of these directions, with at most a hyphen between them."""
    for step in steps:
        second = hyphen + 2 * step
        if 0 <= second < len(text) and text[second] == "-":
            second += step
        if not (_is_letter(text, hyphen + step) and _is_letter(text, second)):
            return False
    return True


def _is_in_word(text: str, at: int) -> bool:
    return 0 <= at < len(text) and (text[at].isalnum() or text[at] == "_")


def _is_letter(text: str, at: int) -> bool:
    return _is_in_word(text, at) and not text[at].isdecimal()
