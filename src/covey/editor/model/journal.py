"""What the console shows: the engine's log, the game's prints, and the editor's own news."""

import io
import logging
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

_MOST_MESSAGES = 1000


@dataclass
class Message:
    level: int
    text: str
    count: int = 1


class ConsoleLog(logging.Handler):
    """Warnings and errors also go to the terminal."""

    def __init__(self, describe: Callable[[BaseException], str]) -> None:
        super().__init__()
        self.messages: deque[Message] = deque(maxlen=_MOST_MESSAGES)
        self.revision = 0
        self.errors = 0
        self.output = _Output(self)
        self._describe = describe

    def add(self, text: str, level: int = logging.INFO) -> None:
        text = text.encode(errors="replace").decode()
        self.revision += 1
        self.errors += level >= logging.ERROR
        if self.messages and (self.messages[-1].level, self.messages[-1].text) == (level, text):
            self.messages[-1].count += 1
            return
        self.messages.append(Message(level, text))
        if level >= logging.WARNING:
            print(text, file=sys.stderr)

    def clear(self) -> None:
        self.messages.clear()
        self.revision += 1

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        details = "" if error is None else f"\n{self._describe(error)}"
        self.add(record.getMessage() + details, record.levelno)


class _Output(io.TextIOBase):
    def __init__(self, journal: ConsoleLog) -> None:
        self._journal = journal
        self._line = ""

    def write(self, text: str) -> int:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._journal.add(line)
        return len(text)
