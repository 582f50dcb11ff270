"""Stores a record among the judge's tests: store_record.py RECORD NAME

It leaves out the README, which is its author's text, and what tells of this machine.
"""

import gzip
import json
import re
import sys
from pathlib import Path

RECORDS = Path(__file__).resolve().parents[2] / "crates/judge/tests/it/records"


def main() -> None:
    source, name = sys.argv[1:]
    text = re.sub(rf"{re.escape(str(Path.home()))}(?=/)", "/home/user", Path(source).read_text())
    record = json.loads(text)
    del record["digest"]
    for run in record["runs"]:
        run["conditions"]["package"]["readme"] = None
    packed = gzip.compress(json.dumps(record, separators=(",", ":")).encode(), mtime=0)
    (RECORDS / f"{name}.json.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
