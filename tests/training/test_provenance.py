"""What the recipe may train on, and what it records of that."""

import hashlib
import re
import subprocess
from pathlib import Path

import pytest
from partwise.core.errors import PartwiseError
from partwise.training import provenance
from partwise.training.recipe import Data

HEADER = "file,title,author,licence,source\n"
CREDITS = HEADER + "chair/a.ply,Windsor,Ann,CC0,Her site\ntable/b.ply,Trestle,Bo,CC-BY-3.0,His site\n"


@pytest.fixture
def furniture(tmp_path):
    for name in ("chair/a.ply", "table/b.ply"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    (tmp_path / "credits.csv").write_text(CREDITS)
    return tmp_path


@pytest.mark.parametrize(
    ("credits", "cause"),
    [
        (CREDITS.replace("table/b", "table/c"), "does not list table/b.ply"),
        (CREDITS.replace("CC-BY-3.0", "CC-BY-NC-3.0"), "table/b.ply has the licence 'CC-BY-NC-3.0'"),
        (CREDITS.replace(",CC0,Her site", ""), "chair/a.ply has the licence ''"),
        (CREDITS.replace(HEADER, HEADER + "chair/a.ply,Windsor,Ann,Research only,\n"), "Research only"),
        (CREDITS.replace("licence", "terms"), "columns"),
    ],
    ids=["unlisted", "not commercial", "no licence", "listed twice", "no such column"],
)
def test_the_recipe_refuses_a_mesh_that_is_not_listed_as_open(furniture, credits, cause):
    (furniture / "credits.csv").write_text(credits)
    with pytest.raises(PartwiseError, match=cause):
        Data(furniture, furniture / "run")


def test_the_hash_can_be_checked_with_sha256sum(furniture):
    listing = subprocess.check_output("sha256sum */*.ply credits.csv", shell=True, cwd=furniture)
    assert Data(furniture, furniture / "run").sha256 == hashlib.sha256(listing).hexdigest()


def test_a_run_keeps_every_commit_and_refuses_other_data(furniture, monkeypatch):
    run = furniture / "run"
    for commit in ("first", "first", "second"):
        monkeypatch.setattr(provenance, "current_commit", lambda commit=commit: commit)
        facts = provenance.record(run, Data(furniture, run).sha256)
    assert facts["commits"] == ["first", "second"]
    (furniture / "chair" / "a.ply").write_text("another chair")
    with pytest.raises(PartwiseError, match="other meshes"):
        provenance.record(run, Data(furniture, run).sha256)


def test_the_commit_is_that_of_the_checkout():
    head = subprocess.run(
        ["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, capture_output=True, text=True
    )
    assert re.fullmatch(f"{head.stdout.strip() or 'unknown'}(-dirty)?", provenance.current_commit())
