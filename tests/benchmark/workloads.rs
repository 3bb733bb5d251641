//! ProbLog programs of any size, each with the sum of its answers worked out another way.

pub(crate) struct Workload {
    pub(crate) name: String,
    facts: Vec<String>,
    /// Rules and evidence.
    rest: String,
    pub(crate) goal: String,
    pub(crate) total: f64,
}

impl Workload {
    fn new(name: String, facts: Vec<String>, rest: &str, goal: String, total: f64) -> Self {
        Self { name, facts, rest: rest.to_owned(), goal, total }
    }

    /// The program without its query. The facts are shuffled, so their order is no help.
    pub(crate) fn model(&self) -> String {
        let mut facts = self.facts.clone();
        fastrand::Rng::with_seed(7).shuffle(&mut facts);
        format!("{}\n{}\n", facts.join("\n"), self.rest)
    }

    pub(crate) fn program(&self) -> String {
        format!("{}query({}).\n", self.model(), self.goal)
    }
}

const PATH: &str = "path(X,Y) :- edge(X,Y).\npath(X,Z) :- path(X,Y), edge(Y,Z).";

fn edges(weight: &str, ends: impl IntoIterator<Item = (usize, usize)>) -> Vec<String> {
    ends.into_iter().map(|(from, to)| format!("{weight}edge({from},{to}).")).collect()
}

fn around(size: usize, step: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).map(move |node| (node, (node + step) % size))
}

fn binomial(trials: usize, chance: f64, hits: usize) -> f64 {
    let ways: f64 = (0..hits).map(|it| (trials - it) as f64 / (it + 1) as f64).product();
    ways * chance.powi(hits as i32) * (1.0 - chance).powi((trials - hits) as i32)
}

/// Half way round a one-way ring.
pub(crate) fn ring(size: usize) -> Workload {
    let (goal, total) = (format!("path(0,{})", size / 2), 0.99f64.powi(size as i32 / 2));
    Workload::new(format!("ring {size}"), edges("0.99::", around(size, 1)), PATH, goal, total)
}

/// Every pair of nodes in a ring.
pub(crate) fn whole_ring(size: usize) -> Workload {
    let total = size as f64 * (1..=size as i32).map(|hops| 0.99f64.powi(hops)).sum::<f64>();
    let facts = edges("0.99::", around(size, 1));
    Workload::new(format!("ring {size}, all pairs"), facts, PATH, "path(_,_)".into(), total)
}

/// Plain Datalog: every pair of nodes in a ring of certain edges.
pub(crate) fn certain_ring(size: usize) -> Workload {
    let (name, total) = (format!("ring {size}, all pairs, certain"), (size * size) as f64);
    Workload::new(name, edges("", around(size, 1)), PATH, "path(_,_)".into(), total)
}

/// A ring with a chord from each node to the third next. `total` has no closed form.
pub(crate) fn chord_ring(size: usize, total: f64) -> Workload {
    let facts = edges("0.85::", around(size, 1).chain(around(size, 3)));
    Workload::new(format!("chordring {size}"), facts, PATH, format!("path(0,{})", size / 2), total)
}

/// Corner to corner of a square grid, one way or both. `total` has no closed form.
pub(crate) fn grid(side: usize, both_ways: bool, total: f64) -> Workload {
    let cell = |row: usize, column: usize| row * side + column;
    let pairs = (0..side).flat_map(|line| (1..side).map(move |step| (line, step)));
    let ends = pairs.flat_map(|(line, step)| {
        [(cell(line, step - 1), cell(line, step)), (cell(step - 1, line), cell(step, line))]
    });
    let back = "\npath(X,Y) :- edge(Y,X).\npath(X,Z) :- path(X,Y), edge(Z,Y).";
    let (name, back) = if both_ways { ("ugrid", back) } else { ("grid", "") };
    let (rules, goal) = (format!("{PATH}{back}"), format!("path(0,{})", side * side - 1));
    Workload::new(format!("{name} {side}"), edges("0.5::", ends), &rules, goal, total)
}

/// Layers of nodes, each joined to all of the next, between a source and a sink.
pub(crate) fn dag(layers: usize, width: usize) -> Workload {
    let sink = layers * width + 1;
    let layer = |depth: usize| match depth {
        0 => 0..1,
        _ if depth > layers => sink..sink + 1,
        _ => (depth - 1) * width + 1..depth * width + 1,
    };
    let mut ends = Vec::new();
    // The chance of each number of reached nodes in the current layer.
    let mut reached = vec![0.0, 1.0];
    for depth in 0..=layers {
        let next = layer(depth + 1);
        ends.extend(layer(depth).flat_map(|from| next.clone().map(move |to| (from, to))));
        let chance_of = |hits| {
            let given = |(count, chance): (i32, &f64)| {
                chance * binomial(next.len(), 1.0 - 0.1f64.powi(count), hits)
            };
            (0..).zip(&reached).map(given).sum()
        };
        reached = (0..=next.len()).map(chance_of).collect();
    }
    let name = format!("dag {layers} {width}");
    Workload::new(name, edges("0.9::", ends), PATH, format!("path(0,{sink})"), reached[1])
}

