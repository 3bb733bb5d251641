//! Places in the source, as explanations give them.

use serde::Serialize;

use crate::source::Span;

/// Where something is written.
#[derive(Clone, PartialEq, Serialize)]
pub struct SourcePlace {
    /// The path of its file.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The same as the front end spells it; see [`ExplainOptions`](crate::ExplainOptions).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<serde_json::Value>,
    /// The same, exactly.
    #[serde(skip)]
    pub span: Span,
    /// The name of its file, unless that is the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
}
