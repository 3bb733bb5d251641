//! Join trees on programs that are like Bayesian networks, and on some too large to enumerate.

use fastrand::Rng;

use super::{compile_by, finish};
use crate::budget::{Budget, Stop};
use crate::compile::{Compilation, Compiled, CompiledForm, Event, Method, Pick, Problem, Question};
use crate::logic::{Atom, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;

/// A program that is being written, with the rules of each atom.
#[derive(Default)]
struct Writer {
    logic: Logic,
    probabilities: Vec<f64>,
    rules: Vec<Vec<Vec<Literal>>>,
}

impl Writer {
    fn atom(&mut self) -> Literal {
        self.rules.push(Vec::new());
        Atom(self.rules.len() as u32 - 1).into()
    }

    fn rule(&mut self, head: Literal, body: &[Literal]) {
        self.rules[head.atom().unwrap().index()].push(body.to_vec());
    }

    /// An annotated disjunction, which is exhaustive if its probabilities add up to 1.
    fn disjunction(&mut self, heads: &[(f64, Literal)], body: &[Literal]) {
        let total: f64 = heads.iter().map(|head| head.0).sum();
        self.logic.push_choice(heads.len(), total > 1.0 - 1e-9);
        for (probability, head) in heads {
            let outcome = Outcome(self.probabilities.len() as u32).into();
            self.probabilities.push(*probability);
            self.rule(*head, &[body, &[outcome]].concat());
        }
    }

    fn fact(&mut self, probability: f64) -> Literal {
        let atom = self.atom();
        self.disjunction(&[(probability, atom)], &[]);
        atom
    }

    fn finish(mut self) -> (Logic, Vec<f64>) {
        for rules in self.rules {
            rules.into_iter().for_each(|body| _ = self.logic.push_rule(body));
            self.logic.finish_atom();
        }
        (self.logic, self.probabilities)
    }

    /// The answers by join trees, with the form and the weights.
    fn solve(
        self,
        questions: Vec<Question>,
        evidence: Vec<Literal>,
    ) -> (Vec<f64>, Compiled, OutcomeWeights) {
        let (logic, probabilities) = self.finish();
        let weights = OutcomeWeights::from_probabilities(&logic, &probabilities);
        let compiled =
            compile_by(&Problem { logic, questions, evidence }, Some(Method::Elimination));
        let marginals = compiled.counts(&weights, &|| ()).marginals;
        (marginals.into_iter().map(|it| it.unwrap().to_f64()).collect(), compiled, weights)
    }
}

/// Nodes with a rule or a disjunction for each row of their parents, but for some rows that are
/// missing, overlap or negate. At most `choices` rows of each five nodes are random.
pub(super) fn random_network(rng: &mut Rng, choices: usize) -> (Logic, Vec<f64>) {
    network(rng, 5, choices)
}

fn network(rng: &mut Rng, size: usize, choices: usize) -> (Logic, Vec<f64>) {
    let (mut writer, mut nodes) = (Writer::default(), Vec::<Vec<Literal>>::new());
    for position in 0..size {
        let values: Vec<Literal> = (0..rng.usize(1..=3)).map(|_| writer.atom()).collect();
        let mut rows = vec![Vec::new()];
        for parent in nodes.iter().rev().take(5).filter(|_| rng.u8(..5) < 2) {
            let extend = |row: &Vec<Literal>| {
                parent.iter().map(|it| [row, &[*it][..]].concat()).collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(extend).collect();
        }
        for mut row in rows {
            match rng.u8(..16) {
                0 => continue,
                1 => _ = row.pop(),
                2 => row.iter_mut().take(1).for_each(|literal| *literal = !*literal),
                _ => {}
            }
            let heads = &values[rng.usize(..values.len())..];
            let is_random = writer.logic.choice_count() <= choices * (position + 1) / 5;
            if is_random && (row.is_empty() || rng.u8(..4) > 0) {
                let shares: Vec<f64> = heads.iter().map(|_| 0.1 + rng.f64()).collect();
                let rest = if heads.len() == 1 || rng.bool() { 0.5 } else { 0.0 };
                let total = shares.iter().sum::<f64>() + rest;
                let heads: Vec<_> =
                    shares.iter().zip(heads).map(|(share, it)| (share / total, *it)).collect();
                writer.disjunction(&heads, &row);
            } else {
                writer.rule(heads[0], &row);
            }
        }
        nodes.push(values);
    }
    writer.fact(0.5);
    writer.finish()
}

/// Atoms that derive each other from near ones, by one premise or by two.
fn tangle(rng: &mut Rng) -> (Logic, Vec<f64>) {
    let mut writer = Writer::default();
    let atoms: Vec<Literal> = (0..14).map(|_| writer.atom()).collect();
    for (position, head) in atoms.iter().enumerate() {
        let near = &atoms[position.saturating_sub(2)..atoms.len().min(position + 3)];
        for _ in 0..rng.usize(1..=3) {
            let count = [0, 1, 1, 1, 1, 2][rng.usize(..6)];
            let body: Vec<Literal> = (0..count).map(|_| near[rng.usize(..near.len())]).collect();
            writer.disjunction(&[(0.1 + 0.8 * rng.f64(), *head)], &body);
        }
    }
    writer.finish()
}

#[track_caller]
fn assert_close(actual: Real, expected: Real) {
    assert!(
        (actual - expected).abs() <= expected * Real::from(1e-10),
        "{actual:?} is not {expected:?}"
    );
}

fn size(compiled: &Compiled, name: &str) -> usize {
    compiled.sizes().find(|size| size.0 == name).unwrap().1
}

/// Of more questions than this, only the first are compared.
const MOST_IN_ONE_DIAGRAM: usize = 40;

#[track_caller]
fn assert_agrees_with_diagrams(problem: &Problem, probabilities: &[f64]) -> Compiled {
    let weights = &OutcomeWeights::from_probabilities(&problem.logic, probabilities);
    let questions = problem.questions.iter().copied().take(MOST_IN_ONE_DIAGRAM).collect();
    let forms = [
        compile_by(problem, Some(Method::Elimination)),
        compile_by(&Problem { questions, ..problem.clone() }, Some(Method::Substitution)),
    ];
    assert!(forms[0].circuit(0).is_none(), "the trees were given up");
    let [actual, expected] = forms.each_ref().map(|form| form.counts(weights, &|| ()));
    assert_close(actual.evidence, expected.evidence);
    for (actual, expected) in actual.marginals.into_iter().zip(expected.marginals) {
        assert_eq!(actual.is_some(), expected.is_some());
        for (actual, expected) in actual.into_iter().zip(expected) {
            assert_close(actual.holds, expected.holds);
            assert_close(actual.fails, expected.fails);
        }
    }
    for event in [Event::Evidence, Event::Answer { question: 0, holds: false }] {
        let [actual, expected] =
            forms.each_ref().map(|it| it.likelihoods(event, weights, &|| ()).1);
        actual.outcomes.into_iter().zip(expected.outcomes).for_each(|(a, b)| assert_close(a, b));
        actual.nones.into_iter().zip(expected.nones).for_each(|(a, b)| assert_close(a, b));
        let [actual, expected] = forms.each_ref().map(|form| {
            let weight = |world: &Vec<_>| -> Real {
                problem
                    .logic
                    .choices()
                    .zip(world)
                    .map(|(choice, way)| weights.of(choice, *way))
                    .product()
            };
            form.pick(event, weights, Pick::Heaviest, &|| ()).iter().map(weight).sum()
        });
        assert_close(actual, expected);
    }
    forms[0].clone()
}

#[test]
fn trees_agree_with_diagrams_on_programs_too_large_to_enumerate() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (logic, probabilities) = if seed % 2 == 0 { network(rng, 14, 12) } else { tangle(rng) };
        let mut literal =
            || Literal::from(Atom(rng.u32(..logic.atom_count() as u32))).negated_if(rng.bool());
        let evidence: Vec<Literal> = (0..seed % 4).map(|_| literal()).collect();
        let given =
            |index| if seed % 3 == 0 { index % (evidence.len() + 1) } else { evidence.len() };
        let questions =
            (0..6).map(|index| Question { literal: literal(), given: given(index) }).collect();
        assert_agrees_with_diagrams(&Problem { logic, questions, evidence }, &probabilities);
    }
}

