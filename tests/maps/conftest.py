import pytest

from neurotour.engine.files.load import load_map


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Load text or bytes as a file of that name would be."""
    folder = tmp_path_factory.mktemp("maps")

    def load(content, name="map.csv", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_map(path, **options)

    return load
