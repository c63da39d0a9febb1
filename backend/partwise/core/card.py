"""A model pack's card."""

import json
from pathlib import Path
from typing import Any

from .errors import PartwiseError
from .files import whole_file

BUNDLED = Path(__file__).parents[1] / "weights"
CARD_NAME = "card.json"
FORMAT, VERSION = "partwise-pack", 2


def read_card(folder: Path = BUNDLED) -> dict[str, Any]:
    try:
        card = json.loads((folder / CARD_NAME).read_bytes())
    except (OSError, ValueError) as error:
        raise PartwiseError(f"{folder} is not a model pack: cannot read its {CARD_NAME}.") from error
    if not isinstance(card, dict) or card.get("format") != FORMAT:
        raise PartwiseError(f"{folder} is not a Partwise model pack.")
    try:
        if card["version"] > VERSION:
            raise PartwiseError(f"The pack {folder} needs a newer Partwise.")
        categories(card), scan_categories(card)
    except (KeyError, TypeError) as error:
        raise PartwiseError(f"The card of the model pack {folder} is damaged. Install it again.") from error
    return card


def write_card(folder: Path, card: dict[str, Any]) -> None:
    with whole_file(folder / CARD_NAME) as file:
        file.write(json.dumps(card, indent=1, ensure_ascii=False).encode() + b"\n")


def generators(card: dict[str, Any]) -> dict[str, str]:
    """The model that makes each category. One that was trained for it replaces the general one."""
    names = ["generator", *(name for name in card["models"] if name.startswith("generator-"))]
    return {category: name for name in names for category in card["models"][name]["config"]["categories"]}


def categories(card: dict[str, Any]) -> list[str]:
    return list(generators(card))


def scan_categories(card: dict[str, Any]) -> list[str]:
    """Those that Complete can be told. A generator that learned without labels reads scans of its own."""
    models = card["models"]
    unlabelled = [
        c for c, name in generators(card).items() if not models[name]["config"].get("furniture", True)
    ]
    return list(dict.fromkeys([*models["completer"]["config"]["categories"], *unlabelled]))
