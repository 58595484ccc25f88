"""Makes a release's folder with that release's own program and trainer. README.md has the command."""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import onnx
from onnx_models import random_model
from releases import FOLDER, keys_of, play_on_a_server, python_results
from training_games import greedy_game

NETWORK = "--model=network.onnx --backend=cpu --cpu-threads=1"
POOL = f"{NETWORK} --threads=1 --cache=1"
OPTIONS = ["DNN_Model=network.onnx", "DNN_Backend=cpu", "DNN_CPU_Threads=1", "USI_Hash=16"]
MATE = "'4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1'"
SHORT_GAMES = "--playouts=4 --max-moves=12 --resign-threshold=0"
RESTARTS = "--restart-share=80 --batch-size=1"
# Matches and jobs store their engine's checksum. A script that starts Tokin keeps its own from build to build.
ENGINE_SCRIPT = "#!/bin/sh\nexec tokin\n"


def engine(flag):
    return " ".join([f"--{flag}=./engine", *(f"--{flag}-option={option}" for option in OPTIONS)])


# In order: later ones read what earlier ones wrote.
EXAMPLES = {
    "doctor": f"doctor {NETWORK}",
    "options": "options",
    "eval": f"eval {NETWORK}",
    "eval of several": f"eval {NETWORK} --sfen=startpos --sfen={MATE}",
    "mate": f"mate --sfen={MATE} --hash=1",
    "convert": "convert games.hcpe3 --out=games.csa.gz",
    "convert to KIF": "convert games.hcpe3 --out=games.kif",
    "convert to KI2": "convert games.hcpe3 --out=games.ki2u",
    "convert to USI": "convert games.hcpe3 --out=games.usi",
    "convert to hcpe": "convert games.hcpe3 --out=games.hcpe",
    "convert to psv": "convert games.hcpe3 --out=games.psv.xz",
    "review": f"review game.csa --out=reviews --playouts=2 {POOL}",
    "book build": "book build games.hcpe3 --max-ply=8 --out=book.db",
    "book build for Apery": "book build games.hcpe3 --max-ply=8 --out=book.bin",
    "book openings": f"book openings --out=openings.sfen --count=2 --plies=2 --playouts=8 --max-score=10000 {POOL}",
    "selfplay": f"selfplay --out=selfplay.hcpe3.zst --games=2 --openings=openings.sfen {SHORT_GAMES} {POOL}",
    "selfplay with restarts": f"selfplay --out=restarts.hcpe3 --games=8 {RESTARTS} {SHORT_GAMES} {POOL}",
    "selfplay of a teacher": f"selfplay --out=teacher.hcpe3 --games=2 --threads=1 {SHORT_GAMES} {engine('teacher')}",
    "match": f"match --out=match --games=2 --sprt=0,10 --nodes=4 --max-moves=8 --openings=openings.sfen "
    f"{engine('first')} {engine('second')}",
    "duel": f"duel --games=2 --openings=openings.sfen {SHORT_GAMES} {POOL}",
    "agree": f"agree games.hcpe3 {NETWORK}",
    "agree of several": f"agree games.hcpe3 --playouts=2 --limit=20 {NETWORK} --model=network.onnx",
    "tune": f"tune --games=100 --vary=C_init=40..200 --openings=openings.sfen --playouts=2 --max-moves=4 {POOL}",
    "bench nn": f"bench nn --time=10 --batch-sizes=1 {NETWORK}",
    "bench search": f"bench search --positions=1 --time=50 --hash=16 {NETWORK}",
    "bench clock": f"bench clock --moves=2 --first-time=50 --byoyomi=50 --hash=16 {NETWORK}",
    "bench selfplay": f"bench selfplay --time=200 --playouts=2 {POOL}",
    "bench mate": "bench mate games.hcpe3 --max-plies=1",
    "perft": "perft --depth=1",
}
# Expressions, which see `tokin` and an `engine`.
PYTHON_EXAMPLES = {
    "Engine": "tokin.Engine(model='network.onnx', backend='cpu', DNN_CPU_Threads=1, c_init=100).search('startpos', 2)",
    "evaluate": "engine.evaluate(positions=['startpos', 'startpos moves 7g7f'])",
    "policy": "engine.evaluate('startpos').policy(0)",
    "search": "engine.search(position='startpos', playouts=4)",
    "search_many": f"engine.search_many(positions=['startpos', {MATE}], playouts=4)",
    "solve_mate": f"tokin.solve_mate(position={MATE}, seconds=10)",
    "read_games": "list(tokin.read_games('game.csa', 'game.csa'))",
    "errors": "[issubclass(tokin.Error, Exception), issubclass(tokin.TokinWarning, Warning)]",
}
RECIPE = "--backend=cpu --batch-size=8 --aux-policy-weight=0.5 --td-share=0.5 --checkpoint-seconds=0"
TRAINER_EXAMPLES = {
    "train": f"games.hcpe3 --test=games.hcpe3 --from=network.onnx --se --steps=20 --out=run {RECIPE}",
    "loop": f"loop --from=network.onnx --test=games.hcpe3 --iterations=2 --positions=60 --reuse=3 --out=loop {RECIPE} "
    "--data=games.hcpe --hold-out=0.3 --playouts=4 "
    f"--selfplay-flags='{RESTARTS} --max-moves=12 --resign-threshold=0 --cpu-threads=1 --threads=1 --cache=1' "
    "--match-games=2 --match-playouts=2 --match-flags='--max-moves=6 --cpu-threads=1 --openings=openings.sfen'",
}
# Each example is interrupted once it has written this.
STOPS = {"train": "run/checkpoint.pt", "loop": "loop/0002/network/checkpoint.pt"}
TOKIN, TRAINER = ["tokin"], [sys.executable, "-m", "tokin_train"]


