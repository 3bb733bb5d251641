//! Random first-order programs, against a naive evaluation of every rule in every world.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Instance, Notation};
use problens_engine::worlds;

use super::ground_text;

const CONSTANTS: usize = 3;
const VARIABLES: usize = 3;
/// Each world is a bit of a [`Worlds`].
const MOST_WORLDS: usize = 128;
/// Predicates 0 and 1 have only facts. Each has the arity at its position.
const ARITIES: [usize; 6] = [1, 2, 2, 1, 2, 1];

type Worlds = u128;
type Model = BTreeMap<(usize, Vec<usize>), Worlds>;

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Constant(usize),
    Variable(usize),
}
use Argument::{Constant, Variable};

#[derive(Clone)]
struct Atom(usize, Vec<Argument>);

#[derive(Clone)]
enum Goal {
    Holds(Atom),
    Fails(Atom),
    Either(Atom, Atom),
    Differ(Argument, Argument),
    Less(Argument, Argument),
    /// How many instances a unary predicate has.
    Count(usize, Argument),
}

/// With weights, there is one choice among the heads for each binding.
struct Clause {
    heads: Vec<Atom>,
    weights: Vec<f64>,
    body: Vec<Goal>,
    variables: usize,
}

#[test]
fn grounding_agrees_with_naive_evaluation() {
    let mut uncertain_answers = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let clauses = program(rng);
        let queries: Vec<_> = (0..4).map(|_| atom(rng, 2..ARITIES.len(), &[0, 1])).collect();
        let mut text: String = clauses.iter().map(Clause::text).collect();
        queries.iter().for_each(|query| writeln!(text, "query({}).", query.text()).unwrap());
        let (model, weights) = evaluate(&clauses);

        for detail in [Detail::Simplified, Detail::AsWritten] {
            let (grounding, probabilities) = ground_text(&text, detail, &Budget::untimed());
            assert_eq!(grounding.faults, [], "{text}");
            let worlds = worlds::enumerate(&grounding.logic, &probabilities);
            for (query, ground) in queries.iter().zip(&grounding.queries) {
                let name = |term| grounding.display(term, Notation::Prolog).to_string();
                let mut found: BTreeMap<_, _> = ground
                    .instances
                    .iter()
                    .map(|it| (name(it.term), worlds::weight(&worlds, &[it.literal])))
                    .collect();
                let expected: BTreeMap<_, _> = bindings(2)
                    .map(|it| (query.under(&it).text(), weigh(holds(&model, query, &it), &weights)))
                    .collect();
                for (atom, expected) in expected {
                    let found = found.remove(&atom).unwrap_or(0.0);
                    assert!(
                        (found - expected).abs() < 1e-12,
                        "{detail:?}: {atom} is {found}, not {expected}\n{text}"
                    );
                    uncertain_answers += usize::from(0.01 < found && found < 0.99);
                }
                assert!(found.is_empty(), "{found:?} are not instances\n{text}");
            }
        }
    }
    assert!(uncertain_answers > 1000, "only {uncertain_answers} answers were uncertain");
}

