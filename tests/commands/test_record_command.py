import gzip
import re
import shlex
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image

from neurotour.engine.animation import writing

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
    names = ["</script><b>", "東京", "$x^{$", "<!--", "{{ 1/0 }}"]
    rows = "".join(f"{name},{place},{place**2}\n" for place, name in enumerate(names))
    Path("城 & 'town'.csv").write_text(f"name,x,y\n{rows}", "utf-8")
    events = [word for name in names[:3] for word in ("--do", f"1:move:{name}:3,{len(name)}")]
    assert neurotour("record", "城 & 'town'.csv", "a.html", *SHORT, *events).status == 0
    text = Path("a.html").read_text("utf-8")
    tags = tags_of(text)
    assert "move </script><b> to 3,12; move 東京 to 3,2" in unescape(text)
    assert text.count("</script>") == 1 and "b" not in dict(tags)
    addresses = [given[name] for _, given in tags for name in ("src", "href") if name in given]
    assert addresses == ["data:,"] and not re.search(r"https?:|url\(", text)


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

    monkeypatch.setattr(writing, "Frame", interrupt)
    Path("a.gif").write_text("old")
    assert neurotour("record", "circle:5", "a.gif", *SHORT).status == 130
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize("line", ["record random:20 out.gif", "run random:40 --trace out.csv"])
def test_closing_the_terminal_leaves_no_part_of_a_file(close_terminal, tmp_path, line):
    assert close_terminal(*line.split(), "--net", "fuzzy", "--no-proof", once=rb"\d/\d") == 130
    assert not list(tmp_path.iterdir())
