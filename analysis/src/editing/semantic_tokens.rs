//! Colours by meaning: a predicate is not a constant, though both are words.

use problens_syntax::{SyntaxKind, Token, tokens};
use serde::Serialize;

use super::names::{Meaning, Mention, MentionKind, mentions};
use super::text::ChunkTree;
use crate::source::{self, Db, Dialect, FileId, TextRange};

/// A token, with what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SemanticToken {
    /// It may cover several lines.
    pub range: TextRange,
    /// What it is.
    pub kind: TokenKind,
    /// Whether it names a head, or is in a declaration.
    pub is_definition: bool,
    /// Whether it names a builtin.
    pub is_builtin: bool,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    /// The name of a goal or a head.
    Predicate,
    /// A variable.
    Variable,
    /// An atom that is an argument.
    Constant,
    /// The name of a compound argument.
    Functor,
    /// A number.
    Number,
    /// Text in quotes.
    String,
    /// A comment.
    Comment,
    /// `query`, `?`, a `#lang` line and the like.
    Keyword,
    /// An operator, `:-` and `::` included.
    Operator,
}

/// The tokens that overlap a range, in order.
pub(crate) fn semantic_tokens(db: &dyn Db, file: FileId, range: TextRange) -> Vec<SemanticToken> {
    let dialect = file.dialect(db);
    let overlaps = |other: TextRange| other.start() < range.end() && range.start() < other.end();
    let mut found = Vec::new();
    for &(own, chunk) in source::chunks_in(db, file, range) {
        let (tree, text) = (ChunkTree::new(db, own.start(), chunk), chunk.text(db));
        let statements = tree.statements().filter(|statement| overlaps(statement.range()));
        let mut mentions = statements.flat_map(mentions).peekable();
        for token in tokens(dialect, text) {
            let range = token.range + own.start();
            let mention = mentions.next_if(|mention| mention.range().end() <= range.end());
            if overlaps(range) {
                let named = mention.map(|mention| of_mention(dialect, &mention));
                let plain = || Some(SemanticToken::new(range, plain_kind(token, text)?));
                found.extend(named.or_else(plain));
            }
        }
    }
    found
}

fn of_mention(dialect: Dialect, mention: &Mention<'_>) -> SemanticToken {
    let kind = match mention.meaning {
        _ if mention.token.kind() == SyntaxKind::Operator => TokenKind::Operator,
        Meaning::Predicate(_) => TokenKind::Predicate,
        Meaning::Unknown(_) if dialect == Dialect::Probalog => TokenKind::Predicate,
        Meaning::Variable(_) => TokenKind::Variable,
        Meaning::Atom(_) | Meaning::Unknown(_) => TokenKind::Constant,
        Meaning::Functor(..) => TokenKind::Functor,
        Meaning::Number(_) => TokenKind::Number,
        Meaning::String(_) => TokenKind::String,
    };
    let is_definition = mention.is_head() || mention.usage == MentionKind::Declaration;
    let is_builtin = kind == TokenKind::Predicate
        && !is_definition
        && mention.predicate().is_some_and(|predicate| predicate.builtin(dialect).is_some());
    SemanticToken { is_definition, is_builtin, ..SemanticToken::new(mention.range(), kind) }
}

/// The kind of a token that names nothing.
fn plain_kind(token: Token, text: &str) -> Option<TokenKind> {
    Some(match token.kind {
        SyntaxKind::Comment => TokenKind::Comment,
        SyntaxKind::String => TokenKind::String,
        SyntaxKind::Name if text[token.range].starts_with('\'') => TokenKind::String,
        SyntaxKind::LangLine | SyntaxKind::Name => TokenKind::Keyword,
        SyntaxKind::Operator if matches!(&text[token.range], "?" | "!") => TokenKind::Keyword,
        SyntaxKind::Operator | SyntaxKind::Neck | SyntaxKind::WeightMark => TokenKind::Operator,
        _ => return None,
    })
}

impl SemanticToken {
    fn new(range: TextRange, kind: TokenKind) -> Self {
        Self { range, kind, is_definition: false, is_builtin: false }
    }
}
