"""Steps of a source build. Only `download` runs outside the sandbox, and it runs no package code."""

import importlib
import json
import os
import shutil
import site
import sys
import tarfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ARCHIVE = "/opt/build/input/archive"
WHEELS = "/opt/build/output"
UNPACKED = Path("/tmp/source")
RESULT = Path("/tmp/result")


def download(url: str, path: str) -> None:
    with urllib.request.urlopen(url, timeout=60) as reply, open(path, "wb") as file:
        shutil.copyfileobj(reply, file)


def source() -> Path:
    folders = [path for path in UNPACKED.iterdir() if path.is_dir()]
    return folders[0] if len(folders) == 1 else UNPACKED


def unpack() -> None:
    with (zipfile.ZipFile if zipfile.is_zipfile(ARCHIVE) else tarfile.open)(ARCHIVE) as archive:
        archive.extractall(UNPACKED)
    project = source() / "pyproject.toml"
    RESULT.write_bytes(project.read_bytes() if project.exists() else b"")


def load(backend: str, *paths: str) -> Any:
    os.chdir(source())
    site.addsitedir(os.environ["PYTHONPATH"])
    sys.path[:0] = [os.path.abspath(path) for path in paths]
    module, _, attributes = backend.partition(":")
    found = importlib.import_module(module)
    for name in filter(None, attributes.split(".")):
        found = getattr(found, name)
    return found


def requires(backend: str, *paths: str) -> None:
    hook = getattr(load(backend, *paths), "get_requires_for_build_wheel", list)
    RESULT.write_text(json.dumps(hook()))


def wheel(backend: str, *paths: str) -> None:
    load(backend, *paths).build_wheel(WHEELS)


if __name__ == "__main__":
    steps: list[Callable[..., None]] = [download, unpack, requires, wheel]
    {step.__name__: step for step in steps}[sys.argv[1]](*sys.argv[2:])
