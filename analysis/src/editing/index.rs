//! A summary of each chunk, so that a request after an edit reads one chunk's text at most.

use problens_syntax::{Element, Form, LINE_BREAKS, Role, StatementView, SyntaxKind, parse, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Mention, MentionKind, Predicate, mentions};
use crate::source::{self, Chunk, Db, FileId, TextRange, TextSize};

/// Where a chunk mentions each predicate. Ranges count from the chunk's start.
#[derive(Default)]
pub(super) struct ChunkIndex {
    /// In order of first mention.
    pub(super) entries: Vec<PredicateEntry>,
    /// Together they cover every statement, in order.
    pub(super) runs: Vec<StatementRun>,
    /// The statements that cover more than one line.
    pub(super) long_statements: Vec<TextRange>,
    pub(super) comments: Vec<TextRange>,
}

/// What a chunk says of one predicate. Each range is that of its name.
pub(super) struct PredicateEntry {
    pub(super) predicate: Predicate<'static>,
    pub(super) facts: Vec<TextRange>,
    pub(super) rules: Vec<TextRange>,
    pub(super) declarations: Vec<TextRange>,
    pub(super) calls: Vec<TextRange>,
    /// The first statement that defines it.
    pub(super) first_clause: Option<TextRange>,
    pub(super) arguments: Vec<Argument>,
}

/// What a chunk writes at one argument position of a predicate.
#[derive(Clone, Default)]
pub(super) struct Argument {
    /// A variable that stands here, and whether it is in a head, where names are better chosen.
    pub(super) variable: Option<(TextRange, bool)>,
    /// Each constant that stands here, once.
    pub(super) constants: Vec<TextRange>,
    /// Where rules get this argument from, as (entry, position): `p(X) :- q(_, X)` gives (q, 1).
    pub(super) sources: Vec<(usize, usize)>,
}

/// Statements in a row with the same topic.
#[derive(Clone, Copy)]
pub(super) struct StatementRun {
    pub(super) range: TextRange,
    pub(super) topic: Topic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// Clauses whose first head is of this entry.
    Entry(usize),
    /// One statement, about the goal in this range.
    Query(TextRange),
    Observation(TextRange),
    Other,
}

/// Builds the indexes of a program ahead of the first request.
pub(crate) fn prepare(db: &dyn Db, root: FileId) {
    source::files(db, root).iter().flat_map(|&file| indexes(db, file)).for_each(drop);
}

/// The index of each chunk of a file, with the offset at which the chunk starts.
pub(super) fn indexes(db: &dyn Db, file: FileId) -> impl Iterator<Item = (TextSize, &ChunkIndex)> {
    source::chunks(db, file).iter().map(|&(range, chunk)| (range.start(), index(db, chunk)))
}

/// Each stretch of a file that is all clauses of one predicate.
pub(super) fn clause_runs(
    db: &dyn Db,
    file: FileId,
) -> impl Iterator<Item = (&Predicate<'_>, TextRange)> {
    let runs = indexes(db, file).flat_map(|(start, index)| {
        index.runs.iter().map(move |run| match run.topic {
            Topic::Entry(entry) => (Some(&index.entries[entry].predicate), run.range + start),
            _ => (None, run.range + start),
        })
    });
    let mut runs = runs.peekable();
    let joined = std::iter::from_fn(move || {
        let (predicate, mut range) = runs.next()?;
        while let Some((_, next)) = runs.next_if(|(other, _)| *other == predicate) {
            range = range.cover(next);
        }
        Some(predicate.map(|predicate| (predicate, range)))
    });
    joined.flatten()
}

