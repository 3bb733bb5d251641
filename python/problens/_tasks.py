"""The results of the questions other than an atom's probability."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from problens._answers import Answers
from problens._diagnostics import InexactError
from problens._terms import take_apart

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Assigned:
    """The truth of an atom, or whether a head of a clause is taken."""

    atom: str
    line: int | None
    holds: bool
    bindings: str | None = None
    """The values of the clause's other variables, which tell its instances apart."""

    def __str__(self) -> str:
        place = ", ".join(filter(None, [f"line {self.line}" if self.line else "", self.bindings]))
        return f"{self.atom}: {self.holds}" + (f" ({place})" if place else "")


@dataclass(frozen=True, slots=True)
class Parameter:
    """A learned weight."""

    atom: str
    line: int
    value: float
    key: dict[str, str]
    """The values that it is for, where a weight such as `t(_, X)` is learned for each `X`."""
    fitted: bool
    """False if no example bears on it. The value is then its start."""


class _Best:
    """The end of a search, which is `exact` unless time ran out before it was proved the best."""

    def __init__(self, data: str, text: str, key: str) -> None:
        self._data: dict[str, Any] = json.loads(data)
        self._text, self._key = text, key
        self.exact: bool = self._data["exact"]
        self.assignment = [Assigned(**it) for it in self._data["assignment"]]
        self.bounds: tuple[float, float] = (
            self._data[key],
            self._data.get("upper", self._data[key]),
        )
        """The value of this assignment, and the most that any can have."""

    def _exactly(self, value: float) -> float:
        if not self.exact:
            raise InexactError(f"the best that was found has {self._text}; see `bounds`")
        return value

    def __repr__(self) -> str:
        lines = [str(it) for it in self.assignment]
        return "\n".join([*lines, f"{self._key.replace('_', ' ')}: {self._text}"])


class Likeliest(_Best):
    """The likeliest state, given the evidence."""

    def __init__(self, data: str, text: str) -> None:
        super().__init__(data, text, "probability")

    @property
    def probability(self) -> float:
        return self._exactly(self.bounds[0])

    @property
    def log_probability(self) -> float:
        return self._exactly(self._data["log10"] * math.log(10))


class Strategy(_Best):
    """The decisions with the highest expected utility."""

    def __init__(self, data: str, text: str, answers: Answers) -> None:
        super().__init__(data, text, "expected_utility")
        self.answers = answers
        """Those of the program's queries under this strategy."""

    @property
    def expected_utility(self) -> float:
        return self._exactly(self.bounds[0])


def worlds(count: int, atoms: list[str], truths: bytes, values: str, dialect: str) -> pd.DataFrame:
    """Samples as a table. `values` has pairs of a position among the `truths` and its value."""
    import numpy as np
    import pandas as pd

    rows = np.frombuffer(truths, dtype=np.bool_).reshape(count, len(atoms))
    columns: dict[int, list[object]] = {}
    for position, value in json.loads(values):
        row, column = divmod(position, len(atoms))
        if column not in columns:
            columns[column] = [it or None for it in rows[:, column].tolist()]
        is_term = isinstance(value, str)
        columns[column][row] = take_apart(f"f({value})", dialect).arguments[0] if is_term else value
    table = pd.DataFrame(rows, columns=atoms, copy=True)
    for column, cells in columns.items():
        table[atoms[column]] = pd.Series(cells)
    return table
