import math
import re

import cshogi
import numpy as np
import onnx
import onnxruntime
import pytest
from cshogi.dlshogi import make_input_features, make_move_label
from onnx_models import random_model
from record_samples import Sample

MEASURES = ["move_agreement", "legal_move_agreement", "result_agreement", "value_mse"]
LARGEST_LOSS = 20


def outputs(session, board):
    inputs = np.zeros((1, 62, 9, 9), np.float32), np.zeros((1, 57, 9, 9), np.float32)
    make_input_features(board, inputs[0][0], inputs[1][0])
    logits, value = session.run(None, {i.name: x for i, x in zip(session.get_inputs(), inputs, strict=True)})
    return logits[0], float(value[0, 0])


def wilson(column):
    """For 80 independent values: the means from which theirs is 1.99045 errors away, where an error's square goes with
    mean * (1 - mean)."""
    mean = column.mean()
    spread = 1.99045**2 * column.var(ddof=1) / 80 / (mean * (1 - mean)) if mean else 1.96**2 / 80
    return sorted(np.roots([1 + spread, -2 * mean - spread, mean**2]))


def test_measures_equal_those_of_onnx_runtime_and_cshogi(tokin, tiny_model, tmp_path):
    session, random, board = onnxruntime.InferenceSession(tiny_model), np.random.default_rng(1), cshogi.Board()
    entries, marks, losses = np.zeros(80, cshogi.HuffmanCodedPosAndEval), [], []
    for entry in entries:
        logits, value = outputs(session, board)
        labels = {move: make_move_label(move, board.turn) for move in board.legal_moves}
        best = max(labels, key=lambda move: logits[labels[move]])
        move = best if random.random() < 0.4 else int(random.choice(list(labels)))
        score, result = int(random.integers(-900, 900)), int(random.integers(3))
        board.to_hcp(entry["hcp"])
        entry["eval"], entry["bestMove16"], entry["gameResult"] = score, cshogi.move16(move), result
        won, lost = result == 1 + board.turn, result == 2 - board.turn
        error = value - 1 / (1 + math.exp(-score / 756.0865))
        marks.append(
            [logits.argmax() == labels[move], best == move, won and value > 0.5 or lost and value < 0.5, error**2]
        )
        losses.append(np.logaddexp.reduce(logits[list(labels.values())]) - logits[labels[move]])
        board.push(move)
    # Backwards, so that no entry continues the one before, and each counts as a game.
    entries[::-1].tofile(tmp_path / "test.hcpe")

    result = tokin.json("agree", tmp_path / "test.hcpe", "--model", tiny_model, "--backend", "cpu")
    assert result["positions"] == sum(phase["positions"] for phase in result["phases"].values()) == 80
    for measure, column in zip(MEASURES, np.array(marks).T, strict=True):
        assert result[measure] == pytest.approx(column.mean(), abs=1e-5)
        assert result["intervals"][measure] == pytest.approx(wilson(column), abs=1e-4)
    shares = np.minimum(np.array(losses) / LARGEST_LOSS, 1)
    assert result["policy_loss"] == pytest.approx(LARGEST_LOSS * shares.mean(), abs=1e-4)
    assert result["intervals"]["policy_loss"] == pytest.approx(LARGEST_LOSS * np.array(wilson(shares)), abs=1e-3)


def test_intervals_stay_in_range_on_few_games(tokin, tiny_model, tmp_path):
    onnx.save(random_model(swish=True), tmp_path / "other.onnx")
    (tmp_path / "games.csa").write_text("/\n".join(Sample.random(seed, 31 + seed).csa() for seed in range(2)))
    arguments = ["agree", tmp_path / "games.csa", f"--model={tiny_model}", f"--model={tmp_path / 'other.onnx'}"]
    first, other = tokin.json(*arguments, "--backend=cpu")["results"]
    for figures, least in ((first, 0), (other, 0), (other["difference"], -1)):
        for measure in MEASURES:
            low, high = figures["intervals"][measure]
            assert least <= low <= figures[measure] <= high <= 1
    printed = re.findall(r"(\S+\d) to (\S+\d)", tokin.run(*arguments, "--backend=cpu").stdout)[:5]
    assert np.array(printed, float) == pytest.approx(np.array(list(first["intervals"].values())), abs=1e-4)


@pytest.mark.parametrize("kind", ["hcpe", "psv"])
def test_the_consecutive_entries_of_a_game_count_as_that_game(tokin, tiny_model, tmp_path, kind):
    def intervals(name):
        path = tmp_path / f"games.{name}"
        path.write_bytes(b"".join(getattr(Sample.random(seed, 20 + seed), name)() for seed in range(5)))
        return tokin.json("agree", path, "--model", tiny_model, "--backend", "cpu")["intervals"]

    assert intervals(kind) == intervals("hcpe3")


def test_models_are_compared_on_what_the_records_have(tokin, tiny_model, tmp_path):
    onnx.save(random_model(swish=True), tmp_path / "other.onnx")
    (tmp_path / "games.usi").write_text("startpos moves 7g7f 3c3d 2g2f resign\nstartpos moves 2g2f 8c8d\n")
    models = [f"--model={model}" for model in (tiny_model, tiny_model, tmp_path / "other.onnx")]
    result = tokin.json("agree", tmp_path / "games.usi", *models, "--backend", "cpu")
    assert [result[key] for key in ("positions", "without_result", "without_score", "value_mse")] == [5, 2, 5, None]
    first, same, other = result["results"]
    assert same["difference"]["intervals"]["result_agreement"] is None
    assert same["difference"]["intervals"]["move_agreement"] == [0, 0]
    assert same["value_distance"] == 0 < other["value_distance"] < 1
    for measure in [*MEASURES[:3], "policy_loss"]:
        assert other["difference"][measure] == pytest.approx(other[measure] - first[measure])


def test_a_search_finds_the_mate_that_the_policy_misses(tokin, tiny_model, tmp_path):
    (tmp_path / "mate.usi").write_text("sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G2r2b3g4s4n4l17p 1 moves G*5b\n")
    arguments = ["agree", tmp_path / "mate.usi", "--model", tiny_model, "--backend", "cpu"]
    assert tokin.json(*arguments)["legal_move_agreement"] == 0
    searched = tokin.json(*arguments, "--playouts", 10)
    assert searched["move_agreement"] == 1 and searched["policy_loss"] is None
