"""What a release's program stored opens whole, and resumes."""

import re
from pathlib import Path

import pytest
from cshogi import CSA
from cshogi.usi import Engine
from match_replay import judge_match
from record_samples import parse_csa
from releases import changed_files, contents_of, releases, words_of


@pytest.fixture
def release(request, tmp_path):
    request.param.copy_files(tmp_path)
    return request.param


every_release = pytest.mark.parametrize("release", releases(), indirect=True, ids=str)


def stored(*names):
    """Runs a test for each of these files, in each release that stored it."""
    cases = [(release, name) for release in releases() for name in names if (release.folder / "files" / name).exists()]
    assert {name for _, name in cases} == set(names)
    return pytest.mark.parametrize(("release", "name"), cases, indirect=["release"], ids=str)


def moves_of(tokin, name):
    result = tokin.json("convert", name, "--out", "moves.csa")
    assert (result["skipped"], result["warnings"]) == (0, 0)
    return [game.moves for game in parse_csa(Path("moves.csa").read_bytes())]


def example_that_wrote(release, name):
    return next(command for command in release.program["examples"].values() if f"--out={name} " in command)


@every_release
def test_the_network_gives_the_same_outputs(tokin, release):
    result = tokin.json(*words_of(release.program["examples"]["eval"]))
    for name, released in release.program["eval"].items():
        assert result[name] == pytest.approx(released, abs=1e-4)


@stored("games.csa.gz", "games.hcpe", "games.psv.xz")
def test_converted_records_hold_the_same_positions_scores_and_results(tokin, release, name):
    out = ".hcpe" if name in ("games.hcpe", "games.psv.xz") else ".hcpe3"
    tokin.json("convert", name, "--out", f"again{out}")
    assert Path(f"again{out}").read_bytes() == Path(f"games{out}").read_bytes()


@stored("games.kif", "games.ki2u", "games.usi")
def test_records_without_scores_hold_the_same_moves(tokin, release, name):
    assert moves_of(tokin, name) == moves_of(tokin, "games.hcpe3")


@stored("reviews/game.kif")
def test_a_review_opens_and_its_notes_outlast_another(tokin, release, name):
    assert moves_of(tokin, name) == moves_of(tokin, "game.csa")
    Path(name).write_bytes(Path(name).read_bytes() + b"*my note\r\n")
    tokin.json(*words_of(release.program["examples"]["review"]))
    assert b"my note" in Path(name).read_bytes()


@stored("server")
def test_a_game_from_a_server_opens(tokin, release, name):
    [saved] = Path(name).glob("*.csa")
    assert moves_of(tokin, name) == [CSA.Parser.parse_file(str(saved))[0].moves]


@stored("selfplay.hcpe3.zst", "restarts.hcpe3", "teacher.hcpe3")
def test_a_selfplay_job_continues(tokin, release, name):
    command, before = example_that_wrote(release, name), Path(name).read_bytes()
    games = tokin.json(*words_of(command))["games"] + 2
    assert "started with --seed" in tokin.error(*words_of(command, f"--games={games}", "--seed=2"))
    result = tokin.json(*words_of(command, f"--games={games}"))
    assert result["games"] == games and Path(name).read_bytes().startswith(before)
    read = tokin.json("convert", name, "--unique", "--out", "all.hcpe")
    assert (read["games"], read["positions"], read["skipped"]) == (games, result["positions"], 0)


@every_release
def test_a_match_resumes(tokin, release, tmp_path):
    command, games = release.program["examples"]["match"], contents_of(tmp_path, "match/games/*.csa")
    assert "--max-moves" in tokin.error(*words_of(command, "--games=4", "--max-moves=9"))
    result = tokin.json(*words_of(command, "--games=4"))
    assert result["games"] == 4 and changed_files(games) == []
    assert judge_match(tmp_path / "match") == result["endings"]


@stored("book.db", "book.bin")
def test_the_engine_plays_from_every_position_of_a_book(tokin, release, tmp_path, name):
    positions = re.findall(r"^(sfen .*)\n((?:[^s].*\n)+)", Path("book.db").read_text(), re.MULTILINE)
    assert len(positions) > 20
    options = {"DNN_Model": tmp_path / "network.onnx", "DNN_Backend": "cpu", "USI_Hash": 16, "OwnBook": "true"}
    options |= {"Book_File": tmp_path / name, "Min_Book_Score": -1000000, "Book_Score_Margin": 1000000}
    engine = Engine(str(tokin.path))
    try:
        for option, value in options.items():
            engine.setoption(option, value)
        engine.isready()
        for sfen, lines in positions:
            engine.position(sfen=sfen)
            assert engine.go(nodes=1)[0] in [line.split()[0] for line in lines.splitlines()], sfen
    finally:
        engine.quit()
