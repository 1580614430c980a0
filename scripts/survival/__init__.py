"""The parts of the stress gate. Each returns what it measured, or raises FailedCheckError."""

from dataclasses import dataclass

from world import World, require


@dataclass(frozen=True)
class Plan:
    quick: bool
    seed: int


def require_sound(world: World) -> None:
    verified = world.run(world.command("integrity", "verify"))
    require(verified.status == 0, f"integrity verify failed: {verified.output}")


def lessons_about(world: World, name: str) -> int:
    """How many cards tell `World.mistake` for this name. Each must be whole."""
    cards = [card for card in world.engram("lessons", "--limit", "1000")["lessons"] if f"'{name}'" in card["failure"]]
    for card in cards:
        require(f"{name} = 1" in card["fix"] and card["proof_tests"] == ["pytest -q"], f"half a card: {card}")
    return len(cards)
