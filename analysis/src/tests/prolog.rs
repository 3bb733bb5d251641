//! Random programs with cuts and conditions, against a plain Prolog interpreter run in every world.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Notation};
use problens_engine::worlds;

use self::Argument::{Constant, Variable};
use super::ground_text;

const PROGRAMS: u64 = 200;
const CONSTANTS: usize = 3;
const VARIABLES: usize = 4;
const COINS: usize = 5;
/// Counting proofs takes quadratic time, so a program with more is passed over.
const MOST_PROOFS: usize = 12;
/// Every predicate has two arguments. The first orders the constants, the next two have only
/// facts, and each of the others calls those before it, or itself after a step along the order.
const PREDICATES: usize = 6;
const FIRST_DERIVED: usize = 3;
const COUNTED: [usize; 2] = [3, 4];

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Constant(usize),
    Variable(usize),
}

enum Goal {
    Call(usize, [Argument; 2]),
    Unify(Argument, Argument),
    Cut,
    And(Box<[Goal; 2]>),
    Or(Box<[Goal; 2]>),
    Not(Box<Goal>),
    /// A condition, a then and an else.
    If {
        parts: Box<[Goal; 3]>,
        is_soft: bool,
    },
    /// `call/1`, on a goal that is written out or passed to another predicate.
    Opaque {
        goal: Box<Goal>,
        is_passed: bool,
    },
}

const TRUE: Goal = Goal::Unify(Constant(0), Constant(0));
const FAIL: Goal = Goal::Unify(Constant(0), Constant(1));

struct Clause {
    predicate: usize,
    head: [Argument; 2],
    body: Option<Goal>,
    coin: Option<usize>,
}

#[test]
fn cuts_and_conditions_mean_what_they_do_in_prolog() {
    let mut uncertain_answers = 0;
    for seed in 0..PROGRAMS {
        let clauses = program(&mut Rng::with_seed(seed));
        let text = clauses.iter().map(Clause::text).collect::<String>() + &questions();
        let Some(expected) = answers_by_worlds(&clauses) else { continue };
        uncertain_answers += expected.values().filter(|&&it| it < 0.99).count();
        for detail in [Detail::Simplified, Detail::AsWritten] {
            let (grounding, probabilities) = ground_text(&text, detail, &Budget::untimed());
            assert_eq!(grounding.faults, [], "{text}");
            let worlds = worlds::enumerate(&grounding.logic, &probabilities);
            let mut missing = expected.clone();
            for instance in grounding.queries.iter().flat_map(|it| &it.instances) {
                let atom = grounding.display(instance.term, Notation::Prolog).to_string();
                let found = worlds::weight(&worlds, &[instance.literal]);
                let expected = missing.remove(&atom).unwrap_or(0.0);
                let is_right = (found - expected).abs() < 1e-12;
                assert!(is_right, "{detail:?}: {atom} is {found}, not {expected}\n{text}");
            }
            assert!(missing.is_empty(), "{detail:?}: {missing:?} are missing\n{text}");
        }
    }
    assert!(uncertain_answers > 1000, "only {uncertain_answers} answers were uncertain");
}

/// Each derived predicate is called with no argument bound and with the first.
fn questions() -> String {
    let mut text = "pass(G) :- G.\nc(0). c(1). c(2).\n".to_owned();
    for p in FIRST_DERIVED..PREDICATES {
        text += &format!("free({p},X,Y) :- p{p}(X,Y), c(X), c(Y).\n");
        text += &format!("bound({p},X,Y) :- c(X), p{p}(X,Y), c(Y).\n");
    }
    for p in COUNTED {
        text += &format!("proofs({p},N) :- findall(x, p{p}(_,_), L), length(L,N).\n");
    }
    text + "query(free(_,_,_)).\nquery(bound(_,_,_)).\nquery(proofs(_,_)).\n"
}

