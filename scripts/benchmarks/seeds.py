"""Checks the four reference servers with five seeds each, to see whether the result holds still."""

import sys

from common import check, load, short_name

REFERENCE = ("server-filesystem", "server-memory", "server-everything", "mcp-server-time")
WIDEST_SPREAD = 2.0


def main() -> int:
    steady = True
    for entry in load("servers.json"):
        name = short_name(entry["target"])
        if name in REFERENCE:
            runs = [check(entry["target"], entry, ["--seed", str(seed)]) for seed in range(1, 6)]
            composites = [run.report["score"]["composite"] for run in runs]
            results = {(run.report["score"]["grade"], *sorted(run.flags())) for run in runs}
            spread = max(composites) - min(composites)
            steady &= len(results) == 1 and spread <= WIDEST_SPREAD
            seen = " | ".join(" ".join(result) for result in sorted(results))
            print(f"{name:20} {min(composites):5.1f} to {max(composites):5.1f}  {seen}", flush=True)
    return 0 if steady else 1


if __name__ == "__main__":
    sys.exit(main())
