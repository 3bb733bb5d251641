"""A program, and every question that it can be asked."""

from __future__ import annotations

import json
import os
import pathlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from problens import _diagnostics, _inputs, _native
from problens._answers import Answers
from problens._batch import Batch, Gradients
from problens._diagnostics import Diagnostic, Reporter
from problens._explanation import Explanation
from problens._inputs import Facts, Observations, Table, Weights
from problens._tasks import Likeliest, Parameter, Strategy, worlds
from problens._terms import Atom, spell

if TYPE_CHECKING:
    import numpy.typing as npt
    import pandas as pd

    from problens._native import _Arrays, _Scenario

Dialect: TypeAlias = Literal["problog", "probalog"]
Path: TypeAlias = str | os.PathLike[str]

TIMEOUT, MEMORY = _native.DEFAULT_LIMITS
TEXT_NAME = "<model>"


@dataclass(frozen=True)
class _Source:
    """What a model is made of. `texts` stand in for the files at their paths."""

    paths: list[str]
    texts: dict[str, str]
    dialect: str | None
    facts: list[tuple[str, int, list[tuple[object, ...]]]]
    limits: tuple[float, int]


class Model:
    """A program that remembers what it has compiled.

    `facts` gives predicates their rows, as data. `timeout` is in seconds for each question, and
    `memory` in megabytes. An error in the program raises `ModelError`.

    The methods share three arguments, which hold for that one call:

    - `evidence`: the truth of each atom, or the value of each predicate of one argument;
    - `do`: the same, for interventions; a predicate that is given a value has no other;
    - `weights`: another probability for each of some ground facts or heads.

    With no goals, they take the program's own queries.
    """

    def __init__(
        self,
        text: str,
        *,
        facts: Facts | None = None,
        dialect: Dialect | None = None,
        timeout: float = TIMEOUT,
        memory: int = MEMORY,
    ) -> None:
        tables = _inputs.facts(facts)
        self._open(_Source([TEXT_NAME], {TEXT_NAME: text}, dialect, tables, (timeout, memory)))

    @classmethod
    def _of(cls, source: _Source) -> Model:
        model = cls.__new__(cls)
        model._open(source)
        return model

    def _open(self, source: _Source) -> None:
        if not all(it > 0 for it in source.limits):
            raise ValueError("timeout and memory must be above 0")
        self._source, self._reporter = source, Reporter()
        self._program = _native.Program(**vars(source))
        self.dialect = self._program.dialect
        self._reporter.report(self._program.check(False))

    def __reduce__(self) -> tuple[Any, ...]:
        return Model._of, (self._source,)

    def __repr__(self) -> str:
        return f"<Model {', '.join(self._source.paths)}>"

    def query(
        self,
        *goals: Atom,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> Answers:
        """The probability of each instance of each goal."""
        asked = self._program.ask(self._spelt(goals), self._scenario(evidence, do, weights))
        return Answers(*self._reporter.result(asked), self.dialect)

    def probability(
        self,
        atom: Atom,
        *,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> float:
        """The exact probability of one atom."""
        answers = self.query(atom, evidence=evidence, do=do, weights=weights)
        if len(answers) != 1:
            raise ValueError(f"{atom} has {len(answers)} instances; `query` gives them all")
        return answers[0].probability

    def batch(
        self,
        *goals: Atom,
        cases: Table | None = None,
        weights: Table | npt.ArrayLike | None = None,
        parameters: Iterable[Atom] | None = None,
        evidence: Observations | None = None,
        do: Observations | None = None,
    ) -> Batch:
        """The answers under each row of `cases`, of `weights`, or of both side by side.

        A column of `cases` is named by an atom and holds its truth, or by a predicate of one
        argument and holds its value. A missing value observes nothing. `weights` has a column for
        each atom, or is an array whose last axis follows `parameters`.
        """
        shared = self._scenario(evidence, do, None)
        arrays, index, _ = self._arrays(
            self._spelt(goals) or None, shared, cases, weights, parameters, (False, False, False)
        )
        return Batch(arrays, index)

    def gradients(
        self,
        *goals: Atom,
        cases: Table | None = None,
        weights: Table | npt.ArrayLike | None = None,
        parameters: Iterable[Atom] | None = None,
        evidence: Observations | None = None,
        do: Observations | None = None,
        log: bool = False,
    ) -> Gradients:
        """A `batch` with the derivatives by each weight of the log-likelihood and of each answer.

        With no goals there are no answers, and with only `parameters` the weights are as written.
        `log` gives the derivatives of the answers' logarithms, which do not underflow.
        """
        if weights is None and parameters is None:
            raise TypeError("a gradient needs `weights` or `parameters`")
        shared, wanted = self._scenario(evidence, do, None), (True, True, log)
        return Gradients(
            *self._arrays(self._spelt(goals), shared, cases, weights, parameters, wanted)
        )

    def explain(
        self,
        goal: Atom,
        *,
        top: int = 5,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> Explanation:
        """Why a goal holds or does not. `top` is the length of each list."""
        if top < 0:
            raise ValueError("top cannot be negative")
        scenario = self._scenario(evidence, do, weights)
        explained = self._program.explain(spell(goal, self.dialect), scenario, top)
        return Explanation(*self._reporter.result(explained))

    def mpe(
        self,
        *goals: Atom,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> Likeliest:
        """How each weighted clause that the evidence or a goal reaches most likely came out."""
        found = self._program.likeliest(
            self._spelt(goals), self._scenario(evidence, do, weights), True
        )
        return Likeliest(*self._reporter.result(found))

    def map(
        self,
        *goals: Atom,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> Likeliest:
        """The likeliest joint truth of the goals' instances, with all else summed out."""
        found = self._program.likeliest(
            self._spelt(goals), self._scenario(evidence, do, weights), False
        )
        return Likeliest(*self._reporter.result(found))

    def decide(
        self,
        *,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> Strategy:
        """The decisions with the highest expected utility."""
        found = self._program.decide(self._scenario(evidence, do, weights))
        data, text, answers = self._reporter.result(found)
        return Strategy(data, text, Answers(answers, None, self.dialect))

    def sample(
        self,
        *goals: Atom,
        n: int = 1,
        seed: int = 0,
        evidence: Observations | None = None,
        do: Observations | None = None,
        weights: Weights | None = None,
    ) -> pd.DataFrame:
        """`n` worlds drawn under the evidence, with a column of truths for each atom.

        An atom that a distribution gives a value has that, and a missing one where it is false.
        """
        if n < 0 or seed < 0:
            raise ValueError("n and seed cannot be negative")
        drawn = self._program.sample(
            self._spelt(goals), self._scenario(evidence, do, weights), n, seed
        )
        return worlds(n, *self._reporter.result(drawn), self.dialect)

    def learn(self, *examples: Table | Path, seed: int = 0, skip_impossible: bool = False) -> Fit:
        """Fits the weights that are written `t(_)` to files of examples, or to tables like `cases`.

        With none, it takes the files that the program names with `learn_from`.
        """
        paths = [it for it in examples if isinstance(it, str | os.PathLike)]
        tables = [
            _inputs.cases(_inputs.frame(it), self.dialect)
            for it in examples
            if not isinstance(it, str | os.PathLike)
        ]
        learned = self._program.learn(paths, tables, seed, skip_impossible)
        data, texts = self._reporter.result(learned)
        fit = json.loads(data)
        if not fit["converged"]:
            _diagnostics.warn("the weights have not converged; raise `timeout`")
        return Fit(
            parameters=[Parameter(**it) for it in fit["parameters"]],
            log_likelihood=fit["log_likelihood"],
            converged=fit["converged"],
            texts=texts,
            _source=replace(self._source, texts=self._source.texts | texts),
        )

    def check(self) -> list[Diagnostic]:
        """Runs the program, and gives all that an editor would show, hints included."""
        return _diagnostics.read(self._program.check(True))

    def stats(self) -> dict[str, dict[str, float]]:
        """The time and the counts of each stage so far, as `--stats` has them."""
        return dict(json.loads(self._program.stats()))

    def _spelt(self, atoms: Sequence[Atom]) -> list[str]:
        return [spell(it, self.dialect) for it in atoms]

    def _scenario(
        self, evidence: Observations | None, do: Observations | None, weights: Weights | None
    ) -> _Scenario:
        return _inputs.scenario(evidence, do, weights, self.dialect)

    def _arrays(
        self,
        goals: list[str] | None,
        shared: _Scenario,
        cases: Table | None,
        weights: Table | npt.ArrayLike | None,
        parameters: Iterable[Atom] | None,
        derivatives: tuple[bool, bool, bool],
    ) -> tuple[_Arrays, pd.Index[Any], list[str]]:
        atoms, values = _inputs.varying(parameters, weights)
        rows = len(values) if values is not None and values.ndim == 2 else None
        table, names = _inputs.side_by_side(cases, weights, rows), self._spelt(atoms)
        varying = (names, b"" if values is None else values.tobytes())
        columns = _inputs.cases(table, self.dialect)
        arrays = self._reporter.result(
            self._program.batch(goals, shared, columns, varying, derivatives)
        )
        if reasons := [
            f"case {table.index[it]} is impossible: {why}" for it, why in arrays["reasons"]
        ]:
            _diagnostics.warn("\n".join([*reasons, "`impossible` marks all such cases"]))
        return arrays, table.index, names


@dataclass(frozen=True)
class Fit:
    """The weights that make some examples most likely."""

    parameters: list[Parameter]
    log_likelihood: float
    converged: bool
    texts: dict[str, str] = field(repr=False)
    """The text of each file that has such weights, with them written in. No file is changed."""
    _source: _Source = field(repr=False)

    def to_model(self) -> Model:
        """The model with these weights."""
        return Model._of(self._source)


def load(
    path: Path,
    *more: Path,
    facts: Facts | None = None,
    dialect: Dialect | None = None,
    timeout: float = TIMEOUT,
    memory: int = MEMORY,
) -> Model:
    """The model in some files, which are programs or networks in BIF. See `Model`."""
    # Some files are read later, or again after pickling, and the working directory may change.
    paths = [str(pathlib.Path(it).absolute()) for it in (path, *more)]
    return Model._of(_Source(paths, {}, dialect, _inputs.facts(facts), (timeout, memory)))
