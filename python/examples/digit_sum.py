"""Trains a classifier of digits that is only ever told the sum of two of them.

The classifier gives each picture a probability for each digit. Those are the weights of the model,
and the gradient of the log-likelihood of the sum flows back through it, as in DeepProbLog
(Manhaeve et al., 2018). The pictures are noisy seven-segment displays.
"""

import numpy as np
import numpy.typing as npt

import problens

Array = npt.NDArray[np.float64]

DIGITS = range(10)
SEGMENTS = "1111110 0110000 1101101 1111001 0110011 1011011 1011111 1110000 1111111 1111011"
DISPLAYS = np.array([[float(it) for it in digit] for digit in SEGMENTS.split()])
NOISE, STEPS, PAIRS_PER_STEP, LEARNING_RATE = 0.15, 300, 64, 1.0

model = problens.Model(f"""
    {"; ".join(f"0.1::digit(Picture, {it})" for it in DIGITS)}.
    sum(Sum) :- digit(left, A), digit(right, B), Sum is A + B.
""")
parameters = [problens.Term("digit", side, it) for side in ("left", "right") for it in DIGITS]
random = np.random.default_rng(0)


def draw(digits: npt.NDArray[np.int64]) -> Array:
    """Each picture has seven segments, and a 1 for the classifier's bias."""
    segments = 2 * (DISPLAYS[digits] + random.normal(0, NOISE, (*digits.shape, 7))) - 1
    return np.concatenate([segments, np.ones((*digits.shape, 1))], axis=-1)


def classify(pictures: Array, coefficients: Array) -> Array:
    odds = np.exp(pictures @ coefficients)
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def train() -> Array:
    coefficients = np.zeros((8, len(DIGITS)))
    for step in range(STEPS):
        digits = random.integers(len(DIGITS), size=(PAIRS_PER_STEP, 2))
        pictures = draw(digits)
        chances = classify(pictures, coefficients)
        gradients = model.gradients(
            cases={"sum": digits.sum(axis=1)},
            parameters=parameters,
            weights=chances.reshape(PAIRS_PER_STEP, -1),
        )
        by_chance = gradients.of_log_likelihood.reshape(chances.shape)
        # The chain rule, through the softmax and then through the product.
        by_score = chances * (by_chance - (chances * by_chance).sum(axis=-1, keepdims=True))
        coefficients += LEARNING_RATE * np.einsum("psi,psd->id", pictures, by_score) / len(digits)
        if step % 50 == 0:
            print(f"step {step}: mean log-likelihood {gradients.log_likelihoods.mean():.3f}")
    return coefficients


if __name__ == "__main__":
    coefficients, unseen = train(), random.integers(len(DIGITS), size=1000)
    guesses = classify(draw(unseen), coefficients).argmax(axis=-1)
    print(f"accuracy on single digits: {(guesses == unseen).mean():.3f}")
