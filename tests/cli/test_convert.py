import gzip
import io
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import cshogi
import pytest
from cshogi import KIF
from record_samples import HANDICAP, Sample, convert, parse_csa, saved, with_warnings

GAMES = [Sample.random(seed, 60 + 25 * seed) for seed in range(8)] + [Sample.random(9, 91, HANDICAP)]
BINARY = ["hcpe", "psv", "hcpe3"]


def encoded(kind, games=GAMES):
    if kind == "csa":
        return "/\n".join(game.csa() for game in games).encode()
    if kind == "usi":
        return "".join(game.usi() + "\n" for game in games).encode()
    return b"".join(getattr(game, kind)() for game in games)


@pytest.mark.parametrize(
    ("source", "target"),
    [(source, target) for source in ["csa", "hcpe3"] for target in ["usi", "hcpe", "hcpe3"]]
    + [("csa", "psv"), ("psv", "psv"), ("psv", "hcpe"), ("hcpe", "hcpe"), ("usi", "usi")],
)
def test_writes_the_bytes_that_cshogi_writes(tokin, tmp_path, source, target):
    result = convert(tokin, saved(tmp_path / f"in.{source}", encoded(source)), tmp_path / f"out.{target}")
    assert result["bytes"] == encoded(target)
    assert (result["positions"], result["skipped"]) == (sum(len(game.moves) for game in GAMES), 0)


def test_cshogi_reads_our_csa(tokin, tmp_path):
    written = parse_csa(convert(tokin, saved(tmp_path / "in.csa", encoded("csa")), tmp_path / "out.csa")["bytes"])
    for read, game in zip(written, GAMES, strict=True):
        assert (read.sfen, read.moves, read.scores, read.win) == (game.sfen, game.moves, game.scores, game.winner)
        assert (read.names, read.ratings, set(read.times)) == (["alpha", "beta"], [3600, 3600], {2})


def test_cshogi_finds_the_result_of_every_ending(tokin, tmp_path):
    decisive = ["toryo", "checkmate", "oute_sennichite", "kachi", "illegal move", "time up", "abnormal", "unknown"]
    cases = [(reason, "draw", "draw", cshogi.DRAW) for reason in ["sennichite", "max_moves", "abnormal", "unknown"]]
    cases += [(reason, "win", "lose", cshogi.BLACK_WIN) for reason in decisive]
    cases += [(reason, "lose", "win", cshogi.WHITE_WIN) for reason in decisive]
    games = [
        Sample.random(1, plies).csa(ending=f"'summary:{reason}:alpha {black}:beta {white}")
        for plies in (0, 5)
        for reason, black, white, _ in cases
    ]
    written = convert(tokin, saved(tmp_path / "in.csa", "/\n".join(games)), tmp_path / "out.csa")["bytes"]
    assert [game.win for game in parse_csa(written)] == [case[3] for case in cases] * 2


@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig"])
def test_reads_the_kif_that_cshogi_writes(tokin, tmp_path, encoding):
    for number, game in enumerate(GAMES[:8]):
        exporter = KIF.Exporter(str(tmp_path / "game.kifu"))
        exporter.header(["羽生", "藤井"])
        for move in game.moves:
            exporter.move(move, 65, 65)
        exporter.end("resign")
        exporter.close()
        text = (tmp_path / "game.kifu").read_text("utf-8")
        saved(tmp_path / "棋譜" / f"対局{number}.KIF", text.replace("\n", "\r\n").encode(encoding))
    written = parse_csa(convert(tokin, tmp_path / "棋譜", tmp_path / "out.csa")["bytes"])
    for read, game in zip(written, GAMES[:8], strict=True):
        assert (read.moves, read.win, read.names, set(read.times)) == (game.moves, game.winner, ["羽生", "藤井"], {65})


