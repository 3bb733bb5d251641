#![no_main]

use problens_syntax::{Dialect, SyntaxKind, format, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for dialect in [Dialect::Probalog, Dialect::Problog] {
        let formatted = format(dialect, text);
        assert_eq!(meaning(dialect, &formatted), meaning(dialect, text), "{formatted:?}");
        assert_eq!(format(dialect, &formatted), formatted);
    }
});

/// The kinds of the nodes and the text of the tokens, apart from white space.
fn meaning(dialect: Dialect, text: &str) -> Vec<(SyntaxKind, String)> {
    let elements = parse(dialect, text).syntax().descendants_with_tokens();
    elements
        .filter(|element| element.kind() != SyntaxKind::Whitespace)
        .map(|it| (it.kind(), it.as_token().map_or("", |token| token.text().trim_end()).to_owned()))
        .collect()
}
