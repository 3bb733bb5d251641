//! Renaming that changes no answer. Where that cannot be promised, it is refused with the reason.

mod safety;
mod spelling;

use problens_syntax::{StatementView, SyntaxKind, atom_name, string_text};

use self::safety::{RESERVED_ATOMS, check_constant, check_predicate};
use self::spelling::spelling;
use super::names::{Meaning, Mention, Predicate, mentions};
use super::navigation::{at_name, places};
use super::scope::Scope;
use crate::diagnostic::Edit;
use crate::source::{TextRange, TextSize};

/// The name at the cursor, if it is of a kind that can be renamed.
pub(crate) fn renamable(scope: &Scope<'_>, offset: TextSize) -> Result<TextRange, String> {
    let range = at_name(scope, offset, |_, it| Some(check_old(scope, it).map(|()| it.range())));
    range.unwrap_or_else(|| Err(nothing_to_rename()))
}

/// The edits that give `new_name` to the predicate, constant or variable at the cursor.
pub(crate) fn rename(
    scope: &Scope<'_>,
    offset: TextSize,
    new_name: &str,
) -> Result<Vec<Edit>, String> {
    let edits = at_name(scope, offset, |statement, mention| {
        Some(edits(&scope.widened(mention.meaning.name()), statement, mention, new_name.trim()))
    });
    edits.unwrap_or_else(|| Err(nothing_to_rename()))
}

fn edits(
    scope: &Scope<'_>,
    statement: StatementView<'_>,
    mention: &Mention<'_>,
    new_name: &str,
) -> Result<Vec<Edit>, String> {
    check_old(scope, mention)?;
    let spelling = spelling(scope.dialect, &mention.meaning, new_name)?;
    let (old, new) = (&mention.meaning, renamed(&mention.meaning, &spelling));
    if *old == new {
        return Ok(Vec::new());
    }
    match (old, &new) {
        (Meaning::Variable(_), _) if mentions(statement).iter().any(|it| it.meaning == new) => {
            return Err(format!("`{spelling}` is already a variable of this statement"));
        }
        (Meaning::Variable(_), _) => {}
        (Meaning::Predicate(old), Meaning::Predicate(new)) => check_predicate(scope, old, new)?,
        _ => check_constant(scope, old, &new)?,
    }
    let places = places(scope, statement, mention).into_iter();
    Ok(places.map(|place| Edit { span: place.span, text: spelling.clone() }).collect())
}

fn nothing_to_rename() -> String {
    "Only a predicate, a constant or a variable can be renamed".to_owned()
}

fn check_old(scope: &Scope<'_>, mention: &Mention<'_>) -> Result<(), String> {
    let name = mention.token.text();
    match &mention.meaning {
        Meaning::Number(_) | Meaning::Functor(..) => Err(nothing_to_rename()),
        Meaning::Unknown(_) => Err("Mend the syntax error in this statement first".to_owned()),
        Meaning::Atom(atom) if RESERVED_ATOMS.contains(&&**atom) => {
            Err(format!("`{name}` has a meaning of its own in ProbLog"))
        }
        Meaning::Predicate(predicate) => {
            let info = scope.predicate_info(predicate);
            let is_operator = mention.token.kind() != SyntaxKind::Name;
            if info.as_ref().is_some_and(|info| info.is_library(scope.db)) {
                Err(format!("`{name}` belongs to a library"))
            } else if scope.tables.iter().any(|table| table.predicate == *predicate) {
                Err(format!("`{name}` is loaded from a table or a network; rename it by hand"))
            } else if is_operator
                || predicate.builtin(scope.dialect).is_some()
                    && !info.is_some_and(|info| info.is_defined())
            {
                Err(format!("`{name}` is built in"))
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}

fn renamed<'a>(old: &Meaning<'_>, spelling: &'a str) -> Meaning<'a> {
    match *old {
        Meaning::Predicate(Predicate { arity, .. }) => {
            Meaning::Predicate(Predicate { name: atom_name(spelling), arity })
        }
        Meaning::Variable(_) => Meaning::Variable(spelling),
        Meaning::String(_) => Meaning::String(string_text(spelling)),
        _ => Meaning::Atom(atom_name(spelling)),
    }
}
