"""Hands pip's mirrors, proxy and certificates on to uv, which does not read pip's configuration.

build.py reads this too, so it imports only the standard library.
"""

import configparser
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

_UV_NAMES = {
    "index-url": ("UV_DEFAULT_INDEX",),
    "extra-index-url": ("UV_INDEX",),
    "find-links": ("UV_FIND_LINKS",),
    "trusted-host": ("UV_INSECURE_HOST",),
    "no-index": ("UV_OFFLINE",),
    "cert": ("SSL_CERT_FILE",),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTP_PROXY", "HTTPS_PROXY"),
}


def uv_variables() -> dict[str, str]:
    """All that uv is to be run with. Its own variables, where the user has set them, win."""
    settings = _pip_settings()
    # pip passes over a folder that is not there, and uv would stop.
    settings["extra-index-url"] = " ".join(_existing(settings.get("extra-index-url", "")))
    settings["find-links"] = ",".join(_existing(settings.get("find-links", "")))
    settings["trusted-host"] = " ".join(settings.get("trusted-host", "").split())
    if "://" not in settings.get("proxy", "://"):
        settings["proxy"] = f"http://{settings['proxy']}"
    variables = {name: settings.get(key, "") for key, names in _UV_NAMES.items() for name in names}
    # As pip does, look in every index; the lock's hashes keep that safe.
    variables |= {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_SYSTEM_CERTS": "1"}
    variables |= {name: value for name, value in os.environ.items() if name.startswith("UV_")}
    return {name: value for name, value in variables.items() if value}


def local_path(place: str) -> Path | None:
    """None for a place on the network."""
    parts = urlsplit(place)
    if parts.scheme in ("http", "https"):
        return None
    return Path(url2pathname(parts.path) if parts.scheme == "file" else place).expanduser()


def _existing(places: str) -> list[str]:
    return [place for place in places.split() if not (path := local_path(place)) or path.exists()]


def _pip_settings() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.optionxform = lambda name: name.lower().replace("_", "-")  # type: ignore[assignment]
    parser.read(_pip_files())
    sections = (parser[name] for name in ("global", "install") if name in parser)
    settings = {key: value for section in sections for key, value in section.items()}
    given = {key: os.environ.get(f"PIP_{key.upper().replace('-', '_')}") for key in _UV_NAMES}
    return {key: value for key, value in settings.items() if value} | {k: v for k, v in given.items() if v}


def _pip_files() -> list[Path]:
    """In pip's order: the later wins."""
    chosen, home = os.environ.get("PIP_CONFIG_FILE"), Path.home()
    if chosen == os.devnull:
        return []
    if sys.platform == "win32":
        places = os.environ.get("PROGRAMDATA", ""), home, os.environ.get("APPDATA", "")
        files = [Path(place, "pip", "pip.ini") for place in places]
    else:
        user, library = (
            Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"),
            "Library/Application Support",
        )
        folders = (
            "/etc/xdg/pip",
            "/etc",
            f"/{library}/pip",
            home / ".pip",
            user / "pip",
            home / library / "pip",
        )
        files = [Path(folder, "pip.conf") for folder in folders]
    return [*files, Path(chosen)] if chosen else files
