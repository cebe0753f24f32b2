"""Users' names in pictures: the fonts that can draw them, and labels that tell them apart."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from unicodedata import east_asian_width

from matplotlib.font_manager import FontEntry, findfont, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FaceFlags, FT2Font

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.runs.setup import Setup

USUAL_FONT = "DejaVu Sans"
MAX_LABELS = 60
SANS_SERIF = re.compile("sans|hei|gothic|pingfang", re.IGNORECASE)


def fonts_for(text: str) -> tuple[list[str], frozenset[str]]:
    """Return the font families that draw the text, and the letters that no installed font has."""
    usual = get_font(findfont(USUAL_FONT))
    return _fallbacks(frozenset(c for c in set(text) - {"\n"} if not usual.get_char_index(ord(c))))


@cache
def _fallbacks(missing: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Search the system afresh, since matplotlib's own list lacks any font installed after it."""
    families, offers = [USUAL_FONT], []
    for path in findSystemFonts() if missing else []:
        with suppress(OSError, RuntimeError):  # it is damaged, or only a bitmap
            font = FT2Font(path)
            # A last-resort font claims every letter, and draws boxes.
            if FaceFlags.COLOR not in font.face_flags and "Resort" not in font.family_name:
                plain = font.style_name == "Regular", bool(SANS_SERIF.search(font.family_name))
                offers.append(({c for c in missing if font.get_char_index(ord(c))}, plain, path))
    for letters, _, path in sorted(offers, key=lambda o: (len(o[0]), *o[1:]), reverse=True):
        if letters & missing:
            missing -= letters
            families.append(path)
            fontManager.ttflist += [FontEntry(path, name=path, weight=w) for w in (400, 700)]
    return families, missing


def names_in(setup: Setup) -> list[str]:
    """All that a user or a plug-in may have named, and a picture of the run may show."""
    net, cities = setup.net, setup.cities
    words = [net.name, net.title, net.energy_name, net.family.picture, *net.parameters()]
    return [*words, cities.name, *cities.labels]


def legible(text: str) -> str:
    """The text with a question mark for each letter that would be drawn as a box."""
    return text.translate(dict.fromkeys(map(ord, fonts_for(text)[1]), "?"))


def drawn_labels(cities: CityMap) -> list[str]:
    """Each city's name, shortened. Its number stands in where no font has the letters."""
    missing = fonts_for("".join(cities.labels))[1]
    short = {name: _shortened(name) for name in cities.labels}
    uses, labels = Counter(short.values()), []
    for number, name in enumerate(cities.labels, 1):
        if missing.intersection(name):
            labels.append(f"#{number}")
        else:
            labels.append(short[name] if uses[short[name]] == 1 else f"{name[:5]}… #{number}")
    return labels


def key_to_labels(cities: CityMap) -> dict[str, str]:
    """The name behind each label that differs from it, if the map is small enough for labels."""
    labels = drawn_labels(cities) if len(cities) <= MAX_LABELS else []
    return {label: cities.label(i) for i, label in enumerate(labels) if label != cities.label(i)}


def _shortened(name: str) -> str:
    """Cut a long name in the middle, since names that begin alike often differ at the end."""
    wide = any(east_asian_width(letter) == "W" for letter in name)
    head, tail = (4, 3) if wide else (8, 5)
    return name if len(name) <= head + 1 + tail else f"{name[:head].strip()}…{name[-tail:].strip()}"
