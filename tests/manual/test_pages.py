"""The manual is short, and whatever it names or links to exists."""

import json
import re
from importlib import import_module

import click
import pytest
from manual.pages import PAGES, ROOT, prose, quoted, read, section

from benchmarks import commands as timed_commands
from neurotour.engine.networks.registry import BUILT_IN as NETWORKS
from neurotour.tui.lessons.lesson import BUILT_IN as LESSONS
from neurotour.tui.lessons.lesson import STEP_KEYS
from neurotour.tui.main import COMMANDS, cli, main
from neurotour.tui.screens.help import KEYS
from screenshots.__main__ import SHOTS

MAX_WORDS, MAX_README_LINES = 13_000, 70
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def local_links(page):
    """Each link's file, and its anchor or ""."""
    for target in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_manual_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) <= MAX_WORDS
    assert len((ROOT / "README.md").read_text("utf-8").splitlines()) <= MAX_README_LINES


@each_page
def test_links_anchors_and_pictures_resolve(page):
    for path, anchor in local_links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in local_links(page)}
    patterns = ("docs/*.*", "docs/examples/*.py", "screenshots/*.png", "screenshots/*.gif")
    assert {path.resolve() for each in patterns for path in ROOT.glob(each)} <= linked
    assert {ROOT.resolve() / "screenshots" / f"{name}.png" for name in SHOTS} <= linked


@each_page
def test_the_options_modules_and_source_files_that_it_names_exist(page):
    commands = [cli.get_command(click.Context(cli), name) for name in COMMANDS]
    options = {"--help"} | {name for each in commands for p in each.params for name in p.opts}
    for name in quoted(prose(page)):
        if name.startswith("--"):
            assert name.split()[0] in options
        elif name.startswith("neurotour."):
            import_module(name)
        elif name.startswith(("engine/", "tui/", "tests/", "benchmarks/", ".ci/")):
            assert (ROOT / name).exists()


def test_the_table_of_keys_has_the_apps_keys_and_no_others():
    rows = re.findall(r"^\| `.*", section("app.md", "Keys"), re.MULTILINE)
    listed = {key for row in rows for key in quoted(row)} | {"?"}
    bindings = [{*each.key.split(","), *(each.key_display or "").split()} for each in KEYS]
    assert listed <= set().union(*bindings)
    assert all(keys & listed for keys in bindings)


def test_every_command_network_lesson_and_lesson_key_is_described():
    assert set(COMMANDS) <= set(quoted(prose(ROOT / "docs/commands.md")))
    assert {*LESSONS, *STEP_KEYS} <= set(quoted(prose(ROOT / "docs/teaching.md")))
    assert all(re.search(rf"`{name}`|## {name}\n", read("networks.md")) for name in NETWORKS)


def test_the_commands_with_timings_are_those_that_the_benchmark_runs():
    listed = re.findall(r"^\| `(.*)` \|", section("benchmarks.md", "Speed"), re.MULTILINE)
    assert listed == timed_commands.COMMANDS


def test_every_key_of_the_json_is_described(capsys, tmp_path):
    def printed(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    run = printed(f"run circle:5 --net kohonen --state --polish --route {tmp_path / 'route.csv'}")
    study = printed("batch circle:5 circle:6 --net kohonen,attention --runs 2")
    keys = {*run, *run["polished"], *study, *study["summary"][0], *study["study"][0]}
    keys |= {*study["differences"][0]}
    assert keys <= set(quoted(section("commands.md", "JSON")))
