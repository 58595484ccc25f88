#!/usr/bin/env python3
"""Runs clang-tidy on all C++ in build/ that is ours.

Most of its time goes into the libraries' headers, so the sources are joined into a few units.
"""

import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

BUILD = Path("build").resolve()
FOREIGN = re.compile(r"\.cu$|\.pb\.cc$|kernel_images|nanobind")


def unit_of(source: str) -> str:
    if "stand_in_" in source:
        return "stand_ins"
    folders = set(Path(source).relative_to(BUILD.parent).parts)
    # One unit for the whole product would take longer than these two together.
    return "tests" if "tests" in folders else "commands" if folders & {"app", "cli", "match", "review"} else "engine"


def main() -> int:
    sources: dict[str, list[str]] = defaultdict(list)
    flags: dict[str, None] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if not FOREIGN.search(entry["file"]):
            sources[unit_of(entry["file"])].append(entry["file"])
            words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
            flags |= {word: None for word in words if re.match("-(D(?!NB_DOMAIN)|I|isystem|march|std|W)", word)}
    runs = []
    for name, files in sources.items():
        unit = BUILD / f"tidy_{name}.cpp"
        unit.write_text("".join(f'#include "{file}"\n' for file in files))
        runs.append(subprocess.Popen(["clang-tidy", "--quiet", unit, "--", "-fconstexpr-steps=10000000", *flags]))
    return sum(run.wait() != 0 for run in runs)


if __name__ == "__main__":
    sys.exit(main())
