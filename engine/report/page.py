"""Filling in a page's template."""

import math
import re
from base64 import b64encode
from functools import partial
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import counted, percent
from neurotour.engine.report import tables
from neurotour.engine.report.labels import key_to_labels
from neurotour.engine.report.source import network_sources
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.setup import Setup

Files = dict[str, bytes]
REMARKS = re.compile(r'("""[\s\S]*?"""|(?<= )# .*)')


def file_names(setup: Setup, prefix: str) -> list[str]:
    """Return the names of one run's pictures, and then of its tables."""
    parts = ["tour", setup.net.family.state_name, "energy"]
    return [f"{prefix}-{p}.png" for p in parts] + [f"{prefix}-{p}.csv" for p in ["cities", *parts]]


def render(template: Path, setup: Setup, files: Files | None = None, **content: object) -> bytes:
    """The page, with those of `files` that it shows or offers embedded."""
    network, files = setup.network, files or {}
    environment = Environment(
        loader=FileSystemLoader([Path(__file__).parent, template.parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embedded": lambda name: f"data:image/png;base64,{b64encode(files[name]).decode()}",
        "as_text": lambda name: f"data:text/csv;charset=utf-8,{quote(files[name], ',')}",
        "published": partial(tables.published, setup),
        "whole": "{:,.0f}".format,
        "counted": counted,
        "percent": lambda share, digits=1: percent(share, digits, unknown="–"),
        "figure": lambda number: "–" if number is None else _typeset(number, ".6g"),
        "code_and_remarks": REMARKS.split,
    }
    environment.globals |= {
        "files": files,
        "setup": setup,
        "settings": format_settings(network.changed),
        "key_to_labels": key_to_labels,
        "network": network,
        "family": network.family,
        "is_textbook": network.name in ("fuzzy", "hopfield"),
        "network_sources": network_sources,
        "version": version("neurotour"),
        "explain": explain,
        "file_names": file_names,
        "positions": tables.positions,
        "position_cells": _position_cells,
        "scaled_cells": _scaled_cells,
    }
    return environment.get_template(template.name).render(content).encode(errors="replace")


def _position_cells(places: Floats) -> list[list[str]]:
    """Coordinates, aligned on enough decimals to tell the places apart."""
    with np.errstate(all="ignore"):
        span = np.ptp(places, axis=0).max()
    if not (span > 1e-4 and np.abs(places).max() < 1e9):
        return [[f"{value:.8g}" for value in row] for row in places]
    whole = (places == places.round()).all(axis=0)
    decimals = np.where(whole, 0, max(2, 4 - math.ceil(math.log10(span))))
    formats = [f".{count}f" for count in decimals]
    return [list(map(_typeset, row, formats)) for row in places]


def _scaled_cells(values: Floats) -> tuple[int, list[list[tuple[str, int]]]]:
    """The power of ten that makes two decimals enough, then each value with a shade, 0 to 4."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    power = 0 if 0.1 <= largest < 10 else max(-300, math.floor(math.log10(largest)))

    def cell(value: float) -> tuple[str, int]:
        shade = round(min(value, largest) / largest * 4) if value > 0 else 0
        return _typeset(value / 10.0**power, ".2f"), shade

    return power, [list(map(cell, row)) for row in values.tolist()]


def _typeset(number: float, spec: str) -> str:
    return f"{number:z{spec}}".replace("-", "−")
