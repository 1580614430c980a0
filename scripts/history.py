"""Seeded, made-up history for the benchmarks: Claude Code transcripts and notes. The same seed gives the same bytes."""

import itertools
import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SYLLABLES = [first + second for first in "bcdfgklmnprstvz" for second in ["a", "o", "u", "an", "or", "ul"]]
WORDS = ["".join(parts) for parts in itertools.product(SYLLABLES, SYLLABLES, ["", "x", "m", "k", "p"])]
random.Random(0).shuffle(WORDS)
# Zipf's law without its first ranks, which in real text are stop words. The commonest word is in a quarter of notes.
FREQUENCIES = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(WORDS))))
STOP_WORDS = ["the", "a", "of", "to", "and", "is", "in", "that", "it", "with", "for", "this"]
START = datetime(2025, 1, 1, tzinfo=timezone.utc)
USAGE = {"input_tokens": 9, "cache_creation_input_tokens": 1520, "cache_read_input_tokens": 48211, "output_tokens": 310}
PASSING = "".join(f"tests/test_{word}.py ........ [ 50%]\n" for word in WORDS[:25])
PASSED = f"{PASSING}=== 200 passed in 1.20s ==="


def words(chance: random.Random, count: int) -> list[str]:
    return chance.choices(WORDS, cum_weights=FREQUENCIES, k=count)


def sentence(chance: random.Random, count: int) -> str:
    """Two words in five are stop words."""
    mixed = [chance.choice(STOP_WORDS) if chance.random() < 0.4 else word for word in words(chance, count)]
    return " ".join(mixed) + "."


def source_lines(chance: random.Random, count: int) -> str:
    return "".join('    {} = {}_{}({}, "{}")\n'.format(*words(chance, 5)) for _ in range(count))


def failing_test(name: str) -> str:
    error = f"E   NameError: name '{name}' is not defined\nFAILED tests/test_{name}.py::test_{name}"
    return f"{PASSING}{error}\n=== 1 failed in 1.20s ==="


class Session:
    """Rows shaped like the client's own, in which a tool's result is recorded twice."""

    def __init__(self, number: int, project: Path, sources: list[str], time: datetime) -> None:
        self.random = random.Random(number)
        self.id = f"{number:08}-0000-4000-8000-000000000000"
        self.project, self.sources, self.time = project, sources, time
        self.rows = 0

    def row(self, kind: str, content: Any, **rest: Any) -> Row:
        self.rows += 1
        self.time += timedelta(seconds=3)
        message = {"role": kind, "content": content, **({"usage": USAGE} if kind == "assistant" else {})}
        return {
            "parentUuid": f"{self.rows - 1:036}",
            "isSidechain": False,
            "cwd": str(self.project),
            "sessionId": self.id,
            "gitBranch": "main",
            "type": kind,
            "message": message,
            "uuid": f"{self.rows:036}",
            "timestamp": self.time.isoformat(),
            **rest,
        }

    def call(self, tool: str, arguments: Row, shown: str, result: Any) -> Iterator[Row]:
        call = f"toolu_{self.id[:8]}_{self.rows}"
        yield self.row("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "content": shown, "is_error": isinstance(result, str)}
        yield self.row("user", [block], toolUseResult=result)

    def bash(self, command: str, output: str, code: int = 0) -> Iterator[Row]:
        shown = f"Exit code {code}\n{output}" if code else output
        result = f"Error: {shown}" if code else {"stdout": output, "stderr": "", "interrupted": False}
        return self.call("Bash", {"command": command}, shown, result)

    def edit(self, file: str, source: str, removed: int = 3, added: int = 5) -> Iterator[Row]:
        old, new = source_lines(self.random, removed), source_lines(self.random, added)
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        result = {"filePath": file, "originalFile": source, "structuredPatch": [{"oldStart": 9, "lines": lines}]}
        return self.call("Edit", {"file_path": file, "old_string": old, "new_string": new}, "Updated.", result)

    def mistake(self, name: str, file: str, source: str) -> Iterator[Row]:
        """A failure and its fix: mostly a test, otherwise a lint rule or a wrong flag."""
        roll = self.random.random()
        if roll < 0.7:
            yield from self.bash("pytest -q", failing_test(name), 1)
            yield from self.edit(file, source, 1, 1)
            yield from self.bash("pytest -q", PASSED)
        elif roll < 0.9:
            rule = int(100 * self.random.random() ** 3)
            yield from self.bash("ruff check .", f"src/{name}.py:9:5: B{rule:03} `{name}` is not allowed here", 1)
            yield from self.edit(file, source)
            yield from self.bash("ruff check .", "All checks passed!")
        else:
            flag = f"--{self.random.choice(WORDS[:30])}"
            yield from self.bash(f"pytest -q {flag}", f"pytest: error: unrecognized arguments: {flag}", 4)
            yield from self.bash("pytest -q", PASSED)

    def step(self) -> Iterator[Row]:
        [name], source, roll = words(self.random, 1), self.random.choice(self.sources), self.random.random()
        file = f"{self.project}/src/{name}.py"
        if roll < 0.30:
            yield from self.call("Read", {"file_path": file}, source, {"file": {"filePath": file, "content": source}})
        elif roll < 0.50:
            yield from self.edit(file, source)
        elif roll < 0.62:
            yield from self.call("Grep", {"pattern": name}, source[:1200], {"content": source[:1200]})
        elif roll < 0.82:
            yield from self.bash(f"git diff HEAD~1 -- src/{name}.py | head -40", source[:1600])
        elif roll < 0.97:
            yield from self.bash("pytest -q 2>&1 | tail -30", PASSED)
        else:
            yield from self.mistake(name, file, source)

    def text(self, calls: int) -> str:
        rows = []
        for number in range(calls):
            if number % 15 == 0:
                rows.append(self.row("user", f"Please look at how {sentence(self.random, 25)}"))
            rows.extend(self.step())
            if number % 3 == 2:
                rows.append(self.row("assistant", [{"type": "text", "text": sentence(self.random, 40)}]))
        return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def sessions(project: Path, source_length: int, apart: timedelta) -> Iterator[Session]:
    """Without end. The files that they read and edit have up to `source_length` lines."""
    chance = random.Random(0)
    sources = [source_lines(chance, chance.randint(source_length // 10, source_length)) for _ in range(200)]
    return (Session(number, project, sources, START + number * apart) for number in itertools.count())


def write_notes(file: Path, count: int) -> None:
    chance = random.Random(0)
    with file.open("w") as notes:
        for number in range(count):
            note = {"content": f"Note {number}: {sentence(chance, 34)}", "tags": words(chance, 1)}
            notes.write(json.dumps(note) + "\n")
