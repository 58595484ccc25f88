"""tokin convert --shuffle and --test-out."""

from collections import Counter

import pytest
from record_samples import Sample, convert, parse_csa, saved

GAMES = [Sample.random(seed, 70 + seed % 2) for seed in range(40)]


def rows(data, size=38):
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.fixture
def games(tmp_path):
    return saved(tmp_path / "in.hcpe3", b"".join(game.hcpe3() for game in GAMES))


def test_positions_are_shuffled_in_memory_or_through_the_disk(tokin, games, tmp_path):
    plain = rows(b"".join(game.hcpe() for game in GAMES)) * 10
    orders = [
        rows(convert(tokin, [games] * 10, tmp_path / "out.hcpe", "--shuffle", *flags)["bytes"])
        for flags in ([], [], ["--seed", 2], ["--shuffle-megabytes", 1])
    ]
    assert all(Counter(order) == Counter(plain) for order in orders)
    assert orders[0] == orders[1] and len({tuple(order) for order in [plain, *orders]}) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.hcpe3", "out.hcpe"]


def test_games_are_shuffled_whole(tokin, games, tmp_path):
    order = [game.moves for game in parse_csa(convert(tokin, games, tmp_path / "out.csa", "--shuffle")["bytes"])]
    plain = [game.moves for game in GAMES]
    assert order != plain and sorted(order) == sorted(plain)


@pytest.mark.parametrize("step", [None, 1, 3])
def test_a_split_never_divides_a_game(tokin, games, tmp_path, step):
    by_game = [rows(game.hcpe())[::step] for game in GAMES]
    source = games if step is None else saved(tmp_path / "in.hcpe", b"".join(row for game in by_game for row in game))
    flags = ["--test-out", tmp_path / "test.hcpe", "--test-share", 0.3, "--shuffle"]
    result = convert(tokin, source, tmp_path / "train.hcpe", *flags)
    train, test = rows(result["bytes"]), rows((tmp_path / "test.hcpe").read_bytes())
    assert (result["positions"], result["test_positions"]) == (len(train), len(test))
    held_out = [game for game in by_game if game[-1] in test]
    assert 5 <= len(held_out) <= 20
    assert Counter(test) == Counter(row for game in held_out for row in game)
    assert Counter(train + test) == Counter(row for game in by_game for row in game)


def test_copies_of_a_game_go_the_same_way(tokin, games, tmp_path):
    result = convert(tokin, [games, games], tmp_path / "a.usi", "--test-out", tmp_path / "b.usi", "--test-share", 0.5)
    assert not set(result["bytes"].splitlines()) & set((tmp_path / "b.usi").read_bytes().splitlines())
    assert result["games"] + result["test_games"] == 80


def test_a_split_that_cannot_be_made_writes_nothing(tokin, games, tmp_path):
    def error(*flags):
        return tokin.error("convert", games, "--out", tmp_path / "a.hcpe", *flags)

    assert "are both" in error("--test-out", tmp_path / "." / "a.hcpe")
    assert "also an input" in error("--test-out", games)
    assert "needs --test-out" in error("--test-share", 0.1)
    assert "between 0 and 1" in error("--test-out", tmp_path / "b.hcpe", "--test-share", 5)
    assert "nothing to write to" in error("--test-out", tmp_path / "b.hcpe", "--test-share", 1e-9)
    assert list(tmp_path.iterdir()) == [games]
