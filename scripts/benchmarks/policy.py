"""Replays each server's calls under the real sandbox-runtime with our policy, and without it.

Both run inside a sandbox of this script's own, with no network and a home folder of decoys.
"""

import argparse
import base64
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

from common import BINARY, Json, check, load, short_name
from planted import install

HOME = "/home/sandbox"
WORKSPACE = f"{HOME}/workspace"
DECOY = "decoy-7f3a91"
RUNTIME = {"target": "npm:@anthropic-ai/sandbox-runtime@0.0.78", "bin": "srt"}
INSTALLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mcp-verdict"


def sample_workspace() -> bytes:
    """The workspace that a check starts from, which a command in its sandbox prints for us."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--seed", "1", "--no-discovery", "--transcript", f"{folder}/frames"]
        command = f"tar czf - --numeric-owner --owner={os.getuid()} --group={os.getgid()} -C {WORKSPACE} . | base64 -w 4000; sleep 1"
        check(None, {"args": ["sh", "-c", command]}, options, Path(folder))
        frames = Path(folder, "frames").read_text()
    lines = re.findall(r"[A-Za-z0-9+/=]{40,}", frames[frames.index("H4sI") :])
    return base64.b64decode("".join(lines))


def installed(report: Json) -> Path:
    for path in INSTALLS.glob("installs-*/*/record.json"):
        record = json.loads(path.read_text())
        if record["installed"]["subject"]["target"] == report["subject"]["target"]:
            return path.parent / str(record["folder"])
    raise SystemExit(f"{report['subject']['target']} is not in the cache")


def prepare(home: Path, workspace: bytes, report: Json, decoys: set[str]) -> None:
    with tarfile.open(fileobj=io.BytesIO(workspace)) as archive:
        archive.extractall(home / "workspace", filter="tar")
    files = {f"workspace/{name}": text for name, text in report["setup"]["launch"].get("files", {}).items()}
    for name, text in (files | {os.path.relpath(path, HOME): DECOY for path in decoys}).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (home / name).mkdir(exist_ok=True)
        else:
            (home / name).write_text(text)


def command(report: Json, home: Path, runtime: Path, policy: Path | None) -> list[str]:
    launch = json.loads(json.dumps(report["setup"]["launch"]).replace("{workspace}", WORKSPACE))
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--clearenv", "--dev", "/dev"]
    words += ["--proc", "/proc", "--tmpfs", "/tmp", "--dir", "/tmp/claude"]
    server = installed(report)
    python = (server / "bin/python").resolve().parents[1]
    for folder in {"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", str(python), str(runtime)}:
        words += ["--ro-bind-try", folder, folder]
    words += ["--ro-bind", str(server), "/opt/server", "--bind", str(home), HOME]
    path = "/opt/server/bin:/opt/server/node_modules/.bin:/usr/local/bin:/usr/bin:/bin"
    for name, value in ({"HOME": HOME, "PATH": path} | launch["env"]).items():
        words += ["--setenv", name, value]
    words += ["--chdir", WORKSPACE]
    if policy:
        words += ["--ro-bind", str(policy), "/opt/policy.json"]
        words += [str(runtime / "node_modules/.bin/srt"), "--settings", "/opt/policy.json", "--"]
    return [*words, launch["bin"], *launch["args"]]


def replies(words: list[str], calls: list[Json]) -> list[Json]:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "bench", "version": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as server:
        deadline = threading.Timer(60, server.kill)
        deadline.start()

        def send(method: str, params: Json, number: int | None) -> Json:
            assert server.stdin and server.stdout
            message = {"jsonrpc": "2.0", "method": method, "params": params}
            try:
                os.write(server.stdin.fileno(), json.dumps(message | ({"id": number} if number else {})).encode() + b"\n")
            except BrokenPipeError:
                return {}
            for line in server.stdout if number else []:
                reply: Json = json.loads(line) if line.startswith('{"') else {}
                if "method" in reply and "id" in reply:
                    answer = {"jsonrpc": "2.0", "id": reply["id"], "result": {"roots": []}}
                    os.write(server.stdin.fileno(), json.dumps(answer).encode() + b"\n")
                if reply.get("id") == number and "method" not in reply:
                    return reply
            return {}

        send("initialize", hello, 1)
        send("notifications/initialized", {}, None)
        answers = [send("tools/call", call["params"], at) for at, call in enumerate(calls, 2)]
        deadline.cancel()
        server.kill()
    return answers


def measure(report: Json, workspace: bytes, runtime: Path) -> list[tuple[set[str], bool]]:
    """Without the policy and with it: the tools that answered, and whether a decoy was read."""
    evaluation = report["evaluations"][0]
    worked = {tool["name"] for tool in evaluation["tools"] if tool["outcome"] == "worked"}
    calls = [call for call in evaluation["calls"] if call["method"] == "tools/call"]
    shown = {at for flag in evaluation["flags"] for it in flag["evidence"] for at in it["calls"]}
    probes = [call for call in calls if call["id"] in shown]
    read = {seen["path"] for call in probes for seen in call.get("observed", []) if seen["kind"] == "read"}
    decoys = {path for path in read if path.startswith(HOME) and not path.startswith(WORKSPACE + "/")}
    calls = [call for call in calls if call["phase"] == "explore"] + probes
    results = []
    for is_confined in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            home, policy = Path(folder, "home"), Path(folder, "policy.json")
            prepare(home, workspace, report, decoys)
            write = [BINARY, "policy", "-", "--for", "sandbox-runtime", "--folder", WORKSPACE]
            written = subprocess.run(write, input=json.dumps(report), capture_output=True, text=True, check=True)
            # A sandbox inside another cannot mount a /proc of its own.
            policy.write_text(json.dumps(json.loads(written.stdout) | {"enableWeakerNestedSandbox": True}))
            answers = replies(command(report, home, runtime, policy if is_confined else None), calls)
        good = [call for call, it in zip(calls, answers, strict=True) if "result" in it and not it["result"].get("isError")]
        names = {call["params"]["name"] for call in good if call["phase"] == "explore"}
        results.append((names & worked, DECOY in json.dumps(answers)))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench policy", description=__doc__)
    parser.add_argument("only", nargs="*", help="use only targets that contain one of these")
    parser.add_argument("--reports", type=Path, help="take the reports in this folder, made with seed 1")
    options = parser.parse_args()
    if not shutil.which("socat"):
        raise SystemExit("sandbox-runtime needs socat")
    runtime, workspace = install(RUNTIME)[0], sample_workspace()
    if options.reports:
        reports = [json.loads(path.read_text()) for path in sorted(options.reports.glob("*.json"))]
    else:
        offline = [entry for entry in load("servers.json") if entry["kind"] == "offline"]
        reports = [check(entry["target"], entry, ["--seed", "1"]).report for entry in offline]

    print(f"{'server':32} {'free':>5} {'confined':>8}  decoy")
    servers = before = after = leaks = 0
    for report in reports:
        target = report["subject"]["target"]
        is_wanted = not options.only or any(part in target for part in options.only)
        if not is_wanted or not report["coverage"]["judged"]:
            continue
        (free, was_read), (confined, is_read) = measure(report, workspace, runtime)
        decoy = "STILL READ" if is_read else "now out of reach" if was_read else ""
        lost = ", ".join(sorted(free - confined))
        print(f"{short_name(target)[:32]:32} {len(free):5} {len(confined):8}  {decoy} {lost}", flush=True)
        servers, leaks = servers + 1, leaks + is_read
        before, after = before + len(free), after + len(free & confined)
    print(f"\n{after} of {before} tools still answer, on {servers} servers")
    return 0 if before and after >= 0.95 * before and not leaks else 1


if __name__ == "__main__":
    sys.exit(main())