/// `None` if a call has too many proofs.
fn answers_by_worlds(clauses: &[Clause]) -> Option<BTreeMap<String, f64>> {
    let mut answers = BTreeMap::new();
    for world in 0..1usize << COINS {
        let chance = |coin| if world >> coin & 1 == 1 { weight(coin) } else { 1.0 - weight(coin) };
        let (prolog, mut holding) = (Prolog { clauses, world }, BTreeSet::new());
        for p in FIRST_DERIVED..PREDICATES {
            for first in [Variable(0)].into_iter().chain((0..CONSTANTS).map(Constant)) {
                let proofs = prolog.call(p, [first, Variable(1)], &vec![None; 2]);
                if proofs.len() > MOST_PROOFS {
                    return None;
                }
                let name = if first == Variable(0) { "free" } else { "bound" };
                if first == Variable(0) && COUNTED.contains(&p) {
                    holding.insert(format!("proofs({p},{})", proofs.len()));
                }
                for (x, y) in (0..CONSTANTS * CONSTANTS).map(|it| (it / CONSTANTS, it % CONSTANTS))
                {
                    let wanted = [(first, Constant(x)), (Variable(1), Constant(y))];
                    if proofs.iter().any(|proof| unify(&wanted, proof).is_some()) {
                        holding.insert(format!("{name}({p},{x},{y})"));
                    }
                }
            }
        }
        for atom in holding {
            *answers.entry(atom).or_default() += (0..COINS).map(chance).product::<f64>();
        }
    }
    Some(answers)
}

fn weight(coin: usize) -> f64 {
    (coin + 2) as f64 / 10.0
}

type Bindings = Vec<Option<Argument>>;

struct Prolog<'a> {
    clauses: &'a [Clause],
    /// A bit for each coin.
    world: usize,
}

impl Prolog<'_> {
    fn call(
        &self,
        predicate: usize,
        arguments: [Argument; 2],
        bindings: &Bindings,
    ) -> Vec<Bindings> {
        let holds = |it: &&Clause| it.coin.is_none_or(|coin| self.world >> coin & 1 == 1);
        let (base, mut solutions) = (bindings.len(), Vec::new());
        let bindings = [&bindings[..], &[None; VARIABLES]].concat();
        for clause in self.clauses.iter().filter(|it| it.predicate == predicate).filter(holds) {
            let pairs = [0, 1].map(|it| (arguments[it], clause.head[it].shifted(base)));
            if let Some(bindings) = unify(&pairs, &bindings)
                && self.solve(
                    clause.body.as_ref().unwrap_or(&TRUE),
                    base,
                    &bindings,
                    &mut solutions,
                )
            {
                break;
            }
        }
        solutions
    }

    /// Adds the goal's solutions in order, and says whether a cut ended them.
    fn solve(
        &self,
        goal: &Goal,
        base: usize,
        bindings: &Bindings,
        found: &mut Vec<Bindings>,
    ) -> bool {
        let alone = |goal| {
            let mut solutions = Vec::new();
            let is_cut = self.solve(goal, base, bindings, &mut solutions);
            (solutions, is_cut)
        };
        match goal {
            Goal::Call(predicate, arguments) => {
                found.extend(self.call(*predicate, arguments.map(|it| it.shifted(base)), bindings))
            }
            Goal::Unify(a, b) => {
                found.extend(unify(&[(a.shifted(base), b.shifted(base))], bindings))
            }
            Goal::Cut => {
                found.push(bindings.clone());
                return true;
            }
            Goal::And(parts) => {
                let (firsts, is_cut) = alone(&parts[0]);
                return firsts.iter().any(|it| self.solve(&parts[1], base, it, found)) || is_cut;
            }
            Goal::Or(parts) => return parts.iter().any(|it| self.solve(it, base, bindings, found)),
            Goal::Not(goal) => found.extend(alone(goal).0.is_empty().then(|| bindings.clone())),
            Goal::If { parts, is_soft } => {
                let solutions = alone(&parts[0]).0;
                if solutions.is_empty() {
                    return self.solve(&parts[2], base, bindings, found);
                }
                let kept = if *is_soft { &solutions[..] } else { &solutions[..1] };
                return kept.iter().any(|it| self.solve(&parts[1], base, it, found));
            }
            Goal::Opaque { goal, .. } => found.extend(alone(goal).0),
        }
        false
    }
}

fn unify(pairs: &[(Argument, Argument)], bindings: &Bindings) -> Option<Bindings> {
    let mut bindings = bindings.clone();
    for &(a, b) in pairs {
        match (a.resolved(&bindings), b.resolved(&bindings)) {
            (a, b) if a == b => {}
            (Variable(variable), value) | (value, Variable(variable)) => {
                bindings[variable] = Some(value)
            }
            _ => return None,
        }
    }
    Some(bindings)
}

