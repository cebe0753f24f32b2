"""Records with an extra field for each parameter given, since pandas makes columns of fields."""

from collections.abc import Collection
from dataclasses import make_dataclass
from functools import cache
from typing import Any, TypeVar

from neurotour.engine.batch.summary import Summary
from neurotour.engine.runs.result import Result

Record = TypeVar("Record", bound=Result | Summary)


def with_columns(records: list[Record], parameters: Collection[str]) -> list[Record]:
    """Return copies with those fields. A name that a record already uses gets a trailing _."""
    if not (records and parameters):
        return records
    columns = tuple(f"{name}_" if hasattr(records[0], name) else name for name in parameters)
    copies = [_blank(type(each), columns) for each in records]
    for copy, record in zip(copies, records, strict=True):
        vars(copy).update(zip(columns, map(record.params.get, parameters), strict=True))
        vars(copy).update(vars(record))
    return copies


def _blank(base: Any, columns: tuple[str, ...]) -> Any:
    return object.__new__(_subclass(base, columns))


@cache
def _subclass(base: type[Any], columns: tuple[str, ...]) -> type:
    methods = {
        "to_json": lambda self: {k: v for k, v in base.to_json(self).items() if k not in columns},
        # Pickle cannot find this class by its name.
        "__reduce__": lambda self: (_blank, (base, columns), self.__getstate__()),
    }
    fields = [(name, float, None) for name in columns]
    return make_dataclass(
        base.__name__, fields, bases=(base,), namespace=methods, frozen=True, eq=False, repr=False
    )
