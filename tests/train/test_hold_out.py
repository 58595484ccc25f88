"""Nothing that is held out shares a game, or a restart's ancestor, with what is trained on."""

import random

import cshogi
import numpy as np
import pytest
from hcpe3_games import read_games
from record_samples import Sample

pytest.importorskip("torch", reason="needs PyTorch")

from tokin_train.dataset import load_dataset, log

FAMILIES = 120
# Random games may share their first plies. Those of one result can then change places, which no file can show.
SHARED_PLIES = 6
SIZES = {"hcpe": 38, "psv": 40}


@pytest.fixture(scope="module")
def lineage():
    """Each game with its family's number. As in self-play, families interleave and each restart follows its parent."""
    rng, games = random.Random(1), []
    for family in range(FAMILIES):
        game, time = Sample.random(family, rng.randrange(50, 70)), rng.random()
        games.append((time, family, game))
        while rng.random() < 0.6 and len(game.moves) > 2 * SHARED_PLIES:
            ply = rng.randrange(SHARED_PLIES if game.sfen == cshogi.STARTING_SFEN else 0, len(game.moves) - 4)
            start = [board.sfen() for board, _, _ in game.replay()][ply]
            game, time = Sample.random(rng.random(), rng.randrange(20, 40), start), time + rng.random() / 10
            games.append((time, family, game))
    return [(family, game) for _, family, game in sorted(games, key=lambda each: each[0])]


def families_of_samples(lineage):
    """-1 for the plies that games may share."""
    opening = [game.sfen == cshogi.STARTING_SFEN for _, game in lineage]
    return np.array(
        [
            -1 if is_opening and ply < SHARED_PLIES else family
            for (family, game), is_opening in zip(lineage, opening, strict=True)
            for ply in range(len(game.moves))
        ]
    )


def content_of(lineage, kind):
    return b"".join(getattr(game, kind)() for _, game in lineage)


def entries_of(lineage, kind):
    return np.frombuffer(content_of(lineage, kind), f"V{SIZES[kind]}")


