//! The one description of a mistake, for the terminal and the editor.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::source::Span;

/// A mistake, or a likely one, with every place that it involves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// What kind of mistake it is.
    pub code: Code,
    /// How grave it is.
    pub severity: Severity,
    /// Plain text, with the user's own words between backticks.
    pub message: String,
    /// Where it is.
    pub span: Span,
    /// The other places that it involves.
    pub related: Vec<Related>,
    /// The ways to mend it, the likeliest first.
    pub fixes: Vec<Fix>,
}

/// Another place that a diagnostic involves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Related {
    /// The place.
    pub span: Span,
    /// What part it plays.
    pub message: String,
}

/// A change that mends a mistake. Its edits do not overlap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fix {
    /// What it does, as a menu would say.
    pub title: String,
    /// All are ranges of the text as it is before the first.
    pub edits: Vec<Edit>,
}

/// Replaces a span with text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Edit {
    /// What is replaced.
    pub span: Span,
    /// What takes its place.
    pub text: String,
}

/// How grave a diagnostic is. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The program is wrong, and answers that depend on it are withheld.
    Error,
    /// The program runs, but is probably not what was meant.
    Warning,
    /// Harmless.
    Hint,
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident,)*) => {
        /// The kind of a diagnostic. Each has a section in `docs/diagnostics.md`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $code,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            /// The public name, such as `syntax-error`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$code => $name,)*
                }
            }

            /// The severity that a diagnostic of this kind starts with.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$code => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    SyntaxError "syntax-error" Error,
    UnsafeRule "unsafe-rule" Error,
    ContradictoryEvidence "contradictory-evidence" Error,
    NegativeCycle "negative-cycle" Error,
    InvalidProbability "invalid-probability" Error,
    ArityMismatch "arity-mismatch" Error,
    UndefinedPredicate "undefined-predicate" Warning,
    MalformedStatement "malformed-statement" Error,
    UnreadableFile "unreadable-file" Error,
    EvaluationError "evaluation-error" Error,
    Unsupported "unsupported" Error,
    LimitExceeded "limit-exceeded" Warning,
    UnboundNegation "unbound-negation" Warning,
    UnevaluatedArithmetic "unevaluated-arithmetic" Warning,
    NeverDerived "never-derived" Warning,
    RepeatedSolution "repeated-solution" Warning,
    UnmatchedConstant "unmatched-constant" Warning,
    FailedDirective "failed-directive" Warning,
    UncertainUtility "uncertain-utility" Warning,
    OpenEvidence "open-evidence" Warning,
    UnusedObservation "unused-observation" Warning,
    UnfittedWeight "unfitted-weight" Warning,
    NotPortable "not-portable" Warning,
    SingletonVariable "singleton-variable" Hint,
    UnusedPredicate "unused-predicate" Hint,
    DuplicateFact "duplicate-fact" Hint,
    RedundantEvidence "redundant-evidence" Hint,
}

impl Code {
    /// Whether it marks text that could be removed without changing an answer.
    pub fn is_unnecessary(self) -> bool {
        matches!(self, Self::UnusedPredicate | Self::RedundantEvidence)
    }

    /// Whether it may be untrue of a file that is only part of a program.
    pub fn needs_whole_program(self) -> bool {
        matches!(self, Self::UndefinedPredicate | Self::UnusedPredicate | Self::NeverDerived)
    }
}

impl Diagnostic {
    /// The same mistake at each other place that is as much to blame, for an editor to mark: the
    /// other observations of a contradiction, each with the fix that removes it.
    pub fn echoes(&self) -> impl Iterator<Item = Self> {
        let shares_blame = self.code == Code::ContradictoryEvidence;
        let mut marked = FxHashSet::from_iter(shares_blame.then_some(self.span));
        let others = self.related.iter().filter(move |it| shares_blame && marked.insert(it.span));
        others.map(|&Related { span, .. }| {
            let covers =
                |it: &Edit| it.span.file == span.file && it.span.range.contains_range(span.range);
            let message = "this observation is contradicted by a later one";
            Self::new(self.code, span, message)
                .with_related(self.span, self.message.clone())
                .with_fixes(self.fixes.iter().filter(|it| it.edits.iter().any(covers)).cloned())
        })
    }

    pub(crate) fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { code, severity, message, span, related: Vec::new(), fixes: Vec::new() }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}

impl Fix {
    /// A fix of one edit.
    pub(crate) fn replace(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { title: title.into(), edits: vec![Edit { span, text: text.into() }] }
    }
}

impl Severity {
    /// The public name, such as `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Hint => "hint",
        }
    }
}
