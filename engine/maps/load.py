"""From a MAP argument to a map."""

from pathlib import Path

import numpy as np

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe


def load_map(source: str | Path) -> CityMap:
    """A generated map such as random:20, a file, or standard input for "-"."""
    if isinstance(source, str) and (recipe := Recipe.parse(source)):
        return recipe.make()
    return CityMap(Path(source).stem, np.loadtxt(source, delimiter=","), source=str(source))
