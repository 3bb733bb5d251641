//! `problens-analysis` as another front end would use it.

use std::sync::mpsc::channel;

use problens_analysis::{AnalysisHost, Dependency, Dialect, Encoding, Error, LineEnds, Markup};
use problens_analysis::{MemoryFiles, Position, Settings, TextRange, TextSize};
use serde_json::json;

#[test]
fn programs_load_files_from_memory_and_open_texts_win() {
    let files = [("lib/rules.pl", "P::a :- row(P)."), ("data/t.csv", "p\n0.5\n")];
    let mut host = AnalysisHost::new(MemoryFiles::from_iter(files));
    let text = ":- consult('lib/rules.pl'). :- csv_load('./data/t.csv', row). query(a).";
    let root = host.open("m.pl", Dialect::Problog, text);
    let hint = |host: &AnalysisHost| {
        let (analysis, all) = (host.analysis(), TextRange::up_to(TextSize::of(text)));
        analysis.hints(root, all, &analysis.infer(root).unwrap(), false).unwrap().remove(0).label
    };
    assert_eq!(hint(&host), "= 0.5");

    let table = host.open("/data/t.csv", None, "p\n0.25\n");
    assert_eq!(hint(&host), "= 0.25");
    assert!(host.analysis().dependencies(root).unwrap().contains(&(table, Dependency::Table)));
    host.close(table);
    assert_eq!(hint(&host), "= 0.5");
}

#[test]
fn the_default_host_reads_no_disk() {
    let mut host = AnalysisHost::default();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../analysis/library/lists.pl");
    assert!(std::path::Path::new(path).exists());
    assert!(host.read(path.as_ref(), None).is_err());
}

#[test]
fn results_are_plain_data() {
    let mut host = AnalysisHost::default();
    let file = host.open("m.pl", Dialect::Problog, "0.5::rain. query(rian).");
    let diagnostics = host.analysis().diagnostics(file).unwrap();
    drop(host);
    let all = json!(diagnostics);
    let typo =
        all.as_array().unwrap().iter().find(|it| it["code"] == "undefined-predicate").unwrap();
    assert_eq!(typo["severity"], "warning");
    let edit = json!({"span": {"file": 0, "range": [17, 21]}, "text": "rain"});
    assert_eq!(typo["fixes"][0]["edits"], json!([edit]));
}

#[test]
fn any_offset_gets_an_answer() {
    let mut host = AnalysisHost::default();
    let text = "0.5::p('é😀').\nq(X) :- p(X), é";
    let file = host.open("m.pl", Dialect::Problog, text);
    let analysis = host.analysis();
    for offset in (0..text.len() as u32 + 2).chain([u32::MAX]).map(TextSize::new) {
        let range = TextRange::new(offset, u32::MAX.into());
        analysis.completions(file, offset).unwrap();
        analysis.signature_help(file, offset).unwrap();
        analysis.references(file, offset).unwrap();
        analysis.selections(file, offset).unwrap();
        analysis.lens_at(file, offset).unwrap();
        analysis.hover(file, offset, None, Markup::Plain).unwrap();
        analysis.actions(file, range, None).unwrap();
        analysis.semantic_tokens(file, range).unwrap();
        analysis.format(file, range).unwrap();
    }
    let after_emoji = TextSize::new(text.find("')").unwrap() as u32);
    for (encoding, column) in [(Encoding::Utf8, 14), (Encoding::Utf16, 11), (Encoding::Utf32, 10)] {
        let positions = analysis.positions(file, encoding, LineEnds::Any);
        assert_eq!(positions.position(after_emoji), Position { line: 0, column });
        assert_eq!(positions.offset(Position { line: 0, column }), after_emoji);
    }
}

#[test]
fn a_change_or_a_token_cancels_a_snapshot() {
    let mut host = AnalysisHost::default();
    host.set_settings(Settings { timeout: 3600.0, ..Settings::default() });
    let endless = "q :- between(1, 1000000, X), between(1, 1000000, Y), X + Y < 0. query(q).";
    let file = host.open("m.pl", Dialect::Problog, endless);
    for by_token in [true, false] {
        let analysis = host.analysis();
        let (token, (started, has_started)) = (analysis.cancellation_token(), channel());
        let worker = std::thread::spawn(move || {
            let inference = analysis.infer_with_progress(file, |_| _ = started.send(()));
            (inference.err(), analysis.folds(file).err())
        });
        has_started.recv().unwrap();
        if by_token {
            token.cancel()
        } else {
            host.replace(file, "q. query(q).")
        }
        assert_eq!(worker.join().unwrap(), (Some(Error::Cancelled), Some(Error::Cancelled)));
    }
    assert_eq!(host.analysis().infer(file).unwrap().diagnostics, []);
}

#[test]
fn a_network_is_not_formatted_as_a_program() {
    let mut host = AnalysisHost::default();
    let text = "network n { }";
    let file = host.open("n.bif", Dialect::Problog, text);
    let edits = host.analysis().format(file, TextRange::up_to(TextSize::of(text)));
    assert!(matches!(edits, Err(Error::Refused(_))), "{edits:?}");
}
