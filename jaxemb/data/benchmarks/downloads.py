"""Find a benchmark's file: the user's own, the one that ships, or a download with a pinned hash."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from jaxemb.data.text.files import cache_folder
from jaxemb.data.text.writing import replacing
from jaxemb.errors import JaxembError, naming

_TIMEOUT, _BACKOFF = 30, 1.0  # Seconds.
_FILES = Path(__file__).parents[1] / "files"
_SHIPPED = {"ws353": _FILES / "wordsim353.tsv"}
DOWNLOADS: dict[str, dict[str, str]] = json.loads((_FILES / "downloads.json").read_bytes())
FOLDER_DOWNLOADS: dict[str, Any] = json.loads((_FILES / "folder_downloads.json").read_bytes())
_LONG_NAMES = {
    "coarsewsd-20": "coarsewsd",
    "semeval-2010": "semeval2010",
    "ws-353": "ws353",
    "wordsim353": "ws353",
    "simlex999": "simlex",
    "simlex-999": "simlex",
    "simverb3500": "simverb",
    "simverb-3500": "simverb",
}


def locate(name_or_path: str | os.PathLike[str]) -> Path:
    """The path of a file that exists, or else of the benchmark with that name."""
    path = Path(name_or_path)
    if path.exists() and not path.is_dir():
        return path
    name = _benchmark_name(path, [*_SHIPPED, *DOWNLOADS])
    return _SHIPPED[name] if name in _SHIPPED else _fetch(name, Path(), **DOWNLOADS[name])


def locate_folder(name_or_path: str | os.PathLike[str]) -> Path:
    """A file or folder that exists, or else the folder of the sense benchmark with that name."""
    path = Path(name_or_path)
    if path.exists():
        return path
    name = _benchmark_name(path, list(FOLDER_DOWNLOADS))
    for file, sha256 in FOLDER_DOWNLOADS[name]["files"].items():
        found = _fetch(name, Path(name, file).parent, FOLDER_DOWNLOADS[name]["url"] + file, sha256)
    return found.parents[file.count("/")]


def _benchmark_name(path: Path, names: list[str]) -> str:
    name = _LONG_NAMES.get(str(path).lower(), str(path).lower())
    if name not in names:
        listed = ", ".join(names)
        raise JaxembError(f"no such file or benchmark: {path}. The benchmarks are {listed}")
    return name


def _fetch(name: str, subfolder: Path, url: str, sha256: str) -> Path:
    path = Path(os.environ.get("JAXEMB_DATA") or cache_folder(), subfolder, url.rpartition("/")[2])
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    import requests  # Slow to import, and most runs download nothing.
    from urllib3 import Retry

    retry = Retry(
        4,
        connect=1,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=_BACKOFF,
        raise_on_status=False,
    )
    advice = f"cannot download {name}; save {url} in {path.parent}, or give the path of a copy"
    with naming(advice, OSError), requests.Session() as session:
        session.mount(url, requests.adapters.HTTPAdapter(max_retries=retry))
        (response := session.get(url, timeout=_TIMEOUT)).raise_for_status()
    if hashlib.sha256(response.content).hexdigest() != sha256:
        raise JaxembError(f"the download of {name} from {url} has the wrong SHA-256")
    with replacing(path, None, overwrite=True) as stream:
        stream.write(response.content)
    return path
