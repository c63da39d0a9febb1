import numpy as np
import partwise
import pytest
import trimesh
from partwise.app.cli import main
from partwise.core import palettes
from partwise.rendering.thumbnails import SIDE, thumbnail

PROMPT = "wonky couch, 6'6\" long"


def test_a_prompt_gives_one_piece_in_the_shell_and_in_python_and_it_exports(tmp_path, capsys):
    assert main(["generate", "--prompt", PROMPT, "--seed", "3", "--out", str(tmp_path)]) == 0
    said = capsys.readouterr()
    assert "Understood: sofa, width 198.1 cm." in said.out
    assert "Ignored: wonky." in said.err
    with pytest.warns(partwise.Notice, match="wonky"):
        piece = partwise.generate(prompt=PROMPT, seed=3)
    assert partwise.read_assembly(tmp_path / "sofa_3.json").poses == pytest.approx(piece.poses, abs=1e-4)

    files = [str(tmp_path / name) for name in ("sofa_3.json", "lost.json")]
    assert main(["export", *files, "--triangles", "3000", "--texture", "256", "--out", str(tmp_path)]) == 1
    mesh = trimesh.load(tmp_path / "sofa_3_game.glb").geometry["sofa_3_game_LOD0"]
    assert len(mesh.faces) <= 3000
    assert mesh.extents[0] == pytest.approx(1.98, abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a category"),
        (["--prompt", "a lamp"], "The nearest that it can: side table"),
        (["bed", "--prompt", "an oak chair"], "The category is bed, but the prompt asks for: chair"),
    ],
)
def test_a_prompt_that_is_refused_writes_nothing(tmp_path, capsys, arguments, message):
    assert main(["generate", *arguments, "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_thumbnail_shows_the_whole_piece_upright_in_its_colours():
    pixels = thumbnail(palettes.dress(partwise.generate("table"), 0, ["paint"], ["red"])).astype(int)
    red = pixels[..., 0] > pixels[..., 2] + 30
    rows, columns = np.nonzero(red)
    assert 0.85 * SIDE < max(np.ptp(rows), np.ptp(columns)) < SIDE - 4
    assert rows.mean() < SIDE / 2  # the top is most of a table


def test_changes_and_matching_pieces_in_the_shell_and_in_python(tmp_path):
    chair = partwise.generate(prompt="oak chair, 50 cm wide")
    partwise.write_assembly(path := tmp_path / "chair.json", chair)
    for command, prompt in (("change", "10% wider"), ("match", "stool"), ("match", "bench")):
        assert main([command, str(path), "--prompt", prompt, "--out", str(tmp_path)]) == 0
    for stem, piece in (
        ("changed", partwise.change(chair, "55 cm wide")),
        ("stool_0", partwise.matching(chair, "stool")),
    ):
        written = partwise.read_assembly(tmp_path / f"chair_{stem}.json")
        assert written.bounds() == pytest.approx(piece.bounds(), abs=0.005)
    assert main(["change", str(path), "--prompt", "a bed", "--out", str(tmp_path)]) == 1
