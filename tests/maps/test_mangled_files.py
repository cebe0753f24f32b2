import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from neurotour.engine.errors import InputError

SAMPLES = [
    b"name;lat;lon\nA;1,5;2\nB c;14;3,5\nD;16;12\nE;7;17\n",
    b"Title\n1 A 0 0\n2 B c 90 0\n3 D 90 120\n4 E 5 5\n",
    b",A,B,C,D\nA,0,1,2,3\nB,1,0,4,5\nC,2,4,0,6\nD,3,5,6,0\n",
    b"TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 9 1\nEOF",
    b"DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
    b"EDGE_WEIGHT_SECTION\n1 2\n3\nDISPLAY_DATA_SECTION\n1 0 0\n2 3 4\n3 9 1\n",
]
SCRAPS = [*(bytes([byte]) for byte in b'\n\t ,;:."#-0(\x00\x1b\xff'), b"", b"nan", b"e300", b"EOF"]
edits = st.tuples(st.integers(0, 160), st.integers(0, 6), st.sampled_from(SCRAPS) | st.binary())


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.lists(edits, min_size=1, max_size=4))
def test_a_mangled_file_gives_a_usable_map_or_our_error(load, content, edits):
    for place, removed, inserted in edits:
        place %= len(content) + 1
        content = content[:place] + inserted + content[place + removed :]
    try:
        cities = load(content)
    except InputError as error:
        assert "map.csv" in str(error)
        assert str(error).isprintable()
    else:
        assert np.isfinite(cities.points).all()
        assert np.isfinite(cities.tour_length(np.arange(len(cities))))