/// Its joins are of few kinds, which differ in little: in what is asked, denied or still open.
#[test]
fn trees_agree_with_diagrams_on_a_long_cycle_of_like_pieces() {
    for seed in 0..8 {
        let (rng, mut writer) = (&mut Rng::with_seed(seed), Writer::default());
        let atoms: Vec<Literal> = (0..40).map(|_| writer.atom()).collect();
        for (position, head) in atoms.iter().enumerate() {
            let beside = [position.wrapping_sub(1), position + 1].map(|it| atoms.get(it).copied());
            for other in beside.into_iter().flatten() {
                writer.disjunction(&[(0.1 + 0.8 * rng.f64(), *head)], &[other]);
            }
            if rng.u8(..3) == 0 {
                writer.disjunction(&[(0.3, *head)], &[]);
            }
        }
        let (logic, probabilities) = writer.finish();
        let evidence = vec![atoms[rng.usize(..20)], !atoms[rng.usize(20..40)]];
        let asked = atoms.iter().filter(|_| rng.bool());
        let questions = asked.map(|it| Question { literal: *it, given: 2 }).collect();
        assert_agrees_with_diagrams(&Problem { logic, questions, evidence }, &probabilities);
    }
}

#[test]
fn an_atom_on_a_cycle_whose_rules_cannot_fire_is_false() {
    for observations in 0..3 {
        let mut writer = Writer::default();
        let [left, right, both, unfounded] = [(); 4].map(|()| writer.atom());
        writer.disjunction(&[(0.5, left), (0.5, right)], &[]);
        let founded = writer.fact(0.3);
        writer.rule(both, &[left, right]);
        writer.rule(unfounded, &[both, founded]);
        writer.rule(founded, &[unfounded]);
        let evidence = [left, !unfounded][..observations].to_vec();
        let questions = (0..=observations).map(|given| Question { literal: unfounded, given });
        let (answers, ..) = writer.solve(questions.collect(), evidence);
        assert_eq!(answers, vec![0.0; observations + 1]);
    }
}

