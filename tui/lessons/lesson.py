"""A lesson: a TOML file of set-ups and captions, checked in full before it starts."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from string import Template
from typing import Any

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.files.load import load_map
from neurotour.engine.files.text import read_text
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.registry import coursework_default
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.tui.scene import LABELS, PANELS, SWITCHES, term_switch

VERSION = 2
HOPFIELD_IN_VERSION_1 = {"dt": 1e-5, "max_iterations": 1000}
FOLDER = Path(__file__).parent
CLASSES = {
    "A class on grids": (
        "encoding",
        "valid-or-short",
        "attractors",
        "order",
        "read-out",
        "mending",
        "chaos",
    ),
    "A class on rings": ("one-update", "ring", "chase"),
    "A class on trained networks": ("attention",),
}
BUILT_IN = tuple(name for lessons in CLASSES.values() for name in lessons)
SHOWN = (*SWITCHES, "chart", "weights")
LESSON_KEYS = {"version": int, "title": str, "summary": str, "step": list}
# The keys of a step, with the type of each one's value.
READING_KEYS = {"columns": str, "encoding": str, "average": bool}
SETUP_KEYS = {"map": str, **READING_KEYS, "net": str, "seed": int, "set": dict}
PLAY_KEYS = {"do": list, "until": int | str, "pace": int | float, "race": str, "count": bool}
VIEW_KEYS = {"show": list, "term": str, "inspect": int | str}
TEXTS = {"ask": str, "caption": str, "result": str}
STEP_KEYS = {**SETUP_KEYS, **PLAY_KEYS, **VIEW_KEYS, **TEXTS}
FIGURES = ("iteration", "length", "gap", "energy")  # what a $name in a text can stand for


@dataclass(frozen=True)
class Step:
    """One slide: the part of a run from iteration `begins` to `until`, and how it is shown."""

    setup: Setup
    begins: int = 0
    until: int = MAX_ITERATIONS
    show: frozenset[str] = frozenset()
    pace: float | None = None
    neuron: tuple[int, ...] = ()
    rival: Setup | None = None
    count: bool = False
    ask: str = ""
    caption: str = ""
    result: str = ""
    settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: list[Step]

    def warnings(self) -> Iterator[str]:
        """Sentences about whatever the steps ask for that will have no effect."""
        for number, step in enumerate(self.steps, 1):
            for warning in _warnings(step):
                yield f"Step {number}: {warning}"


def lesson_path(name: str) -> Path:
    """The file of a built-in lesson, or `name` itself if it is a file."""
    if name.lower() in BUILT_IN and not Path(name).is_file():
        return FOLDER / f"{name.lower()}.toml"
    if "." not in name and not Path(name).exists():
        raise unknown_name("lesson", name, BUILT_IN)
    return Path(name)


def load_summary(name: str) -> tuple[str, str]:
    """A built-in lesson's title and summary. Its steps are not read, as they may not run here."""
    table = tomllib.loads(read_text(FOLDER / f"{name}.toml"))
    return table["title"], table["summary"]


def load_lesson(name: str) -> Lesson:
    path = lesson_path(name)
    text, where = read_text(path), str(path)
    try:
        table = tomllib.loads(text)
        if table.get("version") not in (1, VERSION):
            raise InputError(f"A lesson must begin with version = 1 or {VERSION}.")
        _check_keys(table, LESSON_KEYS)
        if not table.get("step"):
            raise InputError("A lesson needs at least one [[step]].")
        steps: list[Step] = []
        for number, entry in enumerate(table["step"], 1):
            where = f"{path}, step {number}"
            steps.append(_read_step(entry, steps[-1] if steps else None, path.parent))
        if table["version"] == 1:
            steps = list(map(_from_version_1, steps))
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{where}: {error}") from error
    return Lesson(table.get("title", path.stem), table.get("summary", ""), steps)


def _warnings(step: Step) -> Iterator[str]:
    from neurotour.tui.background import Proof
    from neurotour.tui.families import view_of

    text = Template(f"{step.ask} {step.caption} {step.result}")
    for name in text.get_identifiers():
        if name not in FIGURES:
            known = ", ".join(f"${each}" for each in FIGURES)
            yield f"${name} is shown as written, since it is none of {known}."
    view, proof = view_of(step.setup.network), Proof(step.setup.final_cities)
    for switch in sorted(step.show):
        if reason := view.why_not_shown(switch, Recording(step.setup), proof):
            yield reason
    for group in (LABELS, PANELS):
        if len(clash := sorted(step.show.intersection(group))) > 1:
            yield f"only one of {' and '.join(clash)} can be shown."


