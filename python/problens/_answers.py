"""The answers to some queries."""

from __future__ import annotations

import html
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from problens._diagnostics import InexactError
from problens._terms import Atom, spell, take_apart

if TYPE_CHECKING:
    import pandas as pd

    from problens._native import _Answer

MOST_ROWS = 60
"""How many answers a notebook shows."""


class Answer:
    """The probability of one atom. Past a limit there are only bounds, and perhaps an estimate."""

    __slots__ = ("_bounds", "_dialect", "_logarithm", "_probability", "_text", "atom")

    def __init__(self, native: _Answer, dialect: str) -> None:
        self.atom, self._text, self._probability, self._logarithm, bounds = native
        self._bounds: dict[str, Any] = json.loads(bounds) if bounds else {}
        self._dialect = dialect

    @property
    def predicate(self) -> str:
        return take_apart(self.atom, self._dialect).name

    @property
    def arguments(self) -> tuple[Any, ...]:
        """As strings, numbers, tuples for lists, and `Term`s."""
        return take_apart(self.atom, self._dialect).arguments

    @property
    def exact(self) -> bool:
        return self._probability is not None

    @property
    def probability(self) -> float:
        """The nearest double. Raises `InexactError` unless it is exact."""
        return self._exactly(self._probability)

    @property
    def log_probability(self) -> float:
        """The natural logarithm, which keeps values that are too small for a double."""
        return self._exactly(self._logarithm)

    @property
    def bounds(self) -> tuple[float, float]:
        """What the probability is guaranteed to be between."""
        if self._probability is not None:
            return self._probability, self._probability
        return self._bounds["lower"], self._bounds["upper"]

    @property
    def estimate(self) -> float | None:
        """A sampled estimate of a probability that is not exact, if there is one."""
        return self._bounds.get("probability")

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of that estimate."""
        interval = self._bounds.get("interval")
        return (interval[0], interval[1]) if interval else None

    def _exactly(self, value: float | None) -> float:
        if value is None:
            raise InexactError(f"{self.atom} is {self._text}; see `bounds` and `estimate`")
        return value

    def __float__(self) -> float:
        return self.probability

    def __str__(self) -> str:
        return f"{self.atom}: {self._text}"

    def __repr__(self) -> str:
        return f"<Answer {self}>"


class Answers(Sequence[Answer]):
    """In the order of the queries. An atom, as a `Term` or as it is printed, is an index too."""

    __slots__ = ("_answers", "_dialect", "_evidence")

    def __init__(
        self, answers: Iterable[_Answer], evidence: tuple[float, float] | None, dialect: str
    ) -> None:
        self._answers = [Answer(it, dialect) for it in answers]
        self._evidence, self._dialect = evidence, dialect

    @property
    def likelihood(self) -> float:
        """The probability of all the evidence."""
        return self._known_evidence()[0]

    @property
    def log_likelihood(self) -> float:
        """Its natural logarithm."""
        return self._known_evidence()[1]

    def _known_evidence(self) -> tuple[float, float]:
        if self._evidence is None:
            raise InexactError("the probability of the evidence is not known exactly")
        return self._evidence

    def to_dict(self) -> dict[str, float]:
        """The probability of each atom. All must be exact."""
        return {it.atom: it.probability for it in self}

    def to_frame(self, *arguments: str) -> pd.DataFrame:
        """A row for each atom, with a column of this name for each of its first `arguments`.

        If some answer is not exact, there are `lower`, `upper` and `estimate` in place of `probability`.
        """
        import pandas as pd

        taken = ("atom", "probability", "lower", "upper", "estimate")
        if len({*arguments, *taken}) < len(arguments) + len(taken):
            raise ValueError(f"each argument needs a name of its own, and none of {taken}")
        columns: dict[str, list[Any]] = {"atom": [it.atom for it in self]}
        values = [it.arguments for it in self] if arguments else []
        for position, name in enumerate(arguments):
            columns[name] = [it[position] if position < len(it) else None for it in values]
        if all(it.exact for it in self):
            columns["probability"] = [it.probability for it in self]
        else:
            columns["lower"] = [it.bounds[0] for it in self]
            columns["upper"] = [it.bounds[1] for it in self]
            columns["estimate"] = [math.nan if it.estimate is None else it.estimate for it in self]
        return pd.DataFrame(columns)

    @overload
    def __getitem__(self, index: int | Atom) -> Answer: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Answer]: ...
    def __getitem__(self, index: int | slice | Atom) -> Answer | Sequence[Answer]:
        if not isinstance(index, Atom):
            return self._answers[index]
        if (answer := self._find(index)) is None:
            raise KeyError(index)
        return answer

    def __contains__(self, item: object) -> bool:
        return self._find(item) is not None if isinstance(item, Atom) else item in self._answers

    def _find(self, given: Atom) -> Answer | None:
        atom = spell(given, self._dialect)
        for answer in self._answers:
            if answer.atom == atom:
                return answer
        # Terms are compared as they are shown, since 1 equals 1.0 in Python and not in a program.
        term = repr(take_apart(atom, self._dialect))
        return next((it for it in self if repr(take_apart(it.atom, self._dialect)) == term), None)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return "\n".join(map(str, self)) or "no answers"

    def _repr_html_(self) -> str:
        rows = [
            f"<tr><td><code>{html.escape(it.atom)}</code></td><td>{html.escape(it._text)}</td></tr>"
            for it in self[:MOST_ROWS]
        ]
        if len(self) > MOST_ROWS:
            rows.append(f'<tr><td colspan="2">and {len(self) - MOST_ROWS} more</td></tr>')
        head = "<thead><tr><th>atom</th><th>probability</th></tr></thead>"
        return f"<table>{head}<tbody>{''.join(rows)}</tbody></table>"
