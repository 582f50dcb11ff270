"""Checks each server that can start from its bare package name, and counts those that start and work."""

import argparse
import json
import sys
from pathlib import Path

from common import HERE, check, short_name

TARGET_SHARE = 90


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench launch", description=__doc__)
    parser.add_argument("only", nargs="*", help="check only targets that contain one of these")
    parser.add_argument("--list", type=Path, default=HERE / "servers.json")
    options = parser.parse_args()

    total = started = offline = working = 0
    print(f"{'server':34} {'starts':>6} {'worked':>8}  chosen")
    for entry in json.loads(options.list.read_text()):
        is_wanted = not options.only or any(part in entry["target"] for part in options.only)
        if entry["kind"] == "does-not-start" or not is_wanted:
            continue
        checked = check(entry["target"], {}, ["--seed", "1"])
        listed, worked = len(checked.evaluation.get("tools", [])), len(checked.tools("worked"))
        total += 1
        started += listed > 0
        if entry["kind"] == "offline":
            offline += 1
            working += worked > 0 and 2 * worked >= entry["tools"]
        chosen = checked.report.get("setup", {}).get("launch", {}).get("source") or "-"
        detail = chosen if listed else checked.report.get("reason", checked.error)
        row = f"{short_name(entry['target'])[:34]:34} {'yes' if listed else 'no':>6}"
        print(f"{row} {f'{worked}/{listed}':>8}  {detail}", flush=True)

    print(f"\n{started} of {total} start and list their tools")
    print(f"{working} of {offline} offline servers have half or more of their tools work")
    return int(100 * started < TARGET_SHARE * total or 100 * working < TARGET_SHARE * offline)


if __name__ == "__main__":
    sys.exit(main())
