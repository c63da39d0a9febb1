"""The job file. Every mistake in it is reported, with its key, before any work starts."""

import difflib
import re
import tomllib
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from ..core import prompts
from ..core.card import BUNDLED, categories, read_card, scan_categories
from ..core.errors import Notice, PartwiseError
from ..core.options import MAX_COUNT, MAX_SEED, METHODS, SCAN_SUFFIXES, UP_AXES
from . import fields
from .interiors import KINDS

VERSION = 1
_MAX_BYTES = 10_000_000
_MAX_SIDE, _MAX_VIEWS = 8192, 1000
_MAX_IN_A_ROOM = 12  # of the user's own pieces
_PIECE_SUFFIXES = (".blend", ".json", ".glb", ".gltf")

Output = Literal["colour", "depth", "normals", "mask", "instances", "boxes", "coco", "camera", "glb", "json"]


Word, Listed = BeforeValidator(fields.word), BeforeValidator(fields.listed)
File = Annotated[Path, BeforeValidator(fields.beside_the_job)]
Side = Annotated[int, Field(ge=8, le=_MAX_SIDE)]
Elevation = Annotated[float, Field(ge=-89, le=90)]
Metres = Annotated[float, Field(ge=0, le=50)]
Texts = Annotated[list[str], Listed]
PieceFiles = Annotated[list[Path], fields.files(_PIECE_SUFFIXES)]


class _Table(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    pass


class _Seeded(_Table):
    seed: int = Field(default=0, ge=0, le=MAX_SEED - MAX_COUNT)
    count: int = Field(default=1, ge=1, le=MAX_COUNT)
    seeds: Annotated[list[Annotated[int, Field(ge=0, le=MAX_SEED)]], Listed] = []

    def all_seeds(self) -> Sequence[int]:
        return self.seeds or range(self.seed, self.seed + self.count)


class _Shown(_Table):
    colourways: Texts = []
    open: float = Field(default=0, ge=0, le=1)


class Pieces(_Seeded, _Shown):
    category: Annotated[list[Annotated[str, Word]], Listed] = []
    prompt: Texts = []
    width: Metres = 0
    depth: Metres = 0
    height: Metres = 0


class Scans(_Table):
    scans: Annotated[list[Path], fields.files(SCAN_SUFFIXES), Field(min_length=1)]
    method: Annotated[str, Word, fields.one_of(METHODS)] = "auto"
    up: Annotated[str, Word, fields.one_of(UP_AXES)] = ""
    category: Annotated[str, Word] = ""
    force: bool = False


class Rooms(_Table):
    scans: Annotated[list[Path], fields.files(SCAN_SUFFIXES), Field(min_length=1)]
    up: Annotated[str, Word, fields.one_of(UP_AXES)] = ""


class OwnPieces(_Shown):
    files: Annotated[PieceFiles, Field(min_length=1)]
    objects: Texts = []


class Interiors(_Seeded):
    kind: Annotated[list[Annotated[str, Word, fields.one_of(KINDS)]], Listed, Field(min_length=1)]
    prompt: Texts = []
    files: PieceFiles = []
    objects: Texts = []
    lens: float = Field(default=32, ge=10, le=200)


class Camera(_Table):
    kind: Annotated[Literal["fixed", "turntable", "random", "stage"], Word] = "fixed"
    views: int | None = Field(default=None, ge=1, le=_MAX_VIEWS)
    azimuth: Annotated[tuple[float, float] | None, BeforeValidator(fields.pair)] = None
    elevation: Annotated[tuple[Elevation, Elevation] | None, BeforeValidator(fields.pair)] = None
    lens: float = Field(default=60, ge=10, le=1000)
    margin: float = Field(default=0.2, ge=0, le=0.9)
    seed: int = Field(default=0, ge=0, le=MAX_SEED)


class Material(_Table):
    finish: Annotated[Literal["role", "wood", "metal", "fabric", "colours"], Word] = "role"
    from_stage: str = ""


class Light(_Table):
    strength: float = Field(default=1, ge=0, le=1000)
    hdri: File | None = None


class Render(_Table):
    engine: Annotated[Literal["cycles", "eevee", "workbench"], Word] = "cycles"
    size: Annotated[tuple[Side, Side], BeforeValidator(fields.pair)] = (512, 512)
    samples: int = Field(default=16, ge=1, le=65536)
    denoise: bool = True
    transparent: bool = False
    stage: File | None = None
    outputs: Annotated[list[Annotated[Output, Word]], Listed, Field(min_length=1)] = ["colour"]


class Spec(_Table):
    version: int = Field(default=VERSION, ge=1)
    pack: File | None = None
    generate: Annotated[list[Pieces], Listed] = []
    complete: Annotated[list[Scans], Listed] = []
    room: Annotated[list[Rooms], Listed] = []
    piece: Annotated[list[OwnPieces], Listed] = []
    interior: Annotated[list[Interiors], Listed] = []
    camera: Camera = Camera()
    material: Material = Material()
    light: Light = Light()
    render: Render = Render()

    @property
    def is_quick(self) -> bool:
        """Whether the samples are left to Partwise, and all is in the studio's even light."""
        hard = self.interior or self.light.hdri or self.render.stage or self.render.transparent
        return not hard and "samples" not in self.render.model_fields_set


SUBJECTS: dict[str, type[_Table]] = {
    "generate": Pieces,
    "complete": Scans,
    "room": Rooms,
    "piece": OwnPieces,
    "interior": Interiors,
}
_TABLES: dict[str, type[_Table]] = {
    **SUBJECTS,
    "camera": Camera,
    "material": Material,
    "light": Light,
    "render": Render,
}


def read_spec(path: Path, default_pack: Path | None = None) -> Spec:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise PartwiseError(f"{path} is too large to be a job file.")
        tables = _in_lower_case(tomllib.loads(text := path.read_text("utf-8-sig")))
    except OSError as error:
        raise PartwiseError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise PartwiseError(f"{path} is not UTF-8 text. Save it as that.") from error
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        shown = f": {text.splitlines()[int(line[1]) - 1].strip()}" if line else ""
        raise PartwiseError(f"{path} is not valid TOML. {error}{shown}") from error
    if isinstance(tables.get("version"), int) and tables["version"] > VERSION:
        raise PartwiseError(f"{path} needs a newer Partwise.")
    try:
        spec = Spec.model_validate(tables, context=path.resolve().parent)
        spec.pack = spec.pack or default_pack
        mistakes = _contradictions(spec)
    except ValidationError as error:
        mistakes = list(dict.fromkeys(map(_describe, error.errors())))
    if mistakes:
        raise PartwiseError("\n  ".join([f"{path} has mistakes:", *mistakes]))
    return spec


def _in_lower_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _in_lower_case(item) for key, item in value.items()}
    return list(map(_in_lower_case, value)) if isinstance(value, list) else value


