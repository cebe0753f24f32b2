"""Inequalities that every tour obeys and a given solution breaks.

A solution is a symmetric n × n array of how much of each edge is used.
"""

from collections.abc import Iterator

import numpy as np

from neurotour.engine.arrays import Bools, Floats

Cut = tuple[Bools, int]
"""A set of edges as an n × n mask, and the most of them that a tour can use."""

SLACK = 1e-5


def broken_cuts(used: Floats) -> list[Cut]:
    """Subtour cuts and blossoms; none for a tour."""
    groups = _components(used > SLACK)
    if len(groups) > 1:
        return [_subtour(group) for group in groups]
    return [*map(_subtour, _loosely_tied(used)), *_blossoms(used)]


def _subtour(group: Bools) -> Cut:
    """A tour has fewer edges than cities inside any group."""
    smaller = group if 2 * group.sum() <= len(group) else ~group
    return np.outer(smaller, smaller), int(smaller.sum()) - 1


def _components(joined: Bools) -> Bools:
    """A row per connected group of cities."""
    labels = np.arange(len(joined))
    for a, b in np.argwhere(np.triu(joined)).tolist():
        labels[labels == labels[b]] = labels[a]
    return labels == np.unique(labels)[:, None]


def _loosely_tied(used: Floats) -> Iterator[Bools]:
    """Groups that fewer than two edges leave, from the phases of Stoer and Wagner's minimum cut."""
    groups = _components(used > 1 - SLACK)
    ties = groups @ used @ groups.T
    while len(groups) > 1:
        pull, previous, last = np.zeros(len(groups)), 0, 0
        for _ in range(len(groups) - 1):
            pull += ties[last]
            pull[last] = -np.inf
            previous, last = last, int(pull.argmax())
        if pull[last] < 2 - 100 * SLACK:
            yield groups[last].copy()
        groups[previous] |= groups[last]
        ties[previous] += ties[last]
        ties[:, previous] += ties[:, last]
        kept = np.arange(len(groups)) != last
        groups, ties = groups[kept], ties[kept][:, kept]


def _blossoms(used: Floats) -> Iterator[Cut]:
    """A tour leaves a group an even number of times, so an odd set of exits limits it."""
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
