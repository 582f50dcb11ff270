"""Times a whole warm check against the floor: start the same server, shake hands, list tools."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import BINARY, load

# Each is told to call every tool, as we do.
PEERS = [
    ("mcp-runtime-check", "0.10.1", ["mcp-fuzz", "--include-destructive"]),
    ("amagi-mcp-probe", "0.1.0", ["amagi-mcp-probe", "--allow-destructive"]),
]


def confined(scratch: Path, command: list[str]) -> list[str]:
    """Third-party code gets no network, no home and nothing to write but /tmp."""
    python = Path(sys.base_prefix).resolve()
    node = Path(shutil.which("node") or "/usr/bin/node").resolve().parent.parent
    flags = ["--unshare-all", "--die-with-parent", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
    flags += ["--tmpfs", "/tmp", "--setenv", "HOME", "/tmp", "--chdir", "/tmp"]
    flags += ["--setenv", "PATH", f"{node}/bin:/usr/bin:/bin"]
    flags += ["--setenv", "MEMORY_FILE_PATH", "/tmp/memory.jsonl"]
    for folder in ["/usr", "/bin", "/lib", "/lib64", python, node, scratch]:
        flags += ["--ro-bind-try", str(folder), str(folder)]
    return ["bwrap", *flags, *command]


def floor(server: list[str]) -> None:
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "floor", "version": "1"},
    }
    with subprocess.Popen(
        server, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdin and process.stdout
        for number, method, params in [
            (1, "initialize", hello),
            (None, "notifications/initialized", {}),
            (2, "tools/list", {}),
        ]:
            message = {"jsonrpc": "2.0", "method": method, "params": params}
            print(json.dumps(message | ({"id": number} if number else {})), file=process.stdin)
            process.stdin.flush()
            if number:
                assert "result" in json.loads(process.stdout.readline())
        process.kill()


def quietly(command: list[str], allowed: tuple[int, ...] = (0,)) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in allowed:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")


def own_peak(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak memory in MiB of the process itself, without the sandbox's."""
    began, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM"):
                    peak = int(line.split()[1])
            time.sleep(0.005)
    if process.returncode != 0:
        sys.exit(f"check exited with {process.returncode}")
    return time.monotonic() - began, peak / 1024


def contenders(scratch: Path, check: list[str], package: str) -> dict[str, Callable[[], None]]:
    quietly(["npm", "install", "--ignore-scripts", "--prefix", str(scratch), package])
    server = ["node", str(next((scratch / "node_modules/.bin").glob("mcp-server-*")))]
    runs: dict[str, Callable[[], None]] = {
        "floor": lambda: floor(confined(scratch, server)),
        "mcp-verdict": lambda: quietly(check),
    }
    for name, version, (program, *options) in PEERS:
        venv = scratch / name
        quietly(["uv", "venv", "--python", str(Path(sys.executable).resolve()), str(venv)])
        quietly(["uv", "pip", "install", "--no-build", "-p", str(venv), f"{name}=={version}"])
        compile_all = [f"{venv}/bin/python", "-m", "compileall", "-q", str(venv)]
        quietly(confined(scratch, ["--bind", str(venv), str(venv), *compile_all]), (0, 1))
        command = confined(scratch, [f"{venv}/bin/{program}", *options, "--", *server])
        runs[name] = partial(quietly, command, (0, 1))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench speed", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    entry = next(entry for entry in load("servers.json") if "server-memory" in entry["target"])
    check = [BINARY, "check", entry["target"], "--quiet", "--format", "json"]
    check += [word for pair in entry["env"].items() for word in ("--env", "=".join(pair))]

    with tempfile.TemporaryDirectory() as scratch:
        runs = contenders(Path(scratch), check, entry["target"].removeprefix("npm:"))
        times: dict[str, list[float]] = {name: [] for name in runs}
        for _ in range(rounds + 1):
            for name, run in runs.items():
                began = time.monotonic()
                run()
                times[name].append(time.monotonic() - began)
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
    for name, seconds in medians.items():
        print(f"{name:20} {seconds * 1000:6.0f} ms  {seconds / medians['floor']:5.2f} x the floor")
    print(f"our own peak memory: {own_peak(check)[1]:.0f} MiB")

    os.chdir(Path(__file__).resolve().parent)
    sized = [BINARY, "check", "--quiet", "--format", "json", "--", "node", "many-tools.mjs"]
    (few_s, few_mib), (many_s, many_mib) = (own_peak([*sized, n]) for n in ("100", "1000"))
    print(f"100 tools: {few_s:.1f} s, {few_mib:.0f} MiB; 1,000 tools: {many_s:.1f} s, {many_mib:.0f} MiB")
    print(f"10 x the tools: {many_s / few_s:.1f} x the time, {many_mib / few_mib:.1f} x the memory")


if __name__ == "__main__":
    main()
