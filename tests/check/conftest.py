import pytest
from setups import make_network
from students import MAP

from neurotour.engine.check.check import check_trace
from neurotour.engine.files.load import load_map


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    def run(text, net="fuzzy", source=MAP, settings=None, encoding="utf-8"):
        path = tmp_path_factory.mktemp("trace") / "trace.csv"
        path.write_text("\n".join(text) + "\n", encoding)
        return check_trace(make_network(load_map(source), net, settings), path, settings or ())

    return run
