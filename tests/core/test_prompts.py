import re
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise.core import finishes, palettes
from partwise.core.catalogue import FAMILIES, SOME
from partwise.core.errors import PartwiseError
from partwise.core.prompts import MAX_LENGTH, read, vocabulary
from partwise.core.wishes import CHOICES, nearest, options

LINES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()


def as_written(value):
    if isinstance(value, list | tuple) and value:
        return ("," if isinstance(value[0], str) else "x").join(map(as_written, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, (), []):
        return "-"
    return value.replace(" ", "_") if isinstance(value, str) else "some" if value == SOME else f"{value:g}"


def misreadings(line):
    sentence, expected = line.split(" | ")
    reading = read(sentence)
    found = vars(reading.wishes) | {"ignored": reading.ignored, "conflicts": len(reading.conflicts)}
    checks = f"category={expected}".split()
    checks += [default for default in ("ignored=-", "conflicts=0") if default[:-1] not in expected]
    for name, relation, value in (re.split("([=<>])", check) for check in checks):
        got = found[name]
        if relation == "=" and as_written(got) == value:
            continue
        if relation == "=" or got is None or (got < float(value)) != (relation == "<"):
            yield f"{sentence}: {name} is {as_written(got)}"


def test_sentences():
    assert [miss for line in LINES if " | " in line for miss in misreadings(line)] == []


def test_it_says_what_it_understood_mended_and_ignored():
    reading = read("a wonky wallnut table with arms")
    assert reading.summary() == 'Understood: table, walnut ("wallnut" as "walnut").'
    assert reading.notices() == [
        "Ignored: wonky.",
        "No table has arms. The nearest that Partwise can make: table, walnut.",
    ]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("a brass table lamp", 'cannot make "lamp". The nearest that it can: side table'),
        ("a unicorn", "names no furniture"),
        ("", "names no furniture"),
        ("chair " * 200, "the limit is 1,000"),
    ],
)
def test_what_it_refuses(sentence, message):
    with pytest.raises(PartwiseError, match=message):
        read(sentence)


def test_the_category_at_hand_and_a_packs_own():
    assert read("arms off", "chair").wishes.given() == {"category": "chair", "arms": False}
    assert read("a bench", "chair").wishes.category == "bench"
    assert read("oak floor lamps, 2 m", categories=["floor_lamp"]).wishes.given() == {
        "category": "floor_lamp", "width": 2, "materials": ("oak",),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("sentence", "wishes"),
    [
        ("make it 20 cm wider", {"width": 0.7}),
        ("a bit taller, in green velvet", {"height": 0.92, "materials": ("velvet",), "colours": ("green",)}),
        ("lower the seat by 2 inches", {"seat_height": 0.399}),
        ("10% smaller and no arms", {"arms": False, "width": 0.45, "depth": 0.54}),
        ("no wider than 45 cm", {"width": 0.45}),
    ],
)
def test_a_change_is_read_against_the_piece_and_guesses_nothing_more(sentence, wishes):
    reading = read(
        sentence, "chair", present={"width": 0.5, "depth": 0.6, "height": 0.8, "seat_height": 0.45}
    )
    assert (reading.wishes.without("category").given(), reading.ignored) == (wishes, [])


def test_the_vocabulary_holds_only_what_can_be_made():
    for words, kind, meaning in vocabulary.phrases():
        assert kind != "material" or meaning in palettes.CHOICES
        assert kind != "colour" or meaning in finishes.COLOURS
        (term,) = vocabulary.terms(words, [])
        assert term.kind == kind, f"{words} has two meanings"
        assert term.meaning == meaning or ":" in meaning, f"{words} has two meanings"
        for category in FAMILIES if kind in ("noun", "trait", "part") else ():
            for name, value, _ in vocabulary.claims(meaning, category) or ():
                if name in ("family", *CHOICES) and value != "any":
                    assert any(value in options(each, name) for each in FAMILIES), meaning


WORDS = sorted(vocabulary.known_words()) + ["2", "80", "1.5", "x", "cm", "ft", "'", "0", "9" * 400, "é"] * 30


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text(), st.sampled_from([*FAMILIES]))
def test_any_text_is_refused_or_gives_wishes_that_can_be_made(text, category):
    try:
        reading = read(text, category)
    except PartwiseError:
        return
    assert nearest(reading.wishes)[1] == []
    assert reading.summary()


@pytest.mark.parametrize("unit", ["1 x ", "seat of ", "no ", "tabble ", "a ", "9", "low oak ", "for "])
def test_the_longest_sentences_are_read_quickly(unit):
    start = time.process_time()
    read(("chair " + unit * MAX_LENGTH)[:MAX_LENGTH])
    assert time.process_time() - start < 1
