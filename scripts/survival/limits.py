"""Input past the stated limits is refused in bounded memory, and below them ten times the size costs ten times."""

import itertools
import json
import random
from collections.abc import Callable
from datetime import timedelta

import history
from world import Call, World, require

from . import Plan

MAX_MEGABYTES = 100
MAX_SECONDS = 1
MAX_GROWTH = 15
DEEP = "[" * 100_000


def file_with(world: World, name: str, text: str) -> str:
    (world.project / name).write_text(text)
    return name


def shell(world: World, command: str, output: str) -> Call:
    return world.hook("PostToolUseFailure", "s", tool_name="Bash", tool_input={"command": command}, error=output)


def transcript(world: World, calls: int, extra_row: str = "") -> Call:
    session = next(history.sessions(world.project, 220, timedelta()))
    return world.command("import", file_with(world, "past.jsonl", session.text(calls) + extra_row))


def pack(world: World, lessons: int) -> Call:
    for call in world.mistake("s", "packed"):
        world.succeed(call)
    world.engram("lessons", "export", "--output", "pack.json")
    whole = json.loads((world.project / "pack.json").read_text())
    lesson = json.dumps(whole["lessons"][0])
    whole["lessons"] = [json.loads(lesson.replace("packed", name)) for name in history.WORDS[:lessons]]
    return world.command("lessons", "import", file_with(world, "pack.json", json.dumps(whole)))


def refusals(world: World) -> str:
    huge = "x" * (200 << 20)
    with (world.project / "huge.json").open("wb") as sparse:
        sparse.truncate(4 << 30)
    stop, mcp = world.hook("Stop", "s")[0], [str(world.binaries / "engram-mcp")]
    # Four times its limit. The rest of its line has to be read to reach the next request.
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": huge[: 64 << 20]})
    cases = [
        ((stop, huge), "over 64 MB"),
        ((stop, '{"session_id": "s", "tool_input": ' + DEEP), "recursion limit"),
        (world.command("retain", "x" * 100_000), "the limit is"),
        (world.command("lessons", "import", "huge.json"), "at most"),
        (world.command("lessons", "import", file_with(world, "deep.json", '{"lessons": ' + DEEP)), "deep.json line 1"),
        (transcript(world, 10, huge + "\n"), '"skipped_rows": 1'),
        ((mcp, request + "\n"), '"id":1,"error"'),
    ]
    seconds, peaks = [], []
    for call, complaint in cases:
        done, peak = world.with_peak(call)
        said = done.output + json.dumps(world.engram("status")["faults"][-1:])
        require(complaint in said, f"{call[0]} did not say {complaint!r}: {said[:500]}")
        require(done.cpu_seconds < MAX_SECONDS and peak < MAX_MEGABYTES, f"{call[0]}: {done.cpu_seconds} s, {peak} MB")
        seconds.append(done.cpu_seconds)
        peaks.append(peak)
    return f"{len(cases)} refusals in at most {max(seconds):.2f} s of CPU and {max(peaks):.0f} MB"


def growth(outer: World) -> str:
    chance, worlds = random.Random(0), itertools.count()
    usual: dict[str, Callable[[World, int], Call]] = {
        "output of 1 MB": lambda world, n: shell(
            world, "make", history.source_lines(chance, 22_000 * n) + "error: x y"
        ),
        "command of 20 KB": lambda world, n: shell(world, f"cat >a <<E\n{history.source_lines(chance, 440 * n)}E", ""),
        "prompt of 100 KB": lambda world, n: world.hook(
            "UserPromptSubmit", "s", prompt=history.sentence(chance, 17_000 * n)
        ),
        "text of 6 KB": lambda world, n: world.command("observe", history.sentence(chance, 1000 * n)),
        "pack of 500 lessons": lambda world, n: pack(world, 500 * n),
        "transcript of 1,000 calls": lambda world, n: transcript(world, 1000 * n),
    }

    def cost(make: Callable[[World, int], Call], times: int) -> float:
        world = World(outer.binaries, outer.root / str(next(worlds)))
        world.engram("config", "set", "hook.deadline_ms", "60000")
        return world.succeed(make(world, times)).cpu_seconds

    lines = []
    for name, make in usual.items():
        small, large = cost(make, 1), cost(make, 10)
        lines.append(f"{name}: {1000 * small:.0f} ms, ten times that: {1000 * large:.0f} ms")
        require(large < MAX_GROWTH * small, lines[-1])
    return "\n  ".join(lines)


def run(world: World, _: Plan) -> str:
    return f"{refusals(world)}\n  {growth(world)}"
