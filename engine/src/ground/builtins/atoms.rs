//! Prolog's builtins on the text of atoms, strings and numbers.
//!
//! A term keeps its escapes as written, so they are undone when it is read and made anew after.

use super::invocation::{BuiltinReply, Fallible, Invocation};
use crate::ground::arithmetic::Number;
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError::{HugeTerm, Unbound, WrongType};
use crate::ground::terms::{MAX_TERM_SIZE, TermId, TermView};

/// A way to hold a text in a term.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Atom,
    String,
    Number,
    Characters,
    Codes,
}

/// Relates two spellings of one text, from whichever is known.
pub(super) fn convert(call: &mut Invocation<'_>, first: Spelling, second: Spelling) -> Fallible {
    match call.known_text(0)? {
        Some(text) => call.give_text(1, &text, second),
        None => {
            let is_list = matches!(second, Spelling::Characters | Spelling::Codes);
            let is_empty = is_list && call.argument(1).term == TermId::NIL;
            let text = if is_empty { String::new() } else { call.known_text(1)?.ok_or(Unbound)? };
            call.give_text(0, &text, first)
        }
    }
}

/// Like [`convert`], but a known text is read, since several spell the same number.
pub(super) fn read_number(call: &mut Invocation<'_>, spelling: Spelling) -> Fallible {
    match call.known_text(1)? {
        Some(text) => call.give_text(0, &text, Spelling::Number),
        None => convert(call, Spelling::Number, spelling),
    }
}

pub(super) fn length(call: &mut Invocation<'_>) -> Fallible {
    let length = call.known_text(0)?.ok_or(Unbound)?.chars().count();
    call.integer(1)?;
    call.give_number(1, &Number::Integer(length as i64))
}

pub(super) fn char_code(call: &mut Invocation<'_>) -> Fallible {
    match call.view(0) {
        TermView::Variable(_) => {
            call.count(1)?;
            let character = character(call.view(1))?;
            call.give_text(0, &character.to_string(), Spelling::Atom)
        }
        view @ TermView::Atom(_) => {
            let code = u32::from(character(view)?);
            call.give_number(1, &Number::Integer(code.into()))
        }
        _ => Err(WrongType { expected: "a character" }),
    }
}

pub(super) fn change_case(
    call: &mut Invocation<'_>,
    change: fn(&str) -> String,
    spelling: Spelling,
) -> Fallible {
    let text = change(&call.known_text(0)?.ok_or(Unbound)?);
    call.give_text(1, &text, spelling)
}

/// `atom_concat(Front, Back, Whole)`
pub(super) fn concatenate(call: &mut Invocation<'_>, spelling: Spelling) -> Fallible {
    match [call.known_text(0)?, call.known_text(1)?, call.known_text(2)?] {
        [Some(front), Some(back), _] => call.give_text(2, &(front + &back), spelling),
        [_, _, None] => Err(Unbound),
        [Some(front), _, Some(whole)] => whole
            .strip_prefix(&front)
            .map_or(Ok(BuiltinReply::Fails), |it| call.give_text(1, it, spelling)),
        [_, Some(back), Some(whole)] => whole
            .strip_suffix(&back)
            .map_or(Ok(BuiltinReply::Fails), |it| call.give_text(0, it, spelling)),
        [None, None, Some(whole)] => {
            let (mut solutions, written) = (Solutions::default(), call.export(2)?);
            for middle in boundaries(&whole) {
                let front = call.spell(&whole[..middle], spelling)?;
                let back = call.spell(&whole[middle..], spelling)?;
                solutions.add(call, &[front, back, written], whole.len())?;
            }
            Ok(BuiltinReply::Each(solutions.goals))
        }
    }
}

/// `sub_atom(Whole, Before, Length, After, Part)`
pub(super) fn part(call: &mut Invocation<'_>, spelling: Spelling) -> Fallible {
    let (whole, part) = (call.known_text(0)?.ok_or(Unbound)?, call.known_text(4)?);
    let mut counts = [None; 3];
    for (position, count) in counts.iter_mut().enumerate() {
        *count = call.integer(position + 1)?.map(|_| call.count(position + 1)).transpose()?;
    }
    let offsets: Vec<usize> = boundaries(&whole).collect();
    let (size, [before, length, after]) = (offsets.len() as i64 - 1, counts);
    if counts.iter().flatten().any(|it| !(0..=size).contains(it)) {
        return Ok(BuiltinReply::Fails);
    }
    let length = part.as_ref().map(|it| it.chars().count() as i64).or(length);
    let before = before.or(length.zip(after).map(|(length, after)| size - length - after));
    let (mut solutions, written) = (Solutions::default(), call.export(0)?);
    for start in before.map_or(0..=size, |it| it.max(0)..=it) {
        let end = length.map(|it| start + it).or(after.map(|it| size - it));
        for end in end.map_or(start..=size, |it| it.max(start)..=it.min(size)) {
            let text = &whole[offsets[start as usize]..offsets[end as usize]];
            let found = match &part {
                Some(part) if part != text => continue,
                Some(_) => call.export(4)?,
                None => call.spell(text, spelling)?,
            };
            let [before, length, after] =
                [start, end - start, size - end].map(|it| call.terms.integer(it));
            solutions.add(call, &[written, before, length, after, found], text.len())?;
        }
    }
    Ok(BuiltinReply::Each(solutions.goals))
}

