//! The one description of a mistake, for the terminal and the editor.

use crate::source::Span;

/// A mistake, or a likely one, with every place that it involves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    /// Plain text, with the user's own words between backticks.
    pub message: String,
    pub span: Span,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

/// Another place that a diagnostic involves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

/// A change that mends a mistake. Its edits do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

/// Replaces a span with text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Hint,
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident,)*) => {
        /// The kind of a diagnostic. Each has a section in `docs/diagnostics.md`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code {
            $($code,)*
        }

        impl Code {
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
    OpenEvidence "open-evidence" Warning,
    UnusedObservation "unused-observation" Warning,
    NotPortable "not-portable" Warning,
    SingletonVariable "singleton-variable" Hint,
    UnusedPredicate "unused-predicate" Hint,
    DuplicateFact "duplicate-fact" Hint,
    RedundantEvidence "redundant-evidence" Hint,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { code, severity, message, span, related: Vec::new(), fixes: Vec::new() }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}

impl Fix {
    /// A fix of one edit.
    pub fn replace(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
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
