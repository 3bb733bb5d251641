//! Writes fitted weights into the program's text, and changes nothing else.
//!
//! A clause with a key becomes one clause for each value that was fitted. If other values are
//! possible, the clause also stays, for those alone: to drop it would make their heads false.

use problens_engine::solver::{FittedClause, FittedRow};
use problens_syntax::{Form, SyntaxKind, line_ends, parse};

use super::Learning;
use crate::diagnostic::{Edit, Fix};
use crate::source::{self, Db, Dialect, FileId, Span, TextRange};

impl Learning {
    /// The change that is on offer at a tunable clause or a `learn_from` of the root.
    pub(crate) fn writing(&self, db: &dyn Db, at: Span) -> Option<Fix> {
        let (root, fit) = (at.file, self.fit.as_ref().filter(|it| it.converged)?);
        let clauses = fit.clauses.iter().map(|it| source::statement_span(db, root, it.heads[0]));
        let directives = source::links(db, root).iter().filter(|it| self.files.contains(&it.1));
        let mut places = clauses.chain(directives.map(|it| it.0));
        places.find(|it| it.file == root && it.range.intersect(at.range).is_some())?;
        let (title, edits) = ("Write the fitted weights".to_owned(), self.edits(db, root, false));
        (!edits.is_empty()).then_some(Fix { title, edits })
    }

    /// `writes_starts` also gives a weight that no example bears on its start.
    pub(crate) fn edits(&self, db: &dyn Db, root: FileId, writes_starts: bool) -> Vec<Edit> {
        let mut edits = Vec::new();
        let clauses = self.fit.iter().flat_map(|fit| &fit.clauses);
        for (clause, &is_complete) in clauses.zip(&self.is_complete) {
            let spans = clause.heads.iter().map(|head| source::weight_span(db, root, *head));
            let rows: Vec<_> =
                clause.rows.iter().filter(|it| writes_starts || it.1.has_data).collect();
            let Some(weights) = spans.collect::<Option<Vec<_>>>().filter(|_| !rows.is_empty())
            else {
                continue;
            };
            if clause.variables.is_empty() {
                let edit = |(span, weight): (Span, &f64)| Edit { span, text: decimal(*weight) };
                edits.extend(weights.into_iter().zip(&rows[0].1.weights).map(edit));
                continue;
            }
            let span = source::statement_span(db, root, clause.heads[0]);
            let weights: Vec<_> = weights.iter().map(|it| it.range - span.range.start()).collect();
            let instance = |&(key, row): &(&Vec<String>, &FittedRow)| {
                let numbers =
                    weights.iter().copied().zip(row.weights.iter().map(|it| decimal(*it)));
                let text = replaced(span.text(db), numbers);
                match has_goal_on_unbound_variables(&text, &clause.variables) {
                    true => guarded(&text, clause, "==", [&key[..]].into_iter()),
                    false => substituted(&text, &clause.variables, key),
                }
            };
            let mut lines: Vec<_> = rows.iter().map(instance).collect();
            if !is_complete || rows.len() < clause.rows.len() {
                lines.push(guarded(span.text(db), clause, "\\==", rows.iter().map(|it| &it.0[..])));
            }
            let line_end = line_ends(span.file.text(db)).next().unwrap_or("\n");
            edits.push(Edit { span, text: lines.join(line_end) });
        }
        edits
    }
}

fn decimal(weight: f64) -> String {
    if weight.fract() == 0.0 { format!("{weight:.1}") } else { weight.to_string() }
}

/// `changes` are in order.
fn replaced(text: &str, changes: impl Iterator<Item = (TextRange, String)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, new) in changes {
        result.extend([&text[copied..range.start().into()], &new]);
        copied = range.end().into();
    }
    result + &text[copied..]
}

/// A statement or a term with `values` in place of `variables`.
pub(super) fn substituted(text: &str, variables: &[String], values: &[String]) -> String {
    let tree = parse(Dialect::Problog, text);
    let tokens = tree.statements().flat_map(|it| it.element().tokens());
    let changes = tokens.filter(|it| it.kind() == SyntaxKind::Variable).filter_map(|token| {
        let position = variables.iter().position(|it| it == token.text())?;
        Some((token.range(), operand(&values[position])))
    });
    replaced(text, changes)
}

/// A term, in parentheses unless it means the same beside any operator.
fn operand(term: &str) -> String {
    let tree = parse(Dialect::Problog, &format!("{term}."));
    let whole = tree.statements().next().and_then(|it| it.element().arguments().next());
    let is_closed = whole.is_some_and(|it| {
        use SyntaxKind::{Compound, Float, Integer, List, Name, String};
        matches!(it.kind(), Compound | Float | Integer | List | Name | String)
    });
    if is_closed { term.to_owned() } else { format!("({term})") }
}

/// Whether a clause could mean something else with its `key` bound from its start.
fn has_goal_on_unbound_variables(text: &str, key: &[String]) -> bool {
    /// These depend on what was bound before them, or on the order of solutions.
    const ANYWHERE: &str = "findall all all_or_none bagof setof aggregate_all at_least forall \
        subquery var nonvar ground copy_term once ! -> *->";
    /// These are safe once an earlier goal has given the key its values.
    const BEFORE_THE_KEY: &str = "\\+ not \\= == \\== @< @> @=< @>= compare atom atomic number \
        integer float compound callable is_list";
    let tree = parse(Dialect::Problog, text);
    let Some(Form::Clause { body: Some(body), .. }) =
        tree.statements().next().and_then(|it| it.form())
    else {
        return false;
    };
    let mut unbound: Vec<_> = key.iter().collect();
    body.conjuncts().any(|goal| {
        let has = |word: &str| goal.tokens().any(|token| token.text() == word);
        let reads_unbound = unbound.extract_if(.., |it| has(it)).count() > 0;
        ANYWHERE.split(' ').any(has) || reads_unbound && BEFORE_THE_KEY.split(' ').any(has)
    })
}

/// The text of a clause, with a body that ends by comparing its key with each of `keys`.
fn guarded<'a>(
    text: &str,
    clause: &FittedClause,
    operator: &str,
    keys: impl Iterator<Item = &'a [String]>,
) -> String {
    let tuple = |parts: &[String]| match parts {
        [only] => operand(only),
        _ => format!("[{}]", parts.iter().map(|it| operand(it)).collect::<Vec<_>>().join(", ")),
    };
    let key = match &clause.variables[..] {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    };
    let tests =
        keys.map(|it| format!("{key} {operator} {}", tuple(it))).collect::<Vec<_>>().join(", ");
    let tree = parse(Dialect::Problog, text);
    let Some(Form::Clause { body: Some(body), .. }) =
        tree.statements().next().and_then(|it| it.form())
    else {
        return format!("{} :- {tests}.", text.trim_end_matches('.'));
    };
    let written = &text[body.range()];
    let body_text = match body.name().as_deref() {
        Some(";" | "|" | "->" | "*->") => format!("({written}), {tests}"),
        _ => format!("{written}, {tests}"),
    };
    replaced(text, std::iter::once((body.range(), body_text)))
}
