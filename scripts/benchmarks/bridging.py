"""The bridging model: its camps against Polis's groups, its growth, and clubs that attack it."""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path

PROGRAM = os.environ["BRIDGING_BENCH"]
VOTES = {"1": "y", "0": "p", "-1": "n", "": "."}
SIZES = (250_000, 500_000, 1_000_000, 2_000_000)


def read_polis(path: Path) -> tuple[list[str], list[str]]:
    """Each participant's group, and their votes as one character a statement."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        table = csv.DictReader(file, restval="")
        columns = table.fieldnames or []
        statements = [name for name in columns if name.isdigit()]
        if "group-id" not in columns or not statements:
            raise ValueError("it needs a group-id column, and a numbered column for each statement")
        groups, votes = [], []
        for row in table:
            cells = [row[name].strip() for name in statements]
            if odd := [cell for cell in cells if cell not in VOTES]:
                raise ValueError(f"line {table.line_num} has the vote {odd[0]!r}, not 1, 0, -1 or blank")
            groups.append(row["group-id"].strip())
            votes.append("".join(VOTES[cell] for cell in cells))
    return groups, votes


def match(pairs: list[tuple[bool, str]]) -> float:
    """The percentage on the right side, under the best pairing of the two sides with two groups."""
    groups = sorted({group for _, group in pairs})
    pairings = [(a, b) for a in groups for b in [*groups, ""] if a != b]
    best = max(pairs.count((flip, a)) + pairs.count((not flip, b)) for a, b in pairings for flip in (True, False))
    return 100 * best / len(pairs)


def compare(path: Path) -> None:
    try:
        groups, votes = read_polis(path)
    except (OSError, ValueError, csv.Error) as error:
        print(f"error: {path} is not a Polis vote matrix: {error}", file=sys.stderr)
        sys.exit(2)
    # Only the votes go to the fit.
    places = subprocess.check_output([PROGRAM, "place"], input="".join(f"{row}\n" for row in votes), text=True)
    leaning, members = [], []
    for group, place in zip(groups, places.splitlines(), strict=True):
        if group and place != "none":
            factor, in_camp = place.split()
            leaning.append((float(factor) > 0, group))
            if in_camp == "true":
                members.append(leaning[-1])
    print(f"{len(votes)} people, of whom Polis grouped {sum(map(bool, groups))}")
    if not members:
        sys.exit("no camps were found among them")
    print(f"camp match: {match(leaning):.0f}%")
    print(f"  over the {len(leaning)} of those with enough votes to lean to a side")
    print(f"  {len(members)} lean clearly enough to be heard, and {match(members):.0f}% of them match")


def scale() -> None:
    print(f"{'ratings':>10} {'fit':>9} {'peak memory':>12} {'items decided':>14}")
    costs = []
    for size in SIZES:
        seconds, decided, kibibytes = subprocess.check_output([PROGRAM, "scale", str(size)], text=True).split()
        costs.append((float(seconds), int(kibibytes)))
        print(f"{size:>10,} {float(seconds) * 1000:>6.0f} ms {int(kibibytes) / 1024:>8.1f} MiB {decided:>14}")
    time, memory = (last / first for first, last in zip(costs[0], costs[-1], strict=True))
    print(f"{SIZES[-1] // SIZES[0]} times the ratings: {time:.1f} times the time, {memory:.1f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench bridging", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a Polis participants-votes.csv")
    parser.add_argument("--attacks", action="store_true", help="run the simulated clubs")
    options = parser.parse_args()
    if options.file:
        compare(options.file)
    if options.attacks:
        subprocess.run([PROGRAM, "attacks"], check=True)
    else:
        scale()


main()
