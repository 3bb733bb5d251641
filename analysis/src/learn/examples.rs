//! Reads examples from ProbLog's example files and from the rows of tables.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::ground::{self, Detail, FaultKind, Goals, GroundRequest, Index, Notation};
use problens_engine::program::{Block, NodeId};
use problens_syntax::{Element, Form, LINE_BREAKS, StatementView, SyntaxKind, parse};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::phrase::quoted;
use crate::source::{self, Db, Dialect, FileId, Span, TextRange, TextSize};

/// After this many mistakes a file is probably of another kind, and more would only bury the first.
const MOST_MISTAKES: usize = 200;
/// The head that an observation's body derives: the observation's position, atom and truth.
const OBSERVED: &str = "'$observed'";

#[derive(Default)]
pub(super) struct Examples {
    /// Each atom that is observed, once.
    pub(super) atoms: Vec<ObservedAtom>,
    /// None is empty.
    pub(super) examples: Vec<Vec<Observation>>,
    pub(super) mistakes: Vec<Diagnostic>,
    positions: FxHashMap<String, usize>,
}

pub(super) struct ObservedAtom {
    pub(super) block: Block,
    pub(super) goal: NodeId,
    /// Where it is first observed.
    pub(super) span: Span,
}

#[derive(Clone, Copy)]
pub(super) struct Observation {
    /// A position among the atoms.
    pub(super) atom: usize,
    pub(super) holds: bool,
    pub(super) span: Span,
}

/// The parts of `evidence(goal, truth) :- body`.
struct Evidence<'a> {
    goal: Element<'a>,
    truth: Option<Element<'a>>,
    body: Option<Element<'a>>,
}

impl Examples {
    pub(super) fn read(db: &dyn Db, root: FileId, files: &[FileId], budget: &Budget) -> Self {
        let mut all = Self::default();
        for &file in files {
            let extension = file.path(db).extension().unwrap_or_default().to_ascii_lowercase();
            if extension == "csv" || extension == "tsv" {
                all.table(db, root, file);
                continue;
            }
            for range in pieces(file.text(db)) {
                db.unwind_if_revision_cancelled();
                if all.mistakes.len() < MOST_MISTAKES {
                    all.example(file.text(db), Span { file, range }, budget);
                }
            }
        }
        all.examples.retain(|it| !it.is_empty());
        all
    }

    pub(super) fn has_errors(&self) -> bool {
        self.mistakes.iter().any(|it| it.severity == Severity::Error)
    }

    fn table(&mut self, db: &dyn Db, root: FileId, file: FileId) {
        match source::Cases::read(db, file, source::program(db, root), Dialect::Problog, None, "") {
            Ok(cases) => {
                for case in 0..cases.count() {
                    db.unwind_if_revision_cancelled();
                    self.examples.push(Vec::new());
                    for (atom, holds) in cases.observations(case) {
                        self.observe(atom, holds, cases.spans[case]);
                    }
                }
            }
            Err(error) => {
                self.mistake(Code::UnreadableFile, Span { file, range: error.range }, error.message)
            }
        }
    }

    /// Reads the example at `whole`, a part of `text`.
    fn example(&mut self, text: &str, whole: Span, budget: &Budget) {
        let (tree, start) = (parse(Dialect::Problog, &text[whole.range]), whole.range.start());
        for error in tree.errors() {
            let span = Span { range: error.range + start, ..whole };
            self.mistake(Code::SyntaxError, span, &error.message);
        }
        self.examples.push(Vec::new());
        let (mut clauses, mut rules) = (Vec::new(), Vec::new());
        for statement in tree.statements_from(start).filter(|_| tree.errors().is_empty()) {
            let span = Span { range: statement.range(), ..whole };
            let Some(Evidence { goal, truth, body }) = evidence(statement) else {
                if is_intervention(statement) {
                    let message = "an example can only observe, and `do` would change the fit";
                    self.mistake(Code::Unsupported, span, message);
                    continue;
                }
                let is_query = matches!(statement.form(), Some(Form::Query { .. }));
                clauses.extend((!is_query).then_some(span));
                continue;
            };
            let (atom, negated) = goal.without_negations();
            let (atom, truth) = (&text[atom.range()], truth.map_or("true", |it| &text[it.range()]));
            match body {
                None => self.observe_as(atom, truth, negated, span),
                Some(body) => {
                    let (position, body) = (rules.len(), &text[body.range()]);
                    let rule = format!("{OBSERVED}({position}, ({atom}), {truth}) :- {body}.\n");
                    rules.push((rule, negated, span));
                }
            }
        }
        let Some(&(.., first)) = rules.first() else {
            let message = "this observes nothing; write `evidence(Atom, Truth).`";
            let slip = |span| Diagnostic::new(Code::MalformedStatement, span, message);
            let slips = clauses.into_iter().map(|it| slip(it).with_severity(Severity::Warning));
            return self.mistakes.extend(slips);
        };
        let clauses = clauses.iter().map(|it| format!("{}\n", &text[it.range]));
        let program: String = clauses.chain(rules.iter().map(|it| it.0.clone())).collect();
        match derived(&program, budget) {
            Ok(found) => found.into_iter().for_each(|(position, atom, truth)| {
                self.observe_as(&atom, &truth, rules[position].1, rules[position].2);
            }),
            Err((code, message)) => self.mistake(code, first, message),
        }
    }

