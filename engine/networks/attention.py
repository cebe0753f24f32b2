"""A small trained transformer that builds a tour one city at a time.

It is in the line of Kool, van Hoof and Welling's Attention Model. As in BQ-NCO and LEHD, each step
reads what is left of the problem afresh: the current city, the city to end at, and a window of
unvisited ones. `benchmarks/train.py` makes its weights.
"""

from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints, Points
from neurotour.engine.errors import InputError
from neurotour.engine.networks.construction import Construction, PathState, softmax
from neurotour.engine.networks.parameters import Whole

Singles = NDArray[np.float32]
Weights = dict[str, Singles]

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")
NEAR, FAR = 16, 22  # how many of the nearest unvisited cities are in a window, and of others
HORIZON = 256  # the window is drawn from this many nearest unvisited cities
CURRENT, END, CANDIDATES = 0, 1, np.s_[2:]  # the indices of the tokens in a window
TOKENS, FEATURES = 2 + NEAR + FAR, 16
MAX_DISTANCE = 100  # in radii of the near cities; any city farther off is seen as this far
LAST_STAGE = 3
TINY = 1e-12  # stands in for a distance of zero, where cities coincide


class Window(NamedTuple):
    """The tokens that the network reads in one step. Each array has a row for each tour."""

    cities: Ints
    """Each token's city: the current one, the one to end at, and then the candidates."""
    features: Singles
    """The numbers that describe each token. The first two are its position."""


@cache
def load_stages(path: Path = WEIGHTS_FILE) -> list[Weights]:
    """The weights at each stage of a training run. Each array in the file has a row per stage."""
    with np.load(path) as file:
        arrays = {name: file[name].astype(np.float32) for name in file.files}
    return [dict(zip(arrays, stage, strict=True)) for stage in zip(*arrays.values(), strict=True)]


def make_window(points: Points, unvisited: Bools, current: Ints, end: Ints) -> Window:
    """The windows of several tours, which all have the same number of cities left to visit.

    `unvisited` has a row for each tour. So has `points`, unless the tours share one map.
    """
    rows, points = np.arange(len(current))[:, None], np.broadcast_to(points, unvisited.shape)
    nearest = nearest_unvisited(points, unvisited, current)
    cities = np.column_stack([current, end, nearest])

    # Points are complex numbers. Shift, turn and scale them so that the current city is the
    # origin, the end lies along x, and the near cities lie within 1.
    z = points[rows, cities] - points[rows, current[:, None]]
    radius = abs(z[:, CANDIDATES][:, :NEAR]).max(axis=1, keepdims=True)
    z *= np.exp(-1j * np.angle(z[:, [END]])) / (radius + TINY)
    direction = z / (abs(z) + TINY)
    z = direction * np.minimum(abs(z), MAX_DISTANCE)
    position = direction * np.arcsinh(abs(z))  # far cities are drawn in by a logarithm

    tokens, group = spread_tokens(position)
    members = (group[:, None, :] == np.arange(tokens.shape[1])[:, None]).astype(np.float64)
    count = members.sum(axis=-1)
    centre = np.einsum("btc,bc->bt", members, position) / count
    z, direction, position = z[rows, tokens], direction[rows, tokens], position[rows, tokens]
    apart = np.sort(abs(position[:, :, None] - position[:, None, :]), axis=-1)
    features = [  # the weights were trained on exactly these, constants and all
        position.real,
        position.imag,
        direction.real,
        direction.imag,
        abs(position),
        np.log(abs(position) + 0.02),
        abs(position - position[:, [END]]),
        np.arcsinh(abs(z - z[:, [END]]) - abs(z[:, [END]])),  # how much farther from the end
        np.log(apart[..., 1] + 0.02),  # to the nearest other token
        np.log(apart[..., 2] + 0.02),  # and to the second nearest
        np.log(count),  # the cities that it stands for
        4 * (centre - position).real,  # and where they lie
        4 * (centre - position).imag,
        tokens == CURRENT,
        tokens == END,
        np.full(tokens.shape, nearest.shape[1] / HORIZON),
    ]
    return Window(cities[rows, tokens], np.stack(features, axis=-1, dtype=np.float32))


def nearest_unvisited(points: Points, unvisited: Bools, current: Ints) -> Ints:
    """For each tour, the unvisited cities within the horizon, nearest first."""
    found = []
    for places, left, here in zip(points, unvisited, current, strict=True):
        cities = np.flatnonzero(left)
        distances = abs(places[cities] - places[here])
        within = np.argpartition(distances, min(HORIZON, len(cities)) - 1)[:HORIZON]
        found.append(cities[within[np.lexsort((within, distances[within]))]])
    return np.array(found)


