"""Measure Covey against EnTT, pybevy and microecs at each size, and print a table for each."""

import argparse
import contextlib
import json
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.field.survey import RIVALS, SIZES, Result, header, line, measure
from benchmarks.machine import describe_machine
from benchmarks.peer import Absent
from benchmarks.race import Disagreement, Scale

NOTE = """A cell compares Covey with the peer, and gives Covey's time per entity: the best of \
interleaved rounds.
Fragmented iteration is over 26 tables, which have 20 entities each at the smallest size.
"Not run" is where the peer would take too long."""


def main(command_line: list[str] | None = None) -> None:
    names = [workload.name for workload in RIVALS["EnTT"].workloads]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.field", description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=RIVALS, default=RIVALS)
    parser.add_argument("--workloads", nargs="+", choices=names, default=names)
    parser.add_argument("--sizes", nargs="+", type=int, choices=SIZES, default=SIZES)
    parser.add_argument("--json", type=Path, help="write the results here, for the chart")
    parser.add_argument("--tiny", action="store_true", help="only check results, at one size")
    arguments = parser.parse_args(command_line)
    sizes = SIZES[:1] if arguments.tiny else arguments.sizes

    results: list[Result] = []
    for name in arguments.peers:
        try:
            peer = RIVALS[name].start()
        except Absent as reason:
            print(f"{name} is absent. {reason}\n", flush=True)
            continue
        with contextlib.closing(peer):
            print(header(peer, sizes), flush=True)
            for workload in RIVALS[name].workloads:
                if workload.name not in arguments.workloads:
                    continue
                try:
                    found = list(measure(peer, workload, sizes, Scale(arguments.tiny)))
                except Disagreement as error:
                    sys.exit(f"WRONG RESULT in {error}")
                print(line(workload.title, found, sizes), flush=True)
                results += found
                if arguments.json:
                    arguments.json.write_text(json.dumps([asdict(it) for it in results], indent=1))
        print()
    print(NOTE, describe_machine(), sep="\n")


if __name__ == "__main__":
    main()
