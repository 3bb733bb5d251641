//! Diagnostics in the protocol's terms.

use problens_analysis::{Code, Dependency, Diagnostic, FileId, Related, Severity};
use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
};

use super::snapshot::Snapshot;

/// Editors slow down long before this many, and list fewer.
const MAX_DIAGNOSTICS: usize = 2000;

/// The diagnostics of one program.
#[derive(Default)]
pub(super) struct Report {
    /// Each of the program's files has an entry, even if it has no mistake.
    pub(super) by_file: FxHashMap<FileId, Vec<lsp::Diagnostic>>,
    pub(super) errors: usize,
    counts: FxHashMap<Code, usize>,
}

impl Report {
    pub(super) fn new(
        snapshot: &Snapshot,
        root: FileId,
        uses: &[(FileId, Dependency)],
        diagnostics: &[Diagnostic],
    ) -> Self {
        let echoes: Vec<_> = diagnostics.iter().flat_map(Diagnostic::echoes).collect();
        let mut shown: Vec<_> = diagnostics.iter().chain(&echoes).collect();
        if shown.len() > MAX_DIAGNOSTICS {
            shown.sort_by_key(|diagnostic| diagnostic.severity);
            shown.truncate(MAX_DIAGNOSTICS);
        }
        let files =
            uses.iter().filter(|it| it.1 != Dependency::Sought).map(|it| it.0).chain([root]);
        let mut report = Self {
            by_file: files.map(|file| (file, Vec::new())).collect(),
            errors: diagnostics.iter().filter(|it| it.severity == Severity::Error).count(),
            counts: FxHashMap::default(),
        };
        for diagnostic in shown {
            *report.counts.entry(diagnostic.code).or_default() += 1;
            let converted = convert(snapshot, diagnostic);
            report.by_file.entry(diagnostic.span.file).or_default().push(converted);
        }
        report
    }

    /// Whether this has more diagnostics of some code than `other` has.
    pub(super) fn exceeds(&self, other: Option<&Self>) -> bool {
        let count = |code| other.and_then(|other| other.counts.get(code));
        self.counts.iter().any(|(code, own)| Some(own) > count(code))
    }
}

/// Whether a diagnostic may be untrue of a file that is only part of a program.
pub(super) fn needs_whole_program(diagnostic: &lsp::Diagnostic) -> bool {
    let mut codes = Code::ALL.iter().filter(|code| code.needs_whole_program());
    matches!(&diagnostic.code, Some(NumberOrString::String(name)) if codes.any(|it| it.name() == name))
}

pub(super) fn convert(snapshot: &Snapshot, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let support = snapshot.support;
    let related = |related: &Related| {
        let (location, message) = (snapshot.location(related.span)?, related.message.clone());
        Some(DiagnosticRelatedInformation { location, message })
    };
    lsp::Diagnostic {
        range: snapshot.range(diagnostic.span),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(diagnostic.code.name().to_owned())),
        source: Some("problens".to_owned()),
        message: diagnostic.message.clone(),
        related_information: (support.related_information && !diagnostic.related.is_empty())
            .then(|| diagnostic.related.iter().filter_map(related).collect()),
        tags: (support.diagnostic_tags && diagnostic.code.is_unnecessary())
            .then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