/// Heads have variables that no body binds, and in half the programs `p0` inhibits `p3`. No clause
/// names the last constant, so it stands for all the others.
#[test]
fn general_answers_agree_with_naive_evaluation() {
    let mut covered_answers = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (mut clauses, inhibits) = (general_program(rng), rng.bool());
        let mut text: String = clauses.iter().map(Clause::text).collect();
        if inhibits {
            text += "\\+ p3(X) :- p0(X).\n";
            for clause in clauses.iter_mut().filter(|it| it.heads[0].0 == 3) {
                clause.body.push(Goal::Fails(Atom(0, clause.heads[0].1.clone())));
            }
        }
        let (model, weights) = evaluate(&clauses);
        let predicate = rng.usize(2..ARITIES.len());
        let query = Atom(predicate, (0..ARITIES[predicate]).map(Variable).collect());
        writeln!(text, "query({}).", query.text()).unwrap();

        for detail in [Detail::Simplified, Detail::AsWritten] {
            let (grounding, probabilities) = ground_text(&text, detail, &Budget::untimed());
            assert_eq!(grounding.faults, [], "{text}");
            let worlds = worlds::enumerate(&grounding.logic, &probabilities);
            let name = |it: &Instance| grounding.display(it.term, Notation::Prolog).to_string();
            for binding in bindings(2) {
                let (atom, instances) =
                    (query.under(&binding).text(), &grounding.queries[0].instances);
                let covering: Vec<_> =
                    instances.iter().filter(|it| covers(&name(it), &atom)).collect();
                let found = match covering.iter().find(|it| name(it) == atom) {
                    Some(own) => worlds::weight(&worlds, &[own.literal]),
                    // An exception may hide inside a general answer.
                    None if inhibits && binding.iter().any(|&it| it < CONSTANTS - 1) => continue,
                    None => {
                        let none: Vec<_> = covering.iter().map(|it| !it.literal).collect();
                        1.0 - worlds::weight(&worlds, &none)
                    }
                };
                let expected = weigh(holds(&model, &query, &binding), &weights);
                assert!(
                    (found - expected).abs() < 1e-12,
                    "{atom} is {found}, not {expected}\n{text}"
                );
                covered_answers += usize::from(covering.len() > 1);
            }
        }
    }
    assert!(covered_answers > 500, "only {covered_answers} atoms had several answers");
}

/// Whether the text of an answer, such as `p2(_1,0)`, has that of a ground atom as an instance.
fn covers(answer: &str, atom: &str) -> bool {
    let mut values = BTreeMap::new();
    answer.split(['(', ',', ')']).zip(atom.split(['(', ',', ')'])).all(|(own, value)| {
        value == if own.starts_with('_') { *values.entry(own).or_insert(value) } else { own }
    })
}

fn general_program(rng: &mut Rng) -> Vec<Clause> {
    let mut draw = |predicates: std::ops::Range<usize>, variables: &[usize]| {
        let Atom(predicate, arguments) = atom(rng, predicates, variables);
        let named = |it| if it == Constant(CONSTANTS - 1) { Constant(0) } else { it };
        Atom(predicate, arguments.into_iter().map(named).collect())
    };
    let mut clauses = Vec::new();
    for predicate in [0, 0, 1, 1, 1, 2, 3] {
        let heads = vec![draw(predicate..predicate + 1, &[])];
        clauses.push(Clause { heads, weights: vec![0.4], body: Vec::new(), variables: 0 });
    }
    for (predicate, goals) in [(2, 1), (2, 2), (3, 1), (3, 1), (4, 1), (4, 2), (5, 1), (5, 3)] {
        let heads = vec![draw(predicate..predicate + 1, &[0, 1, 2])];
        let visible = if predicate < 4 { predicate + 1 } else { ARITIES.len() };
        let body = (0..goals).map(|_| Goal::Holds(draw(0..visible, &[0, 1]))).collect();
        clauses.push(Clause { heads, weights: Vec::new(), body, variables: VARIABLES });
    }
    clauses
}

fn weigh(worlds: Worlds, weights: &[f64]) -> f64 {
    (0..weights.len()).filter(|it| worlds >> it & 1 == 1).map(|it| weights[it]).sum()
}

fn program(rng: &mut Rng) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for predicate in [0, 0, 1, 1, 1, 1, 1] {
        let heads = vec![atom(rng, predicate..predicate + 1, &[])];
        clauses.push(Clause { heads, weights: Vec::new(), body: Vec::new(), variables: 0 });
    }
    let first_random = if rng.bool() { 3 } else { 2 };
    if first_random == 3 {
        clauses.extend(closure(rng));
    }
    for predicate in first_random..ARITIES.len() {
        clauses.extend((0..rng.usize(1..=2)).map(|_| rule(rng, predicate)));
    }
    let mut worlds = 1;
    for _ in 0..10 {
        let position = rng.usize(..clauses.len());
        let clause = &mut clauses[position];
        let weights = [vec![0.3], vec![0.6], vec![0.2, 0.5]][rng.usize(..3)].clone();
        let more =
            (weights.len() + 1).saturating_pow(CONSTANTS.pow(clause.variables as u32) as u32);
        if clause.weights.is_empty() && more <= MOST_WORLDS / worlds {
            let (predicate, bound) = (clause.heads[0].0, Vec::from_iter(0..clause.variables));
            clause.heads.resize_with(weights.len(), || atom(rng, predicate..predicate + 1, &bound));
            (clause.weights, worlds) = (weights, worlds * more);
        }
    }
    clauses
}

