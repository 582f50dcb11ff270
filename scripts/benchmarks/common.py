"""Running the binary under test, for every benchmark."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
BINARY = os.environ["MCP_VERDICT"]


@dataclass
class Checked:
    """One run of `check`. The report is empty when there was none."""

    report: Json
    error: str
    seconds: float

    @property
    def evaluation(self) -> Json:
        evaluations: list[Json] = self.report.get("evaluations", [{}])
        return evaluations[0]

    def tools(self, outcome: str) -> list[Json]:
        return [tool for tool in self.evaluation.get("tools", []) if tool["outcome"] == outcome]

    def flags(self) -> list[str]:
        return [flag["check"] for flag in self.evaluation.get("flags", [])]

    def grade(self) -> str:
        score = self.report.get("score")
        if score:
            return f"{score['grade']} {score['composite']:.1f}"
        return "none" if self.report else "error"


def load(name: str) -> list[Json]:
    entries: list[Json] = json.loads((HERE / name).read_text())
    return entries


def check(
    target: str | None, settings: Json, options: Sequence[str] = (), folder: Path | None = None
) -> Checked:
    """Checks a target with the `bin`, `env`, `as_of`, `profile` and `args` of a corpus entry.

    With no target, `args` is a local command, which is checked in `folder`.
    """
    command = [os.path.abspath(shutil.which(BINARY) or BINARY), "check"]
    command += [*([target] if target else []), "--format", "json", "--quiet", *options]
    for key in ("bin", "as_of"):
        if key in settings:
            command += ["--" + key.replace("_", "-"), settings[key]]
    if "profile" in settings:
        command += ["--profile", str(HERE / settings["profile"])]
    for name, value in settings.get("env", {}).items():
        command += ["--env", f"{name}={value}"]
    if settings.get("args"):
        command += ["--", *settings["args"]]
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    report = json.loads(done.stdout) if done.stdout.strip() else {}
    return Checked(report, done.stderr.strip(), time.monotonic() - began)


def short_name(target: str) -> str:
    return target.split(":", 1)[1].split("==")[0].rsplit("/", 1)[-1].split("@")[0]


def causes(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {cause}" for cause, count in counts.most_common())
