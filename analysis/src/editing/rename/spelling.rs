//! Whether a new name is one token of the right kind.

use problens_syntax::{SyntaxKind, atom_name, atom_spelling, parse, tokens};

use crate::editing::names::Meaning;
use crate::source::Dialect;

/// The token to write for a new name, with any quotes that it needs.
pub(super) fn spelling(dialect: Dialect, old: &Meaning<'_>, name: &str) -> Result<String, String> {
    let (kind, rule) = match (old, dialect) {
        (Meaning::String(_), _) => (SyntaxKind::String, "a string cannot hold a quote"),
        (Meaning::Variable(_), Dialect::Probalog) => {
            (SyntaxKind::Variable, "a variable is a word that starts with a small letter")
        }
        (Meaning::Variable(_), Dialect::Problog) => {
            (SyntaxKind::Variable, "a variable is a word that starts with a capital or `_`")
        }
        (_, Dialect::Probalog) => {
            (SyntaxKind::Name, "a predicate is a word that starts with a capital")
        }
        (_, Dialect::Problog) => {
            (SyntaxKind::Name, "a name is in quotes, or a word that starts with a small letter")
        }
    };
    let needs_quotes = kind == SyntaxKind::String && !name.starts_with('"');
    let spelling = if needs_quotes { format!("\"{name}\"") } else { name.to_owned() };
    let kinds: Vec<_> = tokens(dialect, &spelling).map(|token| token.kind).collect();
    if kinds != [kind] || name.is_empty() || name == "_" || name.contains(['\n', '\r']) {
        return Err(format!("`{name}` will not do: {rule}"));
    }
    if kind == SyntaxKind::Name && dialect == Dialect::Problog && is_operator(&spelling) {
        return Err(format!("`{name}` has a meaning of its own in ProbLog"));
    }
    Ok(spelling)
}

fn is_operator(spelling: &str) -> bool {
    let name = atom_name(spelling);
    let parses = |text: String| parse(Dialect::Problog, &text).errors().is_empty();
    let is_symbol = atom_spelling(&name) != name && !name.contains(char::is_alphanumeric);
    is_symbol || parses(format!("a :- b {name} c.")) || parses(format!(":- {name} a/1."))
}