/// Friends in a circle who talk each other into smoking.
pub(crate) fn smokers(size: usize) -> Workload {
    let mut facts: Vec<_> = (0..size).map(|person| format!("0.2::stress({person}).")).collect();
    for (a, b) in around(size, 1).chain(around(size, size - 1)) {
        facts.extend([format!("friend({a},{b})."), format!("0.3::influences({a},{b}).")]);
    }
    let rules = "smokes(X) :- stress(X).\nsmokes(X) :- friend(X,Y), smokes(Y), influences(Y,X).";
    // In a large circle the two sides are independent, to within rounding.
    let from_one_side = 0.3 * 0.2 / (1.0 - 0.3 * 0.8f64);
    let total = 1.0 - 0.8 * (1.0 - from_one_side).powi(2);
    Workload::new(format!("smokers {size}"), facts, rules, "smokes(0)".into(), total)
}

/// Whether the outermost leaves of a binary tree are of the same generation.
pub(crate) fn same_generation(depth: i32) -> Workload {
    let nodes = 2usize << depth;
    let mut facts: Vec<_> = (2..nodes).map(|it| format!("0.9::up(n{it},n{}).", it / 2)).collect();
    facts.push("0.9::flat(n1,n1).".into());
    let rules =
        "down(P,C) :- up(C,P).\nsg(X,Y) :- flat(X,Y).\nsg(X,Y) :- up(X,A), sg(A,B), down(B,Y).";
    let goal = format!("sg(n{},n{})", nodes / 2, nodes - 1);
    Workload::new(format!("sg {depth}"), facts, rules, goal, 0.9f64.powi(2 * depth + 1))
}

/// A fault that comes and goes, with a noisy alarm observed at every step.
pub(crate) fn monitor(steps: usize) -> Workload {
    let mut rest = "fault(T) :- starts(T).\nfault(T) :- next(S,T), fault(S), stays(T).\n\
                    alarm(T) :- fault(T), detects(T).\nalarm(T) :- glitch(T)."
        .to_owned();
    let (mut facts, mut rng, mut fault) = (Vec::new(), fastrand::Rng::with_seed(1), 0.0);
    for step in 0..steps {
        let coins = ["0.1::starts", "0.7::stays", "0.9::detects", "0.05::glitch"];
        facts.extend(coins.map(|coin| format!("{coin}({step}).")));
        facts.push(format!("next({step},{}).", step + 1));
        let rang = rng.f64() < 0.3;
        rest += &format!("\nevidence(alarm({step}), {rang}).");
        let likelihood = |silence: f64| if rang { 1.0 - silence } else { silence };
        let sound = 0.9 * (1.0 - 0.7 * fault);
        let faulty = (1.0 - sound) * likelihood(0.1 * 0.95);
        fault = faulty / (faulty + sound * likelihood(0.95));
    }
    Workload::new(format!("monitor {steps}"), facts, &rest, format!("fault({})", steps - 1), fault)
}

/// The likeliest sum of many dice.
pub(crate) fn dice(count: usize) -> Workload {
    let faces: Vec<_> = (1..=6).map(|face| format!("1/6::die(D,{face})")).collect();
    let rules = format!(
        "{} :- between(1,{count},D).\nsum(0,0).\n\
         sum(D,S) :- D > 0, E is D-1, sum(E,T), die(D,F), S is T+F.",
        faces.join("; ")
    );
    let mut sums = vec![1.0];
    for _ in 0..count {
        let chance_of = |sum: usize| {
            (1..=6).filter_map(|face| sums.get(sum.checked_sub(face)?)).sum::<f64>() / 6.0
        };
        sums = (0..sums.len() + 6).map(chance_of).collect();
    }
    let target = count * 7 / 2;
    Workload::new(
        format!("dice {count}"),
        Vec::new(),
        &rules,
        format!("sum({count},{target})"),
        sums[target],
    )
}

/// How many of a list of coins land heads, counted by recursion over the list.
pub(crate) fn heads(count: usize) -> Workload {
    let rules = format!(
        "0.3::heads(_).\ncount([],0).\ncount([C|R],N) :- count(R,M), heads(C), N is M+1.\n\
         count([C|R],N) :- count(R,N), \\+ heads(C).\n\
         total(N) :- findall(C, between(1,{count},C), L), count(L,N)."
    );
    let (goal, total) = (format!("total({})", count / 3), binomial(count, 0.3, count / 3));
    Workload::new(format!("heads {count}"), Vec::new(), &rules, goal, total)
}

/// One row of a large table.
pub(crate) fn table(rows: usize) -> Workload {
    let facts = edges("0.5::", (0..rows).map(|row| (row, row + 1)));
    let rule = "two(X,Z) :- edge(X,Y), edge(Y,Z).";
    Workload::new(format!("table {rows}"), facts, rule, "two(7,_)".into(), 0.25)
}
