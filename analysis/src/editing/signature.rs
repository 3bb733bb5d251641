//! How a predicate is called, and which argument the cursor is in.

use std::ops::Range;

use problens_engine::ground::Builtin;
use problens_syntax::{Form, LINE_BREAKS, SyntaxKind, parse};
use serde::Serialize;

use super::cursor::Cursor;
use super::index::indexes;
use super::names::builtins;
use super::scope::{PredicateInfo, Scope};
use super::text::{is_adjoining, starts_line};
use crate::source::{Db, Dialect, Span, TextRange, TextSize};

/// No predicate that people call has more arguments, whatever a declaration says.
const MAX_PARAMETERS: usize = 1000;

/// The ways to call the predicate whose arguments are being typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SignatureHelp {
    /// One for each arity, lowest first.
    pub signatures: Vec<Signature>,
    /// The first of them that has enough parameters.
    pub active_signature: usize,
    /// The argument that the cursor is in, counting from 0.
    pub active_parameter: usize,
}

/// How a predicate of one arity is called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signature {
    /// `path(X, Y)`
    pub label: String,
    /// Where in the label each parameter is.
    pub parameters: Vec<Range<usize>>,
    /// Plain text, perhaps empty.
    pub documentation: String,
}

/// Help for the innermost call that is open at the cursor and whose name is known.
pub(crate) fn signature_help(scope: &Scope<'_>, offset: TextSize) -> Option<SignatureHelp> {
    Cursor::new(scope, offset)?.calls().find_map(|(name, active_parameter)| {
        let infos = scope.predicates(|predicate| predicate.name == name);
        // The half-typed call itself may count as a fact, of whatever arity it has so far.
        let is_elsewhere = |it: Span| it.file != scope.file || !it.range.contains_inclusive(offset);
        let is_known =
            |it: &&PredicateInfo<'_>| it.rows > 0 || it.first_clauses().any(is_elsewhere);
        let own = infos.iter().filter(is_known).map(|it| Signature::of(scope, it));
        let builtins = builtins(scope.dialect).filter(|it| it.name == name);
        let mut signatures: Vec<_> = own.chain(builtins.map(Signature::of_builtin)).collect();
        signatures.retain(|signature| !signature.parameters.is_empty());
        signatures.sort_by_key(|signature| signature.parameters.len());
        signatures.dedup_by_key(|signature| signature.parameters.len());
        let fitting = signatures.iter().position(|it| active_parameter < it.parameters.len());
        let active_signature = fitting.or(signatures.len().checked_sub(1))?;
        Some(SignatureHelp { signatures, active_signature, active_parameter })
    })
}

impl Signature {
    /// Parameters are named after the variables that the program uses for them.
    pub(super) fn of(scope: &Scope<'_>, info: &PredicateInfo<'_>) -> Self {
        let mut label = info.predicate.spelling(scope.dialect).into_owned();
        let mut parameters: Vec<Range<usize>> = Vec::new();
        for position in 0..info.predicate.arity.min(MAX_PARAMETERS) {
            let is_new = |name: &&str| parameters.iter().all(|it| label[it.clone()] != **name);
            let name = match (variable(scope.db, info, position).filter(is_new), scope.dialect) {
                (Some(name), _) => name.to_owned(),
                (None, Dialect::Probalog) => format!("arg{}", position + 1),
                (None, Dialect::Problog) => format!("Arg{}", position + 1),
            };
            label += if position == 0 { "(" } else { ", " };
            parameters.push(label.len()..label.len() + name.len());
            label += &name;
        }
        label += match (parameters.is_empty(), scope.dialect) {
            (false, _) => ")",
            (true, Dialect::Probalog) => "()",
            (true, Dialect::Problog) => "",
        };
        let comment = info.first_clauses().next().map(|clause| comment_above(scope.db, clause));
        Self { label, parameters, documentation: comment.unwrap_or_default() }
    }

    pub(super) fn of_builtin(builtin: &Builtin) -> Self {
        let tree = parse(Dialect::Problog, &format!("{} .", builtin.signature));
        let parameters = match tree.statements().next().and_then(|statement| statement.form()) {
            Some(Form::Clause { heads, .. }) if heads.kind() == SyntaxKind::Compound => {
                heads.arguments().map(|argument| argument.range().into()).collect()
            }
            _ => Vec::new(),
        };
        let documentation = builtin.documentation.to_owned();
        Self { label: builtin.signature.to_owned(), parameters, documentation }
    }
}

fn variable<'db>(db: &'db dyn Db, info: &PredicateInfo<'db>, position: usize) -> Option<&'db str> {
    let variables = info.entries.iter().filter_map(|placed| {
        let (range, is_in_head) = placed.entry.arguments.get(position)?.variable?;
        Some((placed.span(range), is_in_head))
    });
    Some(variables.min_by_key(|&(_, is_in_head)| !is_in_head)?.0.text(db))
}

/// The comments on the lines just above a statement, without their markers.
fn comment_above(db: &dyn Db, statement: Span) -> String {
    let (text, mut start) = (statement.file.text(db), statement.range.start());
    let Some((offset, index)) = indexes(db, statement.file).take_while(|it| it.0 <= start).last()
    else {
        return String::new();
    };
    let mut lines = Vec::new();
    let comments = index.comments.iter().map(|&comment| comment + offset);
    for comment in comments.filter(|comment| comment.end() <= statement.range.start()).rev() {
        let gap = &text[TextRange::new(comment.end(), start)];
        if !starts_line(text, comment.start()) || !is_adjoining(gap) {
            break;
        }
        let words = text[comment].trim_start_matches("/*").trim_end_matches("*/");
        let own = words.rsplit("\r\n").flat_map(|it| it.rsplit(LINE_BREAKS));
        lines.extend(own.map(|it| it.trim().trim_start_matches(['%', '*']).trim()));
        start = comment.start();
    }
    lines.reverse();
    lines.join("\n").trim().to_owned()
}