def output_of(program, command, **options):
    return subprocess.check_output([*program, *shlex.split(command)], text=True, **options)


def result_of(program, command, **options):
    return json.loads(output_of(program, f"{command} --json", **options))


def program_flags(command):
    """For each flag, '' if it takes no value, else the values that it accepts or a placeholder such as N."""
    flags = {}
    for entry in re.split(r"\n  (?=--)", output_of(TOKIN, f"{command} --help"))[1:]:
        flag, value = re.match(r"(\S+) ?(\S*)", entry).groups()
        choices = re.search(r"One\s+of\s+(\S+)\.", entry)
        flags[flag] = choices[1] if choices else "true|false" if "BOOL" in value else value
    return flags


def trainer_flags(command):
    usage = output_of(TRAINER, f"{command} --help").partition("\n\n")[0]
    flags = re.findall(r"(--[\w-]+)(?:\s+([A-Z=]+|\{\S+\}))?", usage)
    return {flag: value.strip("{}").replace(",", "|") for flag, value in flags}


def record_program():
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", output_of(TOKIN, "--help"), re.MULTILINE)
    results = {name: result_of(TOKIN, command) for name, command in EXAMPLES.items()}
    results["connect"] = play_on_a_server("tokin")
    return {
        "flags": {command: program_flags(command) for command in commands},
        "usi_options": re.findall("^option .*", output_of(TOKIN, "", input="usi\n"), re.MULTILINE),
        "examples": EXAMPLES,
        "keys": {name: sorted(keys_of(result)) for name, result in results.items()},
        "eval": {name: results["eval"][name] for name in ("value", "logits")},
    }


def record_python(build):
    sys.path.insert(0, str(build / "python"))
    results = python_results(importlib.import_module("tokin"), PYTHON_EXAMPLES)
    return {"examples": PYTHON_EXAMPLES, "keys": {name: sorted(keys_of(result)) for name, result in results.items()}}


def record_trainer():
    for name, command in TRAINER_EXAMPLES.items():
        with subprocess.Popen([*TRAINER, *shlex.split(command)]) as process:
            while process.poll() is None and not Path(STOPS[name]).exists():
                time.sleep(0.001)
            process.terminate()
        assert Path(STOPS[name]).exists() and not Path(STOPS[name]).with_name("model.onnx").exists()
    finished = shutil.copytree(".", "../finished")
    results = {name: result_of(TRAINER, command, cwd=finished) for name, command in TRAINER_EXAMPLES.items()}
    return {
        "flags": {command: trainer_flags(command) for command in ("", "export", "loop")},
        "examples": TRAINER_EXAMPLES,
        "keys": {name: sorted(keys_of(result)) for name, result in results.items()},
        "held_out": results["train"]["held_out"],
    }


def main(commit, build, trainer):
    build, trainer, folder = Path(build).resolve(), Path(trainer).resolve(), FOLDER / commit
    os.environ.update(PATH=f"{build}:{os.environ['PATH']}", TOKIN_BUILD=str(build), PYTHONPATH=str(trainer))
    # Matches and loops store absolute paths, so they run in a folder whose name reveals nothing about the machine.
    work = Path(f"/tmp/tokin-{commit}/files")
    work.mkdir(parents=True)
    os.chdir(work)
    Path("games.hcpe3").write_bytes(b"".join(greedy_game(seed, plies=30).hcpe3() for seed in range(3)))
    Path("game.csa").write_text(greedy_game(0, plies=8).csa())
    Path("engine").write_text(ENGINE_SCRIPT)
    Path("engine").chmod(0o755)
    model = random_model(blocks=1, channels=2, value_channels=1, value_width=4, gated=True, swish=True)
    onnx.save(model, "../random.onnx")
    output_of(TRAINER, "export ../random.onnx --out=network.onnx --onnx-weights=fp16")
    records = {"program": record_program(), "python": record_python(build), "trainer": record_trainer()}
    # TensorBoard's files are named after the host.
    shutil.copytree(work, folder / "files", ignore=shutil.ignore_patterns("*.lock", "tensorboard"))
    for name, record in records.items():
        (folder / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
    shutil.rmtree(work.parent)


if __name__ == "__main__":
    main(*sys.argv[1:])
