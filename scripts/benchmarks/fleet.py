"""What the queue costs beside an evaluation, or with `cost`, what an evaluation costs a machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import mean, median

from common import BINARY, HERE, Json, check, load, short_name

POSTGRES = HERE.parent.parent / "tests/services/postgres"
FEW, MANY = 5_000, 50_000
EVALUATIONS, CLAIMS, ROUNDS = 6, 60, 5
MOST_OVERHEAD, MOST_GROWTH = 0.05, 1.25
EVALUATED = "server-memory"
COSTED = ["server-memory", "server-filesystem", "mcp-server-time", "mcp-server-git"]

# Rows as `admin add` writes them, which would take minutes one by one.
FILL = """
INSERT INTO entries (id, seq, locator, name, category)
SELECT gen_random_uuid(), 1000 + n, 'pkg:npm/waiting-' || n, 'waiting-' || n, (SELECT category FROM entries LIMIT 1)
FROM generate_series(1, {count}) n;
INSERT INTO evaluations (id, seq, entry_id, launch, state, attempts, available_at)
SELECT gen_random_uuid(), seq, id, json_build_object('target', 'npm:' || name), 'queued', 0,
       1000 * floor(extract(epoch FROM now()))
FROM entries WHERE seq > 1000;
ANALYZE;
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def corpus_entry(name: str) -> Json:
    return next(entry for entry in load("servers.json") if short_name(entry["target"]) == name)


@contextmanager
def running(*args: str) -> Iterator[Iterator[str]]:
    """Gives the lines that the command prints and logs."""
    with subprocess.Popen([BINARY, *args], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout
        finally:
            process.terminate()
            process.communicate()


class Registry:
    """A database with one `serve`, and so many jobs waiting behind some real ones."""

    def __init__(self, stack: ExitStack, server: str, waiting: int, real: int) -> None:
        name = f"waiting_{waiting}"
        run(POSTGRES, "psql", server, "--command", f"CREATE DATABASE {name}")
        database = server.replace("/postgres?", f"/{name}?")
        admin = [BINARY, "admin", "--database", database]
        for number in range(real):
            run(*admin, "add", corpus_entry(EVALUATED)["target"], "--env", f"RUN={number}")
        for statement in (FILL.format(count=waiting), run(*admin, "queue-role", name)):
            run(POSTGRES, "psql", database, "--command", statement)
        serve = ["serve", "--database", database, "--listen", "127.0.0.1:0", "--workers", "0", "--log", "error"]
        self.worker = ["worker", "--registry", next(stack.enter_context(running(*serve))).strip()]
        self.worker += ["--queue", database.replace("verdict@", f"{name}@"), "--token", run(*admin, "add-worker", "a")]

    def work(self, claims: int, *options: str) -> list[Json]:
        """What one worker logs, from its first claim to the last that is asked for."""
        events: list[Json] = []
        with running(*self.worker, *options) as lines:
            for line in lines:
                if not line.startswith("{") or "unfit" in line:
                    sys.exit(f"the worker said: {line}")
                events.append(json.loads(line))
                claims -= "claim_ms" in events[-1]
                if not claims:
                    break
        return [event for event in events if "evaluation" in event]


def overhead(registry: Registry) -> float:
    """All that lies between one evaluation and the next: hand-in, publication, ticket and claim."""
    events = registry.work(EVALUATIONS + 2)
    if any("trouble" in event for event in events):
        sys.exit(f"an evaluation gave no result: {events}")
    warm = events[2:]
    began, ended = (datetime.fromisoformat(warm[at]["timestamp"].rstrip("Z")) for at in (0, -1))
    evaluating: float = sum(event.get("evaluation_ms", 0) for event in warm) / EVALUATIONS
    between = 1000 * (ended - began).total_seconds() / EVALUATIONS - evaluating
    print(f"a warm evaluation of {EVALUATED} takes {evaluating:.0f} ms, and the queue {between:.1f} ms more")
    return between / evaluating


def growth(registries: dict[int, Registry], folder: Path) -> float:
    """Takes turns between the registries, with an evaluator that refuses each job at once."""
    refuser = folder / "refuser"
    refuser.write_text('#!/bin/sh\n[ "$1" = doctor ] || exit 2\n')
    refuser.chmod(0o755)
    times: dict[int, list[float]] = {waiting: [] for waiting in registries}
    for _ in range(ROUNDS):
        for waiting, registry in registries.items():
            events = registry.work(CLAIMS, "--evaluator", str(refuser))
            times[waiting] += [event["claim_ms"] for event in events if "claim_ms" in event]
    for waiting, claims in times.items():
        print(f"with {waiting:6,} waiting, the median of {len(claims)} claims is {median(claims):.2f} ms")
    return median(times[MANY]) / median(times[FEW])


def queue(folder: Path) -> int:
    with ExitStack() as stack:
        stack.callback(run, POSTGRES, "stop", folder)
        server = run(POSTGRES, "start", folder, "on")
        registries = {FEW: Registry(stack, server, FEW, 1), MANY: Registry(stack, server, MANY, EVALUATIONS + 2)}
        share, ratio = overhead(registries[MANY]), growth(registries, folder)
    print(f"\nqueue overhead: {share:.1%} of evaluation time (target: under {MOST_OVERHEAD:.0%})")
    print(f"claim time: {ratio:.2f} times as long with {MANY:,} as with {FEW:,} (target: at most {MOST_GROWTH})")
    return int(share >= MOST_OVERHEAD or ratio > MOST_GROWTH)


def busy_seconds() -> float:
    """Of the whole machine, since a process that is killed with its sandbox is not accounted to us."""
    user, nice, system, _idle, _waiting, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")


def cost(folder: Path, names: list[str]) -> int:
    def show(name: str, figures: list[float]) -> None:
        print(f"{name:24}" + "".join(f"{figure:12.1f}" for figure in figures), flush=True)

    heads = ["cold s", "cold CPU s", "warm s", "warm CPU s", "cache MiB", "report KiB"]
    print(f"{'server':24}" + "".join(f"{head:>12}" for head in heads))
    rows = []
    for name in names:
        entry, row = corpus_entry(name), []
        for variable in ("MCP_VERDICT_CACHE", "npm_config_cache", "UV_CACHE_DIR"):
            os.environ[variable] = str(folder / name / variable)
        for _ in ("cold", "warm"):
            before = busy_seconds()
            checked = check(entry["target"], entry)
            row += [checked.seconds, busy_seconds() - before]
            if not checked.report:
                sys.exit(checked.error)
        row.append(int(run("du", "-sk", os.environ["MCP_VERDICT_CACHE"]).split()[0]) / 1024)
        row.append(len(json.dumps(checked.report, separators=(",", ":"))) / 1024)
        rows.append(row)
        show(name, row)
    show("mean", [mean(column) for column in zip(*rows, strict=True)])
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench fleet", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["queue", "cost"], default="queue")
    parser.add_argument("servers", nargs="*", default=COSTED, help="for `cost`, short names from servers.json")
    options = parser.parse_args()
    # PostgreSQL's socket needs a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.environ.update(MCP_VERDICT_DATA=f"{folder}/data", MCP_VERDICT_CACHE=f"{folder}/cache")
        return queue(Path(folder)) if options.part == "queue" else cost(Path(folder), options.servers)


if __name__ == "__main__":
    sys.exit(main())