    fn observe_as(&mut self, atom: &str, truth: &str, negated: bool, span: Span) {
        match truth.trim_matches('\'') {
            "true" => self.observe(atom, !negated, span),
            "false" => self.observe(atom, negated, span),
            "none" => {}
            _ => {
                let message =
                    format!("an observation is `true`, `false` or `none`, not {}", quoted(truth));
                self.mistake(Code::MalformedStatement, span, message);
            }
        }
    }

    /// Adds to the last example.
    fn observe(&mut self, text: &str, holds: bool, span: Span) {
        if !self.positions.contains_key(text) {
            match source::lower_goal(Dialect::Problog, text) {
                Ok((block, goal)) => self.atoms.push(ObservedAtom { block, goal, span }),
                Err(why) => {
                    let message = format!("cannot observe {}: {why}", quoted(text));
                    return self.mistake(Code::MalformedStatement, span, message);
                }
            }
            self.positions.insert(text.to_owned(), self.atoms.len() - 1);
        }
        let observation = Observation { atom: self.positions[text], holds, span };
        self.examples.last_mut().expect("an example was begun").push(observation);
    }

    fn mistake(&mut self, code: Code, span: Span, message: impl Into<String>) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(Diagnostic::new(code, span, message).with_severity(Severity::Error));
        }
    }
}

/// The ranges between the lines that start with `---`.
fn pieces(text: &str) -> Vec<TextRange> {
    let (mut pieces, mut start, mut end) = (Vec::new(), TextSize::new(0), TextSize::new(0));
    for line in text.split_inclusive(LINE_BREAKS) {
        let next = end + TextSize::of(line);
        if line.trim_start().starts_with("---") {
            pieces.push(TextRange::new(std::mem::replace(&mut start, next), end));
        }
        end = next;
    }
    pieces.push(TextRange::new(start, end));
    pieces
}

fn evidence(statement: StatementView<'_>) -> Option<Evidence<'_>> {
    match statement.form()? {
        Form::Observation { goal, truth, body } => {
            Some(Evidence { goal, truth: truth.map(Element::without_parentheses), body })
        }
        Form::Clause { heads, body } if heads.kind() == SyntaxKind::Compound => {
            let is_observe = heads.name()? == "observe" && heads.arity() == 1;
            Some(Evidence {
                goal: heads.arguments().next().filter(|_| is_observe)?,
                truth: None,
                body,
            })
        }
        _ => None,
    }
}

fn is_intervention(statement: StatementView<'_>) -> bool {
    matches!(statement.form(), Some(Form::Clause { heads, .. })
        if heads.name().as_deref() == Some("do") && matches!(heads.arity(), 1 | 2))
}

/// The position of an observation that has a body, and the atom and truth of one of its instances.
type Derived = (usize, String, String);

/// Runs an example that is a small program of its own, for the answers of [`OBSERVED`].
fn derived(text: &str, budget: &Budget) -> Result<Vec<Derived>, (Code, String)> {
    let unsound = |why: &str| (Code::EvaluationError, format!("this example cannot be run: {why}"));
    let (program, weights) = source::lower_program(text)
        .ok_or_else(|| unsound("it may only have plain facts and rules, and load nothing"))?;
    let (block, goal) =
        source::lower_goal(Dialect::Problog, &format!("{OBSERVED}(N, Atom, Truth)"))
            .expect("valid");
    let goals = [block.term(goal)];
    let request = GroundRequest {
        goals: Goals::These(&goals),
        observations: false,
        detail: Detail::Simplified,
    };
    let index = Arc::new(Index::new(&program, &budget.checkpoint()));
    let grounding = ground::ground(&index, &request, &weights, budget);
    match grounding.faults.first().map(|it| &it.kind) {
        Some(FaultKind::Undefined { name, arity }) => {
            let name = quoted(format!("{name}/{arity}"));
            let message =
                format!("{name} is not defined in this example, which cannot call the model");
            return Err((Code::UndefinedPredicate, message));
        }
        Some(FaultKind::Limit { .. }) => return Err(unsound("its rules run past a limit")),
        Some(_) => return Err(unsound("one of its rules has an error")),
        None => {}
    }
    let answers = grounding.queries[0].instances.iter().filter_map(|instance| {
        let values = grounding.bindings(goals[0], instance.term).into_iter();
        let mut texts = values.map(|(_, it)| grounding.display(it, Notation::Prolog).to_string());
        Some((texts.next()?.parse().ok()?, texts.next()?, texts.next()?))
    });
    Ok(answers.collect())
}
