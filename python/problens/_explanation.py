"""Why an atom holds, and what its probability depends on."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from problens._diagnostics import InexactError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class FactSet:
    """Facts that hold together. One that is denied has `\\+` before it."""

    facts: tuple[str, ...]
    probability: float
    ruled_out: bool
    """Whether no world has both these facts and the evidence."""


class Explanation:
    """It prints as `problens explain` does, and in a notebook draws its graph too."""

    def __init__(self, data: str, text: str, svg: str | None) -> None:
        self.data: dict[str, Any] = json.loads(data)
        """All of it, as `problens explain --json` has it."""
        self.svg = svg
        """The derivation graph, if it is within the limits."""
        self.atom: str = self.data["atom"]
        self.exact: bool = self.data["exact"]
        self.witnesses = [_fact_set(it) for it in self.data["witnesses"]]
        """The likeliest minimal sets of facts that make the atom hold."""
        self.cuts = [_fact_set(it) for it in self.data["cuts"]]
        """The likeliest that make it fail."""
        self._text = text

    @property
    def probability(self) -> float:
        if not self.exact:
            raise InexactError(f"{self.atom} is {self.data['probability_text']}")
        return float(self.data["probability"])

    @property
    def influence(self) -> pd.DataFrame:
        """What each of the facts that matter most does to the probability."""
        import pandas as pd

        columns = ["atom", "bindings", "line", "derivative", "if_true", "if_false"]
        return pd.DataFrame(self.data["influence"], columns=columns)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        graph = f'<div style="overflow-x: auto">{self.svg}</div>' if self.svg else ""
        return f"<pre>{html.escape(self._text)}</pre>{graph}"


def _fact_set(data: dict[str, Any]) -> FactSet:
    facts = tuple(("" if it["holds"] else "\\+") + it["atom"] for it in data["facts"])
    return FactSet(facts, data["probability"], data["ruled_out"])
