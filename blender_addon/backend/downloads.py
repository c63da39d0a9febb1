"""What the installer fetches without uv: uv itself, and lists of wheels. Knows nothing of Blender."""

import hashlib
import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from ..shared import errors
from .mirrors import local_path

_SECONDS = 30


def fetch_uv(wheel: Mapping[str, Any], variables: Mapping[str, str], folder: Path) -> Path:
    """The program, out of the locked wheel, from the first place that has it."""
    for place in _places(wheel["url"], variables):
        try:
            content = _read(place, variables)
        except OSError as error:
            cause = f"{urlsplit(place).hostname or place}: {type(error).__name__}"
            continue
        if f"sha256:{hashlib.sha256(content).hexdigest()}" == wheel["hash"]:
            return _unpacked(content, folder)
        cause = "the download is damaged"
    raise errors.PartwiseError(f"Cannot fetch uv ({cause}). Check the connection, and try again.")


def listing(page: str, variables: Mapping[str, str]) -> str:
    """The text of a page of links, or the names in a folder. Empty if it cannot be had."""
    try:
        if (folder := local_path(page)) and folder.is_dir():
            return " ".join(path.name for path in folder.iterdir())
        return unquote(_read(page, variables).decode(errors="replace"))
    except OSError:
        return ""


def _read(place: str, variables: Mapping[str, str]) -> bytes:
    """A file, or an address as uv would ask for it. Raises OSError."""
    import requests  # Blender has it, but it is slow to load

    if path := local_path(place):
        return (path / "index.html" if path.is_dir() else path).read_bytes()
    if variables.get("UV_OFFLINE", "0").lower() not in ("0", "false", "no", "off"):
        raise ConnectionRefusedError
    proxy, address = variables.get("HTTPS_PROXY"), urlsplit(place)
    is_trusted = {address.hostname, address.netloc} & set(variables.get("UV_INSECURE_HOST", "").split())
    response = requests.get(
        place,
        timeout=_SECONDS,
        proxies={"http": proxy, "https": proxy} if proxy else None,
        verify=not is_trusted and variables.get("SSL_CERT_FILE", True),
        cert=variables.get("SSL_CLIENT_CERT"),
    )
    response.raise_for_status()
    return response.content


def _places(url: str, variables: Mapping[str, str]) -> Iterator[str]:
    name = url.split("/")[-1]
    indexes = f"{variables.get('UV_INDEX', '')} {variables.get('UV_DEFAULT_INDEX', '')}".split()
    pages = [*variables.get("UV_FIND_LINKS", "").split(","), *(f"{i.rstrip('/')}/uv/" for i in indexes)]
    for page in filter(None, pages):
        if folder := local_path(page):
            yield str(folder / name)
        with suppress(OSError):
            links = re.findall(r"""href=["']([^"'#]+)""", _read(page, variables).decode(errors="replace"))
            yield from (urljoin(page, html.unescape(link)) for link in links if name in link)
    yield url


def _unpacked(wheel: bytes, folder: Path) -> Path:
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        member = next(
            Path(name)
            for name in archive.namelist()
            if Path(name).match("scripts/uv*") and Path(name).stem == "uv"
        )
        (program := folder / member.name).write_bytes(archive.read(member.as_posix()))
    program.chmod(0o755)
    return program
