//! Semantic tokens.

use problens_analysis::{FileId, Span, TextRange, TextSize, TokenKind};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

const TYPES: [(TokenKind, SemanticTokenType); 9] = [
    (TokenKind::Predicate, SemanticTokenType::FUNCTION),
    (TokenKind::Variable, SemanticTokenType::VARIABLE),
    (TokenKind::Constant, SemanticTokenType::ENUM_MEMBER),
    (TokenKind::Functor, SemanticTokenType::STRUCT),
    (TokenKind::Number, SemanticTokenType::NUMBER),
    (TokenKind::String, SemanticTokenType::STRING),
    (TokenKind::Comment, SemanticTokenType::COMMENT),
    (TokenKind::Keyword, SemanticTokenType::KEYWORD),
    (TokenKind::Operator, SemanticTokenType::OPERATOR),
];

pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| name).into(),
        token_modifiers: vec![
            SemanticTokenModifier::DEFINITION,
            SemanticTokenModifier::DEFAULT_LIBRARY,
        ],
    }
}

/// The tokens of a range, or else of the whole file.
pub(crate) fn tokens(
    snapshot: &Snapshot,
    file: FileId,
    range: &Option<Range>,
) -> Reply<SemanticTokens> {
    let (text, range) = (snapshot.analysis.text(file), snapshot.text_range_or_all(file, *range));
    let kinds = TYPES.map(|(kind, _)| kind);
    let (mut data, mut previous) = (Vec::new(), Position::default());
    for token in snapshot.analysis.semantic_tokens(file, range)? {
        for line in lines(text, token.range) {
            let Range { start, end } = snapshot.range(Span { file, range: line });
            let margin = if start.line == previous.line { previous.character } else { 0 };
            data.push(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character - margin,
                length: end.character - start.character,
                token_type: kinds.iter().take_while(|&&kind| kind != token.kind).count() as u32,
                token_modifiers_bitset: u32::from(token.is_definition)
                    | u32::from(token.is_builtin) << 1,
            });
            previous = start;
        }
    }
    Ok(Some(SemanticTokens { result_id: None, data }))
}

/// The part of a range on each line, since few editors take a token that spans lines.
fn lines(text: &str, range: TextRange) -> impl Iterator<Item = TextRange> {
    let lines = text[range].split_inclusive(['\n', '\r']).scan(range.start(), |start, line| {
        let content = TextRange::at(*start, TextSize::of(line.trim_end_matches(['\n', '\r'])));
        *start += TextSize::of(line);
        Some(content)
    });
    lines.filter(|line| !line.is_empty())
}