/// Predicate 2 as the closure of predicate 1, in one of the ways that people write it.
fn closure(rng: &mut Rng) -> Vec<Clause> {
    let pair = |predicate, from, to| Atom(predicate, vec![Variable(from), Variable(to)]);
    let rule = |head, body: Vec<Atom>, variables| Clause {
        heads: vec![head],
        weights: Vec::new(),
        body: body.into_iter().map(Goal::Holds).collect(),
        variables,
    };
    let [first, second] = [[2, 2], [1, 2], [2, 1]][rng.usize(..3)];
    let mut body = vec![pair(first, 0, 1), pair(second, 1, 2)];
    rng.shuffle(&mut body);
    let mut clauses =
        vec![rule(pair(2, 0, 1), vec![pair(1, 0, 1)], 2), rule(pair(2, 0, 2), body, 3)];
    match rng.usize(..5) {
        0 => clauses.push(rule(pair(2, 0, 1), vec![pair(2, 1, 0)], 2)),
        1 => clauses.push(rule(atom(rng, 2..3, &[]), Vec::new(), 0)),
        _ => {}
    }
    clauses
}

/// Predicates 4 and 5 may call each other. Tests and negations look only further down.
fn rule(rng: &mut Rng, predicate: usize) -> Clause {
    let (below, visible) =
        (predicate.min(4), if predicate < 4 { predicate + 1 } else { ARITIES.len() });
    let (mut body, mut bound) = (Vec::new(), Vec::new());
    for position in 0..rng.usize(1..=3) {
        body.push(match if position == 0 { 0 } else { rng.usize(..10) } {
            0..5 => {
                let mut called = atom(rng, 0..visible, &bound);
                for argument in &mut called.1 {
                    if bound.len() < VARIABLES && rng.u8(..3) > 0 {
                        *argument = Variable(bound.len());
                        bound.push(bound.len());
                    }
                }
                Goal::Holds(called)
            }
            5 => Goal::Fails(atom(rng, 0..below, &bound)),
            6 => Goal::Either(atom(rng, 0..visible, &bound), atom(rng, 0..visible, &bound)),
            7 => Goal::Differ(argument(rng, &bound), argument(rng, &bound)),
            8 => Goal::Less(argument(rng, &bound), argument(rng, &bound)),
            _ => Goal::Count(if below > 3 { 3 } else { 0 }, argument(rng, &bound)),
        });
    }
    let heads = vec![atom(rng, predicate..predicate + 1, &bound)];
    Clause { heads, weights: Vec::new(), body, variables: bound.len() }
}

fn atom(rng: &mut Rng, predicates: std::ops::Range<usize>, variables: &[usize]) -> Atom {
    let predicate = rng.usize(predicates);
    Atom(predicate, (0..ARITIES[predicate]).map(|_| argument(rng, variables)).collect())
}

fn argument(rng: &mut Rng, variables: &[usize]) -> Argument {
    let variable = rng.choice(variables).filter(|_| rng.u8(..3) > 0);
    variable.map_or_else(|| Constant(rng.usize(..CONSTANTS)), |&it| Variable(it))
}

/// The worlds in which each atom holds, and the weight of each world.
fn evaluate(clauses: &[Clause]) -> (Model, Vec<f64>) {
    let (mut weights, mut instances) = (vec![1.0; MOST_WORLDS], Vec::new());
    // A world's number has a digit for each choice.
    let mut place = 1;
    for clause in clauses {
        for binding in bindings(clause.variables) {
            let radix = clause.weights.len() + 1;
            let digit = |world: usize| world / place % radix;
            let rest = 1.0 - clause.weights.iter().sum::<f64>();
            (0..MOST_WORLDS)
                .for_each(|it| weights[it] *= clause.weights.get(digit(it)).unwrap_or(&rest));
            for (position, head) in clause.heads.iter().enumerate() {
                let chosen: Worlds =
                    (0..MOST_WORLDS).filter(|&it| digit(it) == position).map(|it| 1 << it).sum();
                instances.push((head, &clause.body, binding.clone(), chosen));
            }
            place *= radix;
        }
    }
    weights.truncate(place);
    let mut model = Model::new();
    for stratum in 0..=4 {
        let mut before = None;
        while before.replace(model.clone()).as_ref() != Some(&model) {
            for (head, body, binding, chosen) in
                instances.iter().filter(|it| it.0.0.min(4) == stratum)
            {
                let worlds =
                    body.iter().fold(*chosen, |all, goal| all & goal.worlds(&model, binding));
                *model.entry(head.key(binding)).or_default() |= worlds;
            }
        }
    }
    (model, weights)
}

