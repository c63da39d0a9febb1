"""The mark by which a command knows its results: the file's owner, and a checksum of its name and content.

A result that was edited or renamed no longer fits its mark, and so counts as the user's.
"""

import hashlib
import os
import re
import shutil
import struct
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from ..core.files import whole_file

_DIGITS = 16
_BLANK = b"0" * _DIGITS
_MARK = re.compile(rb"partwise_result\W+([0-9a-f]{16})-([0-9a-f]{16})")
_HEAD = 256  # bytes, within which a mark stands
_GLB_HEAD = struct.Struct("<4sIII4sc")  # magic, version, size; the JSON's size, its type and its brace


def copy_marked(source: Path, target: Path, owner: str) -> None:
    """`source` is a PLY, a GLB or a JSON object."""
    with source.open("rb") as file, whole_file(target) as copy:
        head = _HEADS[source.suffix](file, _tag(owner) + b"-" + _BLANK)
        rest = file.tell()
        copy.write(head.replace(b"-" + _BLANK, b"-" + _checksum(target, head, file)))
        file.seek(rest)
        shutil.copyfileobj(file, copy)


def is_result(path: Path, owner: str | None = None) -> bool:
    """Whether the file is just as Partwise wrote it; with an `owner`, for that one."""
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        mark = _MARK.search(head := file.read(_HEAD))
        if not mark or (owner is not None and mark[1] != _tag(owner)):
            return False
        return mark[2] == _checksum(path, head[: mark.start(2)] + _BLANK + head[mark.end(2) :], file)


def _tag(owner: str) -> bytes:
    return hashlib.sha256(os.fsencode(owner)).hexdigest()[:_DIGITS].encode()


def _checksum(path: Path, head: bytes, rest: BufferedReader) -> bytes:
    start = hashlib.sha256(os.fsencode(path.name.casefold()) + head)
    return hashlib.file_digest(rest, lambda: start).hexdigest()[:_DIGITS].encode()


def _ply_head(file: BinaryIO, mark: bytes) -> bytes:
    return file.readline() + file.readline() + b"comment partwise_result %b\n" % mark


def _json_head(file: BinaryIO, mark: bytes) -> bytes:
    return file.read(1) + b'"partwise_result": "%b", ' % mark


def _glb_head(file: BinaryIO, mark: bytes) -> bytes:
    magic, version, size, json_size, kind, brace = _GLB_HEAD.unpack(file.read(_GLB_HEAD.size))
    extras = b'"extras":{"partwise_result":"%b"},' % mark
    extras += b" " * (-len(extras) % 4)  # chunks stay aligned
    return _GLB_HEAD.pack(magic, version, size + len(extras), json_size + len(extras), kind, brace) + extras


_HEADS = {".ply": _ply_head, ".json": _json_head, ".glb": _glb_head}
