"""Running a registry, for the benchmarks that ask one."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import BINARY

SERVER = "npm:@modelcontextprotocol/server-memory@2026.8.31"


@contextmanager
def running(command: list[str]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serve(data: Path, *options: str) -> Iterator[str]:
    """Gives its HOST:PORT."""
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--data", str(data), "--log", "error"]
    with running([*command, *options]) as process:
        address = process.stdout.readline().strip() if process.stdout else ""
        if not address:
            sys.exit("serve did not start")
        yield address.removeprefix("http://")


def admin(data: Path, *args: str) -> str:
    command = [BINARY, "admin", "--data", str(data), *args]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def publish_one(data: Path) -> str:
    """Has a new registry evaluate a real server. Gives the entry's id."""
    entry = admin(data, "add", SERVER)
    with serve(data):
        while True:
            [listed] = json.loads(admin(data, "list", "--format", "json"))["entries"]
            if listed["state"] == "published":
                return entry
            if listed["state"] not in ("queued", "running") or listed["reason"]:
                sys.exit(f"{SERVER} was not published: {listed}")
            time.sleep(0.5)


def get(connection: http.client.HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        sys.exit(f"{path} gave {reply.status}: {body[:200]!r}")
    return body