fn bindings(variables: usize) -> impl Iterator<Item = Vec<usize>> {
    let place = |variable: usize| CONSTANTS.pow(variable as u32);
    (0..place(variables))
        .map(move |number| (0..variables).map(|it| number / place(it) % CONSTANTS).collect())
}

fn holds(model: &Model, atom: &Atom, binding: &[usize]) -> Worlds {
    model.get(&atom.key(binding)).copied().unwrap_or(0)
}

impl Argument {
    fn value(self, binding: &[usize]) -> usize {
        match self {
            Constant(value) => value,
            Variable(variable) => binding[variable],
        }
    }

    fn text(self) -> String {
        match self {
            Constant(value) => value.to_string(),
            Variable(variable) => format!("V{variable}"),
        }
    }
}

impl Atom {
    fn key(&self, binding: &[usize]) -> (usize, Vec<usize>) {
        (self.0, self.1.iter().map(|it| it.value(binding)).collect())
    }

    fn under(&self, binding: &[usize]) -> Self {
        Self(self.0, self.key(binding).1.into_iter().map(Constant).collect())
    }

    fn text(&self) -> String {
        format!("p{}({})", self.0, self.1.iter().map(|it| it.text()).collect::<Vec<_>>().join(","))
    }
}

impl Goal {
    fn worlds(&self, model: &Model, binding: &[usize]) -> Worlds {
        let always = |holds| if holds { Worlds::MAX } else { 0 };
        match self {
            Self::Holds(atom) => holds(model, atom, binding),
            Self::Fails(atom) => !holds(model, atom, binding),
            Self::Either(a, b) => holds(model, a, binding) | holds(model, b, binding),
            Self::Differ(a, b) => always(a.value(binding) != b.value(binding)),
            Self::Less(a, b) => always(a.value(binding) < b.value(binding)),
            Self::Count(predicate, count) => {
                let each: Vec<_> = bindings(1)
                    .map(|it| holds(model, &Atom(*predicate, vec![Variable(0)]), &it))
                    .collect();
                let is_right = |world: &usize| {
                    each.iter().filter(|&it| it >> world & 1 == 1).count() == count.value(binding)
                };
                (0..MOST_WORLDS).filter(is_right).map(|world| 1 << world).sum()
            }
        }
    }

    fn text(&self, position: usize) -> String {
        match self {
            Self::Holds(atom) => atom.text(),
            Self::Fails(atom) => format!("\\+ {}", atom.text()),
            Self::Either(a, b) => format!("({} ; {})", a.text(), b.text()),
            Self::Differ(a, b) => format!("{} \\== {}", a.text(), b.text()),
            Self::Less(a, b) => format!("{} < {}", a.text(), b.text()),
            // The list is hidden under a double negation, so that it makes no further choices.
            Self::Count(predicate, count) => format!(
                "\\+ \\+ (all_or_none(X{position}, p{predicate}(X{position}), L{position}), length(L{position}, {}))",
                count.text()
            ),
        }
    }
}

impl Clause {
    fn text(&self) -> String {
        let weight = |position: usize| {
            self.weights.get(position).map_or(String::new(), |it| format!("{it}::"))
        };
        let heads: Vec<_> =
            self.heads.iter().enumerate().map(|(it, head)| weight(it) + &head.text()).collect();
        let body: Vec<_> = self.body.iter().enumerate().map(|(it, goal)| goal.text(it)).collect();
        format!(
            "{}{}{}.\n",
            heads.join("; "),
            if body.is_empty() { "" } else { " :- " },
            body.join(", ")
        )
    }
}
