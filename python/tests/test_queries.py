import itertools
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import problens
from problens import InexactError, Model, ModelError, ModelWarning, Term

WET = "0.5::rain. 0.2::hose. wet :- rain; hose. query(wet)."


def test_answers_have_atoms_arguments_and_probabilities() -> None:
    model = Model("""0.25::p(a, 'B c', "s", -1, 2.5, [1, []], f(g(x)), 12345678901234567890).""")
    [answer] = model.query("p(_, _, _, _, _, _, _, _)")
    assert (answer.predicate, answer.exact, float(answer)) == ("p", True, 0.25)
    compound = Term("f", Term("g", "x"))
    assert answer.arguments == ("a", "B c", "s", -1, 2.5, (1, ()), compound, 12345678901234567890)


def test_answers_are_found_by_atom_and_make_a_table() -> None:
    answers = Model("0.1::e(a, 1). 0.2::e(b, 2).").query("e(X, Y)")
    assert answers["e(b, 2)"] is answers[Term("e", "b", 2)] is answers[1]
    assert answers.to_frame("x", "y").to_dict("list") == {
        "atom": ["e(a,1)", "e(b,2)"],
        "x": ["a", "b"],
        "y": [1, 2],
        "probability": [0.1, 0.2],
    }
    with pytest.raises(KeyError):
        answers["e(c,3)"]
    items: list[object] = [answers[0], "e(a, 1)", Term("e", "b", 2), "e(a, 1.0)"]
    assert [it in answers for it in items] == [True, True, True, False]
    with pytest.raises(ValueError, match="name of its own"):
        answers.to_frame("x", "probability")


def test_evidence_interventions_and_weights_hold_for_one_call() -> None:
    model = Model(WET)
    assert model.probability("rain", evidence={"wet": True}) == approx(0.5 / 0.6)
    assert model.probability("rain", evidence={"wet": np.False_, "hose": None}) == 0
    assert model.probability("rain", do={"wet": True}) == 0.5
    assert model.probability("wet", evidence={"wet": False}, do={"hose": True}) == 1
    assert model.probability("wet", weights={"hose": 0.0}) == 0.5
    assert model.query(evidence={"hose": False}).likelihood == approx(0.8)
    assert model.query().to_dict() == approx({"wet": 0.6})


def test_a_row_of_a_frame_is_evidence_as_pandas_leaves_it() -> None:
    model = Model("0.5::rain. 0.2::n(1); 0.8::n(2). 0.3::s('TRUE'); 0.7::s('FALSE').")
    rows: list[dict[str, object]] = [
        {"rain": 1, "n": 2, "s": True},
        {"rain": 1.0, "n": np.float32(2), "s": "TRUE"},
        {
            "rain": np.True_,
            "n(1)": np.int64(0),
            "n": pd.NA,
            "'s'": np.True_,
            "s": np.float32("nan"),
        },
    ]
    for row in rows:
        assert model.query("rain", evidence=pd.Series(row)).likelihood == approx(0.5 * 0.8 * 0.3)
        assert model.batch("rain", cases=[row]).likelihoods == approx([0.5 * 0.8 * 0.3])
    assert model.probability("rain", do={"rain": 0}) == 0
    assert model.probability("rain", weights=pd.Series({"rain": 0.25, "n(1)": 0.5})) == 0.25


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"rain, hose": True}, "neither an atom"),
        ({"rain; hose": False}, "neither an atom"),
        ({"rain": 0.5}, "only be true or false"),
        ({Term("rain", "\0"): True}, "neither an atom"),
        (["rain"], "a dict or a Series"),
    ],
)
def test_what_is_no_observation_is_refused(evidence: dict[object, object], message: str) -> None:
    with pytest.raises((ValueError, TypeError), match=message):
        Model(WET).query(evidence=evidence)


def test_a_predicate_that_is_set_to_a_value_has_no_other() -> None:
    model = Model("0.2::n(1); 0.8::n(2). mode(off). on :- mode(on). twice(X) :- n(Y), X is 2 * Y.")
    assert model.query("twice(_)", do={"n": 1}).to_dict() == {"twice(2)": 1}
    assert model.query("on", "mode(off)", do={"mode": "on"}).to_dict() == {"on": 1, "mode(off)": 0}
    with pytest.raises(ValueError, match=r"`n\(3\)` is not among its values"):
        model.query("twice(_)", do={"n": 3})
    with pytest.raises(ValueError, match="not all written out"):
        model.query("twice(_)", do={"twice": 2})