def loaded(folder, kind, *contents):
    paths = [folder / f"{number}.{kind}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(bytes(content))
    return load_dataset(paths)


def assert_families_stay_whole(data, families):
    training, held_out = (set(families[part.rows]) - {-1} for part in data.split(0.3))
    assert training & held_out == set()
    assert 0.18 * FAMILIES < len(held_out) < 0.42 * FAMILIES
    # This holds for any share, and few families are taken for one.
    pairs = set(zip(families[families >= 0], data.families[families >= 0], strict=True))
    assert len(pairs) == FAMILIES and len({found for _, found in pairs}) > 0.9 * FAMILIES


@pytest.mark.parametrize("kind", ["hcpe3", "hcpe", "psv"])
def test_games_and_their_restarts_in_the_order_of_play(tmp_path, lineage, kind):
    assert_families_stay_whole(loaded(tmp_path, kind, content_of(lineage, kind)), families_of_samples(lineage))


def test_restarts_before_their_parents_and_in_other_files(tmp_path, lineage):
    mixed = random.Random(2).sample(lineage, len(lineage))
    data = loaded(tmp_path, "hcpe3", content_of(mixed[:100], "hcpe3"), content_of(mixed[100:], "hcpe3"))
    assert_families_stay_whole(data, families_of_samples(mixed))
    assert set(data.families) == set(loaded(tmp_path, "hcpe3", content_of(lineage, "hcpe3")).families)


@pytest.mark.parametrize("kind", ["hcpe", "psv"])
@pytest.mark.parametrize("order", ["shuffled", "sorted", "shuffled twice over"])
def test_positions_in_no_order_and_in_several_files(tmp_path, lineage, kind, order):
    entries = entries_of(lineage, kind)
    rows = np.random.default_rng(1).permutation(len(entries) * (2 if "twice" in order else 1)) % len(entries)
    if order == "sorted":
        rows = np.argsort(entries)
    data = loaded(tmp_path, kind, *np.array_split(entries[rows], 3))
    assert_families_stay_whole(data, families_of_samples(lineage)[rows])


@pytest.mark.parametrize("kept", ["backwards", "one side", "half"])
def test_games_whose_positions_are_reversed_or_partly_missing(tmp_path, lineage, kept):
    games = [each for each in lineage if each[1].sfen == cshogi.STARTING_SFEN]
    entries = entries_of(games, "psv")
    rows = np.arange(len(entries))
    rows = {"backwards": rows[::-1], "one side": rows[::2]}.get(
        kept, rows[np.random.default_rng(1).random(len(rows)) < 0.5]
    )
    assert_families_stay_whole(loaded(tmp_path, "psv", entries[rows]), families_of_samples(games)[rows])


def test_a_sparse_sample_of_shuffled_games_is_said_to_be_untraceable(tmp_path, lineage, caplog):
    entries = np.random.default_rng(1).permutation(entries_of(lineage, "hcpe"))
    log.addHandler(caplog.handler)
    loaded(tmp_path, "hcpe", entries).split(0.3)
    assert caplog.messages == []
    loaded(tmp_path, "hcpe", entries[::4]).split(0.3)
    log.removeHandler(caplog.handler)
    assert "--test" in caplog.messages[0]


def test_the_same_games_in_two_formats(tmp_path, lineage):
    for kind in ("hcpe3", "hcpe"):
        (tmp_path / f"games.{kind}").write_bytes(content_of(lineage, kind))
    assert_families_stay_whole(load_dataset([tmp_path]), np.tile(families_of_samples(lineage), 2))


def game_of(sfen, moves):
    board = cshogi.Board(sfen)
    return Sample(sfen, [board.push_usi(move) for move in moves.split()], [0] * len(moves.split()))


@pytest.mark.parametrize(("plies", "games"), [(0, 10), (12, 40)])
def test_a_game_that_passes_through_an_opening_is_not_the_parent_of_its_games(tmp_path, plies, games):
    before = game_of(cshogi.STARTING_SFEN, "5i5h 5a5b 5h5i 5b5a") if plies == 0 else Sample.random(1, plies)
    sfens = [board.sfen() for board, _, _ in before.replay()]
    board = cshogi.Board(sfens[-1])
    board.push(before.moves[-1])
    others = [Sample.random(seed, 30, board.sfen()) for seed in range(games)]
    passing = Sample(sfens[1], before.moves[1:] + others[0].moves, before.scores[1:] + others[0].scores)
    content = b"".join(game.hcpe3() for game in [passing, *others[1:]])
    assert len(set(loaded(tmp_path, "hcpe3", content).families)) == games


def test_a_shuffled_game_keeps_its_repetitions(tmp_path):
    game = game_of(cshogi.STARTING_SFEN, "7g7f 3c3d 9g9f 9c9d " + "5i5h 5a5b 5h5i 5b5a " * 2 + "2g2f 8c8d")
    for seed in range(20):
        entries = np.random.default_rng(seed).permutation(np.frombuffer(game.hcpe(), "V38"))
        assert len(set(loaded(tmp_path, "hcpe", entries).families)) == 1


def test_restarts_of_selfplay_whose_parents_positions_are_mostly_no_samples(tokin, tiny_model, tmp_path):
    flags = ["--games=50", "--restart-share=65", "--random-plies=8", "--full-share=30", "--max-moves=40"]
    flags += ["--playouts=2", "--fast-playouts=2", "--resign-threshold=0", "--threads=1", "--batch-size=1"]
    path = tmp_path / "games.hcpe3"
    tokin.json("selfplay", f"--model={tiny_model}", "--backend=cpu", "--cpu-threads=1", f"--out={path}", *flags)
    hashes, seen, restarts = iter(load_dataset([path]).families), {}, 0
    for _, board, moves in read_games(path):
        own = {next(hashes) for _, _, visits in moves if visits}
        for _ in moves:
            seen.setdefault(board.zobrist_hash(), own)
            board.pop()
        if parent := seen.get(board.zobrist_hash()):
            assert len(own | parent) == 1
            restarts += 1
    assert restarts > 15


def test_a_stored_run_keeps_its_training_samples_and_measures_on_no_relative(tmp_path, lineage):
    data, families = loaded(tmp_path, "hcpe3", content_of(lineage, "hcpe3")), families_of_samples(lineage)
    training, held_out = data.split_by_record(0.3)
    assert (training.rows == np.flatnonzero(data.store.samples["game"] >= 0.3 * 2**32)).all()
    assert len(held_out) > 0 and set(families[training.rows]) & set(families[held_out.rows]) <= {-1}