def spread_tokens(position: Points) -> tuple[Ints, Ints]:
    """The indices of the cities that become tokens, and for every city the token nearest to it.

    After the current city, the end and the near cities, each new token is the city farthest from
    all tokens so far. So a lone city that was left behind is seen for as long as possible.
    """
    rows, fixed = np.arange(len(position)), CANDIDATES.start + NEAR
    size = min(TOKENS, position.shape[1])
    tokens = np.tile(np.arange(size), (len(rows), 1))
    distances = abs(position[:, :fixed, None] - position[:, None, :])
    group, gap = distances.argmin(axis=1), distances.min(axis=1)
    gap[:, :fixed] = -1  # so that no city is taken twice
    for token in range(fixed, size):
        tokens[:, token] = farthest = gap.argmax(axis=1)
        distance = abs(position - position[rows, farthest, None])
        group[distance < gap] = token
        gap = np.minimum(gap, distance)
        gap[rows, farthest] = -1
    group[rows[:, None], tokens] = np.arange(size)
    return tokens, group


def forward(weights: Weights, features: Singles) -> tuple[Floats, list[Singles]]:
    """Each candidate's score, and each layer's attention weights by tour, head, query and key."""
    w, (tours, tokens, _) = weights, features.shape
    position = features[..., 0] + 1j * features[..., 1]
    distance = abs(position[:, None, :, None] - position[:, None, None, :])
    log_distance = np.log(distance + 0.05)
    x, attentions = features @ w["embed"] + w["embed_bias"], []
    for layer, slopes in enumerate(w["slopes"][..., None, None]):
        projected = normalised(x) @ w["query_key_value"][layer]
        heads = projected.reshape(tours, tokens, 3, len(slopes), -1)
        query, key, value = heads.transpose(2, 0, 3, 1, 4)
        attention = softmax(query @ key.mT / key.shape[-1] ** 0.5 - slopes * log_distance)
        x = x + (attention @ value).swapaxes(1, 2).reshape(x.shape) @ w["mix"][layer]
        hidden = np.maximum(normalised(x) @ w["expand"][layer] + w["expand_bias"][layer], 0)
        x = x + hidden**2 @ w["contract"][layer]
        attentions.append(attention)
    return (normalised(x) @ w["score"])[:, CANDIDATES].astype(np.float64), attentions


def normalised(x: Singles) -> Singles:
    """Each token's vector, shifted and scaled to a mean of 0 and a variance of 1."""
    x = x - x.sum(axis=-1, keepdims=True) / x.shape[-1]
    return x / np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)


class TopAttention(NamedTuple):
    """What one city attends to most. The arrays are by layer and by head."""

    query: int
    cities: Ints
    weights: Floats


class Attention(Construction):
    name = "attention"
    title = "A trained transformer"
    about = (
        "It reads a window of unvisited cities, and a softmax says how likely each is to be next. "
        "Its weights were learned from short tours of other maps; nothing is searched or repaired."
    )
    equations = (
        "x(c) = W · features(c),  for each city c in the window; d is a distance in it",
        "a(c,b) = softmax over b of (query(c) · key(b) / √k − slope · log d(c,b))",
        "x(c) ← x(c) + Σb a(c,b) · value(b);  x(c) ← x(c) + MLP(x(c)),  in each layer",
        "p(c) = softmax over c of (w · x(c) / temperature);  at 0, the largest wins",
    )
    equation_terms = {
        "features": ("features(c)",),
        "attention": ("a(c,b)", "query(c) · key(b) / √k"),
        "distance": ("− slope · log d(c,b)",),
        "choice": ("p(c) = softmax over c of (w · x(c) / temperature)",),
    }
    most_cities = 20_000
    max_candidates = NEAR + FAR
    weights_file: ClassVar[Path] = WEIGHTS_FILE
    """A plug-in may name another, made by the same training script."""

    training = Whole(LAST_STAGE, "stage of training: 0 is untrained", 0, LAST_STAGE)

    def prepare(self) -> None:
        super().prepare()
        try:
            self.weights = load_stages(self.weights_file)[self.training]
        except (OSError, ValueError, IndexError) as error:
            raise InputError(f"Cannot load {self.weights_file}: {error}") from error
        self.layers = len(self.weights["slopes"])

    def scores(self, free: Bools, current: int, end: int) -> tuple[Ints, Floats]:
        window = make_window(self.places, free[None], np.array([current]), np.array([end]))
        scores, _ = forward(self.weights, window.features)
        return window.cities[0, CANDIDATES], scores[0]

    def top_attention(self, state: PathState, city: int, stop: int) -> TopAttention | None:
        """This city's attention at a stop or, if it was not in the window, the current city's.

        None if the network did not choose that stop, or would no longer choose it in that way.
        """
        free = self.free_cities(state, min(stop, state.filled))
        if not (0 < stop <= state.filled and free.any()):
            return None
        window = make_window(self.places, free[None], state.path[[stop - 1]], state.path[:1])
        scores, attentions = forward(self.weights, window.features)
        cities, then, now = window.cities[0], state.choices(stop), self.probabilities(scores[0])
        recorded = [then.get(each, -1) for each in cities[CANDIDATES]]
        if len(then) != len(now) or not np.allclose(recorded, now, rtol=1e-3, atol=1e-30):
            return None
        token = cities.tolist().index(city) if city in cities else CURRENT
        rows = np.array(attentions)[:, 0, :, token]
        return TopAttention(int(cities[token]), cities[rows.argmax(axis=-1)], rows.max(axis=-1))
