"""From what a caller has at hand to what the compiled module takes.

NumPy and pandas are imported only where they are used, so that the command starts quickly.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from problens._terms import Atom, spell

if TYPE_CHECKING:
    import numpy.typing as npt
    import pandas as pd

    from problens._native import _Cases, _Scenario

Observations: TypeAlias = "Mapping[Any, object] | pd.Series[Any]"
"""The truth of each atom, or the value of each predicate of one argument. `None` says nothing."""

Weights: TypeAlias = "Mapping[Any, float] | pd.Series[float]"
"""Another probability for each of some ground atoms."""

Table: TypeAlias = "pd.DataFrame | Mapping[Any, Any] | Sequence[Mapping[Any, Any]]"
"""A DataFrame, or the columns or the rows to make one of."""

Facts: TypeAlias = Mapping[str, "pd.DataFrame | Iterable[Any]"]
"""The rows of each predicate. One that may have none is named with its arity, as `edge/2`."""


def scenario(
    evidence: Observations | None, do: Observations | None, weights: Weights | None, dialect: str
) -> _Scenario:
    observed, done = (
        [(spell(name, dialect), it) for name, it in _items(given, label) if not _is_missing(it)]
        for given, label in ((evidence, "evidence"), (do, "do"))
    )
    weighed = [(spell(atom, dialect), float(it)) for atom, it in _items(weights, "weights")]
    return observed, done, weighed


def _items(given: Any, label: str) -> Iterable[tuple[Any, Any]]:
    if given is not None and not hasattr(given, "items"):
        raise TypeError(f"{label} is a dict or a Series, not {given!r:.40}")
    return () if given is None else given.items()


def _is_missing(value: object) -> bool:
    if pandas := sys.modules.get("pandas"):
        return pandas.isna(value) is True
    return value is None or isinstance(value, float) and math.isnan(value)


def facts(tables: Facts | None) -> list[tuple[str, int, list[tuple[object, ...]]]]:
    converted = []
    for key, table in _items(tables, "facts"):
        name, slash, digits = key.rpartition("/")
        name, arity = (name, int(digits)) if slash and digits.isdecimal() else (key, None)
        if hasattr(table, "itertuples"):
            frame: Any = table
            if frame.isna().any(axis=None):
                raise ValueError(
                    f"the table of {name} has a missing value; fill it or drop its row"
                )
            rows = list(frame.itertuples(index=False, name=None))
            arity = len(frame.columns) if arity is None else arity
        elif isinstance(table, str | Mapping):
            raise TypeError(f"the facts of {name} are rows or a DataFrame, not {table!r:.40}")
        else:
            rows = [_row(it) for it in table]
        if arity is None and not rows:
            raise ValueError(f"{name} has no rows to tell its arity; name it as in '{name}/2'")
        converted.append((name, len(rows[0]) if arity is None else arity, rows))
    return converted


def _row(given: Any) -> tuple[object, ...]:
    row = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(row, Mapping):
        raise TypeError("a row of facts is a tuple; make a DataFrame of rows with named cells")
    return tuple(row) if isinstance(row, tuple | list) else (row,)


def frame(table: Table) -> pd.DataFrame:
    import pandas as pd

    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)


def labels(table: object) -> list[pd.Index[Any]]:
    """The index of a DataFrame, or that of each Series among some columns."""
    import pandas as pd

    if isinstance(table, Mapping):
        return [it.index for it in table.values() if isinstance(it, pd.Series)]
    return [table.index] if isinstance(table, pd.DataFrame) else []


def side_by_side(cases: Table | None, weights: object, rows: int | None) -> pd.DataFrame:
    """The cases that go with `rows` rows of weights, under any index that either has."""
    import pandas as pd

    indexes = labels(weights)
    if cases is None:
        table = pd.DataFrame(index=range(1 if rows is None else rows))
    else:
        table = frame(cases)
        indexes += [table.index] if labels(cases) or isinstance(cases, pd.Series) else []
    if rows not in (None, len(table)):
        raise ValueError(f"there are {len(table)} cases, but {rows} rows of weights")
    if not all(it.equals(indexes[0]) for it in indexes[1:]):
        raise ValueError(
            "the cases and the weights have different indexes; align them with `reindex`, "
            "or give the weights as arrays to pair the rows by position"
        )
    return table.set_axis(indexes[0]) if indexes else table


def cases(table: pd.DataFrame, dialect: str) -> _Cases:
    columns = []
    for name, column in table.items():
        # A missing value turns a column of integers into floats, and this turns it back.
        has_gaps = column.dtype.kind == "f" and column.hasnans
        codes, values = (column.convert_dtypes() if has_gaps else column).factorize()
        columns.append((spell(_atom(name), dialect), list[object](values.tolist()), codes.tolist()))
    return len(table), columns


def _atom(name: object) -> Atom:
    if not isinstance(name, Atom):
        raise TypeError(f"a column is named by an atom or a predicate, not {name!r}")
    return name


def varying(
    parameters: Iterable[Atom] | None, weights: Table | npt.ArrayLike | None
) -> tuple[list[Atom], npt.NDArray[Any] | None]:
    """The atoms whose weights vary, and those as a vector or with a row for each case."""
    import numpy as np
    import pandas as pd

    if isinstance(parameters, Atom):
        raise TypeError(f"parameters is a list of atoms, such as [{parameters!r}]")
    atoms = None if parameters is None else list(parameters)
    if weights is None:
        return atoms or [], None
    if isinstance(weights, Sequence) and weights and isinstance(weights[0], Mapping):
        weights = pd.DataFrame(weights)
    if isinstance(weights, Mapping | pd.DataFrame | pd.Series):
        given: dict[Any, Any] = dict(weights.items())
        atoms = [_atom(it) for it in given] if atoms is None else atoms
        if len(weights.keys()) != len(atoms) or given.keys() != set(atoms):
            raise ValueError("weights must name each of the parameters once, and nothing else")
        columns = np.broadcast_arrays(*(np.asarray(given[it], dtype=float) for it in atoms))
        values = np.stack(columns, axis=-1) if atoms else np.empty(0)
    elif atoms is None:
        raise TypeError("an array of weights needs `parameters`, the atom of each column")
    else:
        values = np.asarray(weights, dtype=float)
    if values.ndim not in (1, 2) or values.shape[-1] != len(atoms):
        shapes = f"({len(atoms)},) or (cases, {len(atoms)})"
        raise ValueError(f"weights must have the shape {shapes}, not {values.shape}")
    return atoms, values
