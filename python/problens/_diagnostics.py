"""Mistakes in a model, as exceptions and warnings."""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from problens._native import _Remarked, _Remarks

T = TypeVar("T")

MOST_SHOWN = 10
"""How many diagnostics the message of an exception has."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One mistake. `str` gives its annotated source."""

    code: str
    severity: str
    message: str
    file: str
    line: int
    column: int
    annotated: str = field(repr=False)

    def __str__(self) -> str:
        return self.annotated


class ModelError(ValueError):
    """The model has an error, or the evidence is impossible."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the mistake is in the model, and not in the calls that found it."""
        return [str(self)]


class InexactError(ArithmeticError):
    """An exact number was wanted, and a limit was reached before it."""


class ModelWarning(UserWarning):
    """A likely mistake in a model or its data."""


def read(remarks: _Remarks) -> list[Diagnostic]:
    if remarks is None:
        return []
    keys = ("code", "severity", "message", "file", "line", "column")
    return [
        Diagnostic(**{key: own[key] for key in keys}, annotated=annotated)
        for own, annotated in zip(json.loads(remarks[0]), remarks[1], strict=True)
    ]


def warn(message: str) -> None:
    """Blames the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)


class Reporter:
    """Raises a model's errors, and gives each of its warnings once."""

    def __init__(self) -> None:
        self._warned: set[Diagnostic] = set()

    def report(self, remarks: _Remarks) -> None:
        if remarks is None:
            return
        print(end=remarks[2])
        diagnostics = read(remarks)
        if errors := [it for it in diagnostics if it.severity == "error"]:
            shown = [str(it) for it in errors[:MOST_SHOWN]]
            if len(errors) > MOST_SHOWN:
                shown.append(f"and {len(errors) - MOST_SHOWN} more, in `diagnostics`")
            raise ModelError("\n\n".join(shown), errors)
        for diagnostic in diagnostics:
            if diagnostic.severity == "warning" and diagnostic not in self._warned:
                self._warned.add(diagnostic)
                warn(str(diagnostic))

    def result(self, remarked: _Remarked[T]) -> T:
        result, doubt, remarks = remarked
        self.report(remarks)
        if result is not None:
            return result
        reason, is_limit = doubt or ("", True)
        if is_limit:
            raise InexactError("there is no result within the limits; raise `timeout` or `memory`")
        raise ModelError(f"there is no result, since {reason}")
