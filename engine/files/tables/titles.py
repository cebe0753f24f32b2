"""What the titles in a header mean."""

import re

from neurotour.engine.files.tables.rows import Row

TITLES = {
    "lat": (
        *("lat", "latitude", "lattitude", "latdd", "intptlat", "latitud", "latitudine"),
        *("breitengrad", "breite", "широта", "緯度", "纬度", "위도"),
    ),
    "lon": (
        *("lon", "lng", "long", "longitude", "longtitude", "londd", "longdd", "intptlong"),
        *("longitud", "longitudine", "längengrad", "länge", "долгота"),
        *("経度", "经度", "경도"),
    ),
    "x": ("x", "xcoord", "xcoordinate", "xpos", "easting"),
    "y": ("y", "ycoord", "ycoordinate", "ypos", "northing"),
    "z": ("z",),
    "ns": ("ns",),
    "ew": ("ew",),
    "hemisphere": ("hemisphere", "hemispheres", "hemi", "hem", "hemisferio", "halbkugel"),
    "minutes": ("min", "mins", "minute", "minutes", "minuten", "minutos"),
    "name": ("name", "city", "label", "town", "place", "location", "stadt", "ort", "nom", "ville"),
    "id": ("id", "number", "no", "nr", "node", "index"),
    "from": ("from", "source", "origin", "src", "start", "von"),
    "to": ("to", "target", "destination", "dest", "dst", "end", "nach"),
    "distance": ("distance", "dist", "km", "miles", "length", "entfernung"),
}
ALSO_SIZES = {"breite", "länge"}  # width and length
GLOBE, PLANE, ENDS = ("lat", "lon"), ("x", "y"), ("from", "to")
_UNITS = re.compile(r"\((?!lat|lon)[^()]*\)|\[[^\[\]]*\]", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_]+")


def words_of(title: str) -> list[str]:
    return _WORDS.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNITS.sub("", title[:80])).lower())


def mentioning(header: Row | None, word: str) -> list[int]:
    """The columns whose title has this meaning in it, as x_coord and posX have x."""
    titles = map(words_of, header.cells[:500] if header else ())
    known = set(TITLES[word])
    return [column for column, words in enumerate(titles) if {*words, "".join(words)} & known]


def titled(header: Row | None, word: str) -> list[int]:
    """The columns called just this, as in X or "x (km)"; failing those, any that mention it."""
    found = mentioning(header, word)
    whole = {column: "".join(words_of(header.cells[column])) for column in found if header}
    exact = ([column for column in found if whole[column] == title] for title in TITLES[word])
    return next(filter(None, exact), found)


def has_both(header: Row | None, pair: tuple[str, str]) -> bool:
    first, second = (set(titled(header, word)) for word in pair)
    return bool(first and second and not first & second)


def is_header(row: Row) -> bool:
    return row.numbers < 2 and (has_both(row, GLOBE) or has_both(row, PLANE))
