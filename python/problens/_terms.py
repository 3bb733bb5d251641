"""Atoms as data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from problens import _native


@dataclass(frozen=True, init=False, slots=True)
class Term:
    """A name with arguments, which are values and never program text.

    `Term("edge", "O'Hara", 3)` is the atom `edge('O\\'Hara',3)`. A string is an atom of ProbLog or
    a string of Probalog, a tuple or a list is a list, and a `Term` is a compound.
    """

    name: str
    arguments: tuple[Any, ...]

    def __init__(self, name: str, *arguments: object) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "arguments", arguments)

    def __repr__(self) -> str:
        return f"Term({', '.join(map(repr, (self.name, *self.arguments)))})"

    def __str__(self) -> str:
        return spell(self, "problog")


Atom: TypeAlias = str | Term
"""Program text such as `"path(a, X)"`, or data."""


def spell(atom: Atom, dialect: str) -> str:
    if isinstance(atom, str):
        return atom
    if isinstance(atom, Term):
        return _native.spell(atom.name, atom.arguments, dialect)
    raise TypeError(f"an atom is a string or a Term, not {atom!r}")


def take_apart(atom: str, dialect: str) -> Term:
    return _native.parts(atom, dialect, Term)
