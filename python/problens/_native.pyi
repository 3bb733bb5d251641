from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Self, TypeAlias, TypedDict, TypeVar, final, type_check_only

__all__ = ["DEFAULT_LIMITS", "VERSION", "Program", "main", "parts", "spell"]

_T = TypeVar("_T")
_Path: TypeAlias = str | PathLike[str]
_NamedCells: TypeAlias = list[tuple[str, object]]
_Scenario: TypeAlias = tuple[_NamedCells, _NamedCells, list[tuple[str, float]]]
_Cases: TypeAlias = tuple[int, list[tuple[str, list[object], list[int]]]]
_Remarks: TypeAlias = tuple[str, list[str], str] | None
_Remarked: TypeAlias = tuple[_T | None, tuple[str, bool] | None, _Remarks]
_Answer: TypeAlias = tuple[str, str, float | None, float | None, str | None]

@type_check_only
class _Arrays(TypedDict):
    atoms: list[str]
    lower: bytes
    upper: bytes
    logarithms: bytes
    likelihoods: bytes
    log_likelihoods: bytes
    gradients: bytes
    likelihood_gradients: bytes
    exact: bytes
    reasons: list[tuple[int, str]]

DEFAULT_LIMITS: tuple[float, int]
VERSION: str

def main(arguments: Sequence[str]) -> int: ...
def spell(predicate: str, arguments: Iterable[object], dialect: str) -> str: ...
def parts(atom: str, dialect: str, term: Callable[..., _T]) -> _T: ...

@final
class Program:
    def __new__(
        cls,
        paths: Sequence[_Path],
        texts: Mapping[str, str],
        dialect: str | None,
        facts: Sequence[tuple[str, int, Iterable[Iterable[object]]]],
        limits: tuple[float, int],
    ) -> Self: ...
    @property
    def dialect(self) -> str: ...
    def check(self, runs: bool) -> _Remarks: ...
    def stats(self) -> str: ...
    def ask(
        self, goals: list[str], scenario: _Scenario
    ) -> _Remarked[tuple[list[_Answer], tuple[float, float] | None]]: ...
    def batch(
        self,
        goals: list[str] | None,
        scenario: _Scenario,
        cases: _Cases,
        weights: tuple[list[str], bytes],
        derivatives: tuple[bool, bool, bool],
    ) -> _Remarked[_Arrays]: ...
    def likeliest(
        self, goals: list[str], scenario: _Scenario, is_whole: bool
    ) -> _Remarked[tuple[str, str]]: ...
    def decide(self, scenario: _Scenario) -> _Remarked[tuple[str, str, list[_Answer]]]: ...
    def sample(
        self, goals: list[str], scenario: _Scenario, count: int, seed: int
    ) -> _Remarked[tuple[list[str], bytes, str]]: ...
    def explain(
        self, goal: str, scenario: _Scenario, top: int
    ) -> _Remarked[tuple[str, str, str | None]]: ...
    def learn(
        self, paths: Sequence[_Path], tables: list[_Cases], seed: int, skips_impossible: bool
    ) -> _Remarked[tuple[str, dict[str, str]]]: ...
