"""Runs clang-tidy over a build folder's units, skipping those whose content has passed before."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tilecheck" / "tidy"
TIDY = "clang-tidy-19"


def output_of(command: list[str], folder: Path | str = ROOT) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_read_by(unit: dict[str, str]) -> list[Path]:
    words = shlex.split(unit["command"])
    output = words.index("-o")
    rule = output_of([*words[:output], *words[output + 2 :], "-M", "-w"], unit["directory"])
    names = re.findall(r"(?:\\ |[^\s\\])+", rule)[1:]
    return [Path(unit["directory"], name.replace("\\ ", " ")).resolve() for name in names]


def lint(unit: dict[str, str], build: str, salt: str) -> tuple[bool, list[Path]]:
    """Gives whether the unit passes, and the files that it is made of."""
    files = files_read_by(unit)
    digest = hashlib.sha256((salt + unit["command"].replace(str(ROOT), "")).encode())
    for file in files:
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    stamp = PASSED / digest.hexdigest()
    if not stamp.exists():
        config = f"--config-file={ROOT / '.clang-tidy'}"
        command = [TIDY, "--quiet", config, "-p", build, unit["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
            return False, files
        stamp.touch()
    return True, files


def main(build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    salt = (ROOT / ".clang-tidy").read_text() + output_of([TIDY, "--version"]).split("Host CPU")[0]
    units = json.loads(Path(build, "compile_commands.json").read_text())
    units = [unit for unit in units if not unit["file"].endswith(".cu")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: lint(unit, build, salt), units))

    seen = {file for _, files in results for file in files}
    tracked = output_of(["git", "ls-files", "*.cpp"]).splitlines()
    missed = [name for name in tracked if ROOT / name not in seen]
    for name in missed:
        print(f"{name} is in no target, so it was not linted")
    failed = sum(not passed for passed, _ in results)
    print(f"clang-tidy: {len(results) - failed} of {len(results)} units are clean")
    return 1 if failed or missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
