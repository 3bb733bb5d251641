//! The formatter. It changes only the white space between tokens, and joins or breaks no line.

mod indentation;
mod spacing;

use rowan::{TextRange, TextSize, WalkEvent};

use self::indentation::Indentation;
use crate::lines::line_ends;
use crate::{Dialect, SyntaxKind, SyntaxNode, SyntaxToken, next_cut, parse};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// White space to put in place of other white space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Respacing {
    /// What to replace.
    pub range: TextRange,
    /// What to put there.
    pub text: String,
}

/// The text in the standard layout. Broken statements stay as they are.
///
/// ```
/// use problens_syntax::{Dialect, format};
///
/// assert_eq!(format(Dialect::Problog, "0.5 :: a:-b( X ),X>1."), "0.5::a :- b(X), X > 1.\n");
/// ```
pub fn format(dialect: Dialect, text: &str) -> String {
    apply(text, &respacings(dialect, text))
}

/// The smallest changes that [`format()`] a text, in order.
pub fn respacings(dialect: Dialect, text: &str) -> Vec<Respacing> {
    let line_end = line_ends(text).next().unwrap_or("\n");
    let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
    let (mut all, mut start) = (Vec::new(), first);
    while start < text.len() {
        let end = start + next_cut(dialect, &text[start..], 1);
        let paragraph =
            Paragraph { dialect, text: &text[start..end], is_first: start == first, line_end };
        let offset = TextSize::new(start as u32);
        let placed = |change: Respacing| Respacing { range: change.range + offset, ..change };
        all.extend(paragraph.respacings().into_iter().map(placed));
        start = end;
    }
    all
}

/// Whole lines that parse by themselves: usually one statement and the comments above it.
struct Paragraph<'a> {
    dialect: Dialect,
    text: &'a str,
    is_first: bool,
    /// What ends the last line, if nothing does yet.
    line_end: &'a str,
}

impl Paragraph<'_> {
    fn respacings(&self) -> Vec<Respacing> {
        let tree = parse(self.dialect, self.text).syntax();
        let changes = self.changes(&tree);
        // White space can matter: next to an operator, and to where a broken statement ends.
        let is_harmless = changes.is_empty()
            || shape(&tree).eq(shape(&parse(self.dialect, &apply(self.text, &changes)).syntax()));
        if is_harmless { changes } else { Vec::new() }
    }

    fn changes(&self, tree: &SyntaxNode) -> Vec<Respacing> {
        let mut changes = Vec::new();
        let mut indentation = Indentation::default();
        let mut previous: Option<(SyntaxToken, bool)> = None;
        for next in tokens(tree).map(Some).chain([None]) {
            let start = previous.as_ref().map_or(0.into(), |(token, _)| token.text_range().end());
            let end = next.as_ref().map_or(TextSize::of(self.text), |it| it.0.text_range().start());
            let gap = TextRange::new(start, end);
            if ![&previous, &next].into_iter().flatten().any(|&(_, is_broken)| is_broken) {
                let [previous, next] = [&previous, &next].map(|it| it.as_ref().map(|it| &it.0));
                let wanted = self.gap(previous, &self.text[gap], next, &mut indentation);
                changes.extend(smallest_change(gap, &self.text[gap], &wanted));
            }
            match &next {
                Some((_, true)) => indentation = Indentation::default(),
                Some((token, false)) => indentation.pass(token),
                None => {}
            }
            previous = next;
        }
        changes
    }

    /// What should stand between two tokens.
    fn gap(
        &self,
        previous: Option<&SyntaxToken>,
        written: &str,
        next: Option<&SyntaxToken>,
        indentation: &mut Indentation,
    ) -> String {
        let ends: Vec<_> = line_ends(written).collect();
        let last = |count: usize| ends[ends.len().saturating_sub(count)..].concat();
        match (previous, next) {
            (None, None) => String::new(),
            (Some(_), None) if ends.is_empty() => self.line_end.to_owned(),
            (Some(_), None) => last(1),
            (Some(previous), Some(next)) if ends.is_empty() => {
                spacing::between(self.dialect, previous, written, next).to_owned()
            }
            (_, Some(next)) => {
                let blank_lines = usize::from(previous.is_some() || !self.is_first);
                let written = written.rsplit(['\n', '\r']).next().unwrap_or_default();
                let ends = last(blank_lines + usize::from(previous.is_some()));
                ends + &indentation.start_line(next, written)
            }
        }
    }
}

/// Every token but white space, and whether it is in a broken statement.
fn tokens(tree: &SyntaxNode) -> impl Iterator<Item = (SyntaxToken, bool)> {
    let mut broken_until = TextSize::new(0);
    tree.descendants_with_tokens().filter_map(move |element| {
        if element.kind() == SyntaxKind::BrokenStatement {
            broken_until = element.text_range().end();
        }
        let token = element.into_token().filter(|it| it.kind() != SyntaxKind::Whitespace)?;
        let is_broken = token.text_range().start() < broken_until;
        Some((token, is_broken))
    })
}

/// All of a tree but its white space.
fn shape(
    tree: &SyntaxNode,
) -> impl Iterator<Item = Option<(SyntaxKind, Option<TextSize>)>> + use<> {
    tree.preorder_with_tokens().filter_map(|event| match event {
        WalkEvent::Enter(element) if element.kind() == SyntaxKind::Whitespace => None,
        WalkEvent::Enter(element) => {
            Some(Some((element.kind(), element.as_token().map(|it| it.text_range().len()))))
        }
        WalkEvent::Leave(element) => element.as_node().map(|_| None),
    })
}

/// Leaves out the line ends that the two start or end with, so that an editor's marks stay put.
fn smallest_change(gap: TextRange, mut written: &str, mut wanted: &str) -> Option<Respacing> {
    if written == wanted {
        return None;
    }
    let mut start = gap.start();
    while let Some(end) = line_ends(wanted).next()
        && line_ends(written).next() == Some(end)
        && let Some(rest) = written.strip_prefix(end).zip(wanted.strip_prefix(end))
    {
        ((written, wanted), start) = (rest, start + TextSize::of(end));
    }
    while let Some(end) = line_ends(wanted).last()
        && line_ends(written).last() == Some(end)
        && let Some(rest) = written.strip_suffix(end).zip(wanted.strip_suffix(end))
    {
        (written, wanted) = rest;
    }
    Some(Respacing { range: TextRange::at(start, TextSize::of(written)), text: wanted.to_owned() })
}

fn apply(text: &str, changes: &[Respacing]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for change in changes {
        result.extend([&text[copied..change.range.start().into()], &change.text]);
        copied = change.range.end().into();
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests;
