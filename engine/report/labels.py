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
MAX_LABELS, LABEL_LETTERS, WIDE_LABEL_LETTERS = 60, 14, 8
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
    names = cities.labels
    missing = fonts_for("".join(names))[1]
    labels = [_shortened(name, tail=False) for name in names]
    for attempt in ("keep the end", "add the number"):
        uses = Counter(label for label, _ in set(zip(labels, names, strict=True)))
        for city, name in enumerate(names):
            if missing.intersection(name):
                labels[city] = f"#{city + 1}"
            elif uses[labels[city]] > 1 and labels[city] != name:
                numbered = f"{name[:5]}… #{city + 1}"
                labels[city] = _shortened(name, True) if attempt == "keep the end" else numbered
    return labels


def key_to_labels(cities: CityMap) -> dict[str, str]:
    """The name behind each label that differs from it, if the map is small enough for labels."""
    labels = drawn_labels(cities) if len(cities) <= MAX_LABELS else []
    return {label: cities.label(i) for i, label in enumerate(labels) if label != cities.label(i)}


def _shortened(name: str, tail: bool) -> str:
    wide = any(east_asian_width(letter) == "W" for letter in name)
    room = WIDE_LABEL_LETTERS if wide else LABEL_LETTERS
    end = name[-room // 2 :] if tail else ""
    return name if len(name) <= room else f"{name[: room - 1 - len(end)].rstrip()}…{end}"
