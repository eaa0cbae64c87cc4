"""The versions and the platform that a run had. Any of them can change its checksums."""

import functools
import importlib.metadata
import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Environment:
    covey: str
    python: str
    system: str
    machine: str
    libc: str
    """The C library and its version, such as "glibc 2.36". It is empty if Python cannot tell."""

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
