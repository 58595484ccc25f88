"""What a release's program stored opens whole, and resumes."""

import re
from pathlib import Path

import pytest
from cshogi.usi import Engine
from match_replay import judge_match
from releases import changed_files, contents_of, releases, words_of


@pytest.fixture(params=releases(), ids=str)
def release(request, tmp_path):
    request.param.copy_files(tmp_path)
    return request.param


def test_the_network_gives_the_same_outputs(tokin, release):
    result = tokin.json(*words_of(release.program["examples"]["eval"]))
    for name, released in release.program["eval"].items():
        assert result[name] == pytest.approx(released, abs=1e-4)


def test_converted_records_hold_the_same_games(tokin, release):
    tokin.json("convert", "games.csa.gz", "--out", "again.hcpe3")
    assert Path("again.hcpe3").read_bytes() == Path("games.hcpe3").read_bytes()


@pytest.mark.parametrize(
    ("example", "name"), [("selfplay", "selfplay.hcpe3.zst"), ("selfplay of a teacher", "teacher.hcpe3")]
)
def test_a_selfplay_job_continues(tokin, release, example, name):
    command, stored = release.program["examples"][example], Path(name).read_bytes()
    assert "started with --seed" in tokin.error(*words_of(command, "--games=4", "--seed=2"))
    result = tokin.json(*words_of(command, "--games=4"))
    assert result["games"] == 4 and Path(name).read_bytes().startswith(stored)
    read = tokin.json("convert", name, "--unique", "--out", "all.hcpe")
    assert (read["games"], read["positions"], read["skipped"]) == (4, result["positions"], 0)


def test_a_match_resumes(tokin, release, tmp_path):
    command, games = release.program["examples"]["match"], contents_of(tmp_path, "match/games/*.csa")
    assert "--max-moves" in tokin.error(*words_of(command, "--games=4", "--max-moves=9"))
    result = tokin.json(*words_of(command, "--games=4"))
    assert result["games"] == 4 and changed_files(games) == []
    assert judge_match(tmp_path / "match") == result["endings"]


@pytest.mark.parametrize("name", ["book.db", "book.bin"])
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
