"""Prints the licence texts of the crates that the binary is built from."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

NOTICES = ("licen", "copying", "copyright", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def main() -> None:
    tree = cargo("tree", "--package", "mcp-verdict", "--edges", "normal", "--prefix", "none")
    used = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{package['name']} v{package['version']}"
        if name in used and package["source"]:
            files = sorted(Path(package["manifest_path"]).parent.iterdir())
            notices = [f for f in files if f.is_file() and f.name.lower().startswith(NOTICES)]
            texts = [notice.read_text(errors="replace").strip() for notice in notices]
            for text in texts or [f"Published under {package['license']}, with no licence file."]:
                users[text].append(name)
    for text, names in users.items():
        print(f"{'=' * 79}\n{', '.join(names)}\n\n{text}\n")


if __name__ == "__main__":
    main()
