//! The most probable world, in which a rule whose body fails costs nothing.

use problens_analysis::{AnalysisHost, Dialect, ExplainOptions, FactSet};

use super::{explain, json, text};
use crate::support::command::Folder;

fn most_probable_world(program: &str, atom: &str) -> Option<FactSet> {
    let mut host = AnalysisHost::default();
    let root = host.open("m.pl", Dialect::Problog, program);
    let explained = host.analysis().explain(root, atom, ExplainOptions::default());
    explained.unwrap().0.most_probable_world
}

#[test]
fn the_coin_of_a_rule_whose_body_fails_is_not_maximised() {
    let flu = "0.45::flu.\n0.95::fever :- flu.\n0.5::fever :- \\+flu.\nevidence(fever).\n";
    let shown = text(flu, "flu");
    let world =
        "Most probable world, 0.6085 given the evidence\n  flu line 1\n  rule for fever line 2\n";
    assert!(shown.ends_with(world), "{shown}");
}

#[test]
fn a_nearly_certain_world_keeps_its_distance_from_one() {
    let program = "1.0e-20::a. 0.5::b. 1.0e-18::c. d :- a. d :- b. d :- c. evidence(d).";
    let world = most_probable_world(program, "d").unwrap();
    assert_eq!(world.probability_text, "1 - 2.02e-18");
    let forced = most_probable_world("0.1::a. 0.2::b :- a. evidence(b).", "b").unwrap();
    assert_eq!(forced.probability_text, "1");
}

#[test]
fn an_explanation_under_evidence_grounds_and_compiles_once() {
    let without_sets = ["influence", "importance", "curves", "world"].map(|it| ["--only", it]);
    let on_a_join_tree = [&["--method", "elimination"], without_sets.as_flattened()].concat();
    for (options, size) in [(vec![], "nodes"), (on_a_join_tree, "joins")] {
        let arguments = [&["burglary", "--json", "--stats"], &options[..]].concat();
        let stats = &explain(super::ALARM, &arguments).json()["stats"];
        assert_eq!([&stats["ground"]["runs"], &stats["compile"]["runs"]], [1, 1]);
        assert!(stats["compile"][size].is_u64(), "{stats}");
    }
    assert!(json(super::ALARM, "burglary").get("stats").is_none());
}

#[test]
fn witnesses_and_observations_need_no_compiling_that_another_part_has_done() {
    let runs = |options: &[&str]| {
        let plant = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/fault-tree/plant.problog");
        let arguments = [&["explain", plant, "no_cooling", "--json", "--stats"], options].concat();
        let stats = &Folder::with(&[]).problens(&arguments).json()["stats"];
        ["ground", "compile"].map(|stage| stats[stage]["runs"].as_u64().unwrap())
    };
    assert_eq!(runs(&[]), [1, 1]);
    // The atoms that could be observed are beyond the goal's own grounding.
    assert_eq!(runs(&["--observable", "basic(_)"]), [2, 2]);
}

/// A weighted rule over the atoms `a0`, `a1` and so on. It negates only atoms of a lower stratum.
struct Rule {
    head: usize,
    tenths: u32,
    body: Vec<(usize, bool)>,
}

const ATOMS: usize = 6;
const STRATUM: usize = 2;

fn random_rule(rng: &mut fastrand::Rng, head: usize) -> Rule {
    let below = head - head % STRATUM;
    let goal = |_| match below > 0 && rng.bool() {
        true => (rng.usize(..below), false),
        false => (rng.usize(..below + STRATUM), true),
    };
    let body = (0..head.min(2)).map(goal).take(1 + head % 2).collect();
    Rule { head, tenths: rng.u32(1..10), body }
}

impl Rule {
    fn applies(&self, model: &[bool]) -> bool {
        self.body.iter().all(|&(atom, truth)| model[atom] == truth)
    }

    fn text(&self) -> String {
        let goal =
            |&(atom, truth): &(usize, bool)| format!("{}a{atom}", if truth { "" } else { "\\+" });
        let goals: Vec<_> = self.body.iter().map(goal).chain(["true".to_owned()]).collect();
        format!("0.{}::a{} :- {}.\n", self.tenths, self.head, goals.join(", "))
    }
}

#[test]
fn it_is_the_heaviest_choice_of_heads_for_the_rules_whose_bodies_hold() {
    let mut checked = 0;
    for seed in 0..60 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let heads: Vec<_> = (0..ATOMS).chain((0..3).map(|_| rng.usize(..ATOMS))).collect();
        let rules: Vec<_> = heads.into_iter().map(|head| random_rule(rng, head)).collect();
        let observed = [(ATOMS - 1, rng.bool()), (ATOMS - 2, rng.bool())];
        let (mut heaviest, mut evidence) = (0.0f64, 0.0);
        for coins in 0..1u32 << rules.len() {
            let fires = |index: usize| coins >> index & 1 == 1;
            let mut model = [false; ATOMS];
            for stratum in (0..ATOMS / STRATUM).flat_map(|it| [it; STRATUM]) {
                for (index, rule) in
                    rules.iter().enumerate().filter(|it| it.1.head / STRATUM == stratum)
                {
                    model[rule.head] |= fires(index) && rule.applies(&model);
                }
            }
            let weight = |(index, rule): (usize, &Rule)| {
                f64::from(if fires(index) { rule.tenths } else { 10 - rule.tenths }) / 10.0
            };
            if observed.iter().all(|&(atom, truth)| model[atom] == truth) {
                evidence += rules.iter().enumerate().map(weight).product::<f64>();
                let applied = rules.iter().enumerate().filter(|it| it.1.applies(&model));
                heaviest = heaviest.max(applied.map(weight).product());
            }
        }
        // This makes the evidence reach every rule, and observes nothing.
        let mut program: String = rules.iter().map(Rule::text).collect();
        program.extend(
            (0..ATOMS).map(|it| format!("t{it} :- a{it}. t{it} :- \\+a{it}. evidence(t{it}).\n")),
        );
        program.extend(observed.map(|(atom, truth)| format!("evidence(a{atom}, {truth}).\n")));
        let world = most_probable_world(&program, "a0").map(|it| it.probability);
        assert_eq!(world.is_some(), evidence > 0.0, "{program}");
        if let Some(probability) = world {
            assert!((probability - heaviest / evidence).abs() < 1e-12, "{program}");
            checked += 1;
        }
    }
    assert!(checked > 25, "{checked}");
}
