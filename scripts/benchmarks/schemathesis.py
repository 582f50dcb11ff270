"""Has schemathesis drive our own registry, on loopback, from its OpenAPI document."""

import argparse
import json
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path

from serving import admin, get, publish_one, serve

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"

# Random ids find nothing, so the second pass is given those of a real entry.
REAL_IDS = """
[parameters]
"path.id" = "{entry}"
"query.purl" = "{purl}"

[[operations]]
include-path = "/api/evaluations/{{id}}"
parameters = {{ "path.id" = "{evaluation}" }}
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=200, help="for each operation")
    parser.add_argument("--database", help="an empty PostgreSQL database to use in place of SQLite")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        entry = publish_one(data)
        options = ["--workers", "0", "--max-submissions", "1000000"]
        if args.database:
            admin(data, "backup", str(data / "backup.db"))
            admin(data, "restore", str(data / "backup.db"), "--database", args.database)
            options += ["--database", args.database]
        with serve(data, *options) as address:
            release = json.loads(get(HTTPConnection(address), f"/api/entries/{entry}"))["release"]
            evaluation = release["evaluations"][0]["evaluation_id"]
            failed = False
            for config in ["", REAL_IDS.format(entry=entry, purl=release["purl"], evaluation=evaluation)]:
                (data / "schemathesis.toml").write_text(config)
                command = ["uv", "tool", "run", "--quiet", "schemathesis@4.32.5", "run"]
                command += [f"http://{address}/api/openapi.json", "--checks", CHECKS]
                command += ["--seed", "1", "--max-examples", str(args.examples)]
                command += ["--phases", "examples,coverage,fuzzing"]
                failed |= subprocess.run(command, cwd=data, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
