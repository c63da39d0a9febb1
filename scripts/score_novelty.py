"""score_novelty.py OPEN_FURNITURE RUN: are generated pieces new, or copies of the training shapes?

For each source of training shapes it prints a ratio of median Chamfer distances to the nearest
training shape: of generated pieces, over that of unseen pieces from the source. RUN is the folder
that train_bundled.py used. Of the programs' many pieces, those nearest in the latent are compared.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from partwise.core.arrays import Floats
from partwise.core.mesh import Mesh
from partwise.geometry.points import chamfers, normalising
from partwise.io.read import read_shape
from partwise.jobs.generate import generate
from partwise.models.pack import bundled_pack
from partwise.training.data.corpus import Corpus
from partwise.training.generator import encode_known, known_slots
from partwise.training.recipe import Data
from scipy.spatial import KDTree

CATEGORIES, COUNT, SHORTLIST = ("chair", "table"), 30, 20


def cloud(mesh: Mesh) -> Floats:
    return mesh.moved(normalising(mesh.vertices)).sample(2048, np.random.default_rng(0))


def nearest(shape: Floats, others: list[Floats]) -> float:
    return float(chamfers([shape], others).min())


@torch.no_grad()
def main(furniture: Path, run: Path) -> None:
    model, data = bundled_pack().generator, Data(furniture, run)

    def clouds(records: Corpus) -> list[Floats]:
        slots = known_slots(model, records)
        return [cloud(model.layout.to_assembly(slots, row, "", None).mesh()) for row in range(len(records))]

    pieces = data.pieces(model.layout)
    for category in CATEGORIES:
        trained, unseen = (
            rows[rows["category"] == model.config.categories.index(category)] for rows in pieces
        )
        made = [generate(category, seed) for seed in range(COUNT)]
        generated = [cloud(piece.mesh()) for piece in made]
        latents = np.array([piece.latent.code for piece in made if piece.latent])
        codes = np.vstack([latents, encode_known(model, unseen[:COUNT]).cpu()])
        shortlists = KDTree(encode_known(model, trained).cpu()).query(codes, SHORTLIST)[1]
        rows = zip(generated + clouds(unseen[:COUNT]), shortlists, strict=True)
        gaps = [nearest(shape, clouds(trained[shortlist])) for shape, shortlist in rows]
        real, held_out = (
            [cloud(read_shape(path)) for path in files if path.parent.name == category]
            for files in (data.training_files, data.held_out_files)
        )
        real_gaps = [
            np.median([nearest(shape, real) for shape in shapes]) for shapes in (generated, held_out)
        ]
        programs = np.median(gaps[:COUNT]) / np.median(gaps[COUNT:])
        print(f"{category}: programs {programs:.2f}, open furniture {real_gaps[0] / real_gaps[1]:.2f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
