"""The hardware and the versions that the figures belong to."""

import os
import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path


def describe_machine() -> str:
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("llvmlite", "numpy", "wgpu", "esper")
    )
    lines = [
        f"Hardware: {_processor()}, {os.cpu_count()} logical cores.",
        f"Software: {platform.system()}, {platform.python_implementation()} "
        f"{platform.python_version()}, {packages}, {_compiler()}.",
    ]
    if os.environ.get("COVEY_INTERPRET", "") not in ("", "0"):
        lines.append("**COVEY_INTERPRET is set, so nothing above was compiled.**")
    return "\n".join(lines)


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    for line in details.read_text().splitlines() if details.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _compiler() -> str:
    if shutil.which("cc") is None:
        return "no C compiler"
    answer = subprocess.run(["cc", "--version"], capture_output=True, text=True)
    return answer.stdout.partition("\n")[0]
