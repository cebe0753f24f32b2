"""Refusing an output file whose name promises another format than the one that is written."""

from pathlib import Path

from neurotour.engine.errors import InputError

WRITTEN = {"CSV": ("csv",), "TSPLIB": ("tour", "tsp")}
# Any other ending, such as .txt or .monday, promises nothing.
FORMAT_ENDINGS = {
    *("csv", "tsv", "tab", "tour", "tsp", "sol"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"),
    *("gpx", "kml", "kmz", "geojson", "topojson", "gml", "gpkg", "shp", "osm", "tcx", "fit", "wkt"),
    *("json", "jsonl", "ndjson", "xml", "yaml", "yml", "toml", "ipynb", "dot", "graphml", "ics"),
    *("npy", "npz", "mat", "pkl", "pickle", "h5", "hdf5", "nc", "rds", "rdata", "dta", "sav"),
    *("parquet", "feather", "arrow", "db", "sqlite", "sql"),
    *("html", "htm", "md", "tex", "pdf", "rtf", "doc", "docx", "odt", "ppt", "pptx"),
    *("png", "jpg", "jpeg", "gif", "svg", "webp", "bmp", "tif", "tiff", "eps", "mp4", "webm"),
    *("zip", "tar", "tgz", "bz2", "xz", "zst", "7z", "rar"),
}


def check_ending(option: str, path: Path | None, written: str) -> None:
    """`written` is the option's format, CSV or TSPLIB. A last ending of .gz only asks for gzip."""
    if path is None:
        return
    ending = Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    if ending in FORMAT_ENDINGS and ending not in WRITTEN[written]:
        advice = f"Give a name that ends in .{WRITTEN[written][0]} instead of {path}."
        raise InputError(f"{option} writes {written}, not .{ending}. {advice}")
