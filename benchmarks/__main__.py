"""Measure Covey side by side with its peers, and print a Markdown table."""

import argparse
import sys

from benchmarks.machine import describe_machine
from benchmarks.peer import Absent
from benchmarks.race import Disagreement, Scale
from benchmarks.table import HEADER, absent
from benchmarks.workloads import WORKLOADS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(WORKLOADS)}; by default, all"
    )
    parser.add_argument(
        "--tiny", action="store_true", help="only check results, at sizes too small to time"
    )
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in WORKLOADS:
            parser.error(f"there is no workload {name!r}. Choose from: {', '.join(WORKLOADS)}")

    print(HEADER, flush=True)
    for name in arguments.names or WORKLOADS:
        try:
            for row in WORKLOADS[name](Scale(is_tiny=arguments.tiny)):
                print(row, flush=True)
        except Absent as reason:
            print(absent(name, str(reason)), flush=True)
        except Disagreement as error:
            sys.exit(f"WRONG RESULT in {name}: {error}")
    print("\nTimes are the best of interleaved rounds: per entity, on one thread, unless stated.")
    print(describe_machine())


if __name__ == "__main__":
    main()
