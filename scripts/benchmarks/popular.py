"""Checks much-downloaded servers from their bare names, and sums up by what each needs."""

import argparse
import json
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path

from common import HERE, Checked, causes, check, short_name


def row(name: str, checked: Checked) -> str:
    worked, untested = checked.tools("worked"), checked.tools("untested")
    verified = sum(tool["verified"] for tool in worked)
    obstacle = checked.evaluation.get("obstacle") or {}
    why = causes(Counter(tool["cause"] for tool in untested)) or obstacle.get("kind", "-")
    counts = f"{len(worked):6} {verified:8} {len(checked.tools('broken')):6}"
    flags = ", ".join(checked.flags()) or "-"
    return f"{name[:34]:34} {checked.grade():>7} {counts} {checked.seconds:7.1f}  {why}; {flags}"


def summary(need: str, runs: list[Checked]) -> str:
    graded = [run for run in runs if run.report.get("score")]
    worked = [tool for run in graded for tool in run.tools("worked")]
    listed = sum(len(run.evaluation["tools"]) for run in graded)
    verified = sum(tool["verified"] for tool in worked)
    tools = f"{len(worked)} of their {listed} tools worked, {verified} verified"
    return f"{need:9} {len(graded)} of {len(runs)} graded; {tools}"


def costs(runs: list[Checked]) -> list[float]:
    """Each evaluation's time, in start-ups of its server."""
    evaluations = [run.evaluation for run in runs if run.report]
    started = [one for one in evaluations if one["timing"].get("startup_ms")]
    return sorted(one["duration_ms"] / one["timing"]["startup_ms"] for one in started)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench popular", description=__doc__)
    parser.add_argument("only", nargs="*", help="check only these needs, or targets with these words")
    parser.add_argument("--list", type=Path, default=HERE / "popular.json")
    parser.add_argument("--keep", type=Path, help="keep each report and record in this folder")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    heading = f"{'server':34} {'grade':>7} {'worked':>6} {'verified':>8} {'broken':>6} {'seconds':>7}"
    print(f"{heading}  untested; flags")
    by_need: dict[str, list[Checked]] = defaultdict(list)
    for entry in json.loads(options.list.read_text()):
        target, need = entry["target"], entry["needs"]
        if options.only and not any(word == need or word in target for word in options.only):
            continue
        name, flags = short_name(target), ["--seed", str(options.seed)]
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            stem = options.keep / target.split(":")[1].replace("/", "-")
            flags += ["--record", f"{stem}.record.json"]
        checked = check(target, {}, flags)
        if options.keep:
            Path(f"{stem}.json").write_text(json.dumps(checked.report))
        by_need[need].append(checked)
        print(row(name, checked) if checked.report else f"{name}: {checked.error}", flush=True)

    everything = [run for runs in by_need.values() for run in runs]
    print("", *(summary(*pair) for pair in [*by_need.items(), ("all", everything)]), sep="\n")
    if ratios := costs(everything):
        median, ninth = statistics.median(ratios), ratios[(len(ratios) * 9 - 1) // 10]
        print(f"start-ups that an evaluation takes: median {median:.1f}, nine in ten {ninth:.1f}")
    return 0 if all(run.report for run in everything) else 1


if __name__ == "__main__":
    sys.exit(main())
