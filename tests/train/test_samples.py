"""From files to batches, beside planes and labels that are written apart from the engine's."""

import lzma
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import cshogi
import numpy as np
import pytest
from network_inputs import input_planes, move_label
from record_samples import HANDICAP, Sample
from training_games import greedy_game

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.batches import Batch
from tokin_train.dataset import load_dataset, log
from tokin_train.errors import Error
from tokin_train.metrics import aux_policy_losses, policy_losses, value_losses, value_targets
from tokin_train.network import Inputs
from tokin_train.sample_order import SampleOrder
from tokin_train.settings import Recipe

ENTERING = "+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RBS2N2P2g2sn3l13p 1"


def batch_of(dataset, mirrored=False):
    batch = Batch.empty(len(dataset), dataset.most_candidates())
    batch.fill(dataset.take(np.arange(len(dataset))), np.full(len(dataset), mirrored))
    return batch


def loaded(folder, name, content):
    (folder / name).write_bytes(content)
    return load_dataset([folder / name])


def mirrored_sfen(sfen):
    board, rest = sfen.split(" ", 1)
    return "/".join("".join(re.findall(r"\+?.", rank)[::-1]) for rank in board.split("/")) + " " + rest


def mirrored_move(move):
    return re.sub(r"\d", lambda file: str(10 - int(file[0])), move)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("kind", ["hcpe", "hcpe3", "psv"])
def test_planes_labels_and_values(tmp_path, kind, mirrored):
    games = [Sample.random(1, 150), Sample.random(2, 10, HANDICAP), Sample.random(3, 9, ENTERING)]
    batch = batch_of(loaded(tmp_path, f"a.{kind}", b"".join(getattr(game, kind)() for game in games)), mirrored)
    boards, flags = Inputs(119)(batch.features)
    assert not boards[..., 62:].any()
    played = [(b.sfen(), cshogi.move_to_usi(m), s, g.winner == b.turn + 1) for g in games for b, m, s in g.replay()]
    assert len(played) == len(boards)
    for row, (sfen, move, score, has_won) in enumerate(played):
        if mirrored:
            sfen, move = mirrored_sfen(sfen), mirrored_move(move)
        first, second = input_planes(sfen, 119)
        assert (boards[row, ..., :62].permute(2, 0, 1).numpy() == first).all(), sfen
        assert (flags[row].numpy() == second[:, 0, 0]).all(), sfen
        assert batch.labels[row].tolist() == [move_label(sfen, move)] == [batch.played[row]]
        assert batch.scores[row] == pytest.approx(1 / (1 + np.exp(-0.0013226 * score)), abs=1e-5)
        assert batch.results[row] == has_won


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_policy_target_is_the_share_of_visits(tmp_path, mirrored):
    board, words, sfens = cshogi.Board(), [4, 1], []
    plies = [("7g7f", {"2g2f": 60000, "7g7f": 20000, "1g1f": 0}), ("3c3d", {}), ("2g2f", {"8h2b+": 0})]
    for move, visits in [*plies, ("8c8d", {"2b8h+": 1, "4a3b": 1, "8c8d": 2})]:
        words += [cshogi.move16(board.move_from_usi(move)), 0, len(visits)]
        for candidate, count in visits.items():
            words += [cshogi.move16(board.move_from_usi(candidate)), count]
        sfens += [board.sfen()] * bool(visits)
        board.push_usi(move)
    content = Sample.random(0, 1).hcpe()[:32] + np.array(words, "<u2").tobytes()
    (tmp_path / "0.hcpe").write_bytes(Sample.random(0, 5).hcpe())
    (tmp_path / "1.hcpe3").write_bytes(content)
    batch = batch_of(load_dataset([tmp_path]).latest(3), mirrored)

    targets = torch.zeros(3, 2187)
    for row, shares in enumerate(
        [{"2g2f": 0.75, "7g7f": 0.25}, {"2g2f": 1}, {"2b8h+": 0.25, "4a3b": 0.25, "8c8d": 0.5}]
    ):
        for move, share in shares.items():
            targets[row, move_label(sfens[row], mirrored_move(move) if mirrored else move)] = share
    logits = torch.randn(3, 2187, generator=torch.Generator().manual_seed(1))
    expected = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    torch.testing.assert_close(policy_losses(logits, batch), expected)


def test_the_value_target_mixes_what_the_record_has(tmp_path):
    game = Sample(cshogi.STARTING_SFEN, Sample.random(1, 1).moves, [756])
    unscored = {ending: re.sub(r"'\*\*.*\n", "", game.csa(ending=ending)) for ending in ("%TORYO", "")}
    text = "/\n".join([game.csa(), game.csa(ending=""), *unscored.values()])
    targets = value_targets(batch_of(loaded(tmp_path, "a.csa", text.encode())), Recipe(result_share=0.3))
    assert targets.tolist() == pytest.approx([0.7 * 0.731 + 0.3, 0.731, 1, np.nan], abs=1e-3, nan_ok=True)
    logits = torch.zeros(4, requires_grad=True)
    value_losses(logits, targets).sum().backward()
    assert logits.grad.tolist() == pytest.approx([*(0.5 - targets[:3]).tolist(), 0])


