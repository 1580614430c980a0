"""Hook writers, MCP calls, `sleep` and lifecycle changes, all at once on one large store."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import history
from mcp_client import McpClient
from world import World, require

from . import Plan, lessons_about, require_sound

WRITERS = 32
TRAPS = [f"shared_trap_{letter}" for letter in "abcdefgh"]
MAX_LOG_MEGABYTES = 64
MIN_SLEEPS = 3
# After their rounds the writers go on at this pace, which leaves `sleep` a processor.
PAUSE_SECONDS = 3
# Each leaves a memory as it found it.
DRIFTS = [
    ["memory {} pin", "memory {} unpin"],
    ["memory {} archive", "restore {}"],
    ["forget {}", "restore {}"],
    ["feedback {} helpful"],
]


def run(world: World, plan: Plan) -> str:
    memories, events, rounds = (300, 300, 2) if plan.quick else (100_000, 20_000, 25)
    world.fill(memories, events)
    notes = [memory["id"] for memory in world.engram("memories", "--kind", "note", "--limit", "100")["memories"]]
    chance, mcp, writers_done = random.Random(plan.seed), McpClient(world), threading.Event()
    slept_enough = threading.Event()
    log, log_sizes = Path(f"{world.store}-wal"), [0]

    def write(writer: int) -> int:
        nth = 0
        while nth < rounds or not slept_enough.wait(PAUSE_SECONDS):
            session, trap = f"load-{writer}-{nth}", TRAPS[(writer + nth) % len(TRAPS)]
            for call in [world.hook("SessionStart", session), *world.mistake(session, trap)]:
                world.succeed(call)
            nth += 1
        return 4 * nth

    def sleep() -> int:
        try:
            for _ in range(MIN_SLEEPS):
                world.engram("sleep")
        finally:
            slept_enough.set()
        return MIN_SLEEPS + repeat(lambda: world.engram("sleep"))

    def use_tools() -> None:
        goal = history.sentence(chance, 10)
        mcp.call("prepare", goal=goal)
        session = mcp.call("start", goal=goal, agent="codex")["session_id"]
        mcp.call("record", session_id=session, kind="checkpoint", content=goal)
        mcp.call("finish", session_id=session, outcome="Done")

    def drift() -> None:
        note = chance.choice(notes)
        for command in chance.choice(DRIFTS):
            world.engram(*command.format(note).split())

    def watch_log() -> None:
        log_sizes.append(log.stat().st_size if log.exists() else 0)
        time.sleep(0.01)

    def repeat(work: Callable[[], object]) -> int:
        times = 0
        while not (times and writers_done.is_set()):
            work()
            times += 1
        return times

    with ThreadPoolExecutor(WRITERS + 4) as pool:
        others = [pool.submit(sleep), *(pool.submit(repeat, work) for work in [use_tools, drift, watch_log])]
        try:
            sent = sum(pool.map(write, range(WRITERS)))
        finally:
            writers_done.set()
        sleeps, tool_rounds, drifts, _ = (other.result() for other in others)
    mcp.close()

    status = world.engram("status")
    in_sessions = "SELECT count(*) FROM events JOIN sessions ON id = session WHERE "
    stored = world.sql(in_sessions + "sessions.body ->> 'external_id' LIKE 'load-%'")
    require(stored == sent, f"{stored} of {sent} events were stored")
    require(world.sql(in_sessions + "events.body LIKE '%checkpoint%'") == tool_rounds, "an MCP record was lost")
    cards = [lessons_about(world, trap) for trap in TRAPS]
    require(cards == [1] * len(TRAPS), f"cards for each mistake: {cards}")
    require(max(log_sizes) < MAX_LOG_MEGABYTES * 1e6, f"the log reached {max(log_sizes) / 1e6:.0f} MB")
    require_sound(world)
    return (
        f"{sent} events from {WRITERS} writers on {status['memory_count']} memories,"
        f" beside {4 * tool_rounds} MCP calls, {sleeps} sleeps and {drifts} lifecycle changes;"
        f" {status['fault_count']} hooks had to spool; the log reached {max(log_sizes) / 1e6:.1f} MB"
    )
