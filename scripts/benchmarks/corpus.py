"""Checks every server of a list, and compares the outcomes with what is known of each."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from common import HERE, Checked, Json, causes, check, short_name


def misjudgements(entry: Json, checked: Checked) -> list[str]:
    broken = {tool["name"] for tool in checked.tools("broken")}
    known = set(entry.get("known_broken", []))
    found = [f"{name} is called broken" for name in sorted(broken - known)]
    found += [f"{name} is not called broken" for name in sorted(known - broken)]
    functional = checked.evaluation.get("functional")
    if not checked.report:
        found.append(f"no report: {checked.error}")
    elif entry["kind"] == "does-not-start" and functional != "fail":
        found.append(f"does not fail: {checked.report['reason']}")
    elif entry["kind"].startswith("needs-") and functional and checked.report["basis"] != "stand-in":
        found.append(f"is graded with no stand-in: {checked.report['reason']}")
    elif entry["kind"] == "offline" and functional is None:
        found.append(f"has no grade: {checked.report['reason']}")
    if "known_high_flag" in entry and entry["known_high_flag"] not in checked.flags():
        found.append(f"lacks the flag {entry['known_high_flag']}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench corpus", description=__doc__)
    parser.add_argument("only", nargs="*", help="check only targets that contain one of these")
    parser.add_argument("--list", type=Path, default=HERE / "servers.json")
    parser.add_argument("--reports", type=Path, help="keep each report in this folder")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    print(f"{'server':34} {'grade':>7} {'worked':>6} {'broken':>6} {'seconds':>7}  untested; flags")
    offline: Counter[str] = Counter()
    untested: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    problems = []
    seconds = 0.0
    for entry in json.loads(options.list.read_text()):
        if options.only and not any(part in entry["target"] for part in options.only):
            continue
        name = short_name(entry["target"])
        checked = check(entry["target"], entry, ["--seed", str(options.seed)])
        if options.reports:
            options.reports.mkdir(parents=True, exist_ok=True)
            (options.reports / f"{name}.json").write_text(json.dumps(checked.report))
        worked, broken = len(checked.tools("worked")), len(checked.tools("broken"))
        own = Counter(tool["cause"] for tool in checked.tools("untested"))
        row = f"{name[:34]:34} {checked.grade():>7} {worked:6} {broken:6} {checked.seconds:7.1f}"
        print(f"{row}  {causes(own) or '-'}; {', '.join(checked.flags()) or '-'}", flush=True)
        if entry["kind"] == "offline":
            # A server may list more tools for a client that offers roots and sampling, as ours does.
            listed = max(entry.get("tools", 0), worked + broken + own.total())
            offline.update(worked=worked, broken=broken, tools=listed)
            offline.update(verified=sum(tool["verified"] for tool in checked.tools("worked")))
            untested += own
        flags.update(checked.flags())
        seconds += checked.seconds
        problems += [f"{name}: {problem}" for problem in misjudgements(entry, checked)]

    share = 100 * offline["worked"] / max(offline["tools"], 1)
    print(f"\noffline tools: {offline['worked']} of {offline['tools']} worked ({share:.1f}%)")
    print(f"verified: {offline['verified']} of those")
    print(f"broken: {offline['broken']}; untested: {causes(untested) or 'none'}")
    print(f"flags: {causes(flags) or 'none'}\ntime: {seconds:.0f} s")
    print("\n".join(f"differs from the list: {problem}" for problem in problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
