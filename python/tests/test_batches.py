import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import problens
from problens import Model, ModelWarning

WET = "0.5::rain. 0.2::hose. wet :- rain; hose. query(rain). query(wet)."
MIXED = """
0.3::a. 1::b. 0::c. 0.2::x(1); 0.3::x(2). 0.2::y(1); 0.5::y(2); 0.3::y(3). 0.4::z(1); 0.6::z(2).
n(1). n(2). 0.6::some :- n(_), a.
q :- a, x(1). q :- b, y(1), \\+ z(1). q :- c; some, y(3). seen :- q, x(2). seen :- y(2); \\+ a.
"""
PARAMETERS = ["a", "b", "c", "x(1)", "y(1)", "z(1)", "z(2)", "some"]


def test_each_row_has_the_answers_of_its_own_query() -> None:
    model = problens.load("examples/greenhouse.bif")
    cases = pd.DataFrame(
        {"Leaves": ["wilted", None, "firm"], "'Pump'(broken)": [True, False, None]},
        index=["u", "v", "w"],
    )
    batch = model.batch("'Soil'(_)", cases=cases)
    for (name, row), likelihood in zip(cases.iterrows(), batch.likelihoods, strict=True):
        answers = model.query("'Soil'(_)", evidence=row.to_dict())
        assert batch.to_frame().loc[str(name)].to_dict() == approx(answers.to_dict())
        assert likelihood == approx(answers.likelihood)


def test_cells_are_read_as_pandas_leaves_them() -> None:
    model = Model("0.2::n(1); 0.8::n(2). 0.3::s('TRUE'); 0.7::s('FALSE'). 0.5::t('1'). 0.1::a.")
    cases = {"n": [1, None], "s": [None, False], "t": [1, None], "a": [np.nan, 1]}
    assert model.batch("a", cases=cases).likelihoods == approx([0.2 * 0.5, 0.7 * 0.1])
    floats = model.batch("a", cases={"n": [1.0, 2.0], "t": [1.0, 1.0], "a": [1.0, 0.0]})
    assert floats.likelihoods == approx([0.2 * 0.5 * 0.1, 0.8 * 0.5 * 0.9])
    halves = Model("0.2::x(1.0); 0.8::x(1.5).").batch("x(_)", cases={"x": [1.0, None]})
    assert halves.likelihoods == approx([0.2, 1])
    with pytest.raises(ValueError, match="`perhaps` in column `a`"):
        model.batch("a", cases={"a": ["perhaps"]})


def test_an_impossible_row_is_named_and_spoils_no_other() -> None:
    cases = pd.DataFrame({"wet": [False, True], "rain": [True, None]}, index=["odd", "fine"])
    with pytest.warns(ModelWarning, match="case odd is impossible: .*`wet` is false and `rain`"):
        batch = Model(WET).gradients("rain", cases=cases, parameters=["hose"])
    assert list(batch.impossible) == [True, False]
    assert batch.probabilities[:, 0] == approx([math.nan, 0.5 / 0.6], nan_ok=True)
    assert batch.log_likelihoods == approx([-math.inf, math.log(0.6)])
    assert batch.of_log_likelihood[:, 0] == approx([math.nan, 0.5 / 0.6], nan_ok=True)


def test_weights_come_as_columns_frames_or_arrays() -> None:
    model, rain = Model(WET), np.linspace(0, 1, 5000)
    frame = pd.DataFrame({"hose": 0.1, "rain": rain})
    for batch in (
        model.batch("wet", weights={"rain": rain, "hose": 0.1}),
        model.batch("wet", weights=frame),
        model.batch("wet", weights=frame, parameters=["rain", "hose"]),
        model.batch("wet", weights=np.asfortranarray(frame), parameters=["hose", "rain"]),
    ):
        assert batch.probabilities[:, 0] == approx(1 - 0.9 * (1 - rain))
    assert model.stats()["compile"]["runs"] == 1


