"""The versions and the platform that a run had. Any of them can change its checksums."""

import functools
import importlib.metadata
import platform
from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Environment:
    covey: str
    python: str
    system: str
    machine: str
    libc: str
    """The C library and its version, such as "glibc 2.36". It is empty if Python cannot tell."""

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Raises ValueError."""
        names = [each.name for each in fields(cls)]
        if not (isinstance(data, dict) and all(isinstance(data.get(n), str) for n in names)):
            raise ValueError("It does not name the versions and the platform of a run.")
        return cls(*(data[name] for name in names))

    @property
    def platform(self) -> str:
        return " ".join(filter(None, (self.system, self.machine, self.libc)))


@functools.cache
def current_environment() -> Environment:
    try:
        covey = importlib.metadata.version("covey")
    except importlib.metadata.PackageNotFoundError:  # A bundled game may have no metadata.
        covey = "unknown"
    system = platform.system()
    libc = " ".join(platform.libc_ver()).strip() if system == "Linux" else ""
    return Environment(covey, platform.python_version(), system, platform.machine(), libc)
