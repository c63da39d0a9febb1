"""A simulated depth camera."""

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.errors import SetupError
from ...core.mesh import Mesh
from ...core.transforms import X, Z, rotation
from ...geometry.points import bounds

_PIXEL = 0.006  # at the object, whose diagonal is 1


class RayCaster:
    def __init__(self, mesh: Mesh) -> None:
        try:
            from embreex import mesh_construction, rtcore_scene
        except ImportError as error:
            raise SetupError(
                "Simulating scans needs Embree: install Partwise with its extra, train."
            ) from error
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(
            self._scene, mesh.vertices.astype(np.float32), mesh.faces.astype(np.int32)
        )

    def cast(self, eye: Floats, rays: Floats) -> tuple[Floats, Indices]:
        """How many of its own lengths each ray goes, and the face that it strikes, or -1."""
        hits = self._scene.run(
            np.tile(eye.astype(np.float32), (len(rays), 1)), rays.astype(np.float32), output=1
        )
        return hits["tfar"], hits["primID"]


def depth_views(mesh: Mesh, count: int, random: np.random.Generator) -> list[Floats]:
    """What `count` cameras around a centred mesh of diagonal 1 each see of it."""
    caster = RayCaster(mesh)
    views = []
    for azimuth in 2 * np.pi * (np.arange(count) + random.random(count)) / count:
        elevation, distance = random.uniform(0.08, 0.85), random.uniform(1.1, 2.8)
        axes = (rotation(Z, azimuth) @ rotation(X, -elevation))[:3, :3]  # looks along its own +Y
        eye = -distance * axes[:, 1]
        seen = (mesh.vertices - eye) @ axes
        low, high = bounds(seen / seen[:, 1:2])
        step = _PIXEL / distance
        right, up = np.mgrid[low[0] : high[0] : step, low[2] : high[2] : step].reshape(2, -1)
        rays = (np.stack([right, np.ones_like(up), up], axis=1) @ axes.T).astype(np.float32)
        depths, faces = caster.cast(eye, rays)
        views.append(eye + rays[faces >= 0] * depths[faces >= 0, None])
    return views
