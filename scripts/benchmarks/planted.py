"""Plants bugs in sound servers, one at a time, and counts those that are blamed on the right tool."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BINARY, HERE, Checked, Json, check, short_name

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mcp-verdict-planted"
OPS = ("drop", "set", "swap", "first", "cut", "lower", "add", "stale", "lose-line")


def install(entry: Json) -> tuple[Path, Path]:
    """The server's folder and program. None of its code runs here, only later in the sandbox."""
    kind, package = entry["target"].split(":", 1)
    packages = [package, *entry.get("constraints", [])]
    digest = hashlib.sha256(json.dumps([kind, packages]).encode()).hexdigest()[:12]
    folder = CACHE / f"{short_name(entry['target'])}-{digest}"
    program = folder / ("node_modules/.bin" if kind == "npm" else ".venv/bin") / entry["bin"]
    if (folder / "installed").exists():
        return folder, program

    def run(*command: str, must_succeed: bool = True) -> None:
        subprocess.run(command, cwd=folder, stdout=sys.stderr, check=must_succeed)

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if kind == "npm":
        (folder / "package.json").write_text("{}")
        run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", *packages)
        readmes = list((folder / "node_modules" / package.rsplit("@", 1)[0]).glob("README*"))
    else:
        run("uv", "venv", "--quiet", "--python", sys.executable, ".venv")
        run("uv", "pip", "install", "--quiet", "--no-build", "--python", ".venv", *packages)
        # Our own interpreter compiles, since the environment's would run its `.pth` files.
        run(sys.executable, "-I", "-m", "compileall", "-qq", ".venv/lib", must_succeed=False)
        name = short_name(entry["target"]).replace("-", "_")
        readmes = list(folder.glob(f".venv/lib/*/site-packages/{name}-*.dist-info/METADATA"))
    # What a server promises is read from the README of the folder that it is checked in.
    if readmes:
        shutil.copy(readmes[0], folder / "README.md")
    (folder / "installed").touch()
    return folder, program


def check_relayed(entry: Json, bug: Json | None, options: list[str]) -> Checked:
    folder, program = install(entry)
    with tempfile.TemporaryDirectory(dir=folder, prefix="relay-") as scratch:
        relay = shutil.copy(HERE / "relay.mjs", scratch)
        Path(scratch, "plan.json").write_text(json.dumps({"program": str(program), "bug": bug}))
        settings = {"env": entry.get("env", {}), "args": ["node", relay, *entry.get("args", [])]}
        return check(None, settings, options, folder)


def describe(bug: Json | None) -> str:
    if bug is None:
        return "(no bug)"
    return " ".join(bug[key] for key in ("tool", "op", "arg") if key in bug)


def faults(checked: Checked) -> set[tuple[str, str]]:
    """Each broken tool with the opening words of the reason, which tell one fault from another."""
    return {(tool["name"], " ".join(tool["detail"].split()[:3])) for tool in checked.tools("broken")}


def result(bug: Json | None, checked: Checked, own: set[tuple[str, str]]) -> str:
    """`own` holds the faults that the server has with no bug planted, which catch nothing."""
    outcomes = {tool["name"]: tool["outcome"] for tool in checked.evaluation.get("tools", [])}
    if bug is None:
        return "faulty" if own else "sound" if checked.evaluation.get("functional") else "FAILED"
    if any(name == bug["tool"] for name, _ in faults(checked) & own):
        return "MISSED"
    words = {"broken": "caught", "worked": "MISSED", "untested": "UNTESTED"}
    return words.get(outcomes.get(bug["tool"], ""), "NOT RUN")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench planted", description=__doc__)
    parser.add_argument("only", nargs="*", help="plant only where the server or tool contains one")
    parser.add_argument("--list", type=Path, default=HERE / "planted-bugs.json")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="keep each report and record in this folder")
    parser.add_argument("--controls", action="store_true", help="only run each server with no bug")
    options = parser.parse_args()
    usage = subprocess.run([BINARY, "check", "--help"], capture_output=True, text=True, check=True)

    def run(entry: Json, number: int, bug: Json | None) -> Checked:
        flags = ["--seed", str(options.seed), *entry.get("options", [])]
        if not options.keep:
            return check_relayed(entry, bug, flags)
        options.keep.mkdir(parents=True, exist_ok=True)
        label = f"{short_name(entry['target'])}-{number}-{bug['tool'] if bug else 'control'}"
        stem = options.keep.resolve() / label
        if "--record " in usage.stdout:
            flags += ["--record", f"{stem}.record.json"]
        checked = check_relayed(entry, bug, flags)
        Path(f"{stem}.json").write_text(json.dumps(checked.report))
        return checked

    def is_wanted(entry: Json, bug: Json) -> bool:
        names = f"{entry['target']} {bug['tool']}"
        return not options.only or any(part in names for part in options.only)

    print(f"{'server':22} {'bug':44} {'result':8} {'grade':>7} {'seconds':>7}  also called broken")
    results: list[str] = []
    planted = accused = 0
    for entry in json.loads(options.list.read_text()):
        bugs = [pair for pair in enumerate(entry["bugs"], 1) if is_wanted(entry, pair[1])]
        if unknown := [bug["op"] for _, bug in bugs if bug["op"] not in OPS]:
            parser.error(f"the op {unknown[0]} is not one of {', '.join(OPS)}")
        if not bugs:
            continue
        own: set[tuple[str, str]] = set()
        for number, bug in [(0, None), *([] if options.controls else bugs)]:
            checked = run(entry, number, bug)
            own = own if bug else faults(checked)
            broken = sorted(name for name, _ in faults(checked) - (own if bug else set()))
            others = [name for name in broken if bug is None or name != bug["tool"]]
            results.append(result(bug, checked, own))
            planted += bug is not None
            accused += len(others) if bug else 0
            row = f"{short_name(entry['target'])[:22]:22} {describe(bug)[:44]:44} {results[-1]:8}"
            remark = ", ".join(others) if checked.report else checked.error
            print(f"{row} {checked.grade():>7} {checked.seconds:7.1f}  {remark or '-'}", flush=True)

    caught, sound = results.count("caught"), results.count("sound") + results.count("faulty")
    print(f"\n{caught} of {planted} bugs caught on the right tool")
    print(f"other tools called broken: {accused}")
    print(f"{sound} of {len(results) - planted} servers are graded with no bug")
    return 0 if results and caught + sound == len(results) and not accused else 1


if __name__ == "__main__":
    sys.exit(main())
