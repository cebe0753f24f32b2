import gzip
import re
import shlex
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from unittest.mock import patch

import pytest
from PIL import Image

from neurotour.engine.animation import writing
from neurotour.engine.networks.registry import NETWORKS

SHORT = ("--net", "kohonen", "--set", "max_iterations=3")


def tags_of(text):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(text)
    return found


def test_a_gif_loops_and_rests_on_its_last_frame(neurotour):
    answer = neurotour("record", "circle:6", "ring.GIF", *SHORT)
    assert (answer.status, answer.err) == (0, "")
    assert answer.prose.startswith("Converged at iteration 3") and "Wrote ring.GIF." in answer.out
    with Image.open("ring.GIF") as image:
        assert (image.n_frames, image.info["loop"]) == (4, 0)
        image.seek(3)
        assert image.info["duration"] == 3000


def test_the_page_shows_the_run_that_its_command_repeats(neurotour):
    options = (*SHORT, "--seed", 4, "--do", "2:move:B:0.9,0.1", "--optimum", 2)
    neurotour("record", "random:7", "a.html.gz", *options)
    text = gzip.decompress(Path("a.html.gz").read_bytes()).decode()
    command = shlex.split(unescape(re.search("<code>(.*)</code>", text)[1]))
    result = neurotour(*command[1:], "--json").json
    assert result | {"seconds": 0} == neurotour("run", "random:7", *options, "--json").json | {
        "seconds": 0
    }
    assert f"length {result['length']:.6g}, gap {result['gap']:.1%}" in text
    assert "At 2: move B to 0.9,0.1" in text


@pytest.mark.filterwarnings("error")
def test_names_stay_text_and_the_page_asks_for_nothing(neurotour):
    names = ["</script><u>", "東京", "$x^{$", "<!--", "{{ 1/0 }}"]
    rows = "".join(f"{name},{place},{place**2}\n" for place, name in enumerate(names))
    Path("城 & 'town'.csv").write_text(f"name,x,y\n{rows}", "utf-8")
    events = [word for name in names[:3] for word in ("--do", f"1:move:{name}:3,{len(name)}")]
    assert neurotour("record", "城 & 'town'.csv", "a.html", *SHORT, *events).status == 0
    text = Path("a.html").read_text("utf-8")
    tags = tags_of(text)
    assert all(f"At 1: move {name} to 3," in unescape(text) for name in names[:3])
    assert text.count("</script>") == 1 and "u" not in dict(tags)
    addresses = [given[name] for _, given in tags for name in ("src", "href") if name in given]
    assert addresses == ["data:,"] and not re.search(r"https?:|url\(", text)


def test_the_page_names_what_was_changed_and_no_folder(neurotour, tmp_path_factory):
    private = tmp_path_factory.mktemp("private")
    (private / "towns.csv").write_text("0,0\n3,0\n3,4\n")
    (private / "mine.py").write_text(
        "from neurotour.engine.networks.kohonen import Kohonen\n"
        "class Mine(Kohonen):\n    name = 'my-recorded-ring'\n"
    )
    options = ("--plugin", private / "mine.py", "--net", "my-recorded-ring", *SHORT[2:])
    with patch.dict(NETWORKS):
        assert neurotour("record", private / "towns.csv", "a.html", *options).status == 0
    text = Path("a.html").read_text("utf-8")
    assert "private" not in text and "run towns.csv --plugin mine.py " in text
    assert "my-recorded-ring with max_iterations=3, seed 0" in text


def test_a_name_that_no_font_has_gets_a_key(neurotour):
    name = "\U0002fff0"  # no letter has this code
    Path("t.csv").write_text(f"name,x,y\nAsh,0,0\n{name},3,0\nElm,3,4\n", "utf-8")
    assert f"#2 {name}" in neurotour("record", "t.csv", "a.html", *SHORT).err
    assert f"#2</bdi></b> is <bdi>{name}" in Path("a.html").read_text("utf-8")


def test_it_reads_a_map_as_told(neurotour):
    Path("t.csv").write_bytes("7,Århus,56,10\n3,Oslo,60,11\n9,Riga,57,24\n".encode("cp865"))
    reading = ("--columns", "-,name,lat,lon", "--encoding", "cp865")
    neurotour("record", "t.csv", "a.html", *SHORT, *reading, "--do", "1:move:Århus:55,9")
    assert " km" in Path("a.html").read_text("utf-8")


def test_a_beaten_optimum_draws_a_warning(neurotour):
    assert (
        "beats the given" in neurotour("record", "circle:5", "a.gif", *SHORT, "--optimum", 99).err
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["circle:5", "a.mp4"], ".gif or .html"),
        (["circle:5", "-"], ".gif or .html"),
        (["circle:5", "nowhere/a.gif"], "no folder"),
        (["map.gif", "map.gif"], "overwrite the input"),
        (["circle:5", "a.gif", "--do", "5:shake:2"], "at most 1"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(neurotour, arguments, cause):
    Path("map.gif").write_text("0 0\n0 1\n1 1\n")
    assert neurotour("record", *arguments).refused(cause)
    assert [path.read_text() for path in Path().iterdir()] == ["0 0\n0 1\n1 1\n"]


def test_an_interruption_leaves_the_old_file(neurotour, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(writing.Slide, "at", interrupt)
    Path("a.gif").write_text("old")
    assert neurotour("record", "circle:5", "a.gif", *SHORT).status == 130
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize("line", ["record random:20 out.gif", "run random:40 --trace out.csv"])
def test_closing_the_terminal_leaves_no_part_of_a_file(close_terminal, tmp_path, line):
    assert close_terminal(*line.split(), "--net", "fuzzy", "--no-proof", once=rb"\d/\d") == 130
    assert not list(tmp_path.iterdir())
