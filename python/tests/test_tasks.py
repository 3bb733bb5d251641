from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import problens
from problens import Model, ModelError

WET = "0.5::rain. 0.2::hose. wet :- rain; hose."


def test_the_likeliest_states() -> None:
    model = Model(WET)
    world = model.mpe(evidence={"wet": True}, weights={"rain": 0.1})
    assert {it.atom: it.holds for it in world.assignment} == {"rain": False, "hose": True}
    assert world.probability == approx(0.18 / 0.28)
    truth = model.map("hose", evidence={"wet": True})
    assert not truth.assignment[0].holds and truth.probability == approx(0.4 / 0.6)
    with pytest.raises(ModelError, match="contradictory-evidence"):
        model.mpe(evidence={"wet": False, "rain": True})


def test_decisions_follow_the_weights() -> None:
    model = problens.load("examples/umbrella.problog")
    best = model.decide()
    assert [it.atom for it in best.assignment if it.holds] == ["umbrella"]
    assert (best.expected_utility, best.answers["dry"].probability) == approx((43, 0.85))
    assert [it.atom for it in model.decide(weights={"rain": 1}).assignment if it.holds] == [
        "raincoat"
    ]


def test_samples_follow_the_evidence_and_the_seed() -> None:
    model = Model(WET)
    worlds = model.sample("rain", "hose", n=4000, evidence={"wet": True})
    assert worlds.any(axis=1).all() and worlds["rain"].mean() == approx(5 / 6, abs=0.03)
    assert worlds.equals(model.sample("rain", "hose", n=4000, evidence={"wet": True}))
    assert not worlds.equals(model.sample("rain", "hose", n=4000, seed=1, evidence={"wet": True}))


def test_samples_have_the_values_of_distributions() -> None:
    model = Model("0.5::a. uniform(2, 3)::x :- a. in_range(0, 0)::n. fixed(f(b))::t.")
    worlds = model.sample("a", "x", "n", "t", n=50)
    assert worlds["a"].equals(worlds["x"].notna()) and worlds["x"].dropna().between(2, 3).all()
    assert [it.kind for it in worlds.dtypes] == ["b", "f", "i", "O"]
    assert set(worlds["n"]) == {0} and set(worlds["t"]) == {problens.Term("f", "b")}


def test_learning_from_a_frame_gives_a_model() -> None:
    model = Model("t(_)::a. t(_)::side(x); t(_)::side('Y'). t(_)::b :- a.")
    examples = {"a": [True, True, True, False], "b": [1, 0, None, 0], "side": ["x", "Y", "Y", "Y"]}
    fit = model.learn(examples)
    assert fit.converged
    assert [it.value for it in fit.parameters] == approx([0.75, 0.25, 0.75, 0.5], abs=1e-4)
    assert fit.to_model().probability("b") == approx(0.375, abs=1e-4)
    with pytest.raises(ModelError, match="impossible"):
        model.learn({"a": [False], "b": [True]})


def test_learning_reads_files_and_changes_none() -> None:
    path = Path("examples/commute.problog")
    model, before = problens.load(path), path.read_text()
    fits = [model.learn(), model.learn(pd.read_csv("examples/commute.csv"))]
    assert fits[0].log_likelihood == approx(fits[1].log_likelihood)
    assert fits[0].to_model().query().to_dict() == approx(model.query().to_dict(), abs=1e-3)
    assert path.read_text() == before != fits[0].texts[str(path.absolute())]


def test_an_explanation_is_data_text_and_a_picture() -> None:
    model = Model("P::e(X) :- row(X, P). q :- e(_).", facts={"row": [("<b>&", 0.5), ("c", 0.2)]})
    explanation = model.explain("q")
    assert explanation.probability == approx(0.6)
    assert [it.facts for it in explanation.witnesses] == [("e('<b>&')",), ("e(c)",)]
    assert list(explanation.influence["derivative"]) == approx([0.8, 0.5])
    assert "e('<b>&')" in str(explanation)
    for page in (explanation._repr_html_(), model.query("e(_)")._repr_html_()):
        assert "&lt;b&gt;&amp;" in page and "<b>" not in page
    assert "<svg" in explanation._repr_html_()
