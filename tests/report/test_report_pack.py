"""The report and the export, read back as a user would and replayed through the command line."""

import ast
import base64
import csv
import html
import inspect
import io
import json
import re
import shlex
from contextlib import contextmanager, redirect_stdout
from types import SimpleNamespace
from urllib.request import urlopen

import numpy as np
import pytest
from setups import make_network, run_of, setup_of

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.networks import fuzzy
from neurotour.engine.networks.grid import readout, weights
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.optimum import Optimum, find_optimum
from neurotour.engine.report import pack, pictures
from neurotour.engine.report.pack import export_run
from neurotour.engine.report.source import network_sources
from neurotour.engine.report.study import Study, compare
from neurotour.engine.runs.run import Run
from neurotour.engine.runs.setup import Setup, Start
from neurotour.tui.main import main

NAMES = ["<script>alert(1)</script>", "=1+1", r"$\frac$", "東京", "Tom & {{ 7 * 7 }}", "Zürich"]


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", "", markup)).split())


def section(page, name):
    return re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0]


def figures(markup):
    return {text(key): text(value) for key, value in re.findall("<dt>(.*?)</dt><dd>(.*?)<", markup)}


def commands(markup):
    return [html.unescape(each) for each in re.findall('<pre class="command">(.*?)<', markup)]


def replay(command, *options):
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*shlex.split(command)[1:], "--json", *options]) == 0
    return json.loads(printed.getvalue())


