//! Tells our programs from the Perl, Prolog and Racket files that share their extensions.

use std::path::Path;

use crate::SyntaxKind::{Disjunction, WeightMark};
use crate::{Dialect, Form, StatementView, next_cut, parse};

/// How much text is parsed at a time. Most files show what they are in their first lines.
const STRIDE: usize = 4 << 10;

/// How much a file looks like a Probalog or ProbLog program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// Its name or first line says so, or it has a probability, a query or an observation.
    Ours,
    /// It has only what any Prolog or Datalog program might have.
    Unclear,
    /// It starts as a file in another language does.
    Foreign,
}

impl Likeness {
    /// Judges a file. One whose dialect cannot be told is foreign.
    pub fn of(path: &Path, text: &str) -> Self {
        let Some(dialect) = Dialect::detect(path, text) else { return Self::Foreign };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let text = text.trim_start_matches('\u{feff}');
        if extension == dialect.name() || Dialect::from_first_lines(text).is_some() {
            return Self::Ours;
        } else if text.starts_with("#lang") || is_for_another_interpreter(text) {
            return Self::Foreign;
        }
        match Self::of_statements(dialect, text) {
            // Unlike `.pl` and `.rkt`, the other extensions are seldom another language's.
            Self::Unclear if extension != "pl" && extension != "rkt" => Self::Ours,
            likeness => likeness,
        }
    }

    /// A script may quote a whole model, so what counts is what comes before any clause.
    fn of_statements(dialect: Dialect, mut text: &str) -> Self {
        let (mut has_clause, mut has_hash_comment) = (false, false);
        while !text.is_empty() {
            let (piece, rest) = text.split_at(next_cut(dialect, text, STRIDE));
            for statement in parse(dialect, piece).statements() {
                if is_probabilistic(statement) {
                    return Self::Ours;
                } else if !has_clause && is_foreign(statement) {
                    return Self::Foreign;
                }
                // Perl has these, but so has a model whose author is used to Python.
                has_hash_comment |=
                    !has_clause && statement.element().tokens().any(|it| it.text() == "#");
                has_clause |= !has_hash_comment && !statement.is_broken();
            }
            text = rest;
        }
        if has_hash_comment { Self::Foreign } else { Self::Unclear }
    }
}

fn is_for_another_interpreter(text: &str) -> bool {
    text.starts_with("#!") && !text.lines().next().is_some_and(|line| line.contains("problens"))
}

fn is_probabilistic(statement: StatementView<'_>) -> bool {
    let mut kinds = statement.element().tokens().map(|token| token.kind());
    if kinds.next().is_some_and(|it| it.is_number()) && kinds.next() == Some(WeightMark) {
        return true;
    }
    match statement.form().filter(|_| !statement.is_broken()) {
        Some(Form::Clause { heads, .. }) => heads.heads().all(|head| head.weight.is_some()),
        // Prolog programs often define a `query/1` of their own, by rules.
        Some(Form::Query { body, .. } | Form::Observation { body, .. }) => body.is_none(),
        Some(Form::Directive(goal)) => {
            matches!(goal.name().as_deref(), Some("csv_load" | "begin_lpad" | "begin_plp"))
        }
        None => false,
    }
}

/// Perl's statements and documentation, and Racket's comments and forms.
fn is_foreign(statement: StatementView<'_>) -> bool {
    let texts = || statement.element().tokens().map(|token| token.text());
    match statement.form() {
        _ if statement.is_broken() => {
            matches!(texts().next(), Some("=" | "(" | "<"))
                || is_perl_call(statement)
                || texts().any(|text| matches!(text, ";" | "$" | "{" | "<<"))
        }
        // Perl's `a; b; ...` may happen to parse.
        Some(Form::Clause { heads, .. }) => heads.kind() == Disjunction,
        _ => false,
    }
}

/// Perl leaves out the brackets of a call, as in `print "Rows: " . query("users")`.
fn is_perl_call(statement: StatementView<'_>) -> bool {
    let mut tokens = statement.element().tokens().map(|token| token.text());
    tokens.next().is_some_and(|it| it.chars().all(char::is_alphabetic))
        && tokens.next().is_some_and(|it| it.starts_with(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::Likeness::{self, *};

    #[test]
    fn files_are_told_apart() {
        for (name, text, wanted) in [
            ("a.pl", "edge(a, b).\n0.5::up(X) :- edge(X, _).", Ours),
            ("a.pl", "edge(a, b\nquery(edge(_, _)).", Ours),
            ("a.pl", "0.5::a;\n0.5::b", Ours),
            ("a.pl", "#!/usr/bin/env problog\na.", Ours),
            ("a.pl", "# The weather\n0.5::rain.", Ours),
            ("a.pl", "# Does nothing. yet.\n1\n", Foreign),
            ("a.problog", "use strict;", Ours),
            ("a.rkt", "#lang probalog\n", Ours),
            ("a.pdl", "Edge(1, 2).", Ours),
            ("a.pl", ":- module(a, []).\nquery(X) :- call(X).", Unclear),
            ("a.pl", "", Unclear),
            ("a.pl", "#!/usr/bin/env swipl\nquery(a).", Foreign),
            ("a.pl", "use strict;\nmy $x = 1 .\n  2;\n", Foreign),
            ("a.pl", "print \"Rows: \" . query( \"users\" ) . \"\\n\";\n", Foreign),
            ("a.pl", "Carp::croak('no');\n", Foreign),
            ("a.pl", "# Writes a model.\nprint <<END\n0.5::a.\nquery(a).\nEND", Foreign),
            ("a.pl", "print <<END;\n0.5::a.\nquery(a).\nEND\n", Foreign),
            ("a.pl", "=pod\n\nFile::find.\n\n=cut\n", Foreign),
            ("a.pdl", "sub half { $_[0] / 2 }\n", Foreign),
            ("a.rkt", ";; Sums.\n#lang racket\n(+ 1 2)", Foreign),
            ("a.rkt", "(module a racket)", Foreign),
            ("a.txt", "0.5::a.", Foreign),
        ] {
            assert_eq!(Likeness::of(name.as_ref(), text), wanted, "{text}");
        }
    }
}
