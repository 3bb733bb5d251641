//! Simplifying projects, merges, factors and evaluates bottom-up. Random programs of the shapes
//! that it does so on must mean in every world what they mean as written.

use std::collections::BTreeMap;

use fastrand::Rng;
use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Grounding, Notation};
use problens_engine::worlds::{self, World};

use super::ground_text;

/// A program with more is passed over.
const MOST_WORLDS: usize = 1 << 8;
const MOST_RULES: usize = 1500;
const MOST_STEPS: u64 = 300_000;

/// The weight of each answer together with the evidence, or `None` for a query with a fault.
type QueryWeights = Option<BTreeMap<String, f64>>;

/// What the comparisons so far have met.
#[derive(Debug, Default)]
struct Coverage {
    uncertain_answers: usize,
    faults: usize,
    /// The programs with an atom such as `p(1,_)`.
    projected: usize,
    /// The programs that simplifying left with under half the rules, or spent under half the steps on.
    smaller: usize,
    quicker: usize,
}

impl Coverage {
    fn compare(&mut self, text: &str) {
        let budgets = [(); 2].map(|()| Budget::untimed().turn(MOST_STEPS));
        let (written, probabilities) = ground_text(text, Detail::AsWritten, &budgets[0]);
        let ways = written.logic.choices().map(|it| written.logic.ways(it).count());
        if ways.fold(1, usize::saturating_mul) > MOST_WORLDS
            || written.logic.rule_count() > MOST_RULES
            || written.faults.iter().any(|it| it.is_limit())
        {
            return;
        }
        let expected = weigh(&written, &probabilities);
        let (simplified, probabilities) = ground_text(text, Detail::Simplified, &budgets[1]);
        for (found, expected) in weigh(&simplified, &probabilities).iter().zip(&expected) {
            let agree = match (found, expected) {
                (Some(found), Some(expected)) => {
                    self.uncertain_answers += found.values().filter(|&&it| it < 0.99).count();
                    found.keys().eq(expected.keys())
                        && found.values().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-12)
                }
                _ => found == expected,
            };
            assert!(agree, "{found:?} is not {expected:?}\n{text}");
            self.faults += usize::from(found.is_none());
        }
        let mut names = simplified.logic.atoms().filter_map(|it| simplified.atom_term(it));
        self.projected += usize::from(
            names.any(|it| simplified.display(it, Notation::Prolog).to_string().contains("_,")),
        );
        self.smaller += usize::from(2 * simplified.logic.rule_count() < written.logic.rule_count());
        self.quicker += usize::from(2 * budgets[1].spent() < budgets[0].spent());
    }
}

fn weigh(grounding: &Grounding, probabilities: &[f64]) -> Vec<QueryWeights> {
    let worlds = worlds::enumerate(&grounding.logic, probabilities);
    let evidence = grounding.evidence(grounding.observations.len());
    let queries = grounding.queries.iter().map(|query| {
        let weights = query.instances.iter().map(|it| {
            let name = grounding.display(it.term, Notation::Prolog).to_string();
            (name, worlds::weight(&worlds, &[&evidence[..], &[it.literal]].concat()))
        });
        query.faults.is_empty().then(|| weights.filter(|it| it.1 > 0.0).collect())
    });
    queries.collect()
}

#[test]
fn unread_variables_and_independent_goals_change_no_answer() {
    let mut coverage = Coverage::default();
    for seed in 0..200 {
        coverage.compare(&wide_program(&mut Rng::with_seed(seed)));
    }
    let Coverage { uncertain_answers, faults, projected, smaller, .. } = coverage;
    assert!(
        uncertain_answers > 300 && faults > 20 && projected > 50 && smaller > 50,
        "{coverage:?}"
    );
}

/// Predicates `p0` to `p3` of three arguments, over `a/1`, `d/1` and `e/2`.
fn wide_program(rng: &mut Rng) -> String {
    let mut text = "0.3::d(0); 0.4::d(1); 0.2::d(2). 0.6::a(0). a(1). 0.5::a(2).\n".to_owned();
    for weight in ["", "", "", "", "0.7::", "0.4::"] {
        text += &format!("{weight}e({},{}). ", rng.u8(..3), rng.u8(..3));
    }
    text += ["\n", "\n", "\n", "e(_,1).\n", "e(X,X).\n", "e(_,_). \\+ e(X,1) :- d(X).\n"]
        [rng.usize(..6)];
    for predicate in [0, 0, 1, 1, 2, 2, 3] {
        text += &wide_rule(rng, predicate);
    }
    text += "q(X) :- p3(X,_,_). r(X,Y) :- a(X), p2(_,X,Y). s(X) :- p1(X,X,_).\n";
    text += "t :- at_least(2, X, p2(X,_,_)). u(M) :- aggregate_all(max(X), p0(_,X,_), M).\n";
    text += "query(q(_)). query(r(_,_)). query(s(_)). query(t). query(u(_)). query(p2(1,_,_)).\n";
    text + if rng.bool() { "seen :- p0(_,_,1). evidence(seen, false)." } else { "" }
}

