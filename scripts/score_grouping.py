"""Scores how often Decompose finds the true repeats of pieces from the furniture programs.

Each piece is turned, scaled and moved at random, and its faces are shuffled. It is right when the
parts that repeat are found one for one, parts of one shape share a shape, and no others do.
Shapes that differ by under 1% of the diagonal in every size may be shared or not.
"""

import argparse

import numpy as np
from partwise.core.assembly import Assembly
from partwise.core.mesh import Mesh
from partwise.core.transforms import Z, apply, rotation, scaling, translation
from partwise.geometry.distance import part_distances
from partwise.geometry.points import diagonal
from partwise.jobs.decompose import decompose
from partwise.training.data.sources import program_piece


def groups_are_right(piece: Assembly, random: np.random.Generator, as_points: bool) -> bool:
    scale = float(np.exp(random.uniform(-3, 7)))
    placing = translation(random.normal(0, scale, 3)) @ rotation(Z, random.uniform(0, 7)) @ scaling(scale)
    mesh = piece.mesh().moved(placing)
    shape = (
        Mesh.cloud(mesh.sample(50_000, random))
        if as_points
        else Mesh(mesh.vertices, random.permutation(mesh.faces))
    )
    found = decompose(shape).assembly

    def match(part: Mesh) -> int:
        points = apply(placing, part.sample(200, random))
        return int(
            np.abs(part_distances(found.shapes[found.assignment], found.poses, points)).mean(axis=1).argmin()
        )

    matches = np.array([match(part) for part in piece.part_meshes()])
    same = np.equal.outer(piece.assignment, piece.assignment)
    repeated = same.sum(axis=1) > 1
    shared = np.equal.outer(found.assignment[matches], found.assignment[matches])
    sizes = np.sort(piece.shapes[piece.assignment, :3], axis=1)
    alike = (2 * np.abs(sizes[:, None] - sizes) < 0.01 * diagonal(piece.mesh().vertices)).all(axis=2)
    wrong = (same & ~shared) | (shared & ~alike)
    return len(set(matches[repeated])) == repeated.sum() and not wrong[repeated].any()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1_000_000)
    parser.add_argument("--points", action="store_true", help="give it 50,000 points in place of the mesh")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    randoms = map(np.random.default_rng, seeds)
    right = [groups_are_right(program_piece(random), random, arguments.points) for random in randoms]
    wrong = [seed for seed, ok in zip(seeds, right, strict=True) if not ok]
    print(f"{sum(right)} of {len(right)} right; wrong seeds: {wrong}")
