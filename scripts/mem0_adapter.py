"""Mem0's Python library as a system for `engram bench compare`, with everything on this machine.

It embeds with all-MiniLM-L6-v2, keeps vectors in an embedded Qdrant, and sends no telemetry.
Items are added with infer=False, so no language model is asked.
Needs `pip install mem0ai sentence-transformers`. The protocol is in docs/comparisons.md.
"""

import argparse
import importlib
import json
import logging
import os
import sys
import tempfile
import warnings
from typing import Any

Json = dict[str, Any]
USER = "benchmark"


class Mem0:
    def __init__(self, folder: str, search_options: Json) -> None:
        # These are read when the libraries are imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, HF_HUB_DISABLE_TELEMETRY="1", TQDM_DISABLE="1")
        logging.getLogger("mem0").setLevel(logging.ERROR)
        warnings.simplefilter("ignore", FutureWarning)
        store = {"path": os.path.join(folder, "qdrant"), "embedding_model_dims": 384}
        self.search_options = search_options
        self.memory = importlib.import_module("mem0").Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
                "vector_store": {"provider": "qdrant", "config": store},
                # Mem0 builds a client even when it will never call one.
                "llm": {"provider": "openai", "config": {"api_key": "unused"}},
                "history_db_path": os.path.join(folder, "history.db"),
            }
        )

    def answer(self, request: Json) -> Json:
        match request:
            case {"op": "reset"}:
                while self.memory.get_all(filters={"user_id": USER})["results"]:
                    self.memory.delete_all(user_id=USER)
                return {}
            case {"op": "remember", "id": item, "text": text}:
                self.memory.add(text, user_id=USER, metadata={"item": item}, infer=False)
                return {}
            case {"op": "recall", "prompt": prompt, "limit": limit}:
                found = self.memory.search(prompt, filters={"user_id": USER}, top_k=limit, **self.search_options)
                return {
                    "ids": [hit["metadata"]["item"] for hit in found["results"]],
                    "text": "\n".join(hit["memory"] for hit in found["results"]),
                }
        return {"error": f"unknown request: {request.get('op')}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threshold", type=float, default=argparse.SUPPRESS, help="in place of Mem0's own")
    search_options = vars(parser.parse_args())
    # Whatever a library prints must stay out of the protocol.
    replies, sys.stdout = sys.stdout, sys.stderr
    with tempfile.TemporaryDirectory() as folder:
        try:
            mem0 = Mem0(folder, search_options)
        except ImportError as error:
            reply = {"error": f"{error}; run `pip install mem0ai sentence-transformers`, or give --python"}
            print(json.dumps(reply), file=replies, flush=True)
            return
        for line in sys.stdin.buffer:
            print(json.dumps(mem0.answer(json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