def test_labelled_rows_are_never_paired_with_others() -> None:
    model, rain = Model(WET), pd.Series([0.9, 0.1], index=["b", "a"])
    cases = pd.DataFrame({"hose": [True, False]}, index=["a", "b"])
    with pytest.raises(ValueError, match="different indexes"):
        model.batch("wet", cases=cases, weights=rain.to_frame("rain"))
    with pytest.raises(ValueError, match="different indexes"):
        model.batch("wet", weights={"rain": rain, "hose": rain.sort_index()})
    for batch in (
        model.batch("wet", cases=cases, weights={"rain": rain.sort_index()}),
        model.batch("wet", cases=cases, weights=[{"rain": 0.1}, {"rain": 0.9}]),
        model.batch("wet", cases={"hose": [False, True]}, weights={"rain": rain}),
    ):
        assert batch.to_frame()["wet"].to_dict() == approx({"a": 1, "b": 0.9})


def test_a_column_cannot_come_twice_even_if_it_is_compiled() -> None:
    model = Model(WET)
    model.batch(cases={"wet": [True, False]})
    with pytest.raises(ValueError, match="two columns are named `wet`"):
        model.batch(cases=pd.DataFrame([[True, False]], columns=["wet", "wet"]))


def test_no_rows_give_empty_arrays() -> None:
    model = Model(WET)
    assert model.batch(cases={"wet": []}).probabilities.shape == (0, 2)
    assert model.gradients("wet", weights={"rain": []}).of_answers.shape == (0, 1, 1)


def test_weights_that_do_not_fit_are_refused() -> None:
    model = Model(MIXED)
    with pytest.raises(ValueError, match="2 cases, but 3 rows"):
        model.batch("q", cases={"a": [True, False]}, weights={"b": [0, 0.5, 1]})
    with pytest.raises(ValueError, match="shape"):
        model.batch("q", weights=[0.1, 0.2], parameters=["a"])
    with pytest.raises(ValueError, match=r"in case 2 of 2, cannot weigh `x\(1\)`.*1\.1"):
        model.batch("q", weights={"x(1)": [0.1, 0.8]})
    with pytest.raises(ValueError, match="NaN is not between"):
        model.batch("q", weights={"a": math.nan})


@pytest.mark.parametrize("seed", range(5))
def test_gradients_agree_with_differences(seed: int) -> None:
    model, step = Model(MIXED), 1e-6
    weights = np.random.default_rng(seed).uniform(0.1, 0.6, len(PARAMETERS))
    weights[6] = 1 - weights[5]
    cases, goals = {"seen": [True, False, None]}, ("q", "y(_)")
    found, logarithmic = (
        model.gradients(*goals, cases=cases, parameters=PARAMETERS, weights=weights, log=it)
        for it in (False, True)
    )
    for position, shift in enumerate(step * np.eye(len(weights))):
        up, down = (
            model.batch(*goals, cases=cases, parameters=PARAMETERS, weights=weights + it)
            for it in (shift, -shift)
        )
        slopes = (up.probabilities - down.probabilities) / (2 * step)
        assert found.of_answers[..., position] == approx(slopes, abs=1e-7)
        of_logarithm = logarithmic.of_answers[:, 0, position]
        assert of_logarithm == approx(slopes[:, 0] / found.probabilities[:, 0], abs=1e-6)
        slopes = (up.log_likelihoods - down.log_likelihoods) / (2 * step)
        assert found.of_log_likelihood[:, position] == approx(slopes, abs=1e-7)


def test_weights_of_0_and_1_have_gradients_as_written() -> None:
    model = Model("0::a. b. r(0). P::c :- r(P). 0.5::d. q :- a, d. q :- \\+ b. q :- c.")
    found = model.gradients("q", parameters=["a", "b", "c"])
    assert (found.probabilities.item(), list(found.of_answers[0, 0])) == (0, [0.5, -1, 1])


def test_gradients_do_not_underflow() -> None:
    model = Model("0.001::f(_). all(0). all(N) :- N > 0, f(N), M is N - 1, all(M).")
    found = model.gradients("all(500)", parameters=["f(7)"], log=True)
    assert found.probabilities.item() == 0
    assert found.log_probabilities.item() == approx(500 * math.log(0.001))
    assert found.of_answers.item() == approx(1000)
    observed = model.gradients(evidence={"all(500)": True}, parameters=["f(7)"])
    assert observed.of_log_likelihood.item() == approx(1000)
