"""The real worker process, spoken to directly."""

import subprocess
import sys

import pytest
from partwise.core import wire

GENERATE = {"job": "generate", "arguments": {"category": "chair", "seeds": [0, 1], "points": False}}


@pytest.fixture
def worker():
    command = [sys.executable, "-m", "partwise.app.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(len(wire.GREETING)) == wire.GREETING
        yield process


def ask(worker, request, cancel=False):
    wire.send(worker.stdin, request)
    items = []
    while (reply := wire.receive(worker.stdout)).keys() & {"progress", "item"}:
        if "item" in reply:
            items.append(reply["item"])
        else:
            wire.send(worker.stdin, {"cancel": cancel})
    return items or reply


def test_it_serves_on_after_a_cancel_and_an_error_and_exits_mid_job_when_its_input_closes(worker):
    assert ask(worker, GENERATE, cancel=True) == {"cancelled": True}
    assert (
        "no category"
        in ask(worker, {**GENERATE, "arguments": GENERATE["arguments"] | {"category": "x"}})["error"]
    )
    assert [item["assembly"]["category"] for item in ask(worker, GENERATE)] == ["chair"] * 2
    wire.send(worker.stdin, GENERATE)
    worker.stdin.close()
    assert worker.wait(timeout=30) == 0
