"""Damage costs only the games that it touches. Where more is lost, the command says so and fails."""

import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile

import pytest
from record_samples import Sample, convert, saved, with_warnings

GAMES = [Sample.random(seed, 20 + seed) for seed in range(12)]
USI = "".join(game.usi() + "\n" for game in GAMES)
LONG = "x" * (2**20 + 1)


def partly_read(tokin, *arguments):
    done = tokin.run("convert", *arguments, "--json")
    assert done.returncode == 1 and "could not be read to the end" in done.stderr, done.stderr
    assert not json.loads(done.stdout)["is_whole"]
    return json.loads(done.stdout), done.stderr


def texts(tokin, folder, kind):
    def text(game):
        return convert(tokin, saved(folder / "game.usi", game.usi()), folder / f"one.{kind}")["bytes"].decode()

    return [text(game) for game in GAMES[:3]]


@pytest.mark.parametrize("kind", ["usi", "csa", "kifu", "ki2u"])
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_long_line_between_games_costs_none(tokin, tmp_path, kind, place):
    parts = texts(tokin, tmp_path, kind)
    parts.insert(place, LONG + "\r\n")
    result, warnings = with_warnings(tokin, saved(tmp_path / f"a.{kind}", "".join(parts)), "--out", tmp_path / "b.usi")
    assert ((tmp_path / "b.usi").read_text().splitlines(), result["skipped"]) == (USI.splitlines()[:3], 1)
    assert f"line {''.join(parts[:place]).count(chr(10)) + 1}: the line is longer" in warnings


@pytest.mark.parametrize(("kind", "comment"), [("csa", "'"), ("kifu", "*")])
@pytest.mark.parametrize(("size", "count", "cause"), [(2**21, 1, "line is longer"), (2**19, 40, "game is longer")])
def test_a_game_past_a_limit_costs_only_itself(tokin, tmp_path, kind, comment, size, count, cause):
    first, second, third = texts(tokin, tmp_path, kind)
    lines = second.splitlines(keepends=True)
    lines[10:10] = [comment + "x" * size + "\n"] * count
    path = saved(tmp_path / f"a.{kind}", first + "".join(lines) + third)
    result, warnings = with_warnings(tokin, path, "--out", tmp_path / "b.usi")
    assert ((tmp_path / "b.usi").read_text().splitlines(), result["skipped"]) == (USI.splitlines()[0:3:2], 1)
    assert cause in warnings


@pytest.mark.parametrize(("kind", "noise"), [("usi", b"x\n"), ("hcpe", b"\0" * 38)])
def test_a_long_run_of_broken_games_is_read_past(tokin, tmp_path, kind, noise):
    good = USI.encode() if kind == "usi" else GAMES[0].hcpe()
    result = convert(tokin, saved(tmp_path / f"a.{kind}", good + noise * 3000 + good), tmp_path / f"b.{kind}")
    assert (result["bytes"], result["skipped"]) == (good * 2, 3000)


@pytest.mark.parametrize("kind", ["hcpe", "psv", "hcpe3"])
@pytest.mark.parametrize("gap", [b"", b"\0" * 4096, random.Random(1).randbytes(1001)], ids=["none", "zeros", "noise"])
def test_entries_are_found_again_after_a_torn_one(tokin, tmp_path, kind, gap):
    first, torn, *rest = (getattr(game, kind)() for game in GAMES)
    path = saved(tmp_path / f"a.{kind}", first + torn[:21] + gap + b"".join(rest))
    result = convert(tokin, path, tmp_path / f"b.{kind}")
    assert result["bytes"] == first + b"".join(rest) and result["skipped"] > 0


@pytest.mark.parametrize("moves", [65535, 9000, len(GAMES[1].moves) + 30])
def test_a_damaged_count_costs_one_hcpe3_game(tokin, tmp_path, moves):
    first, damaged, *rest = (game.hcpe3() for game in GAMES)
    path = saved(
        tmp_path / "a.hcpe3", first + damaged[:32] + moves.to_bytes(2, "little") + damaged[34:] + b"".join(rest)
    )
    result = convert(tokin, path, tmp_path / "b.hcpe3")
    assert (result["bytes"], result["skipped"]) == (first + b"".join(rest), 1)


def tar_of(games):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for number, game in enumerate(games):
            member = tarfile.TarInfo(f"{number}.usi")
            member.size = len(game.usi())
            archive.addfile(member, io.BytesIO(game.usi().encode()))
    return buffer.getvalue()


def zip_of(games):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, game in enumerate(games):
            archive.writestr(f"{number}.usi", game.usi())
    return buffer.getvalue()


def test_joined_tars_are_read_whole(tokin, tmp_path):
    path = saved(tmp_path / "a.tar", tar_of(GAMES[:5]) + tar_of(GAMES[5:]))
    assert convert(tokin, path, tmp_path / "b.usi")["bytes"].decode() == USI


def test_zeros_after_a_compressed_stream_are_no_damage(tokin, tmp_path):
    path = saved(tmp_path / "a.usi.gz", gzip.compress(USI.encode()) + b"\0" * 100_000)
    assert convert(tokin, path, tmp_path / "b.usi")["bytes"].decode() == USI


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tar", tar_of(GAMES)[: 1024 * 5]),
        ("a.tar", tar_of(GAMES)[: 1024 * 5 + 600]),
        ("a.tar.gz", gzip.compress(tar_of(GAMES * 20))[:-300]),
        ("a.zip", zip_of(GAMES)[: zip_of(GAMES).index(b"5.usi") - 30]),
        ("a.zip", zip_of(GAMES)[: zip_of(GAMES).index(b"5.usi") + 30]),
        ("a.usi.gz", gzip.compress(USI.encode()) + b"?" + gzip.compress(USI.encode())),
        ("a.usi.gz", gzip.compress(USI.encode()) + gzip.compress(USI.encode())[:5]),
        ("a.usi.xz", lzma.compress(USI.encode()) + lzma.compress(USI.encode())[:200]),
        ("a.usi", USI.encode("utf-16")),
        ("a.hcpe", b"\xff" * 38 * 1000 + GAMES[0].hcpe()),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_file_that_is_not_read_to_its_end_is_an_error(tokin, tmp_path, name, data):
    inputs = [saved(tmp_path / name, data), saved(tmp_path / "good.usi", USI)]
    _, messages = partly_read(tokin, *inputs, "--out", tmp_path / "b.usi")
    assert name in messages.splitlines()[-1]
    assert (tmp_path / "b.usi").read_text().endswith(USI)


def test_other_commands_fail_on_such_a_file_too(tokin, tiny_model, tmp_path):
    path = saved(tmp_path / "a.tar", tar_of(GAMES)[: 1024 * 5])
    for command in (
        ["book", "build", "--out", tmp_path / "a.db"],
        ["agree", "--model", tiny_model, "--backend", "cpu"],
    ):
        assert "a.tar: the archive is cut short" in tokin.error(*command, path)
    assert not (tmp_path / "a.db").exists()


def test_the_start_of_a_truncated_archive_is_kept(tokin, tmp_path):
    data = gzip.compress(tar_of([Sample.random(seed, 30) for seed in range(200)]))
    cut = saved(tmp_path / "cut.tar.gz", data[: len(data) * 3 // 4])
    result, messages = partly_read(tokin, cut, "--out", tmp_path / "out.usi")
    assert 100 < result["games"] < 200 and f"cut short before byte {cut.stat().st_size}" in messages
