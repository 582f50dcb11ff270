"""Runs the client scenarios of the MCP conformance suite that apply, with no network."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BINARY, HERE

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
SCENARIO = re.compile(r"^  - (\S+) \[(2[0-9,-]+)\]$", re.MULTILINE)
# We sign in once, before any call, and as a person.
LEFT_OUT = re.compile(r"auth/(?:scope-step-up|authorization-server-migration|client-credentials|dpop|wif|enterprise)")
# The suite's pages only redirect, so curl can stand for the browser.
SIGN_IN = """
field() { printf %s "$MCP_CONFORMANCE_CONTEXT" | sed -n "s/.*\\"$1\\":\\"\\([^\\"]*\\).*/\\1/p"; }
id=$(field client_id)
case $MCP_CONFORMANCE_SCENARIO in *cimd) id=https://conformance-test.local/client-metadata.json ;; esac
export HOME=/tmp BROWSER="curl -sL" MCP_VERDICT_CLIENT_SECRET=$(field client_secret)
/opt/mcp-verdict check "$1" --sign-in --allow-writes ${id:+--client-id "$id"} || [ $? = 3 ]
"""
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
    system = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/hosts", "/etc/ssl"]
    for path in [*system, str(node.parent.parent / "lib"), str(node)]:
        command += ["--ro-bind-try", path, path]
    command += ["--ro-bind", folder, "/srv", "--ro-bind", str(client), "/opt/client"]
    command += ["--ro-bind", os.path.abspath(BINARY), "/opt/mcp-verdict", "--setenv", "PATH", "/usr/bin:/bin"]
    return [*command, str(node), "/srv/node_modules/@modelcontextprotocol/conformance/dist/index.js"]


def main() -> int:
    if int(output_of("node", "-p", "parseInt(process.versions.node)")) < 22:
        sys.exit("The conformance suite needs Node 22 or later on PATH.")
    client, failures = build_client(), 0
    with tempfile.TemporaryDirectory() as folder:
        output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", SUITE)
        Path(folder, "sign-in").write_text(SIGN_IN)
        suite = confined(folder, client)
        scenarios = SCENARIO.findall(output_of(*suite, "list", "--client"))
        runs = [(name, revision) for name, known in scenarios for revision in REVISIONS if revision in known]
        runs = [run for run in runs if not LEFT_OUT.match(run[0]) and run[0].startswith(tuple(sys.argv[1:]) or "")]
        for name, revision in runs:
            command = "sh /srv/sign-in" if name.startswith("auth/") else "/opt/client"
            options = ["client", "--command", command, "--scenario", name, "--spec-version", revision]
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
