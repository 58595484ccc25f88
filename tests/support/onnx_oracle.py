import numpy as np
import onnxruntime
import pytest
from network_inputs import input_planes, move_label

SFENS = [
    "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1",
    "lnsgkgsnl/1r5+B1/pppppp1pp/6p2/9/2P6/PP1PPPPPP/7R1/LNSGKGSNL w B 4",
    "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1",
    "+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RBS2N2P2g2sn3l13p 1",
    "4k4/9/9/9/4R4/9/9/9/4K4 w Pgs 1",
]


def assert_agrees_with_onnx_runtime(evaluate, path, sfens=SFENS, planes_of=input_planes, label_of=move_label):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    board, flags = sorted(session.get_inputs(), key=lambda port: port.shape[1] != 62)
    for sfen, ours in zip(sfens, evaluate(path, sfens), strict=True):
        first, second = planes_of(sfen, flags.shape[1])
        size = board.shape[0] if isinstance(board.shape[0], int) else 1
        outputs = session.run(None, {board.name: np.stack([first] * size), flags.name: np.stack([second] * size)})
        (value,), logits = sorted((output[0] for output in outputs), key=len)
        assert 0.01 < value < 0.99, "a saturated value would hide a fault"
        assert ours["value"] == pytest.approx(value, abs=1e-4), sfen
        assert ours["logits"], sfen
        assert ours["logits"] == pytest.approx({m: logits[label_of(sfen, m)] for m in ours["logits"]}, abs=1e-3), sfen
