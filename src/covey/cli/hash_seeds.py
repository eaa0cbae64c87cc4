"""Python orders a set of strings, or of enum members, by a seed that it picks as it starts."""

import os
import subprocess
import sys


def start_again_with(seed: int) -> None:
    """Replace this process by the same command with that seed, unless it has the seed already.

    It returns where the command is only a call in another program, or runs under a debugger.
    """
    arguments = sys.argv[1:]
    is_the_whole_process = sys.orig_argv[-len(arguments) :] == arguments and sys.argv[0] != "-"
    if not is_the_whole_process or sys.gettrace() or sys.flags.ignore_environment:
        return
    if os.environ.get("PYTHONHASHSEED") == str(seed):
        return
    command = [sys.executable, *sys.orig_argv[1:]]
    environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
    sys.stdout.flush()
    if os.name == "nt":  # Its exec would give the prompt back at once.
        sys.exit(subprocess.run(command, env=environment).returncode)
    os.execve(sys.executable, command, environment)
