"""Fails if a released Rust item is gone or has changed: released_items.py RELEASE

cargo-semver-checks takes an item that moved to another crate for missing, although its path still
works. Such an item is excused when `released_items.rs` imports it, so that the compiler holds it.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CRATES = ["bridging", "client", "eval", "method", "registry", "report", "sandbox"]
# A struct with a constructor or a default may gain a field.
ALLOWED = {"constructible_struct_adds_field"}


def moved() -> set[str]:
    source = (ROOT / "crates/mcp-verdict/tests/it/released_items.rs").read_text()
    imports = re.findall(r"^use (verdict_\w+(?:::\w+)*?)::(\w+|\{[^}]*\});", source, re.MULTILINE)
    return {f"{module}::{name}" for module, names in imports for name in re.findall(r"\w+", names)}


def is_moved(line: str, paths: set[str]) -> bool:
    # A constant is named without its module.
    name = re.search(r"verdict_[\w:]+|^\w+(?= in file)", line)
    return name is not None and any(path == name[0] or path.endswith(f"::{name[0]}") for path in paths)


def main() -> int:
    command = ["cargo-semver-checks", "semver-checks", "--baseline-rev", sys.argv[1]]
    command += ["--release-type", "minor", "--color", "never"]
    command += [word for crate in CRATES for word in ("--package", f"verdict-{crate}")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if len(re.findall(r"^ *Checked ", done.stderr, re.MULTILINE)) != len(CRATES):
        print(done.stderr, file=sys.stderr)
        return 1
    paths, broken = moved(), 0
    for lint, places in re.findall(r"--- failure (\w+):.*?Failed in:\n((?:  [^\n]*\n)+)", done.stdout, re.DOTALL):
        for line in map(str.strip, places.splitlines()):
            if lint in ALLOWED:
                print(f"check that it has a constructor or a default: {line}", file=sys.stderr)
            elif not (lint.endswith("_missing") and is_moved(line, paths)):
                print(f"error: {lint}: {line}", file=sys.stderr)
                broken += 1
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
