//! The two languages, and how a file says which one it is in.

use std::path::Path;

use crate::LINE_BREAKS;

/// The language of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// `Edge("a", "b") :: 0.5.`
    Probalog,
    /// `0.5::edge(a, b).`
    Problog,
}

impl Dialect {
    /// The dialect with this language id.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Probalog, Self::Problog].into_iter().find(|dialect| dialect.name() == name)
    }

    /// The language id: `probalog` or `problog`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Probalog => "probalog",
            Self::Problog => "problog",
        }
    }

    /// The dialect that a `#lang` line or a shebang names, or else the extension's.
    pub fn detect(path: &Path, text: &str) -> Option<Self> {
        Self::from_first_lines(text).or_else(|| Self::from_extension(path))
    }

    /// The dialect that a `#lang` line names, or a shebang such as `#!/usr/bin/env problog`.
    pub(crate) fn from_first_lines(text: &str) -> Option<Self> {
        let shebang =
            || text.trim_start_matches('\u{feff}').strip_prefix("#!")?.split(LINE_BREAKS).next();
        let named = || shebang()?.split([' ', '/', '=']).find_map(Self::from_name);
        Self::from_lang_line(text).or_else(named)
    }

    /// The dialect named by a `#lang` line that has only comments before it.
    pub fn from_lang_line(text: &str) -> Option<Self> {
        let mut lines = text.trim_start_matches('\u{feff}').split(LINE_BREAKS).map(str::trim);
        let line = lines
            .find(|line| !(line.is_empty() || line.starts_with('%') || line.starts_with("#!")))?;
        let language = line.strip_prefix("#lang")?.split_whitespace().next()?;
        Self::from_name(language.rsplit('/').next()?)
    }

    /// The dialect that a file's extension implies.
    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "probalog" | "pdl" | "rkt" => Some(Self::Probalog),
            "problog" | "pl" | "pbl" | "plp" => Some(Self::Problog),
            _ => None,
        }
    }
}
