"""A command's --out folder, where only Partwise's own results are replaced or removed."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import PartwiseError
from .marks import copy_marked, is_result

_NAMED = 5  # files, in a refusal


class ResultFolder:
    def __init__(
        self, folder: Path, command: str, stems: Sequence[str], endings: Collection[str],
        inputs: Iterable[Path] = (), overwrite: bool = False,
    ) -> None:  # fmt: skip
        """Refuses at once unless a result may be written for each of the stems, with each of the endings."""
        self._folder, self._command, self._overwrite = folder, command, overwrite
        self._inputs = {_identity(path): path for path in inputs}
        if folder.exists() and not folder.is_dir():
            raise PartwiseError(f"{folder} is a file. Name a folder for --out.")
        names = [stem + ending for stem in stems for ending in endings]
        for name, count in Counter(map(str.casefold, names)).items():  # as on Windows and macOS
            if count > 1:
                raise PartwiseError(f"Two inputs would both be written as {name}. Rename one.")
        self._require_replaceable(names)
        self._earlier = _by_stem(os.listdir(folder) if folder.exists() else [], set(stems))

    @contextmanager
    def replacing(self, stem: str) -> Iterator[Path]:
        """An empty folder to write into. If all goes well, its files replace the stem's earlier results."""
        owner = f"{self._command} {stem}"
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partwise-unfinished-", dir=self._folder) as scratch:
            yield Path(scratch)
            written = os.listdir(scratch)
            self._require_replaceable(written)  # a batch may have run for hours
            for name in written:
                copy_marked(Path(scratch, name), self._folder / name, owner)
        for name in self._earlier[stem].difference(written):
            stale = self._folder / name
            if is_result(stale, owner) and _identity(stale) not in self._inputs:
                stale.unlink()

    def _require_replaceable(self, names: Iterable[str]) -> None:
        taken = [path for name in names if os.path.lexists(path := self._folder / name)]
        for path in taken:
            if path.is_dir() or _identity(path) in self._inputs:
                lost = self._inputs.get(_identity(path), f"the folder {path}")
                raise PartwiseError(f"A result would replace {lost}. Choose another --out folder.")
        if not self._overwrite and (theirs := [str(path) for path in taken if not is_result(path)]):
            more = f" and {len(theirs) - _NAMED:,} more" * (len(theirs) > _NAMED)
            raise PartwiseError(
                f"Results would replace {', '.join(theirs[:_NAMED])}{more}, which Partwise did not write or"
                " which changed since. Choose another --out folder, or add --overwrite."
            )


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()


def _by_stem(names: Iterable[str], stems: Collection[str]) -> dict[str, set[str]]:
    """The names that may be a stem's results: the stem, and then a dot or an underscore."""
    found = defaultdict(set)
    for name in names:
        for joint in re.finditer(r"[._]", name):
            if (stem := name[: joint.start()]) in stems:
                found[stem].add(name)
    return found
