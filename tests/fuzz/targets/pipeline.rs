#![no_main]

use problens_analysis::markup::Markup;
use problens_analysis::settings::Settings;
use problens_analysis::source::{Database, Dialect, File, Span, TextRange, TextSize};
use problens_analysis::{checks, inference, live};
use problens_syntax::{Form, parse};

libfuzzer_sys::fuzz_target!(init: prepare(), |text: &str| {
    for dialect in [Dialect::Probalog, Dialect::Problog] {
        if !may_name_a_path(dialect, text) {
            let mut db = Database::default();
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/no-such-folder/model");
            let root = db.open(path, dialect, text);
            analyze(&db, root);
        }
    }
});

fn prepare() {
    let (name, value) = problens_engine::compile::ENVIRONMENT;
    // SAFETY: the fuzzer has started no other thread yet.
    unsafe { std::env::set_var(name, value) };
}

/// Without quotes, a directive can only name files in the program's own folder.
fn may_name_a_path(dialect: Dialect, text: &str) -> bool {
    parse(dialect, text).statements().any(|statement| {
        matches!(statement.form(), Some(Form::Directive(_)))
            && text[statement.range()].contains(['\'', '"'])
    })
}

fn analyze(db: &Database, root: File) {
    let text = root.text(db);
    let settings = Settings { timeout: 0.05, memory: 64, ..Settings::default() };
    let analysis = inference::analyze(db, root, settings.limits(), None);
    for diagnostic in &analysis.diagnostics {
        let related = diagnostic.related.iter().map(|related| related.span);
        let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        for Span { file, range } in related.chain(edits).chain([diagnostic.span]) {
            assert!(file.text(db).get(std::ops::Range::from(range)).is_some());
        }
    }
    live::hints(db, root, &analysis, TextRange::up_to(TextSize::of(text)), &settings);
    for offset in [text.len() / 2, text.len().saturating_sub(5)] {
        let offset = TextSize::new(text.floor_char_boundary(offset) as u32);
        live::hover(db, root, Some(&analysis), offset, &settings, Markup::Markdown);
        checks::assists(db, root, Span { file: root, range: TextRange::empty(offset) });
    }
}
