"""The job file. Every mistake in it is reported, with its key, before any work starts."""

import difflib
import glob
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails

from ..core.card import BUNDLED, categories, read_card, scan_categories
from ..core.errors import PartwiseError
from ..core.options import MAX_COUNT, MAX_SEED, METHODS, SCAN_SUFFIXES, UP_AXES

VERSION = 1
RECORD = "item.json"  # in the folder of each rendered item
_MAX_BYTES = 10_000_000
_MAX_SIDE, _MAX_VIEWS = 8192, 1000

Output = Literal["colour", "depth", "normals", "mask", "camera", "glb", "json"]


def _word(value: Any) -> Any:
    """Either case, and either spelling of colour."""
    return value.strip().lower().replace("color", "colour") if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _pair(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else (value, value)


def _one_of(choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value and value not in choices:
            raise ValueError(f"should be one of {', '.join(choices)}")
        return value

    return AfterValidator(check)


def _beside_the_job(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str) or not info.context:
        return value
    path = info.context / Path(value).expanduser()
    if not path.exists():
        raise ValueError(f"there is no {path}")
    return path.resolve()


def _matches(patterns: Any, info: ValidationInfo) -> Any:
    found: dict[tuple[str, str], Path] = {}  # two patterns, or a linked folder, may lead to one file
    for pattern in _listed(patterns):
        if not isinstance(pattern, str) or not info.context:
            return patterns
        if not (paths := _scans(Path(pattern).expanduser(), info.context)):
            raise ValueError(f"no file matches {pattern!r}")
        for path in paths:
            found.setdefault((os.path.realpath(path), path.name), path)
    return list(found.values())


def _scans(pattern: Path, folder: Path) -> list[Path]:
    """A link keeps its own name. A wildcard takes neither textures nor what a job has rendered."""
    if (folder / pattern).exists():
        return [folder / pattern]
    paths = (folder / name for name in sorted(glob.glob(str(pattern), root_dir=folder, recursive=True)))
    return [
        path
        for path in paths
        if path.suffix.lower() in (*SCAN_SUFFIXES, pattern.suffix.lower() or None)
        and not path.is_dir()
        and not _is_rendered(path.parent)
    ]


def _is_rendered(folder: Path) -> bool:
    return (folder / RECORD).is_file() and b'"fingerprint"' in (folder / RECORD).read_bytes()


Word = BeforeValidator(_word)
File = Annotated[Path, BeforeValidator(_beside_the_job)]
Side = Annotated[int, Field(ge=8, le=_MAX_SIDE)]
Elevation = Annotated[float, Field(ge=-89, le=90)]
Metres = Annotated[float, Field(ge=0, le=50)]


class _Table(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    pass


class Pieces(_Table):
    category: Annotated[list[Annotated[str, Word]], BeforeValidator(_listed), Field(min_length=1)]
    seed: int = Field(default=0, ge=0, le=MAX_SEED - MAX_COUNT)
    count: int = Field(default=1, ge=1, le=MAX_COUNT)
    width: Metres = 0
    depth: Metres = 0
    height: Metres = 0


class Scans(_Table):
    scans: Annotated[list[Path], BeforeValidator(_matches), Field(min_length=1)]
    method: Annotated[str, Word, _one_of(METHODS)] = "auto"
    up: Annotated[str, Word, _one_of(UP_AXES)] = ""
    category: Annotated[str, Word] = ""
    force: bool = False


class Rooms(_Table):
    scans: Annotated[list[Path], BeforeValidator(_matches), Field(min_length=1)]
    up: Annotated[str, Word, _one_of(UP_AXES)] = ""


class Camera(_Table):
    kind: Annotated[Literal["fixed", "turntable", "random", "stage"], Word] = "fixed"
    views: int | None = Field(default=None, ge=1, le=_MAX_VIEWS)
    azimuth: Annotated[tuple[float, float] | None, BeforeValidator(_pair)] = None
    elevation: Annotated[tuple[Elevation, Elevation] | None, BeforeValidator(_pair)] = None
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
    size: Annotated[tuple[Side, Side], BeforeValidator(_pair)] = (512, 512)
    samples: int = Field(default=16, ge=1, le=65536)
    denoise: bool = True
    transparent: bool = False
    stage: File | None = None
    outputs: Annotated[list[Annotated[Output, Word]], BeforeValidator(_listed), Field(min_length=1)] = [
        "colour"
    ]


class Spec(_Table):
    version: int = Field(default=VERSION, ge=1)
    pack: File | None = None
    generate: Annotated[list[Pieces], BeforeValidator(_listed)] = []
    complete: Annotated[list[Scans], BeforeValidator(_listed)] = []
    room: Annotated[list[Rooms], BeforeValidator(_listed)] = []
    camera: Camera = Camera()
    material: Material = Material()
    light: Light = Light()
    render: Render = Render()


_TABLES: dict[str, type[_Table]] = {
    "generate": Pieces, "complete": Scans, "room": Rooms, "camera": Camera,
    "material": Material, "light": Light, "render": Render,
}  # fmt: skip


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
    total = sum(len(group.category) * group.count for group in spec.generate)
    wanted = spec.generate or spec.complete or spec.room
    checks = {
        "generate, complete, room: the job names nothing to make": not wanted,
        f"generate: the limit is {MAX_COUNT:,} pieces": total > MAX_COUNT,
        "camera.views: needs the kind turntable or random": camera.kind in ("fixed", "stage")
        and (camera.views or 1) > 1,
        "camera.azimuth, camera.elevation: a range needs the kind random": ranged and camera.kind != "random",
        "camera.kind: stage needs render.stage": camera.kind == "stage" and not spec.render.stage,
        "material.from_stage: needs render.stage": spec.material.from_stage and not spec.render.stage,
    }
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
