use serde_json::{Value, json};

use super::fixture::{Fixture, items, probalog, problog, string};

/// Each token as `text:type.modifier`.
fn tokens(mut fixture: Fixture, method: &str, more: Value) -> String {
    let data = items(&fixture.try_ask(method, more).unwrap()["data"]);
    let data: Vec<_> = data.iter().map(|number| number.as_u64().unwrap() as usize).collect();
    let legend = &fixture.editor.server["capabilities"]["semanticTokensProvider"]["legend"];
    let (mut line, mut column) = (0, 0);
    let describe = |token: &[usize]| {
        (line, column) =
            (line + token[0], if token[0] == 0 { column + token[1] } else { token[1] });
        let [start, end] =
            [column, column + token[2]].map(|it| json!({"line": line, "character": it}));
        let text = fixture.text_of(&json!({"start": start, "end": end}));
        let bits = (0..2).filter(|bit| token[4] >> bit & 1 == 1);
        let modifiers = bits.map(|bit| &legend["tokenModifiers"][bit]);
        let names: Vec<_> =
            [&legend["tokenTypes"][token[3]]].into_iter().chain(modifiers).map(string).collect();
        format!("{text}:{}", names.join("."))
    };
    data.chunks(5).map(describe).collect::<Vec<_>>().join(" ")
}

fn all(fixture: Fixture) -> String {
    tokens(fixture, "semanticTokens/full", Value::Null)
}

#[test]
fn colours_problog_by_meaning() {
    assert_eq!(
        all(problog("0.5::a(a, f(X)) :- succ(X, 2).\nevidence(a, true).")),
        "0.5:number :::operator a:function.definition a:enumMember f:struct X:variable :-:operator \
         succ:function.defaultLibrary X:variable 2:number evidence:keyword a:function true:keyword"
    );
}

#[test]
fn colours_probalog_and_counts_columns_in_utf16() {
    assert_eq!(
        all(probalog("#lang probalog\n? É(\"😀\", x). % é")),
        "#lang probalog:keyword ?:keyword É:function \"😀\":string x:variable % é:comment"
    );
}

#[test]
fn a_comment_is_split_at_line_ends() {
    assert_eq!(
        all(problog("/* a\r\n\r\n b */ c.")),
        "/* a:comment  b */:comment c:function.definition"
    );
}

#[test]
fn a_range_gives_only_its_tokens() {
    let facts: String = (0..3000).map(|number| format!("n({number}).\n")).collect();
    let range =
        json!({"start": {"line": 2000, "character": 1}, "end": {"line": 2001, "character": 1}});
    let tokens = tokens(problog(&facts), "semanticTokens/range", json!({"range": range}));
    assert_eq!(tokens, "2000:number n:function.definition");
}
