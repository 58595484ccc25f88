import re


def listed(tokin, *arguments):
    """The names of the commands under each heading."""
    done = tokin.run(*arguments)
    assert done.returncode == 0
    groups = re.findall(r"^(\S.*):\n((?:  .*\n)+)", done.stdout, re.MULTILINE)
    return {heading: re.findall(r"^  (.+?)  ", lines, re.MULTILINE) for heading, lines in groups}


def test_every_command_stands_under_one_heading_and_has_help(tokin):
    groups = listed(tokin, "--help")
    assert {"match", "agree"} <= set(groups["Strength"])
    names = [name for group in groups.values() for name in group]
    assert len(names) == len(set(names))
    for name in names:
        done = tokin.run(*name.split(), "--help")
        assert done.returncode == 0
        assert f"tokin {name}" in done.stdout


def test_a_first_word_lists_its_commands(tokin):
    assert list(listed(tokin, "book", "--help").values()) == [
        ["book build", "book deepen", "book merge", "book openings"]
    ]


def test_an_unknown_command_has_no_help(tokin):
    assert "is not a command" in tokin.error("nonsense", "--help")