/// Each goal takes its variables from one of three pools, so the body tends to fall into parts.
fn wide_rule(rng: &mut Rng, predicate: usize) -> String {
    let (mut pools, mut body) = ([const { Vec::<String>::new() }; 3], Vec::new());
    for position in 0..rng.usize(2..=7) {
        let pool = rng.usize(..3);
        let known = if rng.u8(..8) == 0 { pools.concat() } else { pools[pool].clone() };
        let old =
            |rng: &mut Rng| rng.choice(&known).cloned().unwrap_or_else(|| rng.u8(..3).to_string());
        let (x, y, new) = (old(rng), old(rng), format!("V{position}"));
        let mut call = |visible: usize| {
            let mut arguments = [&x, &new, ["_", "_", &y][rng.usize(..3)]];
            rng.shuffle(&mut arguments);
            match rng.usize(..visible + 2).checked_sub(2) {
                Some(callee) => format!("p{callee}({})", arguments.join(",")),
                None => format!("e({x},{new})"),
            }
        };
        let (below, any) = (call(predicate), call(predicate + 1));
        body.push(match if known.is_empty() { rng.usize(..6) } else { rng.usize(..24) } {
            0 | 1 => format!("a({new})"),
            2 => format!("d({new})"),
            3 => format!("between(0,2,{new})"),
            4..8 => below,
            8..10 => any,
            10 => format!("({below} ; d({new}))"),
            11 => format!("({below} -> true ; {new} = 0)"),
            12 => format!("{new} is ({x} + {y}) mod 3"),
            13 => format!("{new} is 2 // {x}"),
            14 => format!("{new} = {x}"),
            15 => format!("{below}, {}", if rng.bool() { "!" } else { "true" }),
            test => {
                body.push(match test {
                    16..19 => format!("{x} =< {y}"),
                    19 => format!("{x} \\== {y}"),
                    20 => format!("e({x},{y})"),
                    21 => format!("{x} > 0"),
                    _ => format!("\\+ {below}"),
                });
                continue;
            }
        });
        pools[pool].push(new);
    }
    let variables = pools.concat();
    let head =
        [(); 3].map(|()| rng.choice(&variables).filter(|_| rng.u8(..12) > 0).map_or("1", |it| it));
    let weight = if body.len() == 2 && rng.bool() { "0.5::" } else { "" };
    format!("{weight}p{predicate}({}) :- {}.\n", head.join(","), body.join(", "))
}

#[test]
fn bottom_up_evaluation_changes_no_answer() {
    let mut coverage = Coverage::default();
    for seed in 0..40 {
        coverage.compare(&wasteful_program(&mut Rng::with_seed(seed)));
    }
    assert!(coverage.uncertain_answers > 100 && coverage.quicker > 20, "{coverage:?}");
}

/// Sparse Datalog with cycles and negation, asked about every pair of many nodes.
fn wasteful_program(rng: &mut Rng) -> String {
    const NODES: usize = 60;
    let mut text: String = (0..NODES).map(|it| format!("n({it}). ")).collect();
    let coins = [0, 0, 3][rng.usize(..3)];
    for fact in 0..NODES {
        let (weight, name) = (if fact < coins { "0.6::" } else { "" }, ["e", "f"][fact % 2]);
        text += &format!("{weight}{name}({},{}). ", rng.usize(..NODES), rng.usize(..NODES));
    }
    text += "0.5::f(1,1) :- e(1,2). p0(X,Y) :- e(X,Y). p1(X,Y) :- f(Y,X). p2(X,Y) :- p0(X,Y). p2(0,1).\n";
    // `p1` and `p2` may call each other, and negate only what is below both.
    for predicate in [0, 1, 2, rng.usize(..3)] {
        let visible = if predicate == 0 { 3 } else { 5 };
        let below = if predicate == 0 { "f" } else { "p0" };
        let mut link = |from, to| {
            let name = ["e", "f", "p0", "p1", "p2"][rng.usize(..visible)];
            if rng.u8(..4) == 0 {
                format!("{name}({to},{from})")
            } else {
                format!("{name}({from},{to})")
            }
        };
        let mut body = vec![link("X", "A"), link("A", "Y")];
        let extra = [link("Y", "_"), link("B", "B"), link("A", "3")];
        body.extend(extra.into_iter().nth(rng.usize(..8)));
        rng.shuffle(&mut body);
        let negations = [format!("\\+ {below}(Y,_)"), format!("\\+ ({below}(A,C), e(C,_))")];
        let tests = ["X \\= Y", "X @< A", "\\+ A @>= Y"].map(str::to_owned);
        body.extend(negations.into_iter().chain(tests).nth(rng.usize(..8)));
        text += &format!("p{predicate}(X,Y) :- {}.\n", body.join(", "));
    }
    text + "q(X,Y) :- between(0,59,X), between(0,59,Y), p2(X,Y). r(X) :- n(X), \\+ p1(X,_).
        s(N) :- findall(X, p0(X,_), L), length(L,N). seen :- p2(1,1). evidence(seen, false).
        query(q(_,_)). query(r(_)). query(s(_)). query(p2(X,X)). query(p1(_,_))."
}