def test_untidy_kif_reads_like_clean_kif(tokin, tmp_path):
    lines = ["先手：羽生", "手合割：平手", "1 ７六歩(77)", "2 ３四歩(33) ( 0:05/00:00:05)", "3 投了"]
    clean = convert(tokin, saved(tmp_path / "a.kif", "\n".join(lines)), tmp_path / "a.csa")["bytes"]
    untidy = saved(tmp_path / "棋譜.KIFU", "\ufeff" + "\u3000 \r\n\r\n".join(lines))
    assert convert(tokin, untidy, tmp_path / "b.csa")["bytes"] == clean


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_names_in_shift_jis_lose_no_file(tokin, tmp_path):
    # The last byte of 表 is a backslash, so that a careless reader sees a hidden file called .csa.
    for folder in ("a", "b/c"):
        saved(tmp_path / "games" / folder / os.fsdecode("対戦表.csa".encode("cp932")), GAMES[0].csa())
    assert convert(tokin, tmp_path / "games", tmp_path / "out.usi")["games"] == 2

    class WindowsMember(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):  # noqa: N802
            return self.filename.encode("cp932"), self.flag_bits

    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in {"対戦表.csa": GAMES[0].csa(), "年/対戦表.csa": GAMES[1].csa(), "壊.csa": "x"}.items():
            archive.writestr(WindowsMember(name), text)
    result, warnings = with_warnings(tokin, tmp_path / "a.zip", "--out", tmp_path / "out.usi")
    assert result["games"] == 2
    assert "a.zip/壊.csa: line 1" in warnings


@pytest.mark.parametrize("kind", ["csa", "usi"])
@pytest.mark.parametrize("line_end", [b" \t\r\n\r\n", b"\r"])
def test_untidy_text_reads_like_clean_text(tokin, tmp_path, kind, line_end):
    untidy = b"\xef\xbb\xbf" + encoded(kind).replace(b"\n", line_end).rstrip()
    path = saved(tmp_path / f"棋譜 1.{kind.upper()}", untidy)
    assert convert(tokin, path, tmp_path / "out.usi")["bytes"] == encoded("usi")


def test_joined_csa_files_need_no_separator(tokin, tmp_path):
    joined = saved(tmp_path / "in.csa", "".join(game.csa() for game in GAMES))
    assert convert(tokin, joined, tmp_path / "out.hcpe3")["bytes"] == encoded("hcpe3")


@pytest.mark.parametrize("suffix", ["xz", "gz", "zst"])
def test_compressed_streams_may_be_appended_to_each_other(tokin, tmp_path, suffix):
    packed = convert(tokin, saved(tmp_path / "in.csa", encoded("csa")), tmp_path / f"a.hcpe3.{suffix}")["bytes"]
    assert len(packed) < len(encoded("hcpe3"))
    if suffix != "zst":
        assert {"xz": lzma, "gz": gzip}[suffix].decompress(packed) == encoded("hcpe3")
    twice = saved(tmp_path / f"b.HCPE3.{suffix.upper()}", packed * 2)
    assert convert(tokin, twice, tmp_path / "out.hcpe3")["bytes"] == encoded("hcpe3") * 2


@pytest.mark.parametrize(("name", "flags"), [("a.7z", ["cf", "--format=7zip"]), ("a.tar.xz", ["cJf"])])
def test_reads_a_year_of_floodgate(tokin, tmp_path, name, flags):
    names = [f"年/棋譜{number}.csa" for number in range(len(GAMES))]
    for member, game in zip(names, GAMES, strict=True):
        saved(tmp_path / member, game.csa())
    saved(tmp_path / "年/README.txt", "not a game")
    saved(tmp_path / "年/壊.csa", "PI\n+\n+7775FU\n")
    command = ["cmake", "-E", "tar", flags[0], name, *flags[1:], "年/README.txt", "年/壊.csa", *names]
    subprocess.run(command, cwd=tmp_path, check=True)
    result, warnings = with_warnings(tokin, tmp_path / name, "--out", tmp_path / "out.hcpe3")
    assert (tmp_path / "out.hcpe3").read_bytes() == encoded("hcpe3")
    assert result["skipped"] == 1
    assert f"{name}/年/壊.csa: line 3: '+7775FU' is illegal" in warnings


