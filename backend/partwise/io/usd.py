"""USD and USDZ, which iPhones save. Pixar's library is imported only when one is read."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Colours, Floats, Indices
from ..core.capture import UNCOLOURED, Capture, Texture, combine, from_linear
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import require_few_enough
from ..core.transforms import scaling
from . import images
from .meshes import fans

_START = -np.finfo(float).max  # the time at which an animated file is read


def up_axis(path: Path) -> str:
    from pxr import UsdGeom

    return str(UsdGeom.GetStageUpAxis(_open(path))).lower()


def read_usd(path: Path) -> Capture:
    """What is visible, in metres."""
    from pxr import Usd, UsdGeom

    stage, captures, count = _open(path), [], 0
    to_metres, read_image = scaling(UsdGeom.GetStageMetersPerUnit(stage)), cache(_read_image)
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        shape = UsdGeom.Boundable(prim)
        if not (prim.IsA(UsdGeom.Gprim) or prim.IsA(UsdGeom.PointInstancer)) or prim.IsA(UsdGeom.Curves):
            continue
        if shape.ComputeVisibility(_START) == "invisible" or shape.ComputePurpose() in ("guide", "proxy"):
            continue
        capture = _capture(prim, lambda asset: read_image(path.parent, asset.path, asset.resolvedPath))
        require_few_enough(count := count + len(capture.mesh.vertices))
        captures.append(capture.moved(to_metres @ np.array(shape.ComputeLocalToWorldTransform(_START)).T))
    return combine(captures)


def _open(path: Path) -> Any:
    from pxr import Tf, Usd

    try:
        return Usd.Stage.Open(str(path))
    except Tf.ErrorException as error:
        raise PartwiseError(f"This is not a readable {path.suffix.lower()} file.") from error


def _value(prim: Any, name: str, kind: type) -> np.ndarray:
    values = prim.GetAttribute(name).Get(_START)
    return np.array(() if values is None else values, kind)


def _capture(prim: Any, read_image: Callable[[Any], Colours | None]) -> Capture:
    kind = prim.GetTypeName()
    if kind == "Cube":  # as RoomPlan draws furniture
        from trimesh.creation import box

        cube = box(np.full(3, _value(prim, "size", float)))
        return Capture(Mesh(np.asarray(cube.vertices), np.asarray(cube.faces)))
    if kind not in ("Mesh", "Points"):
        raise PartwiseError(
            f"{prim.GetName()} is a {kind}, which Partwise does not read. Export it as a mesh."
        )
    points = _value(prim, "points", float).reshape(-1, 3)
    if kind == "Points":
        colours = _own_colours(prim, {"vertex": np.arange(len(points))})
        return Capture.cloud(points, None if colours is None else from_linear(colours))
    corners, owners = fans(_value(prim, "faceVertexCounts", int))
    if prim.GetAttribute("orientation").Get() == "leftHanded":
        corners = corners[:, ::-1]
    faces = _value(prim, "faceVertexIndices", int)[corners]
    places = {"vertex": faces, "faceVarying": corners, "uniform": owners[:, None].repeat(3, axis=1)}
    colours, textures = None, []
    if (linear := _own_colours(prim, places)) is not None:
        colours = np.full(points.shape, UNCOLOURED, np.uint8)
        colours[faces] = from_linear(linear)
    for material, chosen in _materials(prim, owners):
        if not len(chosen) or not (source := _colour_source(material)):
            continue
        if source.GetIdAttr().Get() == "UsdUVTexture":
            asset, uvs = _input(source, "file"), _uvs(prim, _source(source, "st"), places)
            if asset and uvs is not None and (image := read_image(asset)) is not None:
                textures.append(Texture(image, chosen, uvs[chosen]))
        elif (linear := _primvar(prim, _input(source, "varname", ""), places)) is not None:
            colours = np.full(points.shape, UNCOLOURED, np.uint8) if colours is None else colours
            colours[faces[chosen]] = from_linear(linear[chosen, :, :3])
    return Capture(Mesh(points, faces), colours, textures)


def _primvar(prim: Any, name: str, places: dict[str, Indices]) -> Floats | None:
    """Its values at the places that go with its interpolation. One value for the whole prim gives None."""
    from pxr import UsdGeom

    primvar = name and UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
    if not primvar or not primvar.HasValue():
        return None
    chosen = places.get("vertex" if primvar.GetInterpolation() == "varying" else primvar.GetInterpolation())
    return None if chosen is None else np.array(primvar.ComputeFlattened(_START), float)[chosen]


def _own_colours(prim: Any, places: dict[str, Indices]) -> Floats | None:
    """Its display colours, or else its first colour attribute, which is where Blender puts them."""
    from pxr import UsdGeom

    primvars = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithValues()
    names = [primvar.GetPrimvarName() for primvar in primvars if primvar.GetTypeName().role == "Color"]
    found = (_primvar(prim, name, places) for name in ("displayColor", *names))
    return next((values[..., :3] for values in found if values is not None), None)


def _materials(prim: Any, owners: Indices) -> Iterator[tuple[Any, Indices]]:
    """Each with its triangles."""
    from pxr import UsdShade

    rest = np.ones(len(owners), bool)
    for subset in UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets():
        chosen = np.isin(owners, _value(subset.GetPrim(), "indices", int))
        rest &= ~chosen
        yield UsdShade.MaterialBindingAPI(subset.GetPrim()).ComputeBoundMaterial()[0], np.flatnonzero(chosen)
    yield UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0], np.flatnonzero(rest)


def _colour_source(material: Any) -> Any:
    surface = material and material.ComputeSurfaceSource()[0]
    return surface and (_source(surface, "diffuseColor") or _source(surface, "emissiveColor"))


def _feed(shader: Any, name: str) -> Any:
    """The attribute that gives an input its value, however many connections away."""
    socket = shader.GetInput(name)
    return next(iter(socket.GetValueProducingAttributes() if socket else ()), None)


def _source(shader: Any, name: str) -> Any:
    """The shader that feeds an input."""
    from pxr import UsdShade

    feed = _feed(shader, name)
    return UsdShade.Shader(feed.GetPrim()) if feed and feed.GetName().startswith("outputs:") else None


def _input(shader: Any, name: str, default: Any = None) -> Any:
    feed = _feed(shader, name)
    return default if not feed or (value := feed.Get(_START)) is None else value


def _uvs(prim: Any, source: Any, places: dict[str, Indices]) -> Floats | None:
    """(triangles, 3, 2), from the shader that gives a texture its coordinates."""
    if not source or source.GetIdAttr().Get() != "UsdTransform2d":
        return _primvar(prim, _input(source, "varname", "st") if source else "st", places)
    if (uvs := _uvs(prim, _source(source, "in"), places)) is None:
        return None
    angle = np.radians(_input(source, "rotation", 0))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return uvs * np.array(_input(source, "scale", 1)) @ turn + np.array(_input(source, "translation", 0))


def _read_image(folder: Path, name: str, resolved: str) -> Colours | None:
    from pxr import Ar

    if not Ar.IsPackageRelativePath(resolved):
        return images.read_image(folder, name)
    with Ar.GetResolver().OpenAsset(Ar.ResolvedPath(resolved)) as asset:
        return images.decode(bytes(asset.GetBuffer()), name)
