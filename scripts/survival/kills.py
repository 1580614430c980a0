"""SIGKILL at seeded system calls of hooks, sleep, import, setup and the store's creation, delivered by strace."""

import itertools
import json
import random
import re
import shutil
import signal
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import history
from world import Call, FailedCheckError, World, require

from . import Plan, lessons_about, require_sound

RELEASES = Path(__file__).parents[2] / "tests/fixtures/releases"
CHANGING = "/^(write|pwrite64|f(data)?sync|ftruncate|rename.*|unlink.*|link.*|mkdir.*|flock|fcntl)$"
CONFIGS = {
    ".claude/settings.json": '{\n  // mine\n  "model": "opus"\n}\n',
    ".claude.json": '{"projects": {}}\n',
    ".codex/config.toml": "model = 'o9'  # mine\n",
}


@dataclass
class Victim:
    call: Call
    # Run after each kill, on whatever it left.
    check: Callable[[], None]


def card_making_hook(world: World) -> Victim:
    *acknowledged, last = world.mistake("s", "half_made")
    for call in acknowledged:
        world.succeed(call)

    def check() -> None:
        events = world.engram("status")["event_count"]
        require(
            (events, lessons_about(world, "half_made")) in [(2, 0), (3, 1)], f"{events} events and no matching card"
        )
        world.succeed(last)
        require(lessons_about(world, "half_made") == 1, "sending the event again did not give one card")

    return Victim(last, check)


def creation(world: World) -> Victim:
    def check() -> None:
        for call in world.mistake("next", "first_ever"):
            world.succeed(call)
        require(lessons_about(world, "first_ever") == 1, "nothing was learned afterwards")

    return Victim(world.hook("SessionStart", "first"), check)


def migration(world: World, release: str) -> Victim:
    """The store of an earlier release is upgraded by whichever process opens it."""
    answers = json.loads((RELEASES / release / "answers.json").read_text())
    kept = {memory["id"]: memory["content"] for memory in answers["memories"]["memories"]}
    store = world.home / ".local/share/engram/engram.sqlite3"
    store.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(RELEASES / release / "store.sqlite3", store)

    def check() -> None:
        now = {id_: world.engram("memory", id_)["content"] for id_ in kept}
        require(now == kept, f"the memories are now {now}")

    return Victim(world.hook("SessionStart", "first"), check)


def migration_from_schema_1(world: World) -> Victim:
    return migration(world, "0.1.0")


def migration_from_schema_2(world: World) -> Victim:
    return migration(world, "0.1.0-0102ff5")


def sleep(world: World) -> Victim:
    world.fill(40, 150)
    memories = world.engram("status")["memory_count"]
    world.env["ENGRAM_NOW"] = (history.START + timedelta(days=60)).isoformat()

    def check() -> None:
        world.engram("sleep")
        require(world.engram("status")["memory_count"] == memories, "memories were lost")

    return Victim(world.command("sleep"), check)


def importing(world: World) -> Victim:
    folder = world.root / "past"
    folder.mkdir()
    for session in itertools.islice(history.sessions(world.project, 10, timedelta(days=1)), 6):
        (folder / f"{session.id}.jsonl").write_text(session.text(100))
    preview = world.engram("import", str(folder))

    def check() -> None:
        world.engram("import", str(folder), "--apply")
        status = world.engram("status")
        found, whole = (
            (status["event_count"], status["lesson_count"]),
            (preview["events_added"], preview["lesson_count"]),
        )
        require(found == whole, f"events and lessons are {found}, not {whole}")

    return Victim(world.command("import", str(folder), "--apply"), check)


def setup(world: World) -> Victim:
    def configs() -> dict[str, str]:
        return {name: (world.home / name).read_text() for name in CONFIGS}

    for name, text in CONFIGS.items():
        (world.home / name).parent.mkdir(exist_ok=True)
        (world.home / name).write_text(text)
    world.engram("setup", "all", "--apply")
    wired = configs()
    world.engram("uninstall", "--apply")

    def check() -> None:
        for name, text in configs().items():
            require(text in (CONFIGS[name], wired[name]), f"{name} is half written: {text!r}")
        world.engram("setup", "all", "--apply")
        require(configs() == wired, f"a second setup gave {configs()}")
        world.engram("uninstall", "--apply")
        require(configs() == CONFIGS, f"uninstall gave {configs()}")

    return Victim(world.command("setup", "all", "--apply"), check)


def kill_repeatedly(world: World, victim: Victim, times: int, chance: random.Random) -> int:
    """Returns how many different points were hit."""
    start, trace = world.root / "home-at-start", world.root / "trace"
    shutil.copytree(world.home, start)

    def traced(*options: str) -> int:
        shutil.rmtree(world.home)
        shutil.copytree(start, world.home)
        strace = [shutil.which("strace") or "strace", "-f", "-o", str(trace), "-e", f"trace={CHANGING}", *options]
        return world.run(([*strace, *victim.call[0]], victim.call[1])).status

    require(traced() == 0, f"{victim.call[0]} fails without any kill")
    # strace counts each system call in each thread by itself.
    counts = Counter(re.findall(r"^(\d+) +(\w+)\(", trace.read_text(), re.MULTILINE))
    points = sorted({(name, nth) for (_, name), count in counts.items() for nth in range(1, count + 1)})
    chance.shuffle(points)
    killed: list[tuple[str, int]] = []
    for name, nth in itertools.islice(itertools.cycle(points), 2 * times):
        # Ids are random, so a run can make fewer calls than the one that was counted.
        if len(killed) < times and traced("-e", f"inject={name}:signal=KILL:when={nth}") == -signal.SIGKILL:
            killed.append((name, nth))
            try:
                require_sound(world)
                victim.check()
                require(world.engram("status")["fault_count"] == 0, "a later hook failed open")
            except FailedCheckError as error:
                raise FailedCheckError(f"after a kill at {name} number {nth} of {victim.call[0]}: {error}") from error
    require(len(killed) == times, f"only {len(killed)} of {times} runs were killed")
    return len(set(killed))


def run(world: World, plan: Plan) -> str:
    victims = [card_making_hook, creation, migration_from_schema_1, migration_from_schema_2, sleep, importing, setup]
    times, chance, points = 6 if plan.quick else 200, random.Random(plan.seed), 0
    for prepare in victims:
        own = World(world.binaries, world.root / prepare.__name__)
        # Tracing makes everything slow.
        own.engram("config", "set", "hook.deadline_ms", "60000")
        points += kill_repeatedly(own, prepare(own), times, chance)
    return f"{times * len(victims)} kills at {points} different points"
