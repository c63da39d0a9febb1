"""soak_worker.py SCANS ROOMS: sends one worker 2,000 mixed requests, and prints its memory as it goes."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
from partwise.core import wire
from partwise.core.options import FURNITURE
from partwise.io.read import read_scan

SHARES = {
    "generate": 0.6, "resize": 0.1, "vary": 0.06, "change": 0.04, "match": 0.02, "browse": 0.03,
    "export_game": 0.02, "complete": 0.06, "decompose": 0.06, "room": 0.01,
}  # fmt: skip


def ask(worker: subprocess.Popen, job: str, arguments: dict) -> wire.Message:
    assert worker.stdin
    assert worker.stdout
    wire.send(worker.stdin, {"job": job, "arguments": arguments})
    heard: wire.Message = {}
    while not heard.keys() & {"result", "error"}:
        heard |= (reply := wire.receive(worker.stdout))
        if "progress" in reply:
            wire.send(worker.stdin, {"cancel": False})
    return heard


def main(folder: Path, room_folder: Path, out: str) -> None:
    scans, random = [read_scan(path) for path in sorted(folder.glob("*.ply"))], np.random.default_rng(0)
    rooms = sorted(room_folder.glob("*.ply"))
    command, piece, errors = [sys.executable, "-m", "partwise.app.worker"], None, 0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        for number, job in enumerate(
            ["generate", *random.choice(list(SHARES), 1999, p=list(SHARES.values()))], 1
        ):
            scan = scans[number % len(scans)]
            arguments: dict[str, dict] = {
                "generate": {
                    "category": random.choice(FURNITURE),
                    "seeds": [number],
                    "points": number % 4 == 0,
                },
                "resize": {"piece": piece, "size": [random.uniform(0.6, 1.5), 0, 0]},
                "vary": {"piece": piece, "seeds": [number]},
                "change": {"piece": piece, "wishes": {"colours": [f"#{number * 8191:06x}"]}},
                "match": {"piece": piece, "wishes": {"category": "stool"}, "seed": number},
                "browse": {"wishes": {"category": "chair"}, "seeds": list(range(number, number + 12))},
                "export_game": {"piece": piece, "path": f"{out}/piece.glb", "texture": 256},
                "room": {"scan": read_scan(rooms[number % len(rooms)]).to_message()} if job == "room" else {},
                "complete": {"scan": scan.to_message()},
                "decompose": scan.mesh._asdict(),
            }
            reply = ask(worker, job, arguments[job])
            errors += "error" in reply
            piece = reply["item"]["assembly"] if job == "generate" else piece
            if number % 250 == 0:
                print(f"{number}: {psutil.Process(worker.pid).memory_info().rss >> 20} MB, {errors} refused")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), scratch)
