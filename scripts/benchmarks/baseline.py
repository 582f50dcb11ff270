"""Checks the corpus and the pairs with one seed, and compares every judgement with the stored one.

Each record is also judged again where there is no Node, Python or sandbox, and must give its report.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import BINARY, HERE, Json, check, load, short_name

STORED = HERE / "baseline.json"


def cases() -> Iterator[tuple[str, Json]]:
    for entry in load("servers.json"):
        yield short_name(entry["target"]), entry
    for number, pair in enumerate(load("pairs.json"), 1):
        for side in ("bad", "fixed"):
            yield f"{number}-{side}", pair | pair[side]


def judgements(report: Json) -> dict[str, str]:
    """All that does not depend on the machine's speed. A tool that worked is only counted."""
    evaluation = report["evaluations"][0]
    tools = evaluation["tools"]
    found = {
        "grade": (report["score"] or {}).get("grade", "none"),
        "functional": evaluation["functional"] or evaluation["obstacle"]["kind"],
        "worked": str(sum(tool["outcome"] == "worked" for tool in tools)),
    }
    found |= {f"tool {tool['name']}": tool["cause"] for tool in tools if tool["cause"]}
    return found | {f"flag {flag['check']}": " ".join(flag["tools"]) for flag in evaluation["flags"]}


def judged_offline(record: Path) -> Json:
    """Nothing is there but the binary, its libraries and the record."""
    command = ["bwrap", "--unshare-all", "--clearenv", "--ro-bind", BINARY, "/mcp-verdict"]
    command += ["--ro-bind", str(record), "/record.json"]
    libraries = subprocess.run(["ldd", BINARY], capture_output=True, text=True, check=True).stdout
    for library in (word for word in libraries.split() if word.startswith("/")):
        command += ["--ro-bind", library, library]
    command += ["/mcp-verdict", "judge", "/record.json", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    report: Json = json.loads(done.stdout) if done.stdout else {"error": done.stderr}
    return report


def is_the_same(again: Json, report: Json) -> bool:
    """A record holds a mark in place of a secret, so a quotation may be cut elsewhere."""
    if "evaluations" in again and "{secret}" in json.dumps(report):
        return bool(judgements(again) == judgements(report) and again["score"] == report["score"])
    return again == report


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench baseline", description=__doc__)
    parser.add_argument("only", nargs="*", help="check only cases whose name contains one of these")
    parser.add_argument("--write", action="store_true", help="store what is found")
    parser.add_argument("--keep", type=Path, help="keep each report and record in this folder")
    options = parser.parse_args()

    stored = json.loads(STORED.read_text())
    same = total = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, entry in cases():
            if options.only and not any(part in name for part in options.only):
                continue
            record = (folder / f"{name}.record.json").resolve()
            checked = check(entry["target"], entry, ["--seed", "1", "--record", str(record)])
            if not checked.report:
                sys.exit(f"{name}: {checked.error}")
            (folder / f"{name}.json").write_text(json.dumps(checked.report))
            then, now = stored.get(name, {}), judgements(checked.report)
            changes = [
                f"{key}: {then.get(key)} -> {now.get(key)}"
                for key in then | now
                if then.get(key) != now.get(key)
            ]
            if not is_the_same(judged_offline(record), checked.report):
                changes.append("its record gives another report")
            print(f"{name[:34]:34} {checked.grade():>7}  {'; '.join(changes) or 'same'}", flush=True)
            same, total, stored[name] = same + (not changes), total + 1, now

    if options.write:
        STORED.write_text(json.dumps(stored, indent=1) + "\n")
    print(f"\n{same} of {total} as stored, and the same from their records")
    return 0 if same == total or options.write else 1


if __name__ == "__main__":
    sys.exit(main())