fn program(rng: &mut Rng) -> Vec<Clause> {
    let fact = |predicate, head: [usize; 2], coin| Clause {
        predicate,
        head: head.map(Constant),
        body: None,
        coin,
    };
    let mut clauses = vec![fact(0, [0, 1], None), fact(0, [1, 2], None)];
    for number in 0..COINS + 2 {
        let head = [0, 1].map(|_| rng.usize(..CONSTANTS));
        clauses.push(fact(1 + number % 2, head, (number < COINS).then_some(number)));
    }
    rng.shuffle(&mut clauses);
    for predicate in FIRST_DERIVED..PREDICATES {
        for _ in 0..rng.usize(1..4) {
            let head = [Variable(0), if rng.bool() { Variable(1) } else { argument(rng) }];
            let body = Some(goal(rng, predicate, 3));
            clauses.push(Clause { predicate, head, body, coin: None });
        }
    }
    clauses
}

fn goal(rng: &mut Rng, caller: usize, depth: usize) -> Goal {
    let part = |rng: &mut Rng| goal(rng, caller, depth - 1);
    match rng.usize(if depth == 0 { 0..8 } else { 3..20 }) {
        0 | 3 => Goal::Cut,
        1 => Goal::Unify(argument(rng), argument(rng)),
        2 => {
            let step = Goal::Call(0, [Variable(0), Variable(3)]);
            Goal::And(Box::new([step, Goal::Call(caller, [Variable(3), argument(rng)])]))
        }
        4..8 => Goal::Call(rng.usize(1..caller), [argument(rng), argument(rng)]),
        8..12 => Goal::And(Box::new([part(rng), part(rng)])),
        12 => Goal::And(Box::new([part(rng), Goal::Cut])),
        13 | 14 => Goal::Or(Box::new([part(rng), part(rng)])),
        15 => Goal::Not(Box::new(part(rng))),
        16..19 => {
            let parts = [part(rng), part(rng), if rng.u8(..4) == 0 { FAIL } else { part(rng) }];
            Goal::If { parts: Box::new(parts), is_soft: rng.u8(..4) == 0 }
        }
        _ => Goal::Opaque { goal: Box::new(part(rng)), is_passed: rng.u8(..4) > 0 },
    }
}

fn argument(rng: &mut Rng) -> Argument {
    if rng.u8(..6) == 0 {
        Constant(rng.usize(..CONSTANTS))
    } else {
        Variable(rng.usize(..VARIABLES))
    }
}

impl Argument {
    fn shifted(self, base: usize) -> Self {
        if let Variable(number) = self { Variable(base + number) } else { self }
    }

    fn resolved(self, bindings: &Bindings) -> Self {
        match self {
            Variable(number) if let Some(value) = bindings[number] => value.resolved(bindings),
            _ => self,
        }
    }

    fn text(self) -> String {
        match self {
            Constant(value) => value.to_string(),
            Variable(number) => format!("V{number}"),
        }
    }
}

impl Goal {
    fn text(&self) -> String {
        match self {
            Self::Call(predicate, [a, b]) => format!("p{predicate}({},{})", a.text(), b.text()),
            Self::Unify(a, b) => format!("{} = {}", a.text(), b.text()),
            Self::Cut => "!".to_owned(),
            Self::And(parts) => format!("{}, {}", parts[0].text(), parts[1].text()),
            // A bare condition on the left would take the right as its else.
            Self::Or(parts) => format!("({}, true ; {})", parts[0].text(), parts[1].text()),
            Self::Not(goal) => format!("\\+ ({})", goal.text()),
            Self::If { parts, is_soft } => {
                let [condition, then, otherwise] = parts.each_ref().map(Self::text);
                let otherwise =
                    if otherwise == FAIL.text() { "" } else { &format!(" ; {otherwise}") };
                format!("({condition} {} {then}{otherwise})", if *is_soft { "*->" } else { "->" })
            }
            Self::Opaque { goal, is_passed } => {
                format!("{}(({}))", if *is_passed { "pass" } else { "call" }, goal.text())
            }
        }
    }
}

impl Clause {
    fn text(&self) -> String {
        let weight = self.coin.map_or(String::new(), |it| format!("{}::", weight(it)));
        let body = self.body.as_ref().map_or(String::new(), |it| format!(" :- {}", it.text()));
        format!("{weight}{}{body}.\n", Goal::Call(self.predicate, self.head).text())
    }
}
