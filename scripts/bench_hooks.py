#!/usr/bin/env python3
"""Time whole cold hook processes, as median CPU time over that of /bin/true in the same run.

Each store is filled by the real `engram import` from seeded history, in a throwaway home.
Needs Linux and GNU time, for peak memory. Exits 1 if a limit is passed.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import history
from world import LONG_SESSION, Call, World

# Memories and events.
STORES = {
    "small": (50, 1_000),
    "medium": (10_000, 100_000),
    "large": (100_000, 1_000_000),
    "huge": (1_000_000, 100_000),
}
MAX_HOOK_MEGABYTES = 10
FIXTURES = Path(__file__).resolve().parent.parent / "tests/fixtures/payloads"
AGENTS = ["claude-code", "codex", "opencode", "cline", "gemini"]


@dataclass
class Case:
    name: str
    # The highest ratios that are acceptable: up to the medium store, and in the large one.
    limits: tuple[float, float] | None
    call: Callable[[], Call]
    seconds: list[float] = field(default_factory=list)
    answers: int = 0


def hook_cases(world: World) -> list[Case]:
    chance, numbers, run = random.Random(1), itertools.count(), os.urandom(4).hex()
    lessons = world.engram("lessons", "--limit", "2000")["lessons"]
    known = [lesson["failure"].split("'")[1] for lesson in lessons if lesson["failure"].startswith("NameError")]
    notes = [memory["content"] for memory in world.engram("memories", "--kind", "note", "--limit", "500")["memories"]]

    world.engram("setup", "claude", "--apply")
    settings = json.loads((world.home / ".claude/settings.json").read_text())
    wired_line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]

    def hook(event: str, session: str = "", **payload: object) -> Call:
        """Unless one is named, a session lasts for about ten calls of each case."""
        return world.hook(event, session or f"{run}-{next(numbers) // 60}", **payload)

    def bash(event: str, session: str = "", **payload: object) -> Call:
        return hook(event, session, tool_name="Bash", tool_input={"command": "pytest -q 2>&1 | tail -30"}, **payload)

    def edit(event: str, session: str = "") -> Call:
        change = {"old_string": history.source_lines(chance, 3), "new_string": history.source_lines(chance, 5)}
        file = f"{world.project}/src/{history.words(chance, 1)[0]}.py"
        return hook(event, session, tool_name="Edit", tool_input={"file_path": file, **change}, tool_response={})

    def passed(session: str = "") -> Call:
        return bash("PostToolUse", session, tool_response={"stdout": history.PASSED, "stderr": ""})

    def failed(session: str) -> Call:
        return bash("PostToolUseFailure", session, error=f"Exit code 1\n{history.failing_test(chance.choice(known))}")

    def words(count: int) -> str:
        """Every other text quotes a stored note."""
        quoted = chance.choice(notes).split()[2:15] if chance.random() < 0.5 else []
        return " ".join([*quoted, history.sentence(chance, count - len(quoted))])

    def fresh() -> str:
        return f"{run}-fresh-{next(numbers)}"

    return [
        Case("before a command", (5, 5), lambda: bash("PreToolUse")),
        Case("after a command that passes", (5.5, 5.5), passed),
        Case("before an edit", (5, 5), lambda: edit("PreToolUse")),
        Case("after an edit", (5, 5), lambda: edit("PostToolUse")),
        Case("after a known failure", (9, 10), lambda: failed(fresh())),
        Case("session start", (7.5, 8), lambda: hook("SessionStart", fresh(), source="startup")),
        Case("prompt of 15 words", (7.5, 9), lambda: hook("UserPromptSubmit", prompt=words(15))),
        Case("prompt of 200 words", (9, 12), lambda: hook("UserPromptSubmit", prompt=words(200))),
        Case("stop", None, lambda: hook("Stop", last_assistant_message=words(40))),
        Case("after an edit, 5,000 steps in", (5.5, 5.5), lambda: edit("PostToolUse", LONG_SESSION)),
        Case("after a known failure, 5,000 steps in", (9, 10), lambda: failed(LONG_SESSION)),
        Case("stop, 5,000 steps in", None, lambda: hook("Stop", LONG_SESSION)),
        Case("the wired line, shell included", None, lambda: (["/bin/sh", "-c", wired_line], passed()[1])),
        Case("engram think", (12, 12), lambda: world.command("think", words(15))),
    ]


def agent_case(world: World, agent: str) -> Case:
    """The payloads captured from the real client, in turn, each round in a session of its own."""
    text = (FIXTURES / agent / "fail-fix-pass.jsonl").read_text().replace("/home/dev/project", str(world.project))
    session = re.findall(r'"(?:session_id|sessionID|taskId)": ?"([^"]+)"', text)[0]
    rounds = (text.replace(session, os.urandom(8).hex()).splitlines() for _ in itertools.count())
    payloads = itertools.chain.from_iterable(rounds)
    command = [str(world.binaries / "engram-hook"), "event", "--agent", agent]
    return Case(f"a captured session of {agent}", (5, 5), lambda: (command, next(payloads)))


def measure(world: World, store: str, rounds: int) -> bool:
    status = world.engram("status")
    counts = "{memory_count:,} memories, {lesson_count:,} of them lessons, {event_count:,} events".format(**status)
    cases = hook_cases(world) + [agent_case(world, agent) for agent in AGENTS if store == "small"]
    baseline = Case("/bin/true", None, lambda: (["/bin/true"], ""))
    order = random.Random(2)
    for _ in range(rounds):
        for case in order.sample([baseline, *cases], len(cases) + 1):
            done = world.succeed(case.call())
            case.seconds.append(done.cpu_seconds)
            case.answers += "Engram memory" in done.output
    unit = statistics.median(baseline.seconds)
    print(f"{store}: {counts}, {status['store_bytes'] / 1e6:.0f} MB; /bin/true takes {1000 * unit:.2f} ms")
    print(f"  {'':40} {'ratio':>6} {'limit':>6} {'p95':>6} {'MB':>5} {'spoke':>6}")
    is_met = True
    for case in cases:
        ratio = statistics.median(case.seconds) / unit
        limit = case.limits[store == "large"] if case.limits and store != "huge" else None
        slow, peak = statistics.quantiles(case.seconds, n=20)[-1] / unit, world.with_peak(case.call())[1]
        is_heavy = peak > MAX_HOOK_MEGABYTES and case.name != "engram think" and store != "huge"
        misses = is_heavy or (limit is not None and ratio > limit)
        is_met &= not misses
        figures = f"{ratio:6.1f} {limit or '':>6} {slow:6.1f} {peak:5.1f} {case.answers / rounds:6.0%}"
        print(f"  {case.name:40} {figures}{'  MISSED' if misses else ''}", flush=True)
    faults = world.engram("status")["fault_count"] - status["fault_count"]
    if faults:
        print(f"  {faults} hooks failed open, so these figures mean little")
    return is_met and not faults


def installed(built: Path, folder: Path) -> Path:
    """Copies the programs, as an install does.

    The kernel caches a file that the linker has just written in small pages, and it then starts a tenth more slowly
    than the same bytes do once they have been copied or read from the disk.
    """
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in ["engram", "engram-hook", "engram-mcp"]:
        shutil.copy(built / name, folder)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    parser.add_argument("--stores", nargs="+", choices=list(STORES), default=["small", "medium", "large"])
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the stores for the next run")
    arguments = parser.parse_args()
    kept, is_met = arguments.keep and arguments.keep.resolve(), True
    with tempfile.TemporaryDirectory() as scratch:
        binaries = installed(arguments.binaries, (kept or Path(scratch).resolve()) / "bin")
        for store in arguments.stores:
            world = World(binaries, (kept or Path(scratch).resolve()) / store)
            if not world.store.exists():
                world.fill(*STORES[store])
            is_met &= measure(world, store, arguments.rounds)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
