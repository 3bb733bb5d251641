//! Each request, as a call of the library.

use std::path::Path;
use std::sync::Arc;

use problens_analysis::{AnalysisHost, Dialect, Error, ExplainOptions, Explained, ExplanationPart};
use problens_analysis::{FileId, Inference, LearnOptions, Markup, MostProbable, Result, SetOrder};
use problens_analysis::{Parameter, Settings, WeightChange, is_network};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::replies::{self, Caret, Replies, extended};

/// A module has 4 GB of addresses at most, and never gives back what it has taken.
const MEGABYTES: usize = 1000;
const OWN_QUERIES: &[&str] = &[];

/// The files of one page, and what was last found out about them.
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
    Explain { atom: String, top: usize, parts: Vec<ExplanationPart>, by_size: bool },
    WhatIf { atom: String, changes: Vec<(String, f64)> },
    Mpe,
    Map,
    Decide,
    Learn { examples: Vec<String> },
}

impl Default for Playground {
    fn default() -> Self {
        let mut host = AnalysisHost::default();
        host.set_settings(Settings { memory: MEGABYTES, ..Settings::default() });
        Self { host, inference: None, explained: None }
    }
}

impl Playground {
    /// Answers a request in JSON. While inference goes on, `progress` gets what is known so far.
    pub fn answer(&mut self, request: &[u8], progress: &dyn Fn(Value)) -> Result<Value, String> {
        let PageRequest { changes, file, query } =
            serde_json::from_slice(request).map_err(|why| why.to_string())?;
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

    fn query(&mut self, file: FileId, query: PageQuery, progress: &dyn Fn(Value)) -> Result<Value> {
        let analysis = &self.host.analysis();
        let (reply, digits) = (Replies { analysis, file }, analysis.settings().digits);
        let inference = self.inference.clone().filter(|it| it.0 == file).map(|it| it.1);
        let inference = inference.as_deref();
        let state = |it: &MostProbable| extended(it, [("text", it.display(digits).into())]);
        Ok(match query {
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
                    if let (Ok(found), Ok(hints)) = (reply.inference(&it), reply.hints(&it)) {
                        progress(extended(&found, [("hints", hints)]));
                    }
                };
                let inferred = analysis.infer_with_progress(file, report)?;
                reply.inference(&self.inference.insert((file, inferred)).1)?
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
            PageQuery::Explain { atom, top, ref parts, by_size } => {
                let order = if by_size { SetOrder::Size } else { SetOrder::Probability };
                let locate = &|span| Some(reply.location(span));
                let options =
                    ExplainOptions { parts, top, order, locate, ..ExplainOptions::live() };
                let (explanation, explained) = analysis.explain(file, &atom, options)?;
                self.explained = explained.map(Arc::new);
                let graph = explanation.graph.as_ref();
                let nodes = graph.iter().flat_map(|it| it.places());
                let nodes = nodes.map(|it| it.map_or(json!({}), |place| json!(place))).collect();
                let svg = json!(graph.map(|it| it.svg(digits)));
                extended(&explanation, [("nodes", nodes), ("svg", svg)])
            }
            PageQuery::WhatIf { atom, changes } => {
                let change = |(id, value): (String, f64)| {
                    Ok(WeightChange::Listed(id.parse().map_err(Error::Invalid)?, value))
                };
                let changes = changes.into_iter().map(change).collect::<Result<Vec<_>>>()?;
                let answer = analysis.what_if(file, &atom, &changes, &mut self.explained)?;
                let edit = json!(answer.edits.as_ref().ok().map(|it| reply.edits(it)));
                let refusal = json!(answer.edits.as_ref().err());
                extended(&answer, [("edit", edit), ("edit_refusal", refusal)])
            }
            PageQuery::Mpe => reply.solved(analysis.mpe(file, OWN_QUERIES)?, state),
            PageQuery::Map => reply.solved(analysis.map(file, OWN_QUERIES)?, state),
            PageQuery::Decide => reply.solved(analysis.decide(file)?, |it| {
                let answers = reply.answers(&it.answers);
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
        })
    }
}
