"""What was written against the latest release's program and Python package keeps working."""

import re
import shutil

import pytest
from releases import latest_release, missing_keys, play_on_a_server, python_results, words_of

pytestmark = pytest.mark.parametrize("release", [latest_release()], ids=str)

VALUES = {"N": "1", "N...": "1", "P": "0.1", "K=V": "K=V", "NAME=VALUE": "K=V"}


def test_every_flag_is_accepted(tokin, release):
    def word(flag, value, has_bare_switches):
        if not value or (value == "true|false" and has_bare_switches):
            return flag
        return f"{flag}={VALUES.get(value, value.split('|')[0])}"

    for command, flags in release.program["flags"].items():
        # --help ends the command only once all its flags are read.
        assert "--nonsense" in tokin.error(*command.split(), "--nonsense", "--help")
        for has_bare_switches in (False, True):
            done = tokin.run(*command.split(), *(word(*each, has_bare_switches) for each in flags.items()), "-h")
            assert done.returncode == 0, f"{command}: {done.stderr}"


def test_every_choice_of_a_flag_is_accepted(tokin, release):
    release.copy_files(".")
    # Of the commands that share a flag, the first stands for all.
    commands = {
        each: command for command, flags in reversed(release.program["flags"].items()) for each in flags.items()
    }
    for (flag, choices), command in commands.items():
        if "|" not in choices or choices == "true|false":
            continue
        example = release.program["examples"][command]
        refusal = tokin.error(*words_of(example, f"{flag}=nonsense"))
        assert "nonsense" in refusal
        for choice in choices.split("|"):
            # It may still fail, for want of a GPU or on a file of another format.
            assert tokin.run(*words_of(example, f"{flag}={choice}")).stderr != refusal.replace("nonsense", choice)


def test_every_example_prints_its_keys(tokin, release, tmp_path):
    for name in ("games.hcpe3", "game.csa", "network.onnx", "engine"):
        shutil.copy(release.folder / "files" / name, tmp_path)
    for name, example in release.program["examples"].items():
        assert missing_keys(tokin.json(*words_of(example)), release.program["keys"][name]) == [], name
    assert missing_keys(play_on_a_server(tokin.path), release.program["keys"]["connect"]) == []


def test_every_call_of_the_python_package_gives_its_fields(package, release):
    release.copy_files(".")
    released = release.read("python")
    for name, result in python_results(package, released["examples"]).items():
        assert missing_keys(result, released["keys"][name]) == [], name


def options_of(lines):
    """By name: the type, and the ends of the range or the choices."""
    options = {}
    for name, kind, rest in re.findall(r"^option name (\S+) type (\S+)(.*)", "\n".join(lines), re.MULTILINE):
        options[name] = (kind, ["true", "false"] if kind == "check" else re.findall(r" (?:min|max|var) (\S+)", rest))
    return options


def test_every_usi_option_is_offered_with_its_range_and_choices(tokin, release):
    offered = options_of(tokin.run(input="usi\n").stdout.splitlines())
    for name, (kind, values) in options_of(release.program["usi_options"]).items():
        assert offered[name][0] == kind, name
        if kind == "spin":
            (low, high), (released_low, released_high) = map(int, offered[name][1]), map(int, values)
            assert low <= released_low and released_high <= high, name
        else:
            assert set(values) <= set(offered[name][1]), name


def test_every_usi_option_is_set_without_complaint(tokin, release):
    def complaints(settings):
        return tokin.run(input="".join(f"setoption name {name} value {value}\n" for name, value in settings)).stdout

    assert "Nonsense" in complaints([("Nonsense", 1)]) and "MultiPV" in complaints([("MultiPV", -1)])
    lines = release.program["usi_options"]
    defaults = [re.match(r"option name (\S+) .*default (\S+)", line).groups() for line in lines]
    limits = [(name, value) for name, (_, values) in options_of(lines).items() for value in values]
    assert complaints(limits + defaults) == ""
