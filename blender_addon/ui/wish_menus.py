"""A sentence and the menus that it fills. Both are views of one record, which is stored as JSON."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty

from ..backend import link
from ..scene import layout, pieces
from ..shared import card, catalogue, errors, finishes, lengths, palettes, prompts, wishes
from . import picker

VERSION = 1
_MENUS = ("family", *wishes.FEATURES, "mattress")
_LOOKS = ("material", "colour", "leg_material", "leg_colour")


def read_prompt(
    prompt: str, category: str | None, present: dict[str, float] | None = None
) -> prompts.Reading:
    folder = link.pack_folder()
    categories = card.categories(card.read_card(Path(folder) if folder else card.BUNDLED))
    return prompts.read(prompt, category, categories, present)


def _choices(wished: wishes.Wishes, name: str) -> tuple[Any, ...]:
    """The first stands for leaving it open. What a sentence asked for is among them, whatever it is."""
    if name in _LOOKS:
        values: tuple[Any, ...] = palettes.CHOICES if name.endswith("material") else tuple(finishes.COLOURS)
    elif name == "mattress":
        values = tuple(catalogue.MATTRESSES.values()) * (wished.category == "bed")
    else:
        values = wishes.options(str(wished.category), name, wished.family)
    return tuple(dict.fromkeys([None, *values, _value(wished, name)]))


def _value(wished: wishes.Wishes, name: str) -> Any:
    if name not in _LOOKS:
        return getattr(wished, name)
    return (*getattr(wished, name.removeprefix("leg_") + "s"), "", "")[name.startswith("leg_")] or None


def _with_value(wished: wishes.Wishes, name: str, value: Any) -> wishes.Wishes:
    """The other wishes stay, if they go with this one."""
    if name in _LOOKS:
        kind = name.removeprefix("leg_")
        pair = [(value if each == name else _value(wished, each)) or "" for each in (kind, f"leg_{kind}")]
        name, value = f"{kind}s", tuple(pair if pair[1] else filter(None, pair))
    return wishes.prevailing(wishes.Wishes(wished.category, **{name: value}), wished.without(name))


@cache  # which also keeps the strings alive, as Blender needs
def _items(name: str, values: tuple[Any, ...], open_label: str) -> list[tuple[str, str, str, int]]:
    labels = [open_label, *(_label(name, value) for value in values[1:])]
    return [(label.upper().replace(" ", "_"), label, "", number) for number, label in enumerate(labels)]


def _label(name: str, value: Any) -> str:
    if name == "mattress":
        names = (size for size, sides in catalogue.MATTRESSES.items() if sides == value)
        return next(names, "").title() or f"{100 * value[0]:.0f} x {100 * value[1]:.0f} cm"
    if name in wishes.SWITCHES:
        return "Yes" if value else "No"
    return {catalogue.ANY: "Yes", catalogue.SOME: "Some"}.get(value) or str(value).title()


def _menu(name: str) -> EnumProperty:
    def choose(self: "WishMenus", number: int) -> None:
        self.store(_with_value(self.wishes(), name, _choices(self.wishes(), name)[number]))

    return EnumProperty(
        name=name.replace("_", " ").title(),
        items=lambda self, _: _items(name, _choices(self.wishes(), name), self.open_label),
        get=lambda self: _choices(self.wishes(), name).index(_value(self.wishes(), name)),
        set=choose,
        options=set(),
    )


def _length(name: str) -> FloatProperty:
    def choose(self: Any, length: float) -> None:
        self.store(_with_value(self.wishes(), name, round(length / layout.metre(self.id_data), 5) or None))

    return FloatProperty(
        name=name.replace("_", " ").title(), description="0 leaves it open", min=0, soft_max=4, unit="LENGTH",
        get=lambda self: (_value(self.wishes(), name) or 0) * layout.metre(self.id_data),
        set=choose, options=set(),
    )  # fmt: skip


class WishMenus:
    record: StringProperty(options={"HIDDEN"})
    family: _menu("family")
    arms: _menu("arms")
    upholstered: _menu("upholstered")
    back: _menu("back")
    base: _menu("base")
    headboard: _menu("headboard")
    top: _menu("top")
    seats: _menu("seats")
    shelves: _menu("shelves")
    drawers: _menu("drawers")
    doors: _menu("doors")
    legs: _menu("legs")
    mattress: _menu("mattress")
    material: _menu("material")
    colour: _menu("colour")
    leg_material: _menu("leg_material")
    leg_colour: _menu("leg_colour")
    width: _length("width")
    depth: _length("depth")
    height: _length("height")
    seat_height: _length("seat_height")

    def category(self) -> str:
        raise NotImplementedError

    def present(self) -> dict[str, float] | None:
        """The lengths of the piece that is to change."""
        return None

    def stored(self) -> dict[str, Any]:
        """What was asked of another category does not count."""
        record = json.loads(self.record or "{}")
        return record if record.get("wishes", {}).get("category") == self.category() else {}

    def wishes(self) -> wishes.Wishes:
        return wishes.Wishes.from_json(self.stored().get("wishes", {"category": self.category()}))

    def store(self, wished: Any, prompt: str | None = None, notices: Any = (), refused: bool = False) -> None:
        prompt = self.stored().get("prompt", "") if prompt is None else prompt
        record = {"wishes": wished.to_json(), "prompt": prompt, "notices": notices, "refused": refused}
        self.record = json.dumps({"version": VERSION} | record)

    def understand(self, prompt: str) -> None:
        try:
            reading = read_prompt(prompt, self.category(), self.present())
            self.adopt_category(str(reading.wishes.category))
            self.store(reading.wishes, prompt, reading.notices())
        except errors.PartwiseError as error:
            self.store(wishes.Wishes(self.category()), prompt, [str(error)], refused=True)

    def adopt_category(self, category: str) -> None:
        raise NotImplementedError

    def arguments(self) -> dict[str, str]:
        """For an operator. A sentence that was refused is passed on, so that the click says why."""
        record = self.stored()
        return (
            {"prompt": record["prompt"]}
            if record.get("refused")
            else {"wishes": json.dumps(self.wishes().to_json())}
        )

    def shown_menus(self) -> list[str]:
        """Those that offer a choice."""
        wished = self.wishes()
        names = [
            name for name in _MENUS if len(_choices(wished, name)) > 2 or _value(wished, name) is not None
        ]
        sides = wishes.LENGTHS[: len(catalogue.SIZES.get(self.category(), "wdh"))]
        return [*names, *sides, *_LOOKS]


def _prompt(description: str, **more: Any) -> StringProperty:
    return StringProperty(
        name="Prompt",
        description=description,
        get=lambda self: self.stored().get("prompt", ""),
        set=lambda self, prompt: self.understand(prompt),
        **more,
    )


class NewWishes(WishMenus, bpy.types.PropertyGroup):
    """`scene.partwise.wanted`: for the next piece."""

    open_label = "Any"
    prompt: _prompt("What you want, in English", update=lambda self, context: picker.refresh_soon())

    def category(self) -> str:
        return self.id_data.partwise.category.lower() or "chair"  # this pack may lack the stored one

    def adopt_category(self, category: str) -> None:
        try:
            self.id_data.partwise.category = category.upper()
        except TypeError as error:
            raise errors.PartwiseError(f"This model pack has no category {category}.") from error


class ChangeWishes(WishMenus, bpy.types.PropertyGroup):
    """`scene.partwise.changes`: for the active piece."""

    open_label = "Keep"
    prompt: _prompt("What is to change, in English")

    def category(self) -> str:
        root = pieces.root_of(bpy.context.view_layer.objects.active)
        return root[pieces.KEY]["category"] if root else ""

    def present(self) -> dict[str, float] | None:
        root = pieces.root_of(bpy.context.view_layer.objects.active)
        return root and lengths.lengths_of(layout.in_metres(root))

    def adopt_category(self, category: str) -> None:
        if category != self.category():
            raise errors.PartwiseError(f"This is a {self.category()}. For a {category}, use Matching Piece.")
