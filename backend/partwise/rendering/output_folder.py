"""A job's output folder. An item's folder appears whole, with its record, or not at all."""

import json
import shutil
from pathlib import Path
from typing import Any

from PIL import Image

from ..core.errors import PartwiseError
from ..core.files import whole_file
from .items import Item

VERSION = 1
MANIFEST, SHEET, RECORD, LOCK = "manifest.jsonl", "sheet.jpg", "item.json", ".partwise-lock"
_STAGING = ".partwise-unfinished"
_SHEET_PICTURES, _SHEET_WIDTH = 120, 1920

Record = dict[str, Any]


class OutputFolder:
    def __init__(self, folder: Path, items: list[Item]) -> None:
        """Finds what earlier runs finished. Nothing that is there is ever replaced by another job."""
        self._folder, self._items = folder, items
        self.records: dict[str, Record] = {}
        wanted = {item.name: item.fingerprint for item in items}
        for path in sorted(folder.iterdir()):
            record = _read_record(path / RECORD)
            if record and record.get("fingerprint") == wanted.get(path.name):
                self.records[path.name] = record
            elif record or path.name in wanted:
                raise PartwiseError(
                    f"{path} is from another job, or from this one before it or its files changed."
                    " Choose another --out folder, or move the old results away."
                )
        theirs = not _read_record(folder / MANIFEST, first_line=True)
        for path in (folder / MANIFEST, folder / SHEET):
            if theirs and path.exists() and path.stat().st_size:
                raise PartwiseError(f"The job would replace {path}. Choose another --out folder.")
        # An item that has lost a file is made again; the files that it still has are left alone.
        self.records = {
            name: record
            for name, record in self.records.items()
            if all((folder / f).exists() for f in record["files"])
        }

    def add(self, item: Item, files: dict[str, bytes], error: str) -> None:
        record = {"version": VERSION, "name": item.name, **item.about, "fingerprint": item.fingerprint}
        record |= {"error": error or None, "files": [f"{item.name}/{name}" for name in files]}
        if not error:
            self._store(self._folder / item.name, files | {RECORD: json.dumps(record).encode()})
        self.records[item.name] = record

    def _store(self, target: Path, files: dict[str, bytes]) -> None:
        staging = self._folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        for name, content in files.items():
            (staging / name).write_bytes(content)
        if target.exists():
            for name in files.keys() - {path.name for path in target.iterdir()}:
                (staging / name).rename(target / name)
            shutil.rmtree(staging)
        else:
            staging.rename(target)

    def write_manifest(self) -> None:
        """In the job's order, whatever order the items were finished in."""
        with whole_file(self._folder / MANIFEST) as file:
            file.writelines(json.dumps(record).encode() + b"\n" for record in self._in_order())

    def write_sheet(self) -> None:
        names = [name for record in self._in_order() for name in record["files"]]
        pictures = [name for name in names if name.endswith(("_before.png", "_colour.png"))][:_SHEET_PICTURES]
        if not pictures:
            return
        columns = min(len(pictures), 2 * round((1.5 * len(pictures)) ** 0.5 / 2 + 0.01))
        with Image.open(self._folder / pictures[0]) as first:
            width = min(first.width, _SHEET_WIDTH // columns)
            height = max(1, min(round(width * first.height / first.width), 2 * width))
        sheet = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), "white")
        for number, name in enumerate(pictures):
            with Image.open(self._folder / name) as picture:
                small = picture.convert("RGBA").resize((width, height), reducing_gap=2)
            sheet.paste(small, (number % columns * width, number // columns * height), small)
        with whole_file(self._folder / SHEET) as file:
            sheet.save(file, "JPEG", quality=88)

    def _in_order(self) -> list[Record]:
        return [self.records[item.name] for item in self._items if item.name in self.records]


def _read_record(path: Path, first_line: bool = False) -> Record | None:
    try:
        with path.open("rb") as file:
            record = json.loads(file.readline() if first_line else file.read())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and "fingerprint" in record else None
