#!/usr/bin/env python3
"""The stress gate: load, kills, hostile surroundings, oversized input and a year of use, through the real programs.

Needs Linux with user namespaces, strace and GNU time. Exits 1 if any part fails.
--quick is small and judges no times, so it suits debug builds and busy machines.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from survival import Plan, kills, limits, load, surroundings, year
from world import FailedCheckError, World

PARTS = {
    "load": load.run,
    "kills": kills.run,
    "full-disk": surroundings.full_disk,
    "read-only": surroundings.read_only_home,
    "held-lock": surroundings.held_lock,
    "limits": limits.run,
    "year": year.run,
}
SLOW_PARTS = ["limits", "year"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=list(PARTS))
    parser.add_argument("--may-mount", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.may_mount:
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv, "--may-mount"])
    failed = False
    for name in arguments.only or [name for name in PARTS if not (arguments.quick and name in SLOW_PARTS)]:
        with tempfile.TemporaryDirectory() as scratch:
            world, began = World(arguments.binaries.resolve(), Path(scratch).resolve()), time.monotonic()
            if arguments.quick:
                world.engram("config", "set", "hook.deadline_ms", "60000")
            try:
                verdict = f"ok: {PARTS[name](world, Plan(arguments.quick, arguments.seed))}"
            except FailedCheckError as error:
                failed, verdict = True, f"FAILED: {error}"
        print(f"{name} ({time.monotonic() - began:.0f} s) {verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
