"""The sources keep to the architecture that docs/development.md draws."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A folder includes only what its row names, and what those may include.
USES = {
    "io": [],
    "engine": ["io"],
    "nn": ["engine"],
    "mcts": ["nn"],
    "book": ["mcts"],
    "player": ["book"],
    "usi": ["player"],
    "csa": ["player"],
    "selfplay": ["book"],
    "measure": ["player", "selfplay"],
    "match": ["usi", "measure"],
    "review": ["mcts"],
    "app": ["player", "review"],
    "cli": ["csa", "match", "app"],
    "train": ["mcts"],
    "python": ["player"],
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


def reach_of(folder):
    return {folder}.union(*map(reach_of, USES[folder]))


def test_includes_point_one_way():
    includes = [(name, header) for name, text in SOURCES.items() for header in re.findall('#include "(.*/.*)"', text)]
    assert ("mcts/search.cpp", "mcts/search.h") in includes
    for name, header in includes:
        assert header.split("/")[0] in reach_of(name.split("/")[0]), f"{name} includes {header}"


def test_each_folder_is_one_target():
    built = re.search(r"foreach\(folder (.*)\)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[1].split()
    assert built == list(USES)
    for folder in USES:
        text = (ROOT / folder / "CMakeLists.txt").read_text(encoding="utf-8")
        assert len(re.findall(r"(?:tokin_library|tokin_python_module|add_executable)\(", text)) == 1, folder
        linked = {name for name in re.findall(r"\btokin_([a-z]+)\b", text) if name in USES}
        assert linked <= reach_of(folder), folder


def test_formats_and_mates_rest_on_the_rules_alone():
    assert not files_with('#include "engine/(formats|mate)/', within="engine/rules/")
    assert not files_with('#include "engine/mate/', within="engine/formats/")
    assert not files_with('#include "engine/formats/', within="engine/mate/")


def test_the_search_sees_only_the_evaluator():
    assert not files_with(r'#include "nn/(?!evaluator\.h|logit_codes\.h)', within="mcts/")


def test_only_the_cudnn_back_end_needs_nvidias_headers():
    cuda_header = r"#include <cu(da|dnn|blas)"
    assert files_with(cuda_header)
    assert not files_with(cuda_header, outside="nn/backends/cudnn/")


def test_only_the_factory_chooses_a_back_end():
    assert not files_with('#include "nn/backends/', outside="nn/")


def test_libraries_leave_standard_output_alone():
    assert not files_with(r"std::cout|\bstdout\b|fmt::print|\bprintf\(", outside=("usi/", "cli/"))


def test_the_search_has_no_clock_and_no_files():
    assert not files_with(r"_clock\b|<[if]o?stream>|<filesystem>|spdlog", within="mcts/")
