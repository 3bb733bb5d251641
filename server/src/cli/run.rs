//! `problens run`.

use std::path::PathBuf;

use problens_engine::estimate::Estimate;
use problens_engine::ground::{Goals, TermId};
use problens_engine::program::Site;
use problens_engine::real::Probability;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::input::{DialectOption, LimitOptions};
use super::{Status, print, print_json, progress, report};
use problens_analysis::diagnostic::Severity;
use problens_analysis::inference::{self, Analysis, Doubt, Value};
use problens_analysis::number;
use problens_analysis::source::{self, Dialect};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The program; - is standard input
    file: PathBuf,
    /// Ask this instead of the file's queries, under all its evidence; may be repeated
    #[arg(long, value_name = "ATOM")]
    query: Vec<String>,
    /// Print answers and diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    /// Significant digits of a probability
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
    #[command(flatten)]
    input: DialectOption,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, String> {
    // The process ends next, which frees a large program faster than dropping it.
    let mut host = std::mem::ManuallyDrop::new(arguments.limits.host());
    let root = arguments.input.read(&mut host, &arguments.file)?;
    let snapshot = host.analysis();
    let (db, limits) = (snapshot.db(), arguments.limits.limits());
    let lower = |text: &String| {
        source::lower_goal(root.dialect(db), text)
            .map_err(|why| format!("cannot ask `{text}`: {why}"))
    };
    let goals = arguments.query.iter().map(lower).collect::<Result<Vec<_>, _>>()?;
    let goals: Vec<_> = goals.iter().map(|(block, goal)| block.term(*goal)).collect();
    let analysis = progress::watch(limits, || match &goals[..] {
        // Only JSON shows the hints that a full analysis looks for.
        [] if arguments.json => inference::analyze(db, root, limits, None),
        [] => inference::answer(db, root, Goals::Queries, limits),
        goals => inference::answer(db, root, Goals::These(goals), limits),
    });
    if !analysis.printed.is_empty() {
        report::note(analysis.printed.trim_end_matches('\n'));
    }

    let (answers, withheld) = answers(&analysis, root.dialect(db));
    let notation = inference::notation(db, root);
    let atom = |answer: &Answer| analysis.grounding.display(answer.term, notation);
    if arguments.json {
        let line = |answer: &Answer| answer.goal.map(|goal| source::line(db, root, goal));
        let answers =
            answers.iter().map(|it| JsonAnswer::new(atom(it).to_string(), line(it), it.value));
        print_json(&Json {
            answers: answers.collect(),
            diagnostics: report::json(&snapshot, &analysis.diagnostics),
        })?;
    } else {
        report::annotate(
            &snapshot,
            analysis.diagnostics.iter().filter(|it| it.severity != Severity::Hint),
        );
        print(|out| {
            let shown = |answer: &Answer| match answer.value {
                Ok(exact) => number::probability(exact, arguments.digits.into()),
                Err(estimate) => number::estimate(estimate),
            };
            answers
                .iter()
                .try_for_each(|answer| writeln!(out, "{}: {}", atom(answer), shown(answer)))
        })?;
        match withheld {
            0 if analysis.grounding.queries.is_empty()
                && report::status(&analysis.diagnostics) == Status::Fine =>
            {
                report::note("there is no query; add one, or pass --query ATOM");
            }
            0 => {}
            1 => report::note("1 query is not answered, since an error could change its answer"),
            _ => report::note(&format!(
                "{withheld} queries are not answered, since an error could change their answers"
            )),
        }
    }
    let is_exact = answers.iter().all(|answer| answer.value.is_ok());
    Ok(report::status(&analysis.diagnostics).max(if is_exact {
        Status::Fine
    } else {
        Status::Inexact
    }))
}

#[derive(Clone, Copy)]
struct Answer<'a> {
    /// Whether its query names just this atom.
    is_asked_alone: bool,
    goal: Option<Site>,
    term: TermId,
    value: Result<Probability, &'a Estimate>,
}

/// The answers to print, and how many queries have theirs withheld.
fn answers(analysis: &Analysis, dialect: Dialect) -> (Vec<Answer<'_>>, usize) {
    let (mut answers, mut withheld) = (Vec::new(), 0);
    for (query, values) in analysis.queries() {
        let whole = |value| Answer {
            is_asked_alone: query.is_ground,
            goal: query.goal,
            term: query.term,
            value,
        };
        match analysis.doubt(query) {
            Some(Doubt::TooCostly) => answers.push(whole(Err(&Estimate::UNKNOWN))),
            Some(_) => withheld += 1,
            None => {
                let before = answers.len();
                answers.extend(query.instances.iter().zip(values).filter_map(
                    |(instance, value)| {
                        let value = match value {
                            Value::Exact(exact) if exact.is_impossible() => return None,
                            Value::Exact(exact) => Ok(*exact),
                            Value::Estimate(estimate) => Err(estimate),
                            Value::Pending | Value::Contradicted => Err(&Estimate::UNKNOWN),
                        };
                        Some(Answer { term: instance.term, ..whole(value) })
                    },
                ));
                if answers.len() == before {
                    answers.push(whole(Ok(Probability::IMPOSSIBLE)));
                }
            }
        }
    }
    // In Probalog the evidence may differ between two askings, so it answers both.
    if dialect == Dialect::Problog && analysis.grounding.queries.len() > 1 {
        answers = one_per_atom(answers);
    }
    (answers, withheld)
}

/// Goals run left to right, so `p(X)` may find `p(2)` with another probability than the call
/// `p(2)` has. The latter is the atom's own.
fn one_per_atom(answers: Vec<Answer<'_>>) -> Vec<Answer<'_>> {
    let (mut positions, mut kept) = (FxHashMap::default(), Vec::<Answer>::new());
    for answer in answers {
        let position = *positions.entry(answer.term).or_insert(kept.len());
        match kept.get_mut(position) {
            None => kept.push(answer),
            Some(first) if answer.is_asked_alone && first.value != answer.value => *first = answer,
            Some(_) => {}
        }
    }
    kept
}

#[derive(Serialize)]
struct Json<'a> {
    answers: Vec<JsonAnswer>,
    diagnostics: Vec<report::JsonDiagnostic<'a>>,
}

#[derive(Serialize)]
struct JsonAnswer {
    atom: String,
    line: Option<u32>,
    probability: Option<f64>,
    log10: Option<f64>,
    exact: bool,
    #[serde(flatten)]
    bounds: Option<JsonBounds>,
}

#[derive(Serialize)]
struct JsonBounds {
    lower: f64,
    upper: f64,
    interval: Option<[f64; 2]>,
    samples: Option<u64>,
}

impl JsonAnswer {
    fn new(atom: String, line: Option<u32>, value: Result<Probability, &Estimate>) -> Self {
        let best = value.map_or_else(|estimate| estimate.sample.map(|it| it.mean.into()), Some);
        let bounds = value.err().map(|Estimate { lower, upper, sample }| JsonBounds {
            lower: lower.to_f64(),
            // An upper bound that is too small for a double must not become 0.
            upper: upper.to_f64().max(if upper.is_impossible() { 0.0 } else { f64::MIN_POSITIVE }),
            interval: sample.map(|it| [it.low, it.high]),
            samples: sample.map(|it| it.worlds),
        });
        let log10 = best.filter(|it| !it.is_impossible()).map(|it| it.holds.log10());
        Self {
            atom,
            line,
            probability: best.map(Probability::to_f64),
            log10,
            exact: bounds.is_none(),
            bounds,
        }
    }
}