def test_reads_archives_in_archives_up_to_a_depth(tokin, tmp_path):
    def zipped(name, data):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, data)
            archive.writestr("__MACOSX/._a.csa", "rubbish")
        return buffer.getvalue()

    nested = zipped("b.zip", zipped("a.csa.gz", gzip.compress(encoded("csa"))))
    result = convert(tokin, saved(tmp_path / "c.zip", nested), tmp_path / "out.usi")
    assert (result["bytes"], result["skipped"]) == (encoded("usi"), 0)
    too_deep = saved(tmp_path / "d.zip", zipped("c.zip", nested))
    assert "nested more than 3 deep" in tokin.error("convert", too_deep, "--out", tmp_path / "out.usi")
    unseekable = saved(tmp_path / "e.zip", zipped("a.7z", b"7z"))
    assert "unpack the outer one" in tokin.error("convert", unseekable, "--out", tmp_path / "out.usi")


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_an_output_that_does_not_reach_the_disk_replaces_nothing(tokin, tmp_path):
    source, out = saved(tmp_path / "a.usi", encoded("usi")), saved(tmp_path / "out.usi", "old")
    failing_disk = ["strace", "-f", "-o", os.devnull, "-e", "inject=fsync:error=EIO"]
    done = subprocess.run([*failing_disk, tokin.path, "convert", source, "--out", out], capture_output=True, text=True)
    assert "out.usi: Input/output error" in done.stderr
    assert (sorted(tmp_path.iterdir()), out.read_text()) == ([source, out], "old")


def peak_megabytes(*command):
    # A child starts with its parent's peak, so a small Python stands between it and pytest.
    script = "import resource as r, subprocess, sys; subprocess.check_output(sys.argv[1:]); "
    script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
    return int(subprocess.check_output([sys.executable, "-S", "-c", script, *command], env=environment)) / 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
@pytest.mark.parametrize(("kind", "packing"), [("csa", ""), ("hcpe3", ""), ("hcpe", ".gz"), ("csa", ".tar.gz")])
def test_memory_stays_flat_at_ten_times_the_size(tokin, tmp_path, kind, packing):
    piece, peaks = encoded(kind), []
    for size in (1_500_000, 15_000_000):
        path, copies = tmp_path / f"in.{kind}{packing}", size // len(piece)
        if packing == ".tar.gz":
            with tarfile.open(path, "w:gz", compresslevel=1) as archive:
                for number in range(copies):
                    archive.add(saved(tmp_path / "piece", piece), f"{number}.{kind}")
        else:
            saved(path, (gzip.compress(piece) if packing else piece) * copies)
        peaks.append(peak_megabytes(tokin.path, "convert", path, "--out", tmp_path / "out.hcpe3"))
    assert peaks[1] < peaks[0] + 3


def test_a_broken_game_is_named_and_the_others_are_kept(tokin, tmp_path):
    first = GAMES[0].csa()
    path = saved(tmp_path / "in.csa", f"{first}/\nPI\n+\n+7776XX\n%TORYO\n/\n{GAMES[1].csa()}")
    result, warnings = with_warnings(tokin, path, saved(tmp_path / "empty.csa", ""), "--out", tmp_path / "out.usi")
    assert (result["games"], result["skipped"]) == (2, 2)
    assert f"in.csa: line {first.count(chr(10)) + 4}: '+7776XX' is not a CSA move" in warnings
    assert "empty.csa: there is no game in it" in warnings


@pytest.mark.parametrize("kind", BINARY)
def test_damaged_and_truncated_entries_are_named_by_offset(tokin, tmp_path, kind):
    data = bytearray(encoded(kind))
    second = {"hcpe": 38, "psv": 40, "hcpe3": len(GAMES[0].hcpe3())}[kind]
    last = len(data) - (len(GAMES[-1].hcpe3()) if kind == "hcpe3" else second)
    data[second] = 0xFF
    path = saved(tmp_path / f"in.{kind}", bytes(data[:-3]))
    result, warnings = with_warnings(tokin, path, "--out", tmp_path / f"out.{kind}")
    assert result["skipped"] == 2
    assert f"in.{kind}: byte {second}: the packed position" in warnings
    assert f"in.{kind}: byte {last}: the file ends" in warnings


