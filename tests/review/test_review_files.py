"""A review replaces nothing but an untouched review of the same record."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import cshogi.KIF
import pytest
from browser import needs_browser, page_after
from record_samples import Sample, saved

RELEASED = Path(__file__).parents[1] / "release" / "967e50b" / "files"
KIF = "先手：佐藤\n手数----指手--\n1 ７六歩(77)\n2 ３四歩(33)\n"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != "index.html"}


def stems(result):
    return [Path(game["page"]).stem for game in result["games"]]


def listed(index):
    return re.findall(r'"file":"(.*?)"', Path(index).read_text("utf-8"))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "a.kif").write_text(KIF, "cp932")
    return tmp_path / "a.kif"


def test_a_broken_game_does_not_stop_a_folder_and_nothing_is_overwritten(review, tmp_path):
    games = tmp_path / "games"
    (games / "old").mkdir(parents=True)
    (games / "a.kif").write_text(KIF, "cp932")
    (games / "broken.csa").write_text("PI\n+\n+7775FU\n-3334FU\n")
    (games / "old" / "A.csa").write_text(Sample.random(0, 30).csa())
    (games / "b.usi").write_text(f"{Sample.random(1, 9).usi()}\nstartpos\n{Sample.random(2, 8).usi()}\n")
    result = review(games, out=games)
    assert (result["skipped"], [len(game["moves"]) for game in result["games"]]) == (2, [2, 9, 8, 30])
    assert sorted(page.stem for page in games.glob("*.html")) == ["A", "a-2", "b", "b-2", "index"]
    assert (games / "a.kif").read_text("cp932") == KIF


def test_a_second_review_replaces_the_first_and_repeats_it(review, tmp_path):
    (tmp_path / "a.csa").write_text(Sample.random(3, 60).csa())
    first = review(tmp_path / "a.csa")["games"]
    assert review(tmp_path / "a.csa", "--threads", 2, "--batch-size", 3)["games"] == first
    assert all(0 <= move["loss"] <= 1 for move in first[0]["moves"])


def test_only_a_review_of_the_same_game_is_replaced(review, tmp_path):
    for seed, stem in [(0, "a"), (1, "a-2"), (0, "a")]:
        (tmp_path / "a.usi").write_text(Sample.random(seed, 5).usi())
        assert Path(review(tmp_path / "a.usi")["games"][0]["page"]).stem == stem
    for _ in range(2):
        assert [Path(game["page"]).stem for game in review(tmp_path)["games"]] == ["a"]


def as_released(page):
    return re.sub(rb"<!-- Checksums.*\n", b"", page)


@pytest.mark.parametrize(
    "name, change",
    [
        ("a.kif", lambda kif: kif + b"*my note\n"),
        ("a.kif", lambda kif: kif.replace(b"Tokin", b"Takin")),
        ("a.kif", lambda _: KIF.replace("３四歩(33)", "８四歩(83)").encode("cp932")),
        ("a.html", lambda page: page.replace(b"</title>", b"</title><!-- my note -->")),
        ("a.html", lambda page: page + b"my note"),
        ("a.html", as_released),
    ],
)
def test_a_changed_review_is_kept_and_only_one_more_is_made(review, source, tmp_path, name, change):
    out = tmp_path / "out"
    review(source)
    before = contents(out)
    (out / name).write_bytes(change(before[name]))
    changed = contents(out)
    assert changed != before
    for _ in range(2):
        assert stems(review(source)) == ["a-2"]
    assert len(contents(out)) == 4 and changed.items() <= contents(out).items()


@pytest.mark.parametrize("other", [KIF.replace("佐藤", "鈴木"), KIF + "*a note\n", KIF + "変化：2手\n2 ８四歩(83)\n"])
def test_the_same_moves_with_other_words_are_another_record(review, source, other):
    for text, stem in [(other, "a"), (KIF, "a-2"), (other, "a")]:
        source.write_text(text, "cp932")
        assert stems(review(source)) == [stem]


def test_other_settings_replace_an_untouched_review(review, source, tmp_path):
    review(source)
    first = contents(tmp_path / "out")
    review(source, "--language", "en")
    second = contents(tmp_path / "out")
    assert second != first and second.keys() == first.keys()


def test_a_kif_that_was_taken_away_is_made_again(review, source, tmp_path):
    kif = Path(review(source)["games"][0]["kif"])
    whole = contents(kif.parent)
    kif.unlink()
    review(source)
    assert contents(kif.parent) == whole


def test_a_renamed_or_read_only_review_is_kept(review, source, tmp_path):
    review(source)
    for file in list((tmp_path / "out").iterdir()):
        file.rename(file.with_stem("best"))
    assert stems(review(source)) == ["a"]
    (tmp_path / "out" / "a.kif").chmod(0o444)
    assert stems(review(source)) == ["a-2"]


def test_games_keep_their_names_when_their_file_grows(review, tmp_path):
    games = [Sample.random(seed, 3).usi() for seed in range(12)]
    first = stems(review(saved(tmp_path / "a.usi", "\n".join(games[1:]))))
    assert stems(review(saved(tmp_path / "a.usi", "\n".join(games)))) == ["a-12", *first]


def test_jobs_in_one_folder_keep_all_their_reviews(tokin, tiny_model, tmp_path):
    jobs = []
    for job in range(4):
        games = "\n".join(Sample.random(100 * job + seed, 4).usi() for seed in range(25))
        command = [tokin.path, "review", saved(tmp_path / str(job) / "a.usi", games), "--out", tmp_path / "out"]
        options = ["--model", tiny_model, "--playouts", "1", "--json"]
        jobs.append(subprocess.Popen(command + options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    games = [game for job in jobs for game in json.loads(job.communicate()[0])["games"]]
    assert len(contents(tmp_path / "out")) == 2 * len(games) == 200
    assert len(listed(tmp_path / "out" / "index.html")) == 100
    for game in games:
        kif = cshogi.KIF.Parser.parse_file(game["kif"])
        moves = [move["move"] for move in game["moves"]]
        assert [cshogi.move_to_usi(move) for move in kif.moves] == moves
        assert re.findall(r'"ply":\d+,"move":"(.*?)"', Path(game["page"]).read_text("utf-8")) == moves


@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that cannot be written")
def test_a_read_only_folder_is_noticed_before_the_network_is_loaded(tokin, source, tmp_path):
    (tmp_path / "out").mkdir(0o555)
    # Permissions do not stop an administrator.
    out = "/proc" if os.geteuid() == 0 else tmp_path / "out"
    assert f"cannot write to the folder {out}: " in tokin.error("review", source, "--model", "none.onnx", "--out", out)


def test_the_index_lists_earlier_reviews_too_and_replaces_only_itself(review, source, tmp_path):
    out = tmp_path / "out"
    assert review(source)["index"] is None
    assert listed(review(saved(tmp_path / "b.usi", Sample.random(0, 3).usi()))["index"]) == ["a.html", "b.html"]
    (out / "b.html").unlink()
    assert review(source)["index"] == str(out / "index.html") and listed(out / "index.html") == ["a.html"]

    edited = (out / "index.html").read_bytes().replace(b"<main>", b"<main>my note")
    (out / "index.html").write_bytes(edited)
    for _ in range(2):
        assert review(tmp_path / "b.usi")["index"] == str(out / "index-2.html")
    assert (out / "index.html").read_bytes() == edited


@needs_browser
def test_the_index_in_a_browser(review, tmp_path):
    name = "</script><b>&"
    out = shutil.copytree(RELEASED / "reviews", tmp_path / "out")
    (out / "damaged.html").write_bytes((out / "game.html").read_bytes().replace(b'"moves":', b"", 1))
    (tmp_path / "#1 対局.kif").write_text(KIF.replace("佐藤", name), "cp932")
    result = review(tmp_path / "#1 対局.kif")
    page = page_after(result["index"], "", tmp_path)
    links = re.findall('<a href="./(.*?)">(.*?)</a>', page)
    assert [unquote(link) for link, _ in links] == ["#1 対局.html", "damaged.html", "game.html"]
    assert f"☗{html.escape(name)}<b>{result['games'][0]['accuracy'][0]:.0%}</b>" in links[0][1]
    assert " moves" in links[2][1] and "%" not in links[2][1]


def test_a_review_by_an_earlier_release_is_recognised(review, tmp_path):
    out = shutil.copytree(RELEASED / "reviews", tmp_path / "out")
    shutil.copy(RELEASED / "game.csa", out)
    result = review(out)
    assert (stems(result), result["skipped"]) == (["game-2"], 1)
