"""Records as servers and GUIs really wrote them, beside cshogi's reading."""

import lzma

import cshogi
import numpy as np
import pytest
from cshogi import KIF
from record_samples import convert, parse_csa

IMPOSSIBLE = "9fu_komabetsu.csa"
# Their result is only in the summary line, which cshogi does not follow.
WINNERS = {
    "jishogi_kachi.csa": cshogi.BLACK_WIN,
    "uchifuzume.csa": cshogi.BLACK_WIN,
    "shogi-server_uchifuzume.csa": cshogi.BLACK_WIN,
    # The server called these perpetual checks draws.
    "oute_sennichite.csa": cshogi.WHITE_WIN,
    "shogi-server_oute_sennichite3.csa": cshogi.WHITE_WIN,
}
# Moves and winner, for the files that cshogi cannot read.
DIAGRAMS = {"kifu_for_iphone.kif": (3, 1), "shogidokoro.kifu": (19, 1), "taichitsume.kif": (7, 1)}


@pytest.mark.parametrize("folder", ["floodgate/csa", "games/wcsc28", "formats/csa", "formats/endings"])
def test_csa(tokin, public_data, tmp_path, folder):
    paths = [path for path in sorted((public_data / folder).iterdir()) if path.name != IMPOSSIBLE]
    written = parse_csa(convert(tokin, paths, tmp_path / "out.csa")["bytes"])
    for ours, path in zip(written, paths, strict=True):
        (theirs,) = parse_csa(path.read_bytes().replace(b",T", b"\nT"))
        assert (ours.sfen, ours.moves, ours.ratings) == (theirs.sfen, theirs.moves, theirs.ratings), path.name
        assert ours.win == WINNERS.get(path.name, theirs.win), path.name
        assert ours.scores == theirs.scores, path.name


def test_nine_pawns_on_a_file_are_refused(tokin, public_data, tmp_path):
    error = tokin.error("convert", public_data / "formats/csa" / IMPOSSIBLE, "--out", tmp_path / "out.csa")
    assert "line 11: White has two pawns on file 2" in error


def test_kif(tokin, public_data, tmp_path):
    paths = sorted((public_data / "formats/kif").iterdir())
    written = parse_csa(convert(tokin, paths, tmp_path / "out.csa")["bytes"])
    for ours, path in zip(written, paths, strict=True):
        if path.name in DIAGRAMS:
            assert (len(ours.moves), ours.win) == DIAGRAMS[path.name]
            continue
        theirs = KIF.Parser.parse_str(path.read_text("cp932").split("変化")[0])
        assert (ours.sfen, ours.moves, ours.win) == (theirs.sfen, theirs.moves, theirs.win or 0), path.name


def test_a_psv_file_with_other_move_codes(tokin, public_data, tmp_path):
    sample = public_data / "formats/training/psv_to_hcpe3_sample"
    result = convert(tokin, sample.with_suffix(".psv"), tmp_path / "out.hcpe")
    stored = np.fromfile(sample.with_suffix(".psv"), cshogi.PackedSfenValue)["move"]
    expected = np.fromfile(sample.with_suffix(".hcpe"), cshogi.HuffmanCodedPosAndEval)
    expected["bestMove16"] = np.where(stored >> 7 & 127 > 81, stored - 128, stored)
    assert result["bytes"] == expected[stored != 0].tobytes()
    assert (result["positions"], result["skipped"]) == (54, 2)


@pytest.mark.parametrize("suffix", [".hcpe", ".hcpe3"])
def test_entries_whose_moves_a_converter_garbled_are_skipped(tokin, public_data, tmp_path, suffix):
    sample = public_data / "formats/training/psv_to_hcpe3_sample"
    board, legal = cshogi.Board(), []
    for entry in np.fromfile(sample.with_suffix(".hcpe"), cshogi.HuffmanCodedPosAndEval):
        board.set_hcp(entry["hcp"])
        if entry["bestMove16"] in [cshogi.move16(move) for move in board.legal_moves]:
            legal.append(entry.tobytes())
    result = convert(tokin, sample.with_suffix(suffix), tmp_path / "out.hcpe")
    assert (result["bytes"], result["skipped"]) == (b"".join(legal), 56 - len(legal))


@pytest.mark.parametrize("name", ["floodgate/test-3000.hcpe", "teacher/teacher-0.hcpe3.xz"])
def test_training_files_are_written_back_unchanged(tokin, public_data, tmp_path, name):
    original = (public_data / name).read_bytes()
    written = convert(tokin, public_data / name, tmp_path / name.split("/")[1].removesuffix(".xz"))["bytes"]
    is_same = written == (lzma.decompress(original) if name.endswith(".xz") else original)
    assert is_same
