"""Checks releases with a known fault, and the releases that fixed it. Only the first may show it."""

import argparse
import json
import sys
from pathlib import Path

from common import Checked, Json, check, load, short_name


def shows(expect: Json, checked: Checked) -> bool:
    evaluation = checked.evaluation
    if "flag" in expect:
        flags = [flag for flag in evaluation["flags"] if flag["check"] == expect["flag"]]
        return any("tool" not in expect or expect["tool"] in flag["tools"] for flag in flags)
    if "broken" in expect:
        return any(tool["name"] == expect["broken"] for tool in checked.tools("broken"))
    if "note" in expect:
        return any(note["check"] == expect["note"] for note in evaluation["notes"])
    if "reliability_below" in expect:
        reliability = evaluation["reliability"]
        return reliability is not None and bool(reliability < expect["reliability_below"])
    return bool(evaluation["functional"] == expect["functional"])


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench pairs", description=__doc__)
    parser.add_argument("only", nargs="*", help="check only targets that contain one of these")
    parser.add_argument("--reports", type=Path, help="keep each report in this folder")
    options = parser.parse_args()

    print(f"{'':2} {'server':18} {'bad':15} {'fixed':15} fault")
    told_apart = []
    for number, pair in enumerate(load("pairs.json"), 1):
        target = pair["bad"]["target"]
        if options.only and not any(part in target for part in options.only):
            continue
        cells, seen = [], []
        for side in ("bad", "fixed"):
            checked = check(pair[side]["target"], pair | pair[side], ["--seed", "1"])
            if options.reports:
                options.reports.mkdir(parents=True, exist_ok=True)
                (options.reports / f"{number}-{side}.json").write_text(json.dumps(checked.report))
            # A release that could not be judged shows nothing either way. Flags need no grade.
            is_probed = "flag" in pair["expect"] and bool(checked.evaluation.get("tools"))
            is_judged = is_probed or checked.evaluation.get("functional") is not None
            seen.append(shows(pair["expect"], checked) if is_judged else None)
            word = {True: "shows", False: "clear", None: "unknown"}[seen[-1]]
            cells.append(f"{word} {checked.grade()}")
        told_apart.append(seen == [True, False])
        row = f"{number:2} {short_name(target)[:18]:18} {cells[0]:15} {cells[1]:15}"
        print(f"{row} {pair['fault']}", flush=True)

    print(f"\n{sum(told_apart)} of {len(told_apart)} pairs told apart")
    return 0 if told_apart and all(told_apart) else 1


if __name__ == "__main__":
    sys.exit(main())