def test_new_evidence_and_weights_compile_nothing() -> None:
    model = Model(WET)
    model.query("rain", evidence={"wet": True}, weights={"hose": 0.1})
    model.query("rain", evidence={"hose": True}, weights={"hose": 0.1})
    before = model.stats()
    for wet, hose, weight in itertools.product([True, None], [True, False, None], [0.3, 0.9]):
        model.query("rain", evidence={"wet": wet, "hose": hose}, weights={"hose": weight})
    assert [model.stats()[it] for it in ("ground", "compile")] == [
        before["ground"],
        before["compile"],
    ]


def test_a_remembered_model_answers_as_a_new_one_does() -> None:
    text = "0.3::e(1,2). 0.6::e(2,3). e(3,1). 0.2::e(1,3); 0.8::e(3,2). r(1). r(Y) :- r(X), e(X,Y)."
    model, random = Model(text), np.random.default_rng(1)
    for _ in range(100):
        evidence = {it: [True, False, None][random.integers(3)] for it in ("e(1,2)", "e(2,3)")}
        do = {"r(2)": [True, False, None][random.integers(3)]}
        weight = [0.0, 0.25, 1.0][random.integers(3)]
        written = text.replace("0.2::", f"{weight}::").replace("0.8::", f"{1 - weight}::")
        written += "".join(
            f" {verb}({atom}, {str(holds).lower()})."
            for verb, given in (("evidence", evidence), ("do", do))
            for atom, holds in given.items()
            if holds is not None
        )
        answers = model.query("r(_)", evidence=evidence, do=do, weights={"e(1,3)": weight})
        assert answers.to_dict() == approx(Model(written).query("r(_)").to_dict())


def test_what_a_switch_cannot_do_is_run_by_itself() -> None:
    model = Model("0.5::a. sure :- subquery(a, P), P > 0.6. 0.5::b(1). 0.5::b(2).")
    assert [model.probability("sure", weights={"a": it}) for it in (0.7, 0.1)] == [1, 0]
    assert model.probability("b(1)", evidence={"b(_)": True}) == 1
    with pytest.raises(ValueError, match="subquery"):
        model.batch("sure", weights={"a": [0.7]})


def test_facts_are_data_whatever_they_hold() -> None:
    names = ["O'Hara", "x). evil :- true. p(y", "back\\slash\\n", "007", "X", "", "é"]
    names += ["$$", "...", ":-", "/*", "+", "\\+", "\\u{1b}", "[]"]
    lines = 'two\n"lines"\x85\x1b'
    for model, predicate, goal, rows in [
        (Model("", facts={"p": [*names, lines]}), "p", "p(X)", [*names, lines]),
        (Model("", facts={"P": names}, dialect="probalog"), "P", "P(x)", names),
    ]:
        assert sorted(it.arguments[0] for it in model.query(goal)) == sorted(rows)
        found = [model.probability(Term(predicate, it)) for it in [*rows, 7]]
        assert found == [1] * len(rows) + [0]
    with pytest.raises(ValueError, match="does not suit Probalog"):
        Model("", facts={"P": [lines]}, dialect="probalog")


def test_messages_name_no_option_of_the_command_line() -> None:
    model = Model(WET)
    with pytest.raises(ValueError, match=r"is no atom of the program; remove it$"):
        model.batch("wet", cases={"day": ["Monday"]})
    with pytest.raises(ModelError, match="<evidence>:1:10"):
        model.query("wet", evidence={"damp": True})


def test_facts_come_from_frames_arrays_and_empty_tables() -> None:
    links = pd.DataFrame({"a": ["x", "y"], "b": ["y", "z"], "p": [0.5, 0.2]})
    text = "P::e(A, B) :- link(A, B, P), \\+ down(A). far :- e(x, B), e(B, z), n(1, 2)."
    model = Model(text, facts={"link": links, "down/1": [], "n": np.array([[1, 2]])})
    assert model.probability("far") == approx(0.1)
    assert model.probability("far", weights={Term("e", "x", "y"): 1, "n(1,2)": 0.5}) == approx(0.1)
    assert pickle.loads(pickle.dumps(model)).probability("far") == approx(0.1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 2), (3,)], "row 2 of `p` has 1 value, not 2"),
        ([(math.nan,)], "nan cannot be an argument"),
        ([(None,)], "not None"),
        (pd.DataFrame({"a": [1, None]}), "missing value"),
        ([], "p/2"),
        ("abc", "rows or a DataFrame"),
    ],
)
def test_bad_facts_are_refused(rows: list[object], message: str) -> None:
    with pytest.raises((ValueError, TypeError), match=message):
        Model("", facts={"p": rows})


