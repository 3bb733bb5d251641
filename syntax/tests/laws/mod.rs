//! What holds of the tree of any text. The property tests and the fuzzer both check it.

use problens_syntax::{Dialect, Parse, TextRange, TextSize, next_cut, parse};

pub(crate) fn check(dialect: Dialect, text: &str) {
    let whole = parse(dialect, text);
    assert_eq!(whole.syntax().to_string(), text);
    errors_lie_in_broken_statements(&whole, text);
    for offset in [1, text.len() / 3, text.len() / 2] {
        pieces_parse_as_in_the_whole(dialect, text, &whole, offset);
    }
}

fn errors_lie_in_broken_statements(tree: &Parse, text: &str) {
    let mut broken = tree.statements().filter(|statement| statement.is_broken());
    for error in tree.errors() {
        assert!(broken.any(|statement| statement.range().contains_range(error.range)), "{text:?}");
        let repaired = error.repair.as_ref().map(|repair| std::ops::Range::from(repair.range));
        assert!(repaired.is_none_or(|range| text.get(range).is_some()), "{text:?}");
    }
    for statement in tree.statements() {
        assert!(statement.is_broken() || statement.form().is_some(), "{text:?}");
        assert!(statement.goals().iter().all(|goal| goal.term.name().is_some()), "{text:?}");
    }
}

fn pieces_parse_as_in_the_whole(dialect: Dialect, text: &str, whole: &Parse, offset: usize) {
    let (before, after) = text.split_at(next_cut(dialect, text, offset));
    let mut pieces = outline(&parse(dialect, before), 0.into());
    pieces.extend(outline(&parse(dialect, after), TextSize::of(before)));
    let mut expected = outline(whole, 0.into());
    for outline in [&mut pieces, &mut expected] {
        outline.sort_by_key(|(range, what)| (range.start(), range.end(), what.clone()));
    }
    assert_eq!(pieces, expected, "{before:?} then {after:?}");
}

fn outline(tree: &Parse, offset: TextSize) -> Vec<(TextRange, String)> {
    let nodes = tree.syntax().descendants().skip(1);
    let nodes = nodes.map(|node| (node.text_range() + offset, format!("{:?}", node.kind())));
    nodes.chain(tree.errors().iter().map(|it| (it.range + offset, it.message.clone()))).collect()
}