#[test]
fn sharing_disjunctions_changes_no_answer() {
    let mut coverage = Coverage::default();
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut facts: Vec<_> =
            (0..24).map(|it| format!("a({it}) :- c({}).", rng.u8(..6))).collect();
        rng.shuffle(&mut facts);
        let tests =
            ["X < Y", "X >= Y", "X =\\= Y", "X + Y > 20", "X < Y, Y =\\= 7", "X < Y, \\+ a(3)"];
        let [first, second] = [(); 2].map(|()| tests[rng.usize(..tests.len())]);
        let head = ["0", "X", "Y", "Z"][rng.usize(..4)];
        coverage.compare(&format!(
            "0.2::c(0); 0.3::c(1). 0.1::c(X) :- between(2, 5, X). {}
            p({head}) :- a(X), a(Y), {first}, Z is (X + Y) mod 2. p(0) :- c(1).
            q :- a(X), a(Y), {second}. r :- \\+ q. query(p(_)). query(r). evidence(c(2), false).",
            facts.join(" ")
        ));
    }
    assert!(coverage.uncertain_answers > 100 && coverage.smaller > 20, "{coverage:?}");
}

/// With four coins the items have a basis, and with eight they are counted in blocks.
#[test]
fn counting_many_items_finds_the_count_of_every_world() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let bodies = ["true", "c(1)", "c(2), c(3)", "c(3) ; c(4)", "\\+ c(1), c(4)"];
        let more = ["c(5)", "c(6)", "c(7)", "c(8)", "c(2)", "c(3)", "c(4)"];
        let bodies = [&bodies[..], if seed % 2 == 0 { &[] } else { &more }].concat();
        let item = |it| format!("item({it}) :- {}. ", bodies[rng.usize(..bodies.len())]);
        let text = (0..130 + seed).map(item).collect::<String>()
            + "0.5::c(_). has(X) :- \\+ \\+ item(X).
            n(N) :- all_or_none(X, item(X), L), length(L, N).
            m(N) :- aggregate_all(count, (between(0, 140, X), has(X)), N).
            query(item(_)). query(n(_)). query(m(_)).";
        let (grounding, probabilities) = ground_text(&text, Detail::Simplified, &Budget::untimed());
        for world in worlds::enumerate(&grounding.logic, &probabilities) {
            let [items, n, m] = [0, 1, 2].map(|query| holding(&grounding, query, &world));
            assert_eq!([n, m], ["n", "m"].map(|it| [format!("{it}({})", items.len())]), "{text}");
        }
    }
}

/// The answers to a query in one world.
fn holding(grounding: &Grounding, query: usize, world: &World) -> Vec<String> {
    let holding = grounding.queries[query].instances.iter().filter(|it| world.holds(it.literal));
    holding.map(|it| grounding.display(it.term, Notation::Prolog).to_string()).collect()
}

/// In each world exactly one list holds, and it has the items of that world.
#[test]
fn findall_skips_only_the_lists_that_no_world_has() {
    const ITEMS: usize = 6;
    let mut shortened = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut text =
            ":- use_module(library(lists)). 0.5::c(1,0). 0.2::c(2,0); 0.3::c(2,1); 0.4::c(2,2).
            c(3,X) :- select_weighted(id, [1,2,3], [0,1,2], X, _). c(4,X) :- c(2,X) ; c(3,X).
            c(4,X) :- c(5,X). c(5,X) :- c(4,X), c(1,0).\n"
                .to_owned();
        let negation = ["", "", "\\+ "][rng.usize(..3)];
        for item in (0..ITEMS).chain([rng.usize(..ITEMS)]) {
            let mut goal = || format!("{negation}c({},{})", rng.u8(1..6), rng.u8(..3));
            let goals = [goal(), goal()];
            text += &format!("item({item}) :- {}.\n", goals[..rng.usize(1..=2)].join(", "));
        }
        text += "list(L) :- aggregate_all(set(X), item(X), L). sum(S) :- setof(X, item(X), L), sum_list(L, S).
            query(item(_)). query(list(_)). query(sum(_)).";
        let (grounding, probabilities) = ground_text(&text, Detail::Simplified, &Budget::untimed());
        for world in worlds::enumerate(&grounding.logic, &probabilities) {
            let [items, lists, sums] = [0, 1, 2].map(|query| holding(&grounding, query, &world));
            let items: Vec<_> =
                (0..ITEMS).filter(|it| items.contains(&format!("item({it})"))).collect();
            assert_eq!(lists, [format!("list({items:?})")], "{text}");
            let sum = items.iter().copied().reduce(|a, b| a + b);
            assert_eq!(sums, Vec::from_iter(sum.map(|it| format!("sum({it})"))), "{text}");
        }
        let [items, lists] = [0, 1].map(|it| grounding.queries[it].instances.len());
        shortened += usize::from(lists < 1 << items);
    }
    assert!(shortened > 80, "only {shortened} programs had lists skipped");
}