def test_a_wrong_extension_needs_the_format_stated(tokin, tmp_path):
    out = tmp_path / "out.dat"
    path = saved(tmp_path / "in.bin", encoded("psv"))
    assert "--out-format" in tokin.error("convert", path, "--out", out)
    assert "--format" in tokin.error("convert", path, "--out", out, "--out-format", "hcpe")
    assert convert(tokin, path, out, "--format", "psv", "--out-format", "hcpe")["bytes"] == encoded("hcpe")
    noise = saved(tmp_path / "noise.hcpe", b"\xff" * 38 * 5000)
    assert "no usable game; 1001 skipped" in tokin.error("convert", noise, "--out", tmp_path / "out.psv")


def test_a_failure_leaves_every_file_as_it_was(tokin, tmp_path):
    good, bad = saved(tmp_path / "good.csa", encoded("csa")), saved(tmp_path / "bad.csa", "what\n")
    assert "no usable game" in tokin.error("convert", bad, "--out", good)
    assert "is also an input" in tokin.error("convert", tmp_path, "--out", good)
    assert "cannot open" in tokin.error("convert", bad, tmp_path / "absent.csa", "--out", good)
    assert "cannot write" in tokin.error("convert", good, "--out", tmp_path / "absent" / "out.csa.xz")
    assert "passed the filters" in tokin.error("convert", good, "--out", bad, "--min-rating", 5000)
    assert (good.read_bytes(), bad.read_text()) == (encoded("csa"), "what\n")
    assert sorted(tmp_path.iterdir()) == [bad, good]


def test_a_game_without_a_result_is_no_draw_unless_asked(tokin, tmp_path):
    path = saved(tmp_path / "in.csa", GAMES[0].csa() + GAMES[1].csa(ending="%CHUDAN"))
    result = convert(tokin, path, tmp_path / "out.hcpe")
    assert (result["bytes"], result["unfinished"]) == (GAMES[0].hcpe(), 1)
    assert convert(tokin, path, tmp_path / "out.hcpe", "--unfinished-as-draw")["bytes"][-2] == cshogi.DRAW


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--min-rating", 3500], [0, 2, 3, 0]),
        (["--min-moves", 50], [0, 1, 3, 0]),
        (["--max-moves", 49], [2]),
        (["--endings", "Time-Up,repetition"], [3]),
        (["--endings", "perpetual_check,time_up"], [3]),
        (["--unique"], [0, 1, 2, 3]),
        (["--floodgate"], [0, 0]),
        (["--floodgate", "--min-rating", 3000, "--unique"], [0, 1]),
    ],
)
def test_filters(tokin, tmp_path, flags, kept):
    games = [GAMES[0], GAMES[1], Sample.random(2, 49), GAMES[3]]
    texts = [games[0].csa(), games[1].csa((3600, 3499.5)), games[2].csa(), games[3].csa(ending="%TIME_UP")]
    result = convert(tokin, saved(tmp_path / "in.csa", "/\n".join([*texts, texts[0]])), tmp_path / "out.usi", *flags)
    assert result["bytes"] == encoded("usi", [games[index] for index in kept])
    assert result["filtered"] == 5 - len(kept)


def test_floodgate_takes_scored_positions_up_to_the_first_mate_score(tokin, tmp_path):
    game = Sample(GAMES[0].sfen, GAMES[0].moves, [1, 5, 100000, 2000000] + [9] * 56)
    path = saved(tmp_path / "in.csa", game.csa().replace("'** 1\n", ""))
    game.scores[2:4] = [32767, 0]
    assert convert(tokin, path, tmp_path / "out.hcpe", "--floodgate")["bytes"] == game.hcpe()[38 : 3 * 38]
