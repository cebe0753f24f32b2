import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.files.tours import read_tour
from neurotour.engine.reference.baselines import two_opt
from neurotour.engine.reference.optimum import find_optimum, unless_beaten

NAMES = ["Ayr", "Bude Bay", "Deal, Kent", "Ely"]
PLACES = [[0, 0], [0, 1], [1, 1], [1, 0]]


@pytest.fixture
def read(tmp_path):
    def read(text, names=NAMES):
        (tmp_path / "a.tour").write_text(text, encoding="utf-8")
        return read_tour(tmp_path / "a.tour", make_map(PLACES, names)).tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "4\n1\n3\n2\n",
        "4\n4\n1\n3\n2\n",
        "4\n3 0 2 1 \n",
        "3,0,2,1,3",
        "3.000e+00\n0.000e+00\n2.000e+00\n1.000e+00\n",
        "TOUR_SECTION\n3 0 2 1\n-1\nEOF",
        "Best tour of 4 cities\n4 1 3 2\n",
        "city\n4\n1\n3\n2\n",
        "Tour: Ely → Ayr → Deal, Kent → Bude Bay",
        'name\nELY\nAyr\n"Deal, Kent"\nBude Bay\nEly\n',
        "stop,number,name,distance to next\n1,4,Ely,1\n2,1,Ayr,1.4\n"
        '3,3,"Deal, Kent",1\n4,2,Bude Bay,1',
        "stop;node\n1;3\n2;0\n3;2\n4;1\n",
    ],
)
def test_tours_in_many_spellings(read, text):
    assert read(text) == [3, 0, 2, 1]


def test_cities_with_no_names_go_by_their_letters(read):
    assert read("D A C B", None) == [3, 0, 2, 1]


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("Ely\nAyr\nDael\nBude Bay", NAMES, "line 3: 'Dael' is not a city"),
        ("Ely, Ayr, Dael, Bude Bay", NAMES, "line 1: 'Dael' is not a city"),
        ("Ely\nAyr\nBude Bay", NAMES, "misses 'Deal, Kent'"),
        ("4\n1 2 3", NAMES, "misses city 4"),
        ("3\n0 1 2", NAMES, "line 1: this is a tour of 3 cities, but the map has 4"),
        ("5\n0 1 2\n3 4", NAMES, "line 1: this is a tour of 5 cities"),
        ("0 1 2 2", NAMES, "city 2 is visited twice"),
        ("A B A C", "ABAC", "several cities are called 'A'"),
    ],
)
def test_bad_tours(read, text, names, message):
    with pytest.raises(InputError, match=message):
        read(text, names)


def test_a_tour_beside_the_file_gives_way_to_a_proof_or_a_shorter_tour(tmp_path):
    cities = load_map("random:20")
    shortest, poor = find_optimum(cities).length, two_opt(cities, np.arange(20))
    assert cities.tour_length(poor) > shortest
    np.savetxt(tmp_path / "a.txt", cities.coordinates)
    np.savetxt(tmp_path / "a.opt.tour", poor + 1, "%d")
    cities = load_map(tmp_path / "a.txt")
    assert (find_optimum(cities).length, find_optimum(cities).origin) == (shortest, "proven")
    claimed = find_optimum(cities, most_cities=10)
    assert unless_beaten(claimed, [None, cities.tour_length(poor[::-1])]) is claimed
    assert unless_beaten(claimed, [shortest]) is None
    given = find_optimum(cities, claimed.length)
    assert unless_beaten(given, [shortest]) is given
