"""Runs the client scenarios of the MCP conformance suite that apply, with no network."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import HERE

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
# The client does not sign in with OAuth, and has no extension but tasks.
SCENARIO = re.compile(r"^  - (?!auth/)(\S+) \[(2[0-9,-]+)\]$", re.MULTILINE)
REVISIONS = ("2025-11-25", "2026-07-28")


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def build_client() -> Path:
    root = HERE.parent.parent
    build = ["build", "--quiet", "--package", "verdict-client", "--example", "conformance-client"]
    subprocess.run([os.environ.get("CARGO", "cargo"), *build], cwd=root, check=True)
    return Path(os.environ.get("CARGO_TARGET_DIR", root / "target"), "debug/examples/conformance-client")


def confined(folder: str, client: Path) -> list[str]:
    """The suite's command, in a sandbox that sees only the system, Node, the suite and the client."""
    node = Path(output_of("node", "-p", "process.execPath"))
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/tmp"]
    system = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/hosts"]
    for path in [*system, str(node.parent.parent / "lib"), str(node)]:
        command += ["--ro-bind-try", path, path]
    command += ["--ro-bind", folder, "/srv", "--ro-bind", str(client), "/opt/client"]
    return [*command, str(node), "/srv/node_modules/@modelcontextprotocol/conformance/dist/index.js"]


def main() -> int:
    if int(output_of("node", "-p", "parseInt(process.versions.node)")) < 22:
        sys.exit("The conformance suite needs Node 22 or later on PATH.")
    client, failures = build_client(), 0
    with tempfile.TemporaryDirectory() as folder:
        output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", SUITE)
        suite = confined(folder, client)
        scenarios = SCENARIO.findall(output_of(*suite, "list", "--client"))
        runs = [(name, revision) for name, known in scenarios for revision in REVISIONS if revision in known]
        for name, revision in runs:
            options = ["client", "--command", "/opt/client", "--scenario", name, "--spec-version", revision]
            done = subprocess.run([*suite, *options], capture_output=True, text=True, check=False)
            said = done.stdout + done.stderr
            tally = re.search(r"Passed: .*", said)
            print(f"{name:38} {revision}  {tally[0] if tally else 'no result'}", flush=True)
            if done.returncode != 0:
                failures += 1
                print(said, file=sys.stderr)
    print(f"{len(runs) - failures} of {len(runs)} runs passed")
    return 0 if runs and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