#[salsa::tracked(no_eq)]
fn index(db: &dyn salsa::Database, chunk: Chunk) -> ChunkIndex {
    let (dialect, text) = (chunk.dialect(db), chunk.text(db));
    let tree = parse(dialect, text);
    let mut builder = IndexBuilder::default();
    for statement in tree.statements() {
        db.unwind_if_revision_cancelled();
        builder.statement(statement);
        if text[statement.range()].contains(LINE_BREAKS) {
            builder.index.long_statements.push(statement.range());
        }
    }
    if text.contains(['%', '*']) {
        let comments = tokens(dialect, text).filter(|token| token.kind == SyntaxKind::Comment);
        builder.index.comments.extend(comments.map(|token| token.range));
    }
    builder.index.runs.shrink_to_fit();
    builder.index
}

#[derive(Default)]
struct IndexBuilder<'a> {
    index: ChunkIndex,
    entries: FxHashMap<Predicate<'a>, usize>,
    constants: FxHashSet<(usize, usize, &'a str)>,
}

impl<'a> IndexBuilder<'a> {
    fn statement(&mut self, statement: StatementView<'a>) {
        let range = statement.range();
        let mut topic = match statement.form() {
            Some(Form::Query { goal, .. }) => Topic::Query(goal.range()),
            Some(Form::Observation { goal, .. }) => Topic::Observation(goal.range()),
            _ => Topic::Other,
        };
        // Where each variable stands in the heads, which come first.
        let mut in_heads = FxHashMap::default();
        for mention in mentions(statement) {
            let Some(entry) = self.mention(&mention, range) else { continue };
            if mention.is_head() && topic == Topic::Other {
                topic = Topic::Entry(entry);
            }
            if mention.term.kind() == SyntaxKind::Compound {
                for (position, argument) in mention.term.arguments().enumerate() {
                    self.argument((entry, position), argument, mention.is_head(), &mut in_heads);
                }
            }
        }
        match self.index.runs.last_mut() {
            Some(run) if run.topic == topic => run.range = run.range.cover(range),
            _ => self.index.runs.push(StatementRun { range, topic }),
        }
    }

    /// Records a mention of a predicate, and gives its entry.
    fn mention(&mut self, mention: &Mention<'a>, statement: TextRange) -> Option<usize> {
        let (predicate, entries) = (mention.predicate()?, &mut self.index.entries);
        let number = *self.entries.entry(predicate.clone()).or_insert_with(|| {
            entries.push(PredicateEntry::new(predicate.clone().into_owned()));
            entries.len() - 1
        });
        let entry = &mut entries[number];
        match mention.usage {
            MentionKind::Goal(Role::Fact) => entry.facts.push(mention.range()),
            MentionKind::Goal(Role::Head) => entry.rules.push(mention.range()),
            MentionKind::Declaration => entry.declarations.push(mention.range()),
            _ => entry.calls.push(mention.range()),
        }
        if mention.is_head() {
            entry.first_clause.get_or_insert(statement);
        }
        Some(number)
    }

    fn argument(
        &mut self,
        place @ (entry, position): (usize, usize),
        term: Element<'a>,
        is_in_head: bool,
        in_heads: &mut FxHashMap<&'a str, Vec<(usize, usize)>>,
    ) {
        let arguments = &mut self.index.entries[entry].arguments;
        arguments.resize(arguments.len().max(position + 1), Argument::default());
        let argument = &mut arguments[position];
        if term.kind() != SyntaxKind::Variable {
            if term.kind().is_leaf() && self.constants.insert((entry, position, term.text())) {
                argument.constants.push(term.range());
            }
        } else if !term.text().starts_with('_') {
            if argument.variable.is_none_or(|(_, was_in_head)| is_in_head && !was_in_head) {
                argument.variable = Some((term.range(), is_in_head));
            }
            let heads = in_heads.entry(term.text()).or_default();
            if is_in_head {
                heads.push(place);
            } else {
                for &(head, position) in &*heads {
                    self.index.entries[head].arguments[position].sources.push(place);
                }
            }
        }
    }
}

impl PredicateEntry {
    fn new(predicate: Predicate<'static>) -> Self {
        let (facts, rules, declarations, calls, arguments) = Default::default();
        Self { predicate, facts, rules, declarations, calls, first_clause: None, arguments }
    }
}
