//! Each request, as a call of the library.

use std::path::Path;
use std::sync::Arc;

use problens_analysis::{AnalysisHost, Dialect, Error, Explained, FileId, Inference, LearnOptions};
use problens_analysis::{Markup, MostProbable, PanelRequest, Parameter, Result, Settings};
use problens_analysis::{WeightChange, is_network};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::replies::{self, Caret, Replies, extended};

/// A module has 4 GB of addresses at most, and never gives back what it has taken.
const MEGABYTES: usize = 1000;
const OWN_QUERIES: &[&str] = &[];

/// The files of one page, and what was last found out about them.
#[derive(Default)]
pub struct Playground {
    host: AnalysisHost,
    /// Of the texts as they are now.
    inference: Option<(FileId, Arc<Inference>)>,
    explained: Option<Arc<Explained>>,
}

#[derive(Deserialize)]
struct PageRequest {
    /// The files that have changed since the last request. One with no text is gone.
    changes: Vec<(String, Option<String>)>,
    /// In seconds.
    timeout: f64,
    file: String,
    query: PageQuery,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum PageQuery {
    Dialect,
    Check,
    Tokens { range: [Caret; 2] },
    Complete { at: Caret },
    Definitions { at: Caret },
    AtomAt { at: Caret },
    Rename { at: Caret, name: String },
    Format,
    Infer,
    Hints,
    Hover { at: Caret },
    Actions { range: [Caret; 2] },
    Explain { atom: String, request: PanelRequest },
    WhatIf { atom: String, changes: Vec<WeightChange> },
    Mpe,
    Map,
    Decide,
    Learn { examples: Vec<String> },
}

impl Playground {
    /// Answers a request in JSON. While inference goes on, `progress` gets what is known so far.
    pub fn answer(&mut self, request: &[u8], progress: &dyn Fn(String)) -> Result<String, String> {
        let PageRequest { changes, timeout, file, query } =
            serde_json::from_slice(request).map_err(|why| why.to_string())?;
        self.host.set_settings(Settings { timeout, memory: MEGABYTES, ..Settings::default() });
        for (name, text) in changes {
            self.change(&name, text)?;
        }
        Ok(self.query(self.file(&file)?, query, progress)?)
    }

    fn change(&mut self, name: &str, text: Option<String>) -> Result<()> {
        self.inference = None;
        let (path, network) = (Path::new(name), Some(Dialect::Problog));
        match text {
            Some(text) if is_network(path) => _ = self.host.open(path, network, text),
            Some(text) => _ = self.host.open(path, Dialect::detect(path, &text), text),
            None => self.host.close(self.file(name)?),
        }
        Ok(())
    }

    fn file(&self, name: &str) -> Result<FileId> {
        let missing = || Error::Invalid(format!("there is no file `{name}`"));
        self.host.analysis().file(Path::new(name)).ok_or_else(missing)
    }

    fn query(
        &mut self,
        file: FileId,
        query: PageQuery,
        progress: &dyn Fn(String),
    ) -> Result<String> {
        let analysis = &self.host.analysis();
        let (reply, digits) = (Replies { analysis, file }, analysis.settings().digits);
        let inference = self.inference.clone().filter(|it| it.0 == file).map(|it| it.1);
        let inference = inference.as_deref();
        let state = |it: &MostProbable| extended(it, [("text", it.display(digits).into())]);
        let result = match query {
            PageQuery::Dialect => {
                json!(analysis.is_program(file).then(|| analysis.dialect(file).name()))
            }
            PageQuery::Check => reply.diagnostics(&analysis.diagnostics(file)?),
            PageQuery::Tokens { range } => {
                let tokens = analysis.semantic_tokens(file, reply.text_range(range))?;
                tokens.iter().map(|it| extended(it, [("range", reply.range(it.range))])).collect()
            }
            PageQuery::Complete { at } => {
                json!(analysis.completions(file, reply.offset(at))?.map(|it| {
                    let items: Value = it.items.iter().map(replies::completion).collect();
                    json!({"range": reply.range(it.range), "items": items})
                }))
            }
            PageQuery::Definitions { at } => {
                let spans = analysis.definitions(file, reply.offset(at))?;
                spans.into_iter().map(|it| reply.location(it)).collect()
            }
            PageQuery::AtomAt { at } => {
                let lens = analysis.lens_at(file, reply.offset(at))?;
                json!(lens.map(|it| &analysis.text(file)[it.atom.range]))
            }
            PageQuery::Rename { at, name } => {
                reply.edits(&analysis.rename(file, reply.offset(at), &name)?)
            }
            PageQuery::Format => reply.edits(&analysis.format(file, reply.whole())?),
            PageQuery::Infer => {
                let report = |it: Arc<Inference>| {
                    if let Ok(found) =
                        reply.hints(&it).and_then(|hints| reply.inference(&it, Some(hints)))
                    {
                        progress(found);
                    }
                };
                let inferred = analysis.infer_with_progress(file, report)?;
                return reply.inference(&self.inference.insert((file, inferred)).1, None);
            }
            PageQuery::Hints => inference.map_or(Ok(json!([])), |it| reply.hints(it))?,
            PageQuery::Hover { at } => {
                let hover = analysis.hover(file, reply.offset(at), inference, Markup::Markdown)?;
                json!(hover.map(|it| extended(&it, [("range", reply.range(it.range))])))
            }
            PageQuery::Actions { range } => {
                let actions = analysis.actions(file, reply.text_range(range), inference)?;
                actions.iter().map(|it| reply.fix(&it.fix)).collect()
            }
            PageQuery::Explain { atom, request } => {
                let locate = &|span| Some(reply.location(span));
                let (explanation, explained) =
                    analysis.explain(file, &atom, request.options(locate))?;
                self.explained = explained.map(Arc::new);
                explanation.for_panel(digits)
            }
            PageQuery::WhatIf { atom, changes } => {
                let answer = analysis.what_if(file, &atom, &changes, &mut self.explained)?;
                let edit = json!(answer.edits.as_ref().ok().map(|it| reply.edits(it)));
                let refusal = json!(answer.edits.as_ref().err());
                extended(&answer, [("edit", edit), ("edit_refusal", refusal)])
            }
            PageQuery::Mpe => reply.solved(analysis.mpe(file, OWN_QUERIES)?, state),
            PageQuery::Map => reply.solved(analysis.map(file, OWN_QUERIES)?, state),
            PageQuery::Decide => reply.solved(analysis.decide(file)?, |it| {
                let answers = json!(reply.answers(&it.answers));
                extended(it, [("text", it.display(digits).into()), ("answers", answers)])
            }),
            PageQuery::Learn { examples } => {
                let examples = examples.iter().map(|it| self.file(it));
                let examples = examples.collect::<Result<Vec<_>>>()?;
                let learned =
                    analysis.learn(file, &examples, LearnOptions::default(), |_, _| {})?;
                let diagnostics = reply.diagnostics(&learned.diagnostics);
                let edits = reply.edits(&learned.edits);
                let shown = |it: &Parameter| extended(it, [("text", it.display(digits).into())]);
                let parameters = learned.parameters.iter().map(shown).collect();
                let more =
                    [("parameters", parameters), ("edits", edits), ("diagnostics", diagnostics)];
                extended(&learned, more)
            }
        };
        Ok(result.to_string())
    }
}