def rows(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def small_pack(folder, cities=None, net="kohonen", **options):
    page = pack.write_pack(folder, cities or load_map("random:6"), net, runs=2, **options)
    return page.read_text("utf-8")


@pytest.fixture
def no_drawing(monkeypatch):
    """Rendering is most of the time, and these tests are not about it."""
    monkeypatch.setattr(pictures, "png", lambda figure: b"picture")


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    quick = {"step": "5", "max_iterations": "800"}
    page = pack.write_pack(folder, settings=quick, seed=3, runs=5)
    return folder, page.read_text("utf-8")


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_each_runs_command_gives_its_figures_and_files(assignment, number):
    folder, page = assignment
    shown = section(page, f"run-{number}")
    run = replay(*commands(shown), "--state")
    assert run["map"].startswith("circle:20" if number <= 2 else "random:20")
    assert figures(shown) == {
        "Iterations": f"{run['iterations']:,}",
        "Tour length": f"{run['length']:.6g}",
        "Optimum, proven": f"{run['optimum']:.6g}",
        "Gap": f"{run['gap']:.2%}",
        "Energy": f"{run['energy']:.6g}".replace("-", "−"),
    }
    assert f'class="badge {run["outcome"]}"' in shown
    assert " → ".join(chr(64 + city) for city in run["tour"]) in text(shown)
    assert " ".join(f"{a:z.2f}" for a in run["state"][7]) in text(
        shown.replace("</td>", " ").replace("−", "-")
    )
    table = {
        part: rows(folder / f"run-{number}-{part}.csv")[1:]
        for part in ("cities", "tour", "activations", "energy")
    }
    assert [list(map(float, row[1:])) for row in table["activations"]] == run["state"]
    assert [int(row[1]) for row in table["tour"]] == run["tour"]
    assert sum(float(row[3]) for row in table["tour"]) == pytest.approx(run["length"])
    assert [int(row[0]) for row in table["energy"]] == list(range(run["iterations"] + 1))
    assert float(table["energy"][-1][1]) == run["energy"]
    places = [list(map(float, row[2:])) for row in table["cities"]]
    assert places == load_map(run["map"]).coordinates.tolist()


@pytest.mark.parametrize("name", ["ambiguous", "better"])
def test_the_batch_commands_give_the_tables(assignment, name):
    shown = section(assignment[1], name)
    found = [row for each in commands(shown) for row in replay(each, "--jobs", "1")["summary"]]
    table = re.findall(r"<tr(?: class=\"base\")?><td>.*?</tr>", shown, re.DOTALL)
    assert len(found) == len(table) >= 4
    for summary, row in zip(found, table, strict=True):
        _, converged, diverged, ambiguous, _, median, _, tours, _, gap = text(row).split()
        outcomes = [f"{summary[each] / 5:.0%}" for each in ("converged", "diverged", "ambiguous")]
        assert [converged, diverged, ambiguous] == outcomes
        assert (median, int(tours)) == (f"{summary['median_iterations']:,.0f}", summary["tours"])
        assert gap == ("–" if summary["mean_gap"] is None else f"{summary['mean_gap']:.2%}")


def test_the_findings_quote_the_measurements(assignment):
    folder, page = assignment
    findings = text(section(page, "findings"))
    headings, *summaries = rows(folder / "summary.csv")
    for maps in ("Circle", "Random cities"):
        own = [dict(zip(headings, row, strict=True)) for row in summaries if row[0] == maps]
        base, lower, tuned = own[0], own[1], own[-1]
        assert "threshold=0.6" in lower["settings"]
        assert (
            f"{maps}. {base['ambiguous']} of 5 runs at threshold 0.8, "
            f"and {lower['ambiguous']} at threshold 0.6."
        ) in findings
    assert f"rises from {base['converged']} to {tuned['converged']} with fuzzy-tuned." in findings


def test_fewer_iterations_count_as_an_improvement(tmp_path, no_drawing):
    def medians(step):
        batch = replay(f"neurotour batch circle:8 --runs 6 --jobs 1 --set step={step} {easy}")
        counts = [run["iterations"] for run in batch["runs"] if run["outcome"] == "converged"]
        return f"{np.median(counts):,.0f}"

    easy, settings = "--set threshold=0.6", {"threshold": 0.6}
    page = pack.write_pack(tmp_path, load_map("circle:8"), "fuzzy", settings, runs=6)
    findings = text(section(page.read_text("utf-8"), "findings"))
    assert f"iterations needed fall from {medians(1)} to {medians(3)} with step=3" in findings
    assert "step=30" not in findings


def test_a_gain_counts_only_beyond_chance_and_at_no_cost():
    def trial(lengths, iterations=100):
        runs = [SimpleNamespace(length=each, gap=None) for each in lengths]
        summary = SimpleNamespace(runs=40, share=lambda _: len(runs) / 40)
        return SimpleNamespace(results=runs, summary=summary, iterations_to_converge=iterations)

    base = trial([9, 11] * 20)
    assert compare(trial([8.9, 10.9] * 20, 90), base) == (0, 0, 0)
    assert compare(trial([8, 10] * 20, 300), base).improves("length")
    assert not compare(trial([8, 10] * 5), base).improves("length")
    assert compare(trial([9, 11] * 20, 30), base).improves("iterations")
    assert not compare(trial([10, 12] * 20, 30), base).improves("iterations")


@pytest.mark.parametrize("net", ["fuzzy", "hopfield"])
def test_the_weight_table_is_the_assignments(tmp_path, no_drawing, net):
    page = export_run(Setup.of(load_map("random:20"), net), 1, tmp_path, None).read_text("utf-8")
    table = re.search('class="plain weights".*?</table>', page, re.DOTALL)[0]
    values = [text(each) for each in re.findall('<td class="number">(.*?)</td>', table)]
    assert (
        values
        == {
            "fuzzy": ["−0.0975", "−0.0475", "−0.0475", "0.0025 − 0.05 d(x,y)", "0.0025"],
            "hopfield": ["−200", "−1200", "−1200", "−200 − 500 d(x,y)", "−200"],
        }[net]
    )
    start = "between 0 and 1e-10" if net == "fuzzy" else "within 0.1 u0 of"
    assert f"starts at a random value {start}" in text(page)


def test_ambiguity_is_explained_with_a_run_that_shows_it(assignment):
    why = text(section(assignment[1], "why"))
    reason = re.search(r"Run 4 is an example\. (.*?)\. ", why)[1]
    assert reason in text(section(assignment[1], "run-4"))


def test_the_page_stands_alone_and_its_pictures_are_beside_it(assignment):
    folder, page = assignment
    embedded = [base64.b64decode(each) for each in re.findall('base64,(.*?)"', page)]
    assert sorted(embedded) == sorted(path.read_bytes() for path in folder.glob("*.png"))
    assert len(embedded) == 13
    assert all(picture.startswith(b"\x89PNG") for picture in embedded)
    for target in re.findall('(?:href|src)="(?!data:)(.*?)"', page):
        assert target.startswith("#") and f'id="{target[1:]}"' in page


def test_the_page_holds_each_of_its_tables(assignment):
    folder, page = assignment
    links = re.findall('href="(.*?)" download="(.*?)"', page)
    held = {name: urlopen(html.unescape(address)).read() for address, name in links}
    assert len(held) == 18
    assert held == {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def test_a_table_too_large_for_the_page_is_named_and_not_linked(tmp_path, no_drawing):
    setup = Setup.of(load_map("random:300"), "softassign")
    page = export_run(setup, 0, tmp_path, None).read_text("utf-8")
    assert 'download="run-cities.csv"' in page and 'download="run-activations.csv"' not in page
    assert re.search(r"run-activations.csv \(\S+ MB, only in the report’s folder\)", page)


@pytest.mark.parametrize(
    ("name", "here", "shown"),
    [
        ("my towns.csv", "private", "'maps/my towns.csv'"),
        ("my towns.csv", "elsewhere", "'my towns.csv'"),
        ("random:5", "elsewhere", "./random:5"),
    ],
)
def test_no_absolute_path_is_published(tmp_path, no_drawing, monkeypatch, name, here, shown):
    maps, folder = tmp_path / "private" / "maps", tmp_path / "pack"
    for each in (maps, tmp_path / "elsewhere"):
        each.mkdir(parents=True)
    (maps / name).write_text("0,0\n3,0\n3,4\n0,5\n")
    monkeypatch.chdir(tmp_path / here)
    page = small_pack(folder, load_map(maps / name))
    assert not any(b"private" in content for content in contents(folder).values())
    assert all(f" {shown} " in command for command in commands(page))
    monkeypatch.chdir(maps if here == "elsewhere" else ".")
    run = section(page, "run-1")
    assert f"{replay(*commands(run))['length']:.6g}" == figures(run)["Tour length"]


def test_an_export_hides_the_folders_of_its_start_and_its_saved_map(tmp_path, no_drawing):
    start = Start(np.zeros((3, 3)), str(tmp_path / "start.csv"))
    setup = Setup.of(make_map([[0, 0], [3, 0], [3, 4]]), "fuzzy", start=start)
    page = export_run(setup, 1, tmp_path / "pack", None).read_text("utf-8")
    assert commands(page) == [
        "neurotour watch map.csv --net fuzzy --seed 0 --init start.csv --at 1"
    ]
    assert 'download="map.csv"' in page


def test_the_source_holds_the_loop_the_equations_and_the_net_inputs_sum(assignment):
    shown = text(section(assignment[1], "source"))
    names = "prepare", "start", "update", "converged", "energy"
    parts = [Run.advance, weights.Weights._apply, *(getattr(fuzzy.Fuzzy, name) for name in names)]
    parts.append(weights.Weights.__init__)
    for part in (*parts, readout.centres_of_mass, readout.fuzzy_tour, readout.is_permutation):
        assert " ".join(inspect.getsource(part).split()) in shown
    assert not re.search("import |ClassVar|eventful|def input_terms|def shake|def clamp", shown)


@pytest.mark.parametrize("net", NETWORKS)
def test_every_listing_is_python_and_holds_the_update(net):
    sources = network_sources(make_network(load_map("random:6"), net))
    assert all(ast.parse(listing).body for listing in sources.values())
    shown = "\n".join(sources.values())
    assert inspect.getsource(NETWORKS[net].update).rstrip() in shown
    assert "def shake" not in shown
    assert shown.count("\n") < 300


def test_a_plug_in_is_listed_whole_with_what_it_inherits(tmp_path):
    class Twice(fuzzy.Fuzzy):
        plugin = str(tmp_path / "twice.py")

        def update(self, stack, iteration):
            super().update(stack, iteration)

    (tmp_path / "twice.py").write_text("# the whole file\n")
    sources = network_sources(Twice(load_map("random:6")))
    assert next(iter(sources.items())) == ("twice.py", "# the whole file\n")
    assert inspect.getsource(fuzzy.Fuzzy.update) in sources["networks/fuzzy.py"]


@pytest.mark.parametrize("net", NETWORKS)
def test_every_network_has_a_report(tmp_path, no_drawing, net):
    settings = {"max_iterations": 300} if net == "fuzzy" else {}
    shown = section(small_pack(tmp_path, net=net, settings=settings, optimum=1.5), "run-2")
    run = replay(*commands(shown))
    assert (run["net"], run["seed"], run["optimum"]) == (net, 1, 1.5)
    assert figures(shown)["Gap"] == ("–" if run["gap"] is None else f"{run['gap']:.2%}")


def test_names_stay_text_and_an_unsaved_map_replays(tmp_path, monkeypatch):
    cities = make_map(np.random.default_rng(1).random((6, 2)), NAMES, name="<b>mine")
    network, folder = make_network(cities, "fuzzy", {"step": 3}), tmp_path / "it's here"
    page = export_run(setup_of(network, 4), MAX_ITERATIONS, folder, find_optimum(cities)).read_text(
        "utf-8"
    )
    assert "<script" not in page
    assert "<b>mine" not in page
    assert all(name in text(section(page, "run")) for name in NAMES)
    written = [row[1] for row in rows(folder / "run-cities.csv")[1:]]
    assert written == [f"'{name}" if name == "=1+1" else name for name in NAMES]
    monkeypatch.chdir(folder)
    assert replay(*commands(page))["length"] == run_of(network, 4).finish().length


def test_an_unfinished_run_says_so_and_shows_its_tiny_values(tmp_path, no_drawing):
    network = make_network(load_map("random:6"), "fuzzy")
    page = export_run(setup_of(network, 2), 7, tmp_path, Optimum(2, None, "given")).read_text(
        "utf-8"
    )
    run = run_of(network, 2)
    run.advance(7)
    assert 'class="badge unfinished"' in page
    assert figures(page)["Iterations"] == "7"
    assert commands(page) == ["neurotour watch random:6 --net fuzzy --seed 2 --at 7 --optimum 2"]
    assert "In units of 10<sup>−11</sup>" in page
    state = [list(map(float, row[1:])) for row in rows(tmp_path / "run-activations.csv")[1:]]
    assert state == run.snapshot().output.tolist()


@pytest.mark.parametrize(("net", "settings"), [("fuzzy", {"step": 1000}), ("kohonen", {"phi": 10})])
def test_a_diverged_run_is_drawn_with_no_tour(tmp_path, net, settings):
    network = make_network(load_map("random:6"), net, settings)
    page = export_run(setup_of(network, 0), MAX_ITERATIONS, tmp_path, None).read_text("utf-8")
    assert 'class="badge diverged"' in page
    assert figures(page)["Tour length"] == "–"


def test_existing_files_are_refused_before_the_work(tmp_path, monkeypatch, capsys):
    (tmp_path / "run-3-tour.csv").write_text("mine")
    monkeypatch.setattr(pack, "find_optimum", lambda *_: pytest.fail("the work began"))
    assert main(["report", str(tmp_path)]) == 2
    assert "already holds run-3-tour.csv" in capsys.readouterr().err
    assert contents(tmp_path) == {"run-3-tour.csv": b"mine"}


def test_an_export_never_overwrites(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        export_run(Setup.of(load_map("random:6")), 1, tmp_path, None)
    assert contents(tmp_path) == {"index.html": b"mine"}


def test_force_replaces_only_the_reports_own_files(tmp_path, no_drawing):
    (tmp_path / "index.html").write_text("old")
    (tmp_path / "notes.txt").write_text("mine")
    options = shlex.split("--map random:6 --net kohonen --runs 1 --force")
    assert main(["report", str(tmp_path), *options]) == 0
    assert (tmp_path / "index.html").read_text("utf-8").startswith("<!doctype html>")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("fault", [InputError("The disk is full."), KeyboardInterrupt()])
def test_a_failed_write_changes_nothing(tmp_path, no_drawing, monkeypatch, fault):
    small_pack(tmp_path)
    before, whole_file = contents(tmp_path), pack.whole_file

    @contextmanager
    def failing(path):
        with whole_file(path) as file:
            if path.name == "summary.csv":
                raise fault
            yield file

    monkeypatch.setattr(pack, "whole_file", failing)
    for folder in (tmp_path, tmp_path / "new" / "pack"):
        with pytest.raises(type(fault)):
            small_pack(folder, seed=9, overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "options", ["--net nope", "--set step=-1", "--optimum 3", "--runs 999999999", f"--seed {2**63}"]
)
def test_bad_options_leave_no_folder(tmp_path, options):
    assert main(["report", str(tmp_path / "pack"), *options.split()]) == 2
    assert not contents(tmp_path)


def test_a_family_may_name_any_pace_even_one_that_is_usually_zero(monkeypatch):
    monkeypatch.setattr(NETWORKS["hopfield"].family, "pace", "D")
    study = Study(
        "six", [cities := load_map("random:6")], Setup.of(cities, "hopfield", {"D": 0}), 2
    )
    assert [trial.network.D for trial in study.paces] == [0, 0.3, 3, 10]
