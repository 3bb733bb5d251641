//! Completion and signature help.

use std::fmt::Write;

use problens_analysis::{Completion, CompletionKind, FileId, Signature, Span};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

pub(crate) fn completion(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<CompletionResponse> {
    let found = snapshot.analysis.completions(file, snapshot.offset(file, *position))?;
    Ok(found.map(|found| {
        let range = snapshot.range(Span { file, range: found.range });
        let items = found.items.into_iter().enumerate();
        let items =
            items.map(|(rank, it)| item(it, rank, range, snapshot.support.snippets)).collect();
        CompletionList { is_incomplete: !found.is_complete, items }.into()
    }))
}

fn item(completion: Completion, rank: usize, range: Range, has_snippets: bool) -> CompletionItem {
    let is_snippet = has_snippets && !completion.placeholders.is_empty();
    let text =
        if is_snippet { snippet(&completion) } else { completion.without_placeholders().into() };
    CompletionItem {
        kind: Some(match completion.kind {
            CompletionKind::Predicate => CompletionItemKind::FUNCTION,
            CompletionKind::Keyword => CompletionItemKind::KEYWORD,
            CompletionKind::Constant => CompletionItemKind::VALUE,
            CompletionKind::Variable => CompletionItemKind::VARIABLE,
        }),
        sort_text: Some(format!("{rank:04}")),
        filter_text: Some(completion.without_placeholders().to_owned()),
        label: completion.label,
        detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
        documentation: documentation(completion.documentation),
        insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(range, text).into()),
        ..Default::default()
    }
}

fn snippet(Completion { text, placeholders, .. }: &Completion) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
    let (mut snippet, mut copied) = (String::new(), 0);
    for (number, placeholder) in (1..).zip(placeholders) {
        let (before, name) = (&text[copied..placeholder.start], &text[placeholder.clone()]);
        write!(snippet, "{}${{{number}:{}}}", escaped(before), escaped(name)).ok();
        copied = placeholder.end;
    }
    snippet + &escaped(&text[copied..])
}

pub(crate) fn signature_help(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<SignatureHelp> {
    let help = snapshot.analysis.signature_help(file, snapshot.offset(file, *position))?;
    Ok(help.map(|help| SignatureHelp {
        signatures: help.signatures.into_iter().map(|it| signature(snapshot, it)).collect(),
        active_signature: Some(help.active_signature as u32),
        active_parameter: Some(help.active_parameter as u32),
    }))
}

fn signature(snapshot: &Snapshot, signature: Signature) -> SignatureInformation {
    let Signature { label, parameters, documentation: text } = signature;
    let column = |offset: usize| snapshot.support.encoding.width(&label[..offset]);
    let parameter = |range: std::ops::Range<usize>| ParameterInformation {
        label: match snapshot.support.parameter_offsets {
            true => ParameterLabel::LabelOffsets([column(range.start), column(range.end)]),
            false => ParameterLabel::Simple(label[range].to_owned()),
        },
        documentation: None,
    };
    SignatureInformation {
        parameters: Some(parameters.into_iter().map(parameter).collect()),
        label,
        documentation: documentation(text),
        active_parameter: None,
    }
}

/// A bare string is plain text, so a user's comment stays as it is written.
fn documentation(text: String) -> Option<Documentation> {
    (!text.is_empty()).then_some(Documentation::String(text))
}