def test_a_list_that_holds_itself_is_refused() -> None:
    endless: list[object] = []
    endless.append(endless)
    with pytest.raises(ValueError, match="deep"):
        str(Term("p", endless))


def test_files_and_networks_load(folder: Path) -> None:
    (folder / "more.pl").write_text("sad :- 'Leaves'(wilted).")
    model = problens.load("examples/greenhouse.bif", folder / "more.pl")
    assert model.probability("sad", evidence={"Leaves": "wilted"}) == 1
    assert len(model.query()) == 12
    with pytest.raises(FileNotFoundError):
        problens.load("absent.pl")


def test_a_model_keeps_its_files_in_another_directory(monkeypatch: pytest.MonkeyPatch) -> None:
    model = problens.load("examples/commute.problog")
    monkeypatch.chdir("examples")
    assert model.query().to_dict() == pickle.loads(pickle.dumps(model)).query().to_dict()


def test_an_error_shows_its_source() -> None:
    with pytest.raises(ModelError) as raised:
        Model("a.\n1.5::b.")
    assert "2 | 1.5::b.\n  | ^^^" in str(raised.value)
    [diagnostic] = raised.value.diagnostics
    assert (diagnostic.code, diagnostic.line, diagnostic.column) == ("invalid-probability", 2, 1)


def test_an_error_in_running_is_raised_each_time_and_spoils_nothing() -> None:
    model = Model(WET + " bad :- X is foo + 1, X > 0.")
    for _ in range(2):
        with pytest.raises(ModelError, match="evaluation-error"):
            model.query("bad")
        with pytest.raises(ModelError, match="contradictory-evidence"):
            model.query(evidence={"wet": False, "rain": True})
        with pytest.raises(ModelError, match="`dry/0` is not defined"):
            model.query(evidence={"dry": True})
        with pytest.raises(ValueError, match="cannot ask"):
            model.query("wet(")
        with pytest.raises(ValueError, match="cannot weigh `wet`"):
            model.query(weights={"wet": 0.5})
        with pytest.raises(ValueError, match="2 is not between 0 and 1"):
            model.query(weights={"rain": 2})
        assert model.probability("wet") == approx(0.6)


def test_a_warning_is_given_once_and_blames_the_caller() -> None:
    with pytest.warns(ModelWarning, match="undefined-predicate") as given:
        model = Model("a. b :- c.")
    assert [it.filename for it in given] == [__file__]
    assert model.probability("a") == 1
    assert "undefined-predicate" in [it.code for it in model.check()]


def test_an_inexact_answer_is_no_float() -> None:
    model = Model("?::d. 0.5::a :- d. utility(a, 1).")
    [answer] = answers = model.query("a")
    assert (answer.exact, answer.bounds, answer.estimate) == (False, (0, 1), None)
    assert list(answers.to_frame().columns) == ["atom", "lower", "upper", "estimate"]
    batch = model.batch("a")
    assert not batch.exact.any() and [it.item() for it in batch.bounds] == [0, 1]
    for read in (lambda: float(answer), answers.to_dict, batch.to_frame):
        with pytest.raises(InexactError):
            read()


def test_an_estimate_has_its_interval() -> None:
    [answer] = answers = Model("uniform(0, 1)::x. low :- x < 0.25.").query("low")
    assert answer.estimate and answer.interval and not answer.exact
    assert 0.23 < answer.interval[0] < answer.estimate < answer.interval[1] < 0.27
    assert list(answers.to_frame()["estimate"]) == [answer.estimate]


def test_what_a_program_prints_goes_to_standard_output(capsys: pytest.CaptureFixture[str]) -> None:
    Model("a :- writeln(hello).").query("a")
    assert capsys.readouterr().out == "hello\n"
