"""Times score look-ups against nginx serving the same bytes, and pages at two sizes of registry."""

import argparse
import itertools
import json
import random
import re
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from serving import get, publish_one, running, serve

ROUTES = ["/api/entries", "/"]
ROUNDS = 3
CATEGORIES = ["data", "development", "files", "web", "other"]
GRADE_FLOORS = [(90, "A"), (80, "B"), (70, "C"), (55, "D"), (0, "F")]
# Made-up words that are their own stems, drawn by Zipf's law as those of real descriptions are.
WORDS = ["".join(parts) for parts in itertools.product([c + v for c in "bdfgklm" for v in "aou"], repeat=3)]
random.Random(1).shuffle(WORDS)
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))

QUERIES = {
    "first page": {},
    "deep page": {"cursor": f"{500 << 48:x}"},
    "category": {"category": "web", "min_grade": "B"},
    "word in every entry": {"q": "mcp"},
    "two common words": {"q": f"{WORDS[0]} {WORDS[1]}"},
    "common and rarer word": {"q": f"mcp {WORDS[100]}", "category": "data"},
    "beginning of a name": {"q": WORDS[2][:4]},
    "absent word": {"q": "mcp absent"},
}

NGINX = """daemon off; worker_processes auto; pid nginx.pid; events {{}}
http {{
    access_log off; keepalive_requests 100000000; default_type application/json;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen {address}; root www; }}
}}"""

RANDOM_PATH = """local requests = {}
init = function(args)
    for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
request = function() return requests[math.random(#requests)] end"""

EACH_PATH_ONCE = """local requests, sent, answered = {}, 0, 0
local function say(word) io.write(word, "\\n"); io.flush() end
init = function(args)
    for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
    say("began")
end
request = function() sent = sent + 1; return requests[math.min(sent, #requests)] end
response = function(status)
    answered = answered + 1
    if status ~= 200 then say("refused"); os.exit(1) end
    if answered == #requests then say("ended"); os.exit(0) end
end"""


def multiply(data: Path, count: int) -> list[str]:
    """Fills the public list with copies of its one real entry under other names and scores.

    The product has no way to publish a score that it did not compute, so this writes the rows.
    """
    rng = random.Random(1)
    with closing(sqlite3.connect(data / "registry.db")) as db, db:
        db.execute("PRAGMA cache_size = -500000")
        [(document,)] = db.execute("SELECT document FROM published_entries")
        entry, ids = json.loads(document), []
        for n in range(count):
            name = ["mcp", *rng.choices(WORDS, cum_weights=WEIGHTS), str(n)]
            prose = rng.choices(WORDS, cum_weights=WEIGHTS, k=15)
            locator = "pkg:npm/" + "-".join(name)
            key, tenths = uuid.uuid5(uuid.NAMESPACE_URL, locator), rng.randint(300, 1000)
            grade = next(letter for floor, letter in GRADE_FLOORS if tenths >= 10 * floor)
            entry.update(entry_id=str(key), name="-".join(name), locator=locator)
            entry.update(description=" ".join(prose), category=rng.choice(CATEGORIES))
            entry["score"].update(entry_id=str(key), composite=tenths / 10, grade=grade)
            place = (1000 - tenths) << 48 | key.int >> 80
            row = (str(key), place, n + 100, entry["version"], json.dumps(entry))
            db.execute("INSERT INTO published_entries VALUES (?, ?, ?, ?, ?)", row)
            terms = {word[:end] for word in name for end in range(2, len(word) + 2)}
            terms |= {*prose, f"category:{entry['category']}"}
            db.executemany("INSERT INTO published_terms VALUES (?, ?)", [(term, place) for term in terms])
            ids.append(str(key))
    return ids


def rate(address: str, scratch: Path, seconds: int) -> float:
    command = ["wrk", "-t1", "-c64", f"-d{seconds}", "-s", "random.lua", f"http://{address}", "--", "paths"]
    said = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True, check=True).stdout
    found = re.search(r"Requests/sec:\s*(\S+)", said)
    if not found or "Non-2xx" in said:
        sys.exit(f"wrk got errors from {address}:\n{said}")
    return float(found[1])


def uncached_rate(address: str, scratch: Path, count: int) -> float:
    """Of a `serve` that has not been asked before, so that each look-up reads the database."""
    (scratch / "once.lua").write_text(EACH_PATH_ONCE)
    command = ["wrk", "-t1", "-c64", "-d1h", "-s", "once.lua", f"http://{address}", "--", "paths"]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as wrk:
        said = {line.strip(): time.monotonic() for line in wrk.stdout or []}
    if "ended" not in said:
        sys.exit(f"wrk got errors from {address}: {list(said)}")
    return count / (said["ended"] - said["began"])


def look_ups(ours: str, ids: list[str], scratch: Path, seconds: int) -> bool:
    paths = [f"/api/scores/{key}" for key in ids]
    shuffled = random.Random(1).sample(paths, len(paths))
    (scratch / "paths").write_text("\n".join(shuffled))
    print(f"score look-ups that the cache does not hold: {uncached_rate(ours, scratch, len(paths)):,.0f}/s")
    (scratch / "www/api/scores").mkdir(parents=True)
    connection = HTTPConnection(ours)
    for path in paths:
        (scratch / f"www{path}").write_bytes(get(connection, path))
    (scratch / "random.lua").write_text(RANDOM_PATH)
    with socket.create_server(("127.0.0.1", 0)) as free:
        theirs = f"127.0.0.1:{free.getsockname()[1]}"
    (scratch / "nginx.conf").write_text(NGINX.format(address=theirs))
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with running([nginx, "-p", str(scratch), "-c", "nginx.conf", "-e", "stderr"]):
        rounds = [(rate(ours, scratch, seconds), rate(theirs, scratch, seconds)) for _ in range(ROUNDS)]
    our_rate, their_rate = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    ratio: float = our_rate / their_rate
    print(f"cached score look-ups: {our_rate:,.0f}/s, nginx {their_rate:,.0f}/s, ratio {ratio:.2f} (target: at least 0.5)")
    return ratio >= 0.5


def pages(small: str, large: str, count: int) -> bool:
    connections = [HTTPConnection(small), HTTPConnection(large)]
    print(f"{'':36}{count // 10:>10,}{count:>10,}  ratio")
    worst = 0.0
    for route, (name, query) in itertools.product(ROUTES, QUERIES.items()):
        times: list[list[float]] = [[], []]
        for _, size in itertools.product(range(100), range(2)):
            began = time.perf_counter()
            get(connections[size], f"{route}?{urlencode(query)}")
            times[size].append(1000 * (time.perf_counter() - began))
        few, many = map(statistics.median, times)
        worst = max(worst, many / few)
        print(f"{route:14}{name:22}{few:7.2f} ms{many:7.2f} ms  {many / few:5.2f}")
    print(f"list and search pages: worst ratio {worst:.2f} (target: at most 2)")
    return worst <= 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000, help="the smaller registry has a tenth")
    parser.add_argument("--seconds", type=int, default=5, help="for each round of look-ups")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Started by root, nginx reads as another user.
        scratch.chmod(0o755)
        publish_one(scratch / "small")
        shutil.copytree(scratch / "small", scratch / "large")
        multiply(scratch / "small", args.entries // 10)
        ids = multiply(scratch / "large", args.entries)
        with serve(scratch / "small", "--workers", "0") as small, serve(scratch / "large", "--workers", "0") as large:
            met = [pages(small, large, args.entries), look_ups(large, ids, scratch, args.seconds)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
