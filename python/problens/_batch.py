"""The answers and gradients of many cases, as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from problens._diagnostics import InexactError

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt
    import pandas as pd

    from problens._native import _Arrays

Doubles: TypeAlias = "npt.NDArray[np.float64]"
Truths: TypeAlias = "npt.NDArray[np.bool_]"


class Batch:
    """Each array has a row for each case, and then a column for each of the `atoms`.

    An impossible case has the likelihood 0, and NaN for each answer. If a limit was reached in some
    case, only `exact` and `bounds` can be read, and the numbers raise `InexactError`.
    """

    def __init__(self, arrays: _Arrays, index: pd.Index[Any]) -> None:
        import numpy as np

        self.atoms = arrays["atoms"]
        self.index = index
        """The index of the table of cases, or of weights."""
        self.exact: Truths = np.frombuffer(arrays["exact"], dtype=np.bool_).copy()
        self.bounds = (
            self._shaped(arrays["lower"], len(self.atoms)),
            self._shaped(arrays["upper"], len(self.atoms)),
        )
        """What each probability is guaranteed to be between."""
        self._logarithms = self._shaped(arrays["logarithms"], len(self.atoms))
        self._likelihoods = self._shaped(arrays["likelihoods"])
        self._log_likelihoods = self._shaped(arrays["log_likelihoods"])
        self.impossible: Truths = np.isneginf(self._log_likelihoods)

    @property
    def probabilities(self) -> Doubles:
        return self._exactly(self.bounds[0])

    @property
    def log_probabilities(self) -> Doubles:
        """Their natural logarithms, which keep values that are too small for a double."""
        return self._exactly(self._logarithms)

    @property
    def likelihoods(self) -> Doubles:
        """The probability of each case's observations together with all other evidence."""
        return self._exactly(self._likelihoods)

    @property
    def log_likelihoods(self) -> Doubles:
        return self._exactly(self._log_likelihoods)

    def to_frame(self) -> pd.DataFrame:
        """The probabilities, with a column named by each atom."""
        import pandas as pd

        return pd.DataFrame(self.probabilities, index=self.index, columns=self.atoms)

    def _shaped(self, doubles: bytes, *shape: int) -> Doubles:
        import numpy as np

        return np.frombuffer(doubles).reshape(len(self), *shape).copy()

    def _exactly(self, values: Doubles) -> Doubles:
        if not self.exact.all():
            count = f"{(~self.exact).sum()} of {len(self)} cases"
            raise InexactError(f"there is no exact answer in {count}; see `exact` and `bounds`")
        return values

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: cases × atoms = {len(self)} × {len(self.atoms)}>"


class Gradients(Batch):
    """A batch with derivatives. Their last axis has an entry for each of the `parameters`."""

    def __init__(self, arrays: _Arrays, index: pd.Index[Any], parameters: list[str]) -> None:
        super().__init__(arrays, index)
        self.parameters = parameters
        self._of_answers = self._shaped(arrays["gradients"], len(self.atoms), len(parameters))
        self._of_log_likelihood = self._shaped(arrays["likelihood_gradients"], len(parameters))

    @property
    def of_answers(self) -> Doubles:
        """Of each probability, or with `log=True` of its logarithm: cases × atoms × parameters."""
        return self._exactly(self._of_answers)

    @property
    def of_log_likelihood(self) -> Doubles:
        """Of the natural logarithm of each case's likelihood: cases × parameters."""
        return self._exactly(self._of_log_likelihood)