#[test]
fn questions_that_are_too_wide_together_get_a_tree_each() {
    let mut writer = Writer::default();
    let facts: Vec<Literal> =
        (0..50).map(|index| writer.fact(0.2 + 0.01 * f64::from(index))).collect();
    let evidence = [0, 1].map(|index| {
        let seen = writer.atom();
        writer.disjunction(&[(0.9, seen)], &[facts[index]]);
        writer.disjunction(&[(0.2, seen)], &[!facts[index]]);
        seen
    });
    let mut questions = Vec::new();
    for (position, first) in facts.iter().enumerate() {
        for second in &facts[..position] {
            let both = writer.atom();
            writer.disjunction(&[(0.5, both)], &[*first, *second]);
            questions.push(Question { literal: both, given: 2 });
        }
    }
    questions.swap(0, 1);
    let (logic, probabilities) = writer.finish();
    let problem = Problem { logic, questions, evidence: evidence.into() };
    let compiled = assert_agrees_with_diagrams(&problem, &probabilities);
    assert!(size(&compiled, "elimination") > 1000);
    let posterior = |fact: usize| match probabilities[fact] {
        prior if fact < 2 => 0.9 * prior / (0.9 * prior + 0.2 * (1.0 - prior)),
        prior => prior,
    };
    let pairs = (0..facts.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
    let mut expected: Vec<f64> = pairs.map(|(a, b)| 0.5 * posterior(a) * posterior(b)).collect();
    expected.swap(0, 1);
    let weights = OutcomeWeights::from_probabilities(&problem.logic, &probabilities);
    for (actual, expected) in compiled.counts(&weights, &|| ()).marginals.into_iter().zip(expected)
    {
        assert_close(actual.unwrap().holds, expected.into());
    }
}

#[test]
fn a_question_after_each_observation_of_a_chain_is_filtered_in_one_tree() {
    const STEPS: usize = 2000;
    let mut writer = Writer::default();
    let (mut state, mut belief) = (writer.fact(0.5), 0.5);
    let (mut questions, mut evidence, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for step in 0..STEPS {
        let (next, seen) = (writer.atom(), writer.atom());
        for (probability, head, body) in
            [(0.7, next, state), (0.2, next, !state), (0.9, seen, next), (0.3, seen, !next)]
        {
            writer.disjunction(&[(probability, head)], &[body]);
        }
        let (prior, is_seen) = (0.2 + 0.5 * belief, step % 3 == 0);
        let [hit, miss] = if is_seen { [0.9, 0.3] } else { [0.1, 0.7] };
        (state, belief) = (next, hit * prior / (hit * prior + miss * (1.0 - prior)));
        evidence.push(seen.negated_if(!is_seen));
        questions.push(Question { literal: state, given: step + 1 });
        expected.push(belief);
    }
    let (answers, compiled, _) = writer.solve(questions, evidence);
    answers.into_iter().zip(expected).for_each(|(a, b)| assert_close(a.into(), b.into()));
    assert_eq!(size(&compiled, "elimination"), 1);
}

#[test]
fn entries_too_far_apart_for_doubles_keep_their_digits() {
    let mut writer = Writer::default();
    let cause = writer.fact(0.5);
    let mut observe = |_| {
        let seen = writer.atom();
        writer.disjunction(&[(1e-5, seen)], &[cause]);
        writer.disjunction(&[(1e-2, seen)], &[!cause]);
        seen
    };
    let evidence = (0..400).map(&mut observe).collect();
    let (_, compiled, weights) =
        writer.solve(vec![Question { literal: cause, given: 400 }], evidence);
    let counts = compiled.counts(&weights, &|| ());
    let power = |base: f64| std::iter::repeat_n(Real::from(base), 400).product::<Real>();
    assert_close(counts.marginals[0].unwrap().holds, power(1e-3));
    assert_close(counts.evidence, power(1e-2) * Real::from(0.5));
    assert_close(
        compiled.likelihoods(Event::Evidence, &weights, &|| ()).1.outcomes[0],
        power(1e-5),
    );
}

#[test]
fn a_head_that_many_clauses_share_and_that_is_only_denied_does_not_widen_the_tree() {
    let mut writer = Writer::default();
    let (bad, mut state) = (writer.atom(), writer.fact(0.5));
    for _ in 0..200 {
        let next = writer.atom();
        writer.disjunction(&[(0.25, next), (0.5, bad)], &[state]);
        writer.disjunction(&[(0.125, next), (0.5, bad)], &[!state]);
        state = next;
    }
    let (answers, compiled, _) =
        writer.solve(vec![Question { literal: state, given: 1 }], vec![!bad]);
    assert_close(answers[0].into(), (1.0 / 3.0).into());
    assert!(size(&compiled, "entries") <= 4 * size(&compiled, "joins"));
}

#[test]
fn a_tree_is_built_if_its_tables_fit_in_memory_as_doubles() {
    let mut writer = Writer::default();
    let facts: Vec<Literal> = (0..20).map(|_| writer.fact(0.5)).collect();
    let mut evidence = Vec::new();
    for (position, first) in facts.iter().enumerate() {
        for second in &facts[..position] {
            let seen = writer.atom();
            writer.disjunction(&[(0.9, seen)], &[*first, *second]);
            evidence.push(!seen);
        }
    }
    let questions = vec![Question { literal: facts[0], given: evidence.len() }];
    let problem = Problem { logic: writer.finish().0, questions, evidence };
    let method = Some(Method::Elimination);
    let entries = size(&compile_by(&problem, method), "entries");
    let trees_within = |bytes_per_entry: usize| -> Result<usize, Stop> {
        let all = Budget::untimed();
        let budget = all.beside(all.memory() - bytes_per_entry * entries);
        let compiled = finish(&mut Compilation::new(problem.clone().into(), method), &budget)?;
        Ok(size(&compiled, "elimination"))
    };
    assert_eq!(trees_within(12), Ok(1));
    assert_ne!(trees_within(7), Ok(1));
}
