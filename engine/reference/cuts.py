"""Cutting planes: inequalities that every tour obeys and a given solution violates.

A solution is a symmetric n × n array of how much of each edge is used.
"""

from collections.abc import Iterator

import numpy as np

from neurotour.engine.arrays import Bools, Floats

Cut = tuple[Bools, int]
"""A set of edges as an n × n mask, and the most of them that a tour can use."""

SLACK = 1e-5


def violated_cuts(used: Floats) -> list[Cut]:
    """The subtour and blossom inequalities that are found violated; none for a tour."""
    groups = _components(used > SLACK)
    if len(groups) > 1:
        return [_subtour(group) for group in groups]
    return [*map(_subtour, _small_cuts(used)), *_blossoms(used)]


def _subtour(group: Bools) -> Cut:
    """The subtour elimination constraint: inside a group, a tour has fewer edges than cities."""
    smaller = group if 2 * group.sum() <= len(group) else ~group
    return np.outer(smaller, smaller), int(smaller.sum()) - 1


def _components(joined: Bools) -> Bools:
    """The connected components of a graph, each as a row that marks its cities."""
    labels = np.arange(len(joined))
    for a, b in np.argwhere(np.triu(joined)).tolist():
        labels[labels == labels[b]] = labels[a]
    return labels == np.unique(labels)[:, None]


def _small_cuts(used: Floats) -> Iterator[Bools]:
    """Groups that fewer than two edges leave, from the phases of Stoer and Wagner's minimum cut."""
    groups = _components(used > 1 - SLACK)
    weights = groups @ used @ groups.T
    while len(groups) > 1:
        attachment, previous, last = np.zeros(len(groups)), 0, 0
        for _ in range(len(groups) - 1):
            attachment += weights[last]
            attachment[last] = -np.inf
            previous, last = last, int(attachment.argmax())
        if attachment[last] < 2 - 100 * SLACK:
            yield groups[last].copy()
        groups[previous] |= groups[last]
        weights[previous] += weights[last]
        weights[:, previous] += weights[:, last]
        kept = np.arange(len(groups)) != last
        groups, weights = groups[kept], weights[kept][:, kept]


def _blossoms(used: Floats) -> Iterator[Cut]:
    """Violated blossom inequalities, each of a handle of cities and an odd number of teeth.

    Teeth are edges that leave the handle. A tour leaves any group an even number of times.
    """
    seen = set()
    for margin in (SLACK, 0.3):
        for handle in _components((used > margin) & (used < 1 - margin)):
            if handle.sum() < 3 or handle.tobytes() in seen:
                continue
            seen.add(handle.tobytes())
            teeth = (used > 0.5) & (handle[:, None] != handle)
            count = int(teeth.sum()) // 2
            edges, most = np.outer(handle, handle) | teeth, int(handle.sum()) + count // 2
            if count % 2 and used[edges].sum() / 2 > most + 100 * SLACK:
                yield edges, most
