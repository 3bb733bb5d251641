//! Results as the page reads them. Places are lines and UTF-16 columns, as in the panel's protocol.

use problens_analysis::{Analysis, Answer, Completion, Diagnostic, Edit, Encoding, FileId, Fix};
use problens_analysis::{Inference, LineEnds, Position, Positions, Result, Solved, Span};
use problens_analysis::{TextRange, TextSize};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A place between two characters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Caret {
    line: u32,
    character: u32,
}

#[derive(Serialize)]
struct InferenceReply<'a> {
    answers: Vec<AnswerReply<'a>>,
    withheld: usize,
    is_undecided: bool,
    printed: &'a str,
    diagnostics: Value,
    hints: Option<Value>,
}

/// An atom, its line, its probability, whether that is exact, and its text. With very many answers,
/// keys would be half of the reply.
pub(crate) type AnswerReply<'a> = (&'a str, Option<u32>, Option<f64>, bool, String);

/// Words the results about one file.
pub(crate) struct Replies<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) file: FileId,
}

impl Replies<'_> {
    pub(crate) fn offset(&self, Caret { line, character }: Caret) -> TextSize {
        self.positions(self.file).offset(Position { line, column: character })
    }

    pub(crate) fn text_range(&self, [start, end]: [Caret; 2]) -> TextRange {
        TextRange::empty(self.offset(start)).cover_offset(self.offset(end))
    }

    pub(crate) fn whole(&self) -> TextRange {
        TextRange::up_to(TextSize::of(self.analysis.text(self.file)))
    }

    pub(crate) fn range(&self, range: TextRange) -> Value {
        self.location(Span { file: self.file, range })["range"].take()
    }

    pub(crate) fn location(&self, Span { file, range }: Span) -> Value {
        let [start, end] = [range.start(), range.end()].map(|it| self.caret(file, it));
        json!({"uri": self.analysis.name(file), "range": {"start": start, "end": end}})
    }

    pub(crate) fn edits(&self, edits: &[Edit]) -> Value {
        edits
            .iter()
            .map(|it| json!({"location": self.location(it.span), "text": it.text}))
            .collect()
    }

    pub(crate) fn fix(&self, fix: &Fix) -> Value {
        json!({"title": fix.title, "edits": self.edits(&fix.edits)})
    }

    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic]) -> Value {
        let remark = |span, message| json!({"location": self.location(span), "message": message});
        let describe = |it: &Diagnostic| {
            let mut reply = remark(it.span, it.message.clone());
            reply["code"] = json!(it.code);
            reply["severity"] = json!(it.severity);
            reply["related"] =
                it.related.iter().map(|it| remark(it.span, it.message.clone())).collect();
            reply["fixes"] = it.fixes.iter().map(|it| self.fix(it)).collect();
            reply
        };
        diagnostics.iter().map(describe).collect()
    }

    pub(crate) fn hints(&self, inference: &Inference) -> Result<Value> {
        let hints = self.analysis.hints(self.file, self.whole(), inference, false)?.into_iter();
        let at = |offset| self.caret(self.file, offset);
        let hints =
            hints.map(|it| json!({"at": at(it.offset), "label": it.label, "tooltip": it.tooltip}));
        Ok(hints.collect())
    }

    /// As JSON text, which spares building a tree of what may be very many answers.
    pub(crate) fn inference(&self, inference: &Inference, hints: Option<Value>) -> Result<String> {
        let answers = self.analysis.answers(self.file, inference)?;
        let reply = InferenceReply {
            answers: self.answers(&answers.answers),
            withheld: answers.withheld,
            is_undecided: answers.is_undecided,
            printed: &inference.printed,
            diagnostics: self.diagnostics(&inference.diagnostics),
            hints,
        };
        Ok(serde_json::to_string(&reply).expect("every key is a string"))
    }

    pub(crate) fn answers<'a>(&self, answers: &'a [Answer]) -> Vec<AnswerReply<'a>> {
        let digits = self.analysis.settings().digits;
        let reply =
            |it: &'a Answer| (&*it.atom, it.line, it.probability, it.exact, it.display(digits));
        answers.iter().map(reply).collect()
    }

    /// A task's result as `reply` words it, or else why there is none.
    pub(crate) fn solved<T>(&self, solved: Solved<T>, reply: impl Fn(&T) -> Value) -> Value {
        let mut result = match &solved.result {
            Ok(result) => reply(result),
            Err(doubt) => json!({"refusal": doubt.reason()}),
        };
        result["diagnostics"] = self.diagnostics(&solved.diagnostics);
        result
    }

    fn caret(&self, file: FileId, offset: TextSize) -> Caret {
        let Position { line, column } = self.positions(file).position(offset);
        Caret { line, character: column }
    }

    fn positions(&self, file: FileId) -> Positions<'_> {
        self.analysis.positions(file, Encoding::Utf16, LineEnds::Any)
    }
}

/// Its text comes in pieces, of which every second one is for the user to fill in.
pub(crate) fn completion(completion: &Completion) -> Value {
    let inner = completion.placeholders.iter().flat_map(|it| [it.start, it.end]);
    let cuts: Vec<_> = [0].into_iter().chain(inner).chain([completion.text.len()]).collect();
    let pieces = cuts.windows(2).map(|it| &completion.text[it[0]..it[1]]).collect();
    extended(completion, [("pieces", pieces)])
}

/// A struct's own fields, and some more.
pub(crate) fn extended<const N: usize>(own: &impl Serialize, more: [(&str, Value); N]) -> Value {
    let mut reply = json!(own);
    for (name, value) in more {
        reply[name] = value;
    }
    reply
}