def _from_version_1(step: Step) -> Step:
    """In version 1, a line break in a text is a space, and hopfield has other defaults."""
    texts: dict[str, Any] = {name: " ".join(getattr(step, name).split()) for name in TEXTS}
    step, setup = replace(step, **texts), step.setup
    if setup.net.name != "hopfield":
        return step
    settings = {**HOPFIELD_IN_VERSION_1, **step.settings}
    migrated = Setup.of(setup.cities, "hopfield", settings, setup.seed)
    return replace(step, setup=migrated.with_events(setup.events))


def _check_keys(table: object, kinds: Mapping[str, Any]) -> None:
    if not isinstance(table, dict):
        raise InputError("Write each step under a [[step]] heading.")
    for name, value in table.items():
        if name not in kinds:
            raise unknown_name("key", name, kinds)
        if not isinstance(value, kinds[name]) or isinstance(value, bool) != (kinds[name] is bool):
            raise InputError(f"{value!r} is the wrong kind of value for {name}.")


def _read_step(entry: dict[str, Any], before: Step | None, folder: Path) -> Step:
    """A step that names no set-up carries on from where the one before it paused."""
    _check_keys(entry, STEP_KEYS)
    until = MAX_ITERATIONS if entry.get("until", "end") == "end" else entry["until"]
    if isinstance(until, str) or until < 0:
        raise InputError(f'until must be an iteration or "end", not {until!r}.')
    if not 1 <= entry.get("pace", 1) <= MAX_ITERATIONS:
        raise InputError(f"pace is in iterations a second, from 1 to {MAX_ITERATIONS:,}.")
    if "race" in entry and entry.get("count"):
        raise InputError("A step can race or count, but not both.")
    if before and not entry.keys() & SETUP_KEYS:
        step = Step(before.setup, min(before.until, until), settings=before.settings)
    else:
        step = _read_setup(entry, before, folder)
    if entry.get("do"):
        # The step must begin before its first new event, or that would never be seen.
        setup = step.setup.with_events(map(str, entry["do"]))
        first = next(new for old, new in zip_longest(step.setup.events, setup.events) if old != new)
        step = replace(step, setup=setup, begins=max(0, min(step.begins, first.iteration - 1)))
    show, neuron = _read_view(entry, step.setup)
    rival = step.setup.for_network(entry["race"]) if "race" in entry else None
    given: dict[str, Any] = {name: entry[name] for name in ("pace", "count") if name in entry}
    given |= {name: entry.get(name, "").strip() for name in TEXTS}
    return replace(step, until=until, show=show, neuron=neuron, rival=rival, **given)


def _read_view(entry: dict[str, Any], setup: Setup) -> tuple[frozenset[str], tuple[int, ...]]:
    """The switches that a step turns on, and the neuron that it inspects."""
    from neurotour.tui.families import view_of

    network = setup.network
    show, view = list(entry.get("show", [])), view_of(network)
    for switch in show:
        if switch not in SHOWN:
            raise unknown_name("view", str(switch), SHOWN)
    if "term" in entry:
        if not network.equation_terms:
            raise InputError(f"The equations of {network.name} have no terms to light.")
        if entry["term"] not in network.equation_terms:
            raise unknown_name("term", entry["term"], network.equation_terms)
        show.append(term_switch(entry["term"]))
    if "weights" in show and not ("weights" in view.own_switches and "inspect" in entry):
        raise InputError("To show weights, name a neuron of a grid with inspect.")
    neuron = view.neuron_called(network, str(entry["inspect"])) if "inspect" in entry else ()
    return frozenset(show), neuron


def _read_setup(entry: dict[str, Any], before: Step | None, folder: Path) -> Step:
    reading = {name: entry[name] for name in READING_KEYS if name in entry}
    if reading and "map" not in entry:
        raise InputError(f"{next(iter(reading))} says how to read a file, so give map beside it.")
    if before and "map" not in entry:
        cities = before.setup.cities
    else:
        source = entry.get("map", "random:20")
        cities = load_map(source if Recipe.parse(source) else folder / source, **reading)
    net = entry.get("net", before.setup.net.name if before else coursework_default(cities))
    settings = entry.get("set", before.settings if before and "net" not in entry else {})
    seed = entry.get("seed", before.setup.seed if before else 0)
    return Step(Setup.of(cities, net, settings, seed), settings=settings)
