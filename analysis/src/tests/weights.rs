//! The probabilities that leave the grounder, to every digit.

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Grounding};
use problens_engine::program::Weights;

fn ground(text: &str) -> (Grounding, Weights) {
    super::ground_with_weights(text, Detail::Simplified, &Budget::untimed())
}

/// The weights of the only choice's outcomes, and then that of none.
fn row(grounding: &Grounding, weights: &Weights) -> String {
    let weights = grounding.weights(weights);
    let shown = weights.outcomes.iter().chain(&weights.nones).map(|weight| {
        let (digits, exponent) = weight.scientific();
        format!("{}e{exponent}", (digits * 1e12).round() / 1e12)
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_weight_and_what_it_leaves_keep_their_digits() {
    for (clause, expected) in [
        ("0.999999999997::a", "9.99999999997e-1 3e-12"),
        ("0.99999999999999999998::a", "1e0 2e-20"),
        ("1 - 1 / 3.0e20::a", "1e0 3.333333333333e-21"),
        ("2e-400::a", "2e-400 1e0"),
        ("P::a :- P is 2e-200 * 2e-200", "4e-400 1e0"),
        ("exp(-2.0e-9)::a", "9.99999998e-1 1.999999998e-9"),
        ("exp(-1000)::a", "5.075958897549e-435 1e0"),
        ("0.4999999::a; 0.4999999::b", "5e-1 5e-1 0e0"),
        ("0.5000001::a; 0.5000001::b", "5e-1 5e-1 0e0"),
    ] {
        let (grounding, weights) = ground(&format!("{clause}. query(a)."));
        assert_eq!(row(&grounding, &weights), expected, "{clause}");
    }
}

#[test]
fn a_changed_slot_leaves_the_right_rest() {
    let (grounding, mut weights) = ground("0.2::a; 0.3::b. query(a).");
    weights.blocks[0] = [0.2, 0.79997].into();
    assert_eq!(row(&grounding, &weights), "2e-1 7.9997e-1 3e-5");
}

#[test]
fn only_a_subquery_that_is_reached_reads_weights() {
    let program = "0.5::a. b(P) :- G = subquery, call(G, a, P).";
    assert!(ground(&format!("{program} query(b(_)).")).0.reads_weights());
    assert!(!ground(&format!("{program} query(a).")).0.reads_weights());
}