def _describe(error: ErrorDetails) -> str:
    place = error["loc"]
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)[1:]
    key = re.sub(r"\[\d+\]$", "", key)
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ').removeprefix('Input ')}"
    known = list((_TABLES[str(place[0])] if len(place) > 1 else Spec).model_fields)
    near = difflib.get_close_matches(str(place[-1]), known, 1)
    return f"{key}: no such key. " + (
        f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(known)}."
    )


def _contradictions(spec: Spec) -> list[str]:
    try:
        card = read_card(spec.pack or BUNDLED)
    except PartwiseError as error:
        return [f"pack: {error}"]
    camera, known = spec.camera, categories(card)
    ranged = any(span and span[0] != span[1] for span in (camera.azimuth, camera.elevation))
    total = sum(
        len(group.category + group.prompt) * len(group.all_seeds()) * max(len(group.colourways), 1)
        for group in spec.generate
    )
    total += sum(len(group.kind) * len(group.all_seeds()) for group in spec.interior)
    outputs = spec.render.outputs
    checks = {
        f"{', '.join(SUBJECTS)}: the job names nothing to make": not any(getattr(spec, t) for t in SUBJECTS),
        f"generate, interior: the limit is {MAX_COUNT:,} items": total > MAX_COUNT,
        "interior: cannot stand on a render.stage": spec.interior and spec.render.stage,
        "interior: needs the camera.kind fixed or random": spec.interior and camera.kind == "turntable",
        "render.outputs: coco needs colour": "coco" in outputs and "colour" not in outputs,
        "camera.views: needs the kind turntable or random": camera.kind in ("fixed", "stage")
        and (camera.views or 1) > 1,
        "camera.azimuth, camera.elevation: a range needs the kind random": ranged and camera.kind != "random",
        "camera.kind: stage needs render.stage": camera.kind == "stage" and not spec.render.stage,
        "material.from_stage: needs render.stage": spec.material.from_stage and not spec.render.stage,
    }
    for table in SUBJECTS:
        for number, group in enumerate(getattr(spec, table), 1):
            checks |= {f"{table}[{number}].{mistake}": True for mistake in _mistakes(group, known)}
    hinted = scan_categories(card)
    named = [
        (f"generate[{n}]", name, known) for n, group in enumerate(spec.generate, 1) for name in group.category
    ]
    named += [
        (f"complete[{n}]", group.category, hinted)
        for n, group in enumerate(spec.complete, 1)
        if group.category
    ]
    return [mistake for mistake, made in checks.items() if made] + [
        f"{table}.category: {name!r} is not one of {', '.join(choices)}"
        for table, name, choices in named
        if name not in choices
    ]


def _mistakes(group: _Table, known: list[str]) -> Iterator[str]:
    """In one table of things to make. Words that are only ignored are warned of."""
    if isinstance(group, _Seeded) and group.seeds and group.model_fields_set & {"seed", "count"}:
        yield "seeds: give either this list, or seed and count"
    if isinstance(group, Pieces) and not (group.category or group.prompt):
        yield "category: give a category or a prompt"
    if isinstance(group, OwnPieces | Interiors):
        for path in group.files:
            if path.suffix.lower() not in _PIECE_SUFFIXES:
                yield f"files: {path.name} should end in one of {', '.join(_PIECE_SUFFIXES)}"
        if group.objects and not any(path.suffix.lower() == ".blend" for path in group.files):
            yield "objects: needs a .blend file in files"
    if isinstance(group, Interiors) and len(group.prompt + (group.objects or group.files)) > _MAX_IN_A_ROOM:
        yield f"files, prompt: a room takes at most {_MAX_IN_A_ROOM} pieces"
    for key, category in (("prompt", None), ("colourways", "piece")):
        for sentence in getattr(group, key, ()):
            try:
                reading = prompts.read(sentence, category, known)
            except PartwiseError as error:
                yield f"{key}: {sentence[:60]!r}: {error}"
                continue
            if category and not (reading.wishes.materials or reading.wishes.colours):
                yield f"{key}: {sentence!r} names no material or colour"
            elif reading.conflicts:
                yield f"{key}: {sentence!r}: {reading.notices()[-1]}"
            elif reading.ignored:
                warnings.warn(f"{sentence!r}: {reading.notices()[0]}", Notice, 2)
