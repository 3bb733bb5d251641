#![no_main]

use problens_analysis::{Analysis, AnalysisHost, Dialect, FileId, Markup, Result, Settings};
use problens_analysis::{Span, TextRange, TextSize};

libfuzzer_sys::fuzz_target!(init: prepare(), |text: &str| {
    for dialect in [Dialect::Probalog, Dialect::Problog] {
        let mut host = AnalysisHost::default();
        host.set_settings(Settings { timeout: 0.05, memory: 64, ..Settings::default() });
        let root = host.open("model", dialect, text);
        analyze(&host.analysis(), root).unwrap();
    }
});

fn prepare() {
    let (name, value) = problens_analysis::ENVIRONMENT;
    // SAFETY: the fuzzer has started no other thread yet.
    unsafe { std::env::set_var(name, value) };
}

fn analyze(analysis: &Analysis, root: FileId) -> Result<()> {
    let (inference, length) = (analysis.infer(root)?, TextSize::of(analysis.text(root)));
    for diagnostic in &inference.diagnostics {
        let related = diagnostic.related.iter().map(|related| related.span);
        let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        for Span { file, range } in related.chain(edits).chain([diagnostic.span]) {
            assert!(analysis.text(file).get(std::ops::Range::from(range)).is_some());
        }
    }
    analysis.hints(root, TextRange::up_to(length), &inference, false)?;
    for offset in [u32::from(length) / 2, u32::from(length).saturating_sub(5)].map(TextSize::new) {
        analysis.hover(root, offset, Some(&inference), Markup::Markdown)?;
        analysis.actions(root, TextRange::empty(offset), Some(&inference))?;
    }
    Ok(())
}
