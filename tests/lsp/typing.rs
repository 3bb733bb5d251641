//! Whatever is typed, the server says what it would say of the same text opened afresh.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::robustness::ask_everything;
use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client};
use crate::support::programs::{FILE_NAMES, random_program, random_statement};

/// The hints and diagnostics of a file, without the scratch folder's name.
fn shown(editor: &mut Editor, name: &str) -> (Vec<String>, String) {
    let diagnostics = Value::from(editor.diagnostics(name)).to_string();
    (editor.hints(name), diagnostics.replace(&editor.uri(""), ""))
}

fn edit_at_random(editor: &mut Editor, name: &str, random: &mut Rng) {
    let text = editor.text(name);
    let places = |is_place: fn(char) -> bool| {
        text.match_indices(is_place).map(|it| it.0).collect::<Vec<_>>()
    };
    let anywhere = text.floor_char_boundary(random.usize(..=text.len()));
    match random.u8(..6) {
        0 => editor.edit(name, anywhere..text.ceil_char_boundary(anywhere + random.usize(..8)), ""),
        1 => editor.edit(
            name,
            anywhere..anywhere,
            random.choice(["(", "'", "\"", ".", "%", "\n", "😀"]).unwrap(),
        ),
        2 | 3 => {
            let digit = random.choice(places(|it| it.is_ascii_digit())).unwrap();
            editor.edit(name, digit..digit + 1, &random.u8(..10).to_string());
        }
        _ => {
            let line = random.choice(places(|it| it == '\n')).unwrap() + 1;
            editor.edit(name, line..line, &random_statement(name, random));
        }
    }
}

#[test]
fn random_edits_leave_what_a_fresh_start_shows() {
    let mut random = Rng::with_seed(3);
    for name in FILE_NAMES.into_iter().cycle().take(16) {
        let mut editor = Editor::on(name, &random_program(name, &mut random));
        for _ in 0..6 {
            for _ in 0..random.usize(1..4) {
                edit_at_random(&mut editor, name, &mut random);
            }
            let text = editor.text(name);
            let cursor =
                editor.at_offset(name, text.floor_char_boundary(random.usize(..=text.len())));
            ask_everything(&mut editor, name, &cursor["position"]);
            assert_eq!(
                shown(&mut editor, name),
                shown(&mut Editor::on(name, &text), name),
                "{text}"
            );
        }
        assert_eq!(editor.params_of("window/showMessage").next(), None);
    }
}

#[test]
fn every_short_example_can_be_typed_a_character_at_a_time() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").read_dir().unwrap();
    let read = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap())
    };
    let examples = examples.map(Result::unwrap).filter(|entry| entry.path().is_file());
    let examples: Vec<_> = examples.map(read).collect();
    let files: Vec<_> = examples.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert!(files.len() > 1);
    // An estimate is the same each time only if the clock does not end its sampling.
    let mut client = full_client();
    client["initializationOptions"] = json!({"timeout": 3600});
    for &(name, text) in files.iter().filter(|(name, _)| !name.ends_with(".csv")) {
        let mut editor = Editor::start(Folder::with(&files), client.clone());
        editor.open(name, "");
        for (offset, character) in text.char_indices() {
            editor.edit(name, offset..offset, &character.to_string());
            editor.request("textDocument/hover", editor.at_offset(name, offset));
        }
        let mut fresh = Editor::start(Folder::with(&files), client.clone());
        fresh.open(name, text);
        assert_eq!(shown(&mut editor, name), shown(&mut fresh, name));
        assert_eq!(editor.params_of("window/showMessage").next(), None);
    }
}