/// `atomic_list_concat(Items, Separator, Whole)`, whose separator may be left out.
pub(super) fn join_or_split(call: &mut Invocation<'_>) -> Fallible {
    let last = call.terms.arguments(call.goal.term).len() - 1;
    let separator = if last == 2 { call.known_text(1)?.ok_or(Unbound)? } else { String::new() };
    let items = call.export(0)?;
    if items.is_ground() {
        let mut whole = String::new();
        for (position, item) in call.list(0)?.into_iter().enumerate() {
            let item = call.constant_text(call.bindings.resolve(item).term)?;
            whole.extend([if position == 0 { "" } else { &separator }, &item]);
            if whole.len() > MAX_TERM_SIZE as usize {
                return Err(HugeTerm);
            }
        }
        return call.give_text(last, &whole, Spelling::Atom);
    }
    let whole = call.known_text(last)?.filter(|_| !separator.is_empty()).ok_or(Unbound)?;
    let parts: Vec<_> =
        whole.split(&separator).map(|it| call.terms.atom(&escaped(it, '\''))).collect();
    let list = call.terms.list(&parts, TermId::NIL);
    call.give(0, Value::ground(list))
}

/// The instances of a goal that has several.
#[derive(Default)]
struct Solutions {
    goals: Vec<TermId>,
    size: usize,
}

impl Solutions {
    fn add(
        &mut self,
        call: &mut Invocation<'_>,
        arguments: &[TermId],
        size: usize,
    ) -> Fallible<()> {
        self.size += size + 1;
        if self.size > MAX_TERM_SIZE as usize {
            return Err(HugeTerm);
        }
        let goal = call.terms.compound(call.terms.parts(call.goal.term).0, arguments);
        let mark = call.bindings.mark();
        if let BuiltinReply::Holds = call.unify(call.goal, Value::ground(goal))? {
            self.goals.push(goal);
        }
        call.bindings.undo(mark);
        Ok(())
    }
}

impl Invocation<'_> {
    /// The text of a constant or of a list of characters or codes. `None` if it has a variable.
    fn known_text(&mut self, position: usize) -> Fallible<Option<String>> {
        let term = self.export(position)?;
        if !term.is_ground() {
            return Ok(None);
        }
        let text = if self.terms.parts(term).0 == TermId::CONS {
            let items =
                std::iter::successors(Some(term), |&it| self.terms.arguments(it).get(1).copied());
            let mut text = String::new();
            for rest in items.filter(|&it| it != TermId::NIL) {
                let (TermId::CONS, &[item, _]) = self.terms.parts(rest) else {
                    return Err(WrongType { expected: "a list" });
                };
                text.push(character(self.terms.view(item))?);
            }
            text
        } else {
            self.constant_text(term)?
        };
        self.bindings.work += text.len() / 4;
        Ok(Some(text))
    }

    fn constant_text(&self, term: TermId) -> Fallible<String> {
        match self.terms.view(term) {
            TermView::Compound(..) => Err(WrongType { expected: "an atom, a string or a number" }),
            _ => Ok(unescaped(&self.unquoted(term))),
        }
    }

    /// Unifies an argument with a text. An atom or a string is also matched by any constant that
    /// is spelt the same.
    fn give_text(&mut self, position: usize, text: &str, spelling: Spelling) -> Fallible {
        if matches!(spelling, Spelling::Atom | Spelling::String)
            && let Some(known) = self.known_text(position)?
        {
            return Ok((known == text).into());
        }
        let term = self.spell(text, spelling)?;
        self.give(position, Value::ground(term))
    }

    fn spell(&mut self, text: &str, spelling: Spelling) -> Fallible<TermId> {
        if text.len() > MAX_TERM_SIZE as usize {
            return Err(HugeTerm);
        }
        self.bindings.work += text.len() / 4;
        let terms = &mut *self.terms;
        Ok(match spelling {
            Spelling::Number if let Some(number) = Number::parse(text.trim_start()) => {
                number.intern(terms)
            }
            Spelling::Number => return Err(WrongType { expected: "the text of a number" }),
            Spelling::Atom => terms.atom(&escaped(text, '\'')),
            Spelling::String => terms.string(&escaped(text, '"')),
            Spelling::Characters | Spelling::Codes => {
                let item = |it: char| match spelling {
                    Spelling::Codes => terms.integer(u32::from(it).into()),
                    _ => terms.atom(&escaped(it.encode_utf8(&mut [0; 4]), '\'')),
                };
                let items: Vec<_> = text.chars().map(item).collect();
                terms.list(&items, TermId::NIL)
            }
        })
    }
}

/// The character that an atom of one character or a code stands for.
fn character(view: TermView<'_>) -> Fallible<char> {
    let character = match view {
        TermView::Atom(text) => unescaped(text).parse().ok(),
        TermView::Integer(code) => u32::try_from(code).ok().and_then(char::from_u32),
        _ => None,
    };
    character.ok_or(WrongType { expected: "a character or its code" })
}

/// The letters that follow a backslash, and the characters that they stand for.
const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('n', '\n'), ('r', '\r'), ('t', '\t')];

pub fn unescaped(written: &str) -> String {
    let (mut text, mut characters) = (String::new(), written.chars().peekable());
    while let Some(character) = characters.next() {
        let meant = characters.peek().filter(|_| character == '\\').and_then(|&next| {
            let listed = ESCAPES.iter().find(|it| it.0 == next).map(|it| it.1);
            listed.or(matches!(next, '\'' | '"').then_some(next))
        });
        if meant.is_some() {
            characters.next();
        }
        text.push(meant.unwrap_or(character));
    }
    text
}

/// A text as it is written between these quotes.
pub fn escaped(text: &str, quote: char) -> String {
    let mut written = String::new();
    for character in text.chars() {
        match ESCAPES.iter().chain([&(quote, quote)]).find(|it| it.1 == character) {
            Some(&(letter, _)) => written.extend(['\\', letter]),
            None => written.push(character),
        }
    }
    written
}

/// Where each character starts, and where the last ends.
fn boundaries(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().map(|it| it.0).chain([text.len()])
}
