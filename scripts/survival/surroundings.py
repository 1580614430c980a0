"""Hooks on a full disk, in a read-only home, and beside a writer that never lets go."""

import itertools
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from world import World, require

from . import Plan, lessons_about, require_sound

RULE = "Never push to main"


@contextmanager
def mounted(folder: Path, *options: str) -> Iterator[None]:
    subprocess.run(["mount", *options, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def prepare(world: World) -> None:
    teach(world, "known_before")
    world.engram("remember", RULE)


def teach(world: World, name: str) -> None:
    (world.project / f"{name}.py").touch()
    for call in world.mistake(name, name):
        world.succeed(call)


def session_under_strain(world: World, plan: Plan, session: str) -> float:
    """A start that must be briefed, then a mistake. Returns the slowest hook's seconds."""
    start, *steps = map(world.succeed, [world.hook("SessionStart", session), *world.mistake(session, "under_strain")])
    require(RULE in start.output, f"the start was told {start.output!r}")
    slowest = max(done.wall_seconds for done in [start, *steps])
    require(plan.quick or slowest < 1, f"a hook took {slowest:.2f} s")
    return slowest


def require_recovered(world: World) -> None:
    require(world.engram("status")["fault_count"] > 0, "no fault was recorded")
    teach(world, "afterwards")
    require([lessons_about(world, name) for name in ["known_before", "afterwards"]] == [1, 1], "a lesson is missing")
    require_sound(world)


def full_disk(world: World, plan: Plan) -> str:
    data = world.home / ".local"
    data.mkdir(exist_ok=True)
    with mounted(data, "-t", "tmpfs", "-o", "size=4m", "tmpfs"):
        prepare(world)
        with suppress(OSError), (data / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        slowest = max(session_under_strain(world, plan, f"s{nth}") for nth in range(3))
        (data / "filler").unlink()
        require_recovered(world)
    return f"the slowest hook took {slowest:.2f} s"


def read_only_home(world: World, plan: Plan) -> str:
    prepare(world)
    with mounted(world.home, "-o", "bind,ro", str(world.home)):
        slowest = session_under_strain(world, plan, "s")
    require_recovered(world)
    return f"the slowest hook took {slowest:.2f} s"


def held_lock(world: World, plan: Plan) -> str:
    prepare(world)
    until, seconds = time.monotonic() + (0 if plan.quick else 60), []
    with closing(sqlite3.connect(world.store)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        for nth in itertools.count():
            seconds.append(session_under_strain(world, plan, f"s{nth}"))
            if time.monotonic() > until:
                break
    stored, sent = world.engram("status")["event_count"] - 3, 4 * len(seconds)
    require(stored == sent and lessons_about(world, "under_strain") == 1, f"{stored} of {sent} events were stored")
    require_recovered(world)
    return f"all {sent} events were stored later; the slowest hook took {max(seconds):.2f} s"