def test_the_td_score_looks_ahead_within_its_game(tmp_path):
    game = Sample(cshogi.STARTING_SFEN, Sample.random(1, 3).moves, [0, 0, 756])
    batch = batch_of(loaded(tmp_path, "a.hcpe3", game.hcpe3() * 2))
    last = batch.scores[2].item() - 0.5
    assert batch.td_scores.tolist() == pytest.approx([0.5 + 0.85**2 * last, 0.5 - 0.85 * last, 0.5 + last] * 2)
    torch.testing.assert_close(value_targets(batch, Recipe(result_share=0, td_share=1)), batch.td_scores)
    single = batch_of(loaded(tmp_path, "a.hcpe", game.hcpe()))
    assert single.td_scores.tolist() == single.scores.tolist()


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_aux_policy_target_has_each_sides_next_moves_as_the_mover_sees_them(tmp_path, mirrored):
    game = Sample.random(1, 80)
    batch = batch_of(loaded(tmp_path, "a.hcpe3", game.hcpe3() * 2), mirrored)
    plies = [(board.sfen(), cshogi.move_to_usi(move)) for board, move, _ in game.replay()]
    targets = torch.zeros(len(plies), 2, 2187)
    for row, (sfen, _) in enumerate(plies):
        for ahead, (_, move) in enumerate(plies[row + 1 : row + 11]):
            label = move_label(sfen, mirrored_move(move) if mirrored else move)
            targets[row, ahead % 2, label] += 0.5 ** (1 + ahead // 2)
    logits = torch.randn(2 * len(plies), 2, 2187, generator=torch.Generator().manual_seed(1))
    expected = -(logits.log_softmax(2) * targets.repeat(2, 1, 1)).sum((1, 2))
    torch.testing.assert_close(aux_policy_losses(logits, batch), expected)


def test_a_correction_is_told(caplog):
    log.addHandler(caplog.handler)
    load_dataset([Path(__file__).parents[1] / "cli" / "faults" / "psv-variant.psv"])
    log.removeHandler(caplog.handler)
    assert "psv-variant.psv" in caplog.messages[0]
    assert "skipped" not in caplog.messages[0]


def test_a_folder_reads_like_its_files_and_skips_what_is_broken(tmp_path, games, other_games, caplog):
    (tmp_path / "棋譜").mkdir()
    (tmp_path / "A.HCPE3.XZ").write_bytes(lzma.compress(games.read_bytes(), preset=0))
    (tmp_path / "棋譜" / "b.hcpe3").write_bytes(other_games.read_bytes() + games.read_bytes()[:100])
    (tmp_path / "c.psv").write_bytes(b"\xff" * 80)
    for name in ("notes.txt", "b.hcpe3.job", ".hidden.hcpe"):
        (tmp_path / name).write_text("no record")
    log.addHandler(caplog.handler)
    assert load_dataset([tmp_path]).checksum() == load_dataset([games, other_games]).checksum()
    log.removeHandler(caplog.handler)
    assert {re.search(r"\w\.(psv|hcpe3)", message)[0] for message in caplog.messages} == {"b.hcpe3", "c.psv"}
    with pytest.raises(Error, match="c.psv.*no usable game"):
        load_dataset([games, tmp_path / "c.psv"])


def test_threads_that_read_the_first_files_load_the_binding_once(games, other_games):
    # In a new process, since this one has loaded it. The pause lets every thread get that far.
    script = """
import os, pathlib, sys, time
from tokin_train import binding, dataset
find_library = binding.find_library
binding.find_library = lambda: print("loading") or time.sleep(0.2) or find_library()
os.cpu_count = lambda: 2
print(len(dataset.load_dataset([pathlib.Path(name) for name in sys.argv[1:]])))
"""
    output = subprocess.check_output([sys.executable, "-c", script, games, other_games], text=True)
    assert output.split() == ["loading", str(len(load_dataset([games, other_games])))]


def test_the_checksum_that_checkpoints_store_depends_on_the_records_alone(games):
    samples = candidates = b""
    for game in map(greedy_game, range(300)):
        for (board, move, score), entry in zip(game.replay(), np.frombuffer(game.hcpe(), "V38"), strict=True):
            chance, has_won = 1 / (1 + np.exp(-score / 756.0865)), game.winner == board.turn + 1
            samples += struct.pack("<32sffHH", entry.tobytes(), chance, has_won, cshogi.move16(move), 1)
            candidates += struct.pack("<HH", cshogi.move16(move), 1)
    assert load_dataset([games]).checksum() == zlib.crc32(samples + candidates)


def test_whole_games_are_held_out_whatever_else_is_loaded(games, other_games):
    def sides(*files):
        return [set(part.store.samples["game"][part.rows]) for part in load_dataset(files).split(0.2)]

    training, held_out = sides(games)
    assert len(training) + len(held_out) == 300 and 40 < len(held_out) < 80
    more_training, more_held_out = sides(other_games, games)
    assert training <= more_training and held_out <= more_held_out


def test_two_epochs_have_every_sample_once_each_way():
    indices, mirrored = SampleOrder(1000, 5, mirror=True).at(0, 2000)
    assert sorted(indices[:1000]) == list(range(1000)) and (indices[:1000] != indices[1000:]).mean() > 0.9
    assert len(set(zip(indices, mirrored, strict=True))) == 2000 and 400 < mirrored[:1000].sum() < 600
    later, later_mirrored = SampleOrder(1000, 5, mirror=True).at(990, 20)
    assert (later == indices[990:1010]).all() and (later_mirrored == mirrored[990:1010]).all()
    assert not SampleOrder(1000, 5, mirror=False).at(0, 2000)[1].any()
