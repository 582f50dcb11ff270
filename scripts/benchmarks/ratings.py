"""Times reads of a registry while it fits a million ratings, and after."""

import argparse
import random
import sqlite3
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from serving import get, publish_one, serve

EACH = 50
DAY_MS = 86_400_000
PATIENCE_SECONDS = 600


def populate(db: sqlite3.Connection, ratings: int) -> None:
    """Writes two camps who signed up over a year. They share a third of their views."""
    rng, builders = random.Random(1), ratings // EACH
    entries = [str(uuid.UUID(int=n)) for n in range(max(ratings // 200, 4 * EACH))]
    rows = [(key, n + 100, f"pkg:npm/rated-{n}", f"rated-{n}") for n, key in enumerate(entries)]
    db.executemany("INSERT INTO entries (id, seq, locator, name, category) VALUES (?, ?, ?, ?, 'other')", rows)
    for builder in range(builders):
        joined = int(time.time() * 1000) - (400 - 365 * builder // builders) * DAY_MS
        db.execute("INSERT INTO builders VALUES (?, ?, ?, ?)", (builder, str(builder), str(builder), joined))
        rated: set[int] = set()
        while len(rated) < EACH:
            rated.add(int(len(entries) ** rng.random()) - 1)
        answers = [(builder, entries[n], "no" if n % 3 == builder % 2 else "yes") for n in sorted(rated)]
        db.executemany("INSERT INTO ratings VALUES (?, ?, '1.0.0', 'A', ?)", answers)
    db.commit()


def read_until(address: str, path: str, is_over: Callable[[], bool]) -> list[float]:
    connection, times = HTTPConnection(address), []
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_over():
        if time.monotonic() > deadline:
            sys.exit("the fit did not end")
        began = time.perf_counter()
        get(connection, path)
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.002)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=1_000_000)
    count = parser.parse_args().ratings
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        # Unlike a score look-up, this is never served from the cache.
        path = f"/api/entries/{publish_one(data)}"
        with closing(sqlite3.connect(data / "registry.db")) as db:
            populate(db, count)
            progress = {"stances": 0.0, "at": 0.0}

            def has_settled() -> bool:
                [(stances,)] = db.execute("SELECT COUNT(*) FROM stances")
                if stances != progress["stances"]:
                    progress.update(stances=stances, at=time.monotonic())
                return stances > 0 and time.monotonic() > progress["at"] + 0.25

            with serve(data, "--workers", "0", "--ratings") as address:
                began = time.monotonic()
                during = read_until(address, path, has_settled)
                ended = time.monotonic()
                after = read_until(address, path, lambda: time.monotonic() > ended + 3)
    print(f"{count:,} ratings read, fitted and {progress['stances']:.0f} stances written in {progress['at'] - began:.1f} s")
    for name, times in (("during the fit", during), ("after it", after)):
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        print(f"{len(times):>6} reads {name}: median {median:.2f} ms, p99 {p99:.2f} ms, slowest {max(times):.1f} ms")
    ratio = statistics.median(during) / statistics.median(after)
    print(f"median read during a fit: ratio {ratio:.2f} (target: at most 2)")
    return 0 if ratio <= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
