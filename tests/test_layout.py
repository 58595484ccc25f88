"""The sources keep to the architecture that docs/development.md draws."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BASICS = ["engine/split_mix.h"]
# What each folder may include besides itself. The first folder that holds a file decides.
USES = {
    "io/": [],
    "engine/rules/": BASICS,
    "engine/formats/": [*BASICS, "engine/rules/"],
    "engine/mate/": [*BASICS, "engine/rules/"],
    "engine/": [],
    "nn/": ["engine/"],
    "mcts/": ["engine/", "nn/evaluator.h", "nn/logit_codes.h"],
    "book/": ["engine/"],
    "usi/": ["engine/", "nn/", "mcts/", "book/"],
    "selfplay/": ["engine/", "nn/", "mcts/", "book/"],
    "match/": ["engine/", "book/", "usi/"],
    "train/": ["engine/", "nn/"],
    "cli/": ["engine/", "nn/", "mcts/", "book/", "usi/", "selfplay/", "match/"],
}
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for folder in USES
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".h", ".cpp", ".cu", ".cuh")
}


def files_with(pattern, within="", outside=()):
    return [
        name
        for name, text in SOURCES.items()
        if name.startswith(within) and not name.startswith(outside) and re.search(pattern, text)
    ]


def test_includes_point_one_way():
    includes = [(name, header) for name, text in SOURCES.items() for header in re.findall('#include "(.*/.*)"', text)]
    assert ("mcts/search.cpp", "mcts/search.h") in includes
    for name, header in includes:
        folder = next(folder for folder in USES if name.startswith(folder))
        assert header.startswith((folder, "io/", *USES[folder])), f"{name} includes {header}"


def test_only_the_cuda_back_end_sees_cuda():
    cuda_header = r"#include <cu(da|dnn|blas)"
    assert files_with(cuda_header)
    assert not files_with(cuda_header, outside="nn/cuda/")


def test_only_the_program_chooses_a_back_end():
    assert not files_with('#include "nn/(cpu|cuda)/', outside=("nn/", "cli/"))


def test_libraries_leave_standard_output_alone():
    assert not files_with(r"std::cout|\bstdout\b|fmt::print|\bprintf\(", outside=("usi/", "cli/"))


def test_the_search_has_no_clock_and_no_files():
    assert not files_with(r"_clock\b|<[if]o?stream>|<filesystem>|spdlog", within="mcts/")
