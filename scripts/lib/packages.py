"""Packs built binaries as wheels, one for each processor, or as one npm package. Prints each path."""

import argparse
import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

README = Path(__file__).resolve().parents[2] / "README.md"
NAME = "mcp-verdict"
SUMMARY = "Tests MCP servers in a sandbox and grades them"
LICENCE = "MIT OR Apache-2.0"
NPM_CPUS = {"x86_64": "x64", "aarch64": "arm64"}
# A shell and not Node, so that signals and exit codes are the binary's own.
NPM_LAUNCHER = f'#!/bin/sh\nexec "$(dirname "$(readlink -f "$0")")/$(uname -m)/{NAME}" "$@"\n'


@dataclass
class Release:
    version: str
    glibc: str
    binaries: dict[str, Path]
    licences: list[Path]


def put(path: Path, content: str | Path, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content.read_bytes())
    path.chmod(mode)


def pack_wheels(release: Release, scratch: Path, packed: Path) -> None:
    stem = f"{NAME.replace('-', '_')}-{release.version}"
    fields = ["Metadata-Version: 2.4", f"Name: {NAME}", f"Version: {release.version}", f"Summary: {SUMMARY}"]
    fields += [f"License-Expression: {LICENCE}", *(f"License-File: {it.name}" for it in release.licences)]
    fields += ["Description-Content-Type: text/markdown"]
    for arch, binary in release.binaries.items():
        folder = scratch / arch
        info = folder / f"{stem}.dist-info"
        tag = f"py3-none-manylinux_{release.glibc.replace('.', '_')}_{arch}"
        put(folder / f"{stem}.data/scripts/{NAME}", binary, 0o755)
        put(info / "METADATA", "\n".join([*fields, "", README.read_text()]))
        put(info / "WHEEL", f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n")
        for licence in release.licences:
            put(info / "licenses" / licence.name, licence)
        command = ["uv", "tool", "run", "--quiet", "wheel@0.45.1", "pack", str(folder), "--dest-dir", str(packed)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def pack_npm(release: Release, scratch: Path, packed: Path) -> None:
    manifest = {
        "name": NAME,
        "version": release.version,
        "description": SUMMARY,
        "license": LICENCE,
        "bin": {NAME: f"bin/{NAME}"},
        "os": ["linux"],
        "cpu": [NPM_CPUS[arch] for arch in release.binaries],
        "libc": ["glibc"],
    }
    put(scratch / "package.json", json.dumps(manifest, indent=2) + "\n")
    put(scratch / "bin" / NAME, NPM_LAUNCHER, 0o755)
    for arch, binary in release.binaries.items():
        put(scratch / "bin" / arch / NAME, binary, 0o755)
    for text in [README, *release.licences]:
        put(scratch / text.name, text)
    command = ["npm", "pack", "--loglevel", "error", "--pack-destination", str(packed)]
    subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    packers = {"wheel": pack_wheels, "npm": pack_npm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=packers)
    parser.add_argument("--version", required=True)
    parser.add_argument("--glibc", required=True)
    parser.add_argument("--binary", nargs=2, action="append", required=True, metavar=("ARCH", "PATH"))
    parser.add_argument("--licences", nargs="+", type=Path, required=True)
    parser.add_argument("--into", type=Path, required=True)
    args = parser.parse_args()
    release = Release(args.version, args.glibc, {arch: Path(path) for arch, path in args.binary}, args.licences)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as packed:
        packers[args.kind](release, Path(scratch), Path(packed))
        for package in sorted(Path(packed).iterdir()):
            print(shutil.move(package, args.into / package.name))


if __name__ == "__main__":
    main()
