//! Each program in `cases/` has a report beside it: its static diagnostics, and the lines that
//! each fix changes. `UPDATE_EXPECT=1 cargo test cases` rewrites the reports.

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::Path;

use expect_test::{expect, expect_file};
use problens_analysis::{ActionKind, Analysis, AnalysisHost, Diagnostic, Dialect, Disk, Fix, Span};
use problens_analysis::{Encoding, LineEnds, TextRange, TextSize};

#[test]
fn reports_match() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/diagnostics/cases");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| Dialect::from_extension(path).is_some()).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let mut host = AnalysisHost::new(Disk);
        let root = host.read(&path, None).unwrap();
        let analysis = host.analysis();
        let diagnostics = analysis.diagnostics(root).unwrap();
        let report: Vec<_> = diagnostics.iter().map(|it| describe(&analysis, it)).collect();
        let report = if report.is_empty() { "nothing\n".to_owned() } else { report.join("\n") };
        expect_file![path.with_added_extension("txt")].assert_eq(&report);
    }
}

#[test]
fn facts_that_sum_to_one_can_become_a_choice() {
    let text =
        "0.2::go(run).\n0.9::go(fly).\n0.5::go(bus). % usual\n1/4::go(bike).\n0.25::go(walk).\n";
    let mut host = AnalysisHost::default();
    let file = host.open("go.pl", Dialect::Problog, text);
    let assists_at = |word| {
        let range = TextRange::empty(TextSize::new(text.find(word).unwrap() as u32));
        let actions = host.analysis().actions(file, range, None).unwrap();
        let rewrites = actions.iter().filter(|action| action.kind == ActionKind::Rewrite);
        rewrites.map(|it| describe_fix(text, &it.fix)).collect::<String>().replace("\n  ", "\n")
    };
    assert_eq!(assists_at("run"), "");
    expect![[r#"
          fix: Make these 3 facts one choice, of which exactly one holds
          - 0.5::go(bus). % usual
          - 1/4::go(bike).
          + 0.5::go(bus); % usual
          + 1/4::go(bike);
    "#]]
    .assert_eq(assists_at("bike").trim_start());
}

fn describe(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    let Diagnostic { code, severity, message, span, related, fixes } = diagnostic;
    let mut report = format!("{} {}: {message}\n", severity.name(), code.name());
    report += &underlined(analysis, *span, "");
    for related in related {
        report += &underlined(analysis, related.span, &related.message);
    }
    report
        + &fixes.iter().map(|fix| describe_fix(analysis.text(span.file), fix)).collect::<String>()
}

fn underlined(analysis: &Analysis, span: Span, label: &str) -> String {
    let start =
        analysis.positions(span.file, Encoding::Utf32, LineEnds::Any).position(span.range.start());
    let line = analysis.text(span.file).lines().nth(start.line as usize).unwrap();
    let margin = " ".repeat(start.column as usize);
    let marks =
        "^".repeat(analysis.text(span.file)[span.range].lines().next().unwrap().chars().count());
    format!("    {line}\n    {margin}{marks} {label}").trim_end().to_owned() + "\n"
}

fn describe_fix(before: &str, fix: &Fix) -> String {
    let mut after = before.to_owned();
    let mut edits: Vec<_> = fix.edits.iter().collect();
    edits.sort_by_key(|edit| Reverse((edit.span.range.start(), edit.span.range.end())));
    for edit in edits {
        after.replace_range(std::ops::Range::<usize>::from(edit.span.range), &edit.text);
    }
    let (mut old, mut new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    while !old.is_empty() && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let mut report = format!("  fix: {}\n", fix.title);
    for (sign, lines) in [('-', old), ('+', new)] {
        lines[same..].iter().for_each(|line| writeln!(report, "  {sign} {line}").unwrap());
    }
    report
}
