"""A year of daily use, with no upkeep but what the hooks do by themselves."""

import itertools
from datetime import timedelta

import history
from world import CALLS_PER_SESSION, World, require

from . import Plan, require_sound

SESSIONS_PER_DAY = 8
MAX_MEGABYTES = 150


def run(world: World, _: Plan) -> str:
    """Tool calls are imported, to save time. Each session's start, prompt and stop go through the hook."""
    sessions = history.sessions(world.project, 10, timedelta(days=1) / SESSIONS_PER_DAY)
    today, peak, events = world.root / "today", 0, 0
    today.mkdir()
    for day in range(365):
        world.env["ENGRAM_NOW"] = (history.START + timedelta(days=day + 1)).isoformat()
        todays = list(itertools.islice(sessions, SESSIONS_PER_DAY))
        for nth, session in enumerate(todays):
            (today / f"{nth}.jsonl").write_text(session.text(CALLS_PER_SESSION))
        events += world.engram("import", str(today), "--apply")["events_added"]
        for session in todays:
            world.succeed(world.hook("SessionStart", session.id))
            world.succeed(world.hook("UserPromptSubmit", session.id, prompt=history.sentence(session.random, 30)))
            world.succeed(world.hook("Stop", session.id))
        peak = max(peak, sum(file.stat().st_size for file in world.store.parent.rglob("*")))
    require(peak < MAX_MEGABYTES * 1e6, f"the store reached {peak / 1e6:.0f} MB")
    require_sound(world)
    return f"{events} events and {world.sql('SELECT count(*) FROM memories')} memories; at most {peak / 1e6:.0f} MB"
