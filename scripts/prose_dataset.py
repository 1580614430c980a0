#!/usr/bin/env python3
"""Print a dataset of ordinary prose for `engram bench compare`, from the docstrings of Python's standard library.

The first line of a docstring is the prompt, and the rest of it is the text to find.
"""

import ast
import json
import sysconfig
from collections.abc import Iterator
from pathlib import Path

FEWEST_WORDS = 25
MOST_WORDS = 150


def docstrings() -> Iterator[tuple[str, str]]:
    for module in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                summary, _, body = (ast.get_docstring(node) or "").partition("\n\n")
                if "\n" not in summary and ">>>" not in body and FEWEST_WORDS <= len(body.split()) <= MOST_WORDS:
                    yield summary, " ".join(body.split())


def main() -> None:
    by_body = {body: summary for summary, body in dict(docstrings()).items()}
    scenarios = [
        {"id": str(nth), "goal": "", "command": "", "error": "", "fix": body, "prompts": {"summary": summary}}
        for nth, (body, summary) in enumerate(by_body.items())
    ]
    provenance = "Docstrings by the authors of Python's standard library."
    print(json.dumps({"name": "docstrings", "provenance": provenance, "projects": [{"scenarios": scenarios}]}))


if __name__ == "__main__":
    main()
