//! From a chunk's syntax tree to blocks of the engine's program.
//!
//! Each statement is judged before any of it is built. One with a [`Flaw`] or a syntax error
//! is left out, and `broken` records what it might have changed.

mod broken;
mod clauses;
mod directives;
mod extensions;
mod lpad;
mod probalog;
mod terms;
mod tunable;
mod validity;

use std::sync::Arc;

use problens_engine::program::{Block, NodeId, Program, Statement, Weights};
use problens_syntax::{
    Dialect, Element, Form, GoalView, HeadView, Parse, Role, StatementView, SyntaxError,
    SyntaxKind, TextRange, TextSize, parse,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::directives::Foreign;
pub(super) use self::directives::{Load, LoadTarget, Module};
use super::block::{BlockBuilder, LoweredBlock};
use super::{Chunk, Flaw, Span, Usage};

/// What a chunk means. Ranges count from the chunk's start.
#[derive(Debug, Default)]
pub(crate) struct LoweredChunk {
    pub(super) items: Vec<Item>,
    /// Set by `:- unknown(fail).`, and cleared by `:- unknown(error).`
    pub(super) undefined_fails: Option<bool>,
    pub(super) module: Option<Module>,
    /// Set by `:- begin_lpad.`
    pub(super) is_lpad: bool,
    /// The place of `:- end_lpad.`
    pub(super) lpad_end: Option<TextSize>,
    /// Each goal that disagrees with the [`Arities`] given, with its name and its arity.
    pub(super) mismatches: Vec<(TextRange, String, usize)>,
    pub errors: Vec<SyntaxError>,
    pub flaws: Vec<Flaw>,
    /// The tree, unless the chunk has only ground facts and rules, in which no check finds anything.
    pub tree: Option<Parse>,
}

/// A directive that loads something ends a block, so that clauses keep their order.
#[derive(Debug)]
pub(super) enum Item {
    Block(Arc<LoweredBlock>),
    Load(Load),
}

/// The arity that each name must have, and the use that says so.
pub(super) type Arities<'a> = FxHashMap<&'a str, (usize, Span)>;

impl LoweredChunk {
    pub(crate) fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.items.iter().flat_map(|item| match item {
            Item::Block(lowered) => &lowered.usages[..],
            Item::Load(_) => &[],
        })
    }
}

#[salsa::tracked(no_eq)]
pub fn lowered(db: &dyn salsa::Database, chunk: Chunk) -> LoweredChunk {
    lower(db, chunk, &Arities::default(), false)
}

/// What a chunk means in a file that is written for cplint.
#[salsa::tracked(no_eq)]
pub(super) fn lowered_lpad(db: &dyn salsa::Database, chunk: Chunk) -> LoweredChunk {
    let mut lowered = lower(db, chunk, &Arities::default(), true);
    lowered.items.extend(lpad::questions(chunk.text(db)));
    lowered
}

/// Lowers a chunk, also leaving out the statements that disagree with `arities`.
pub(super) fn lower(
    db: &dyn salsa::Database,
    chunk: Chunk,
    arities: &Arities<'_>,
    is_lpad: bool,
) -> LoweredChunk {
    // Not the memoized tree: that of a chunk of facts is large, and seldom needed again.
    let tree = parse(chunk.dialect(db), chunk.text(db));
    let mut lowering = Lowering::new(chunk.dialect(db), chunk.is_library(db));
    lowering.is_lpad = is_lpad;
    for (index, statement) in tree.statements().enumerate() {
        if index % 1024 == 1023 {
            db.unwind_if_revision_cancelled();
        }
        lowering.statement(statement, arities);
    }
    lowering.end_block();
    let Lowering { lowered, is_mere_data, .. } = lowering;
    LoweredChunk {
        errors: tree.errors().to_vec(),
        tree: (!is_mere_data).then_some(tree),
        ..lowered
    }
}

/// Lowers a goal that stands alone, such as `path(a, X)`. The error is a message.
pub(crate) fn lower_goal(dialect: Dialect, text: &str) -> Result<(Block, NodeId), String> {
    let goal = text.trim().trim_end_matches('.');
    let text = match dialect {
        Dialect::Probalog => format!("! {}\n.", goal.trim_start_matches('?')),
        Dialect::Problog => format!("{goal}\n."),
    };
    let tree = parse(dialect, &text);
    if let Some(error) = tree.errors().first() {
        return Err(error.message.replace(", found `.`", ""));
    }
    let mut statements = tree.statements().map(StatementView::form);
    let goal = match (statements.next().flatten(), statements.next()) {
        (Some(Form::Clause { heads: goal, body: None }), None) => Some(goal),
        (Some(Form::Query { goal, body: None }), None) => Some(goal),
        (Some(Form::Observation { goal, truth: None, body: None }), None) => Some(goal),
        _ => None,
    };
    let mut lowering = Lowering::new(dialect, false);
    let goal = goal.filter(|goal| goal.name_token().is_some() && lowering.judge_goal(*goal));
    let node = lowering.term(goal.ok_or("expected one atom")?);
    Ok((lowering.builder.block, node))
}

/// Lowers a goal that is to be written as an argument, where `a, b` would be two.
pub(crate) fn lower_argument(dialect: Dialect, text: &str) -> Result<(Block, NodeId), String> {
    let lowered = lower_goal(dialect, text)?;
    let is_pair = |(block, node): (Block, NodeId)| block.term(node).arity() == 2;
    if text.contains('\0') {
        Err("it has the character NUL".to_owned())
    } else if dialect == Dialect::Problog
        && !lower_goal(dialect, &format!("f({text}, _)")).is_ok_and(is_pair)
    {
        Err("expected one atom, or a formula in parentheses".to_owned())
    } else {
        Ok(lowered)
    }
}

/// Lowers ProbLog that stands alone, unless it has a mistake or loads something.
pub(crate) fn lower_program(text: &str) -> Option<(Program, Weights)> {
    let (tree, mut lowering) =
        (parse(Dialect::Problog, text), Lowering::new(Dialect::Problog, false));
    tree.statements().for_each(|statement| lowering.statement(statement, &Arities::default()));
    let built = lowering.builder.finish();
    let program = Program { blocks: vec![built.block.clone()], ..Program::default() };
    let is_sound = !built.has_broken && lowering.lowered.items.is_empty();
    is_sound.then(|| (program, Weights { blocks: vec![built.weights.clone()] }))
}

struct Lowering<'a> {
    dialect: Dialect,
    is_library: bool,
    is_lpad: bool,
    lowered: LoweredChunk,
    builder: BlockBuilder,
    /// The numbers of the current statement's named variables.
    variables: FxHashMap<&'a str, u32>,
    variable_count: u32,
    /// A variable that stands for this term.
    substitution: Option<(&'a str, Element<'a>)>,
    /// The variable of each `_` in that head, which all its copies share.
    copied_blanks: FxHashMap<TextRange, u32>,
    /// Whether all so far is ground facts and rules, so that the checks need no tree.
    is_mere_data: bool,
}

impl<'a> Lowering<'a> {
    fn new(dialect: Dialect, is_library: bool) -> Self {
        Self {
            dialect,
            is_library,
            is_lpad: false,
            lowered: LoweredChunk::default(),
            builder: BlockBuilder::default(),
            variables: FxHashMap::default(),
            variable_count: 0,
            substitution: None,
            copied_blanks: FxHashMap::default(),
            is_mere_data: true,
        }
    }

    fn statement(&mut self, statement: StatementView<'a>, arities: &Arities<'_>) {
        if std::mem::take(&mut self.variable_count) > 0 {
            self.variables = FxHashMap::default();
        }
        let form = statement.form().filter(|_| !statement.is_broken());
        let range = statement.range();
        match form {
            None => self.leave_out_unparsed(statement),
            Some(Form::Directive(goal)) => self.directive(goal, range),
            Some(form) => {
                let flaws = self.lowered.flaws.len();
                let is_built =
                    self.judge_arities(statement, arities) && self.build_sharing_heads(form, range);
                if !is_built || self.lowered.flaws.len() > flaws {
                    self.leave_out_flawed(statement, flaws);
                }
            }
        }
    }

    /// Like [`Self::build`], but heads that an earlier rule had need no second judging.
    fn build_sharing_heads(&mut self, form: Form<'a>, range: TextRange) -> bool {
        let (Dialect::Problog, Form::Clause { heads: written, body: Some(body) }) =
            (self.dialect, form)
        else {
            return self.build(form, range);
        };
        let Some(earlier) = self.builder.heads_like(written) else {
            let flaws = self.lowered.flaws.len();
            let is_built = self.build(form, range);
            if is_built && self.lowered.flaws.len() == flaws {
                self.builder.keep_row_heads(written);
            }
            return is_built;
        };
        if !self.judge_goal(body) {
            return false;
        }
        let heads = self.builder.repeat_heads(earlier, written.range().start());
        let body = Some(self.body(body));
        self.builder.statement(Statement::Clause { heads, body }, range);
        true
    }

    /// Builds a statement unless it is flawed.
    fn build(&mut self, form: Form<'a>, range: TextRange) -> bool {
        let heads: SmallVec<[HeadView<'a>; 4]> = match form {
            Form::Clause { heads, .. } if self.is_lpad => {
                heads.heads().map(lpad::with_weight_after).collect()
            }
            Form::Clause { heads, .. } => heads.heads().collect(),
            _ => SmallVec::new(),
        };
        let draw = lpad::ListedChoice::of(&heads);
        if let (Dialect::Problog, Form::Clause { heads: written, .. }) = (self.dialect, form)
            && draw.is_none()
            && !self.judge_extensions(written, &heads)
        {
            return false;
        }
        let is_sound = match self.dialect {
            Dialect::Probalog => self.judge_safety(form, &heads, range),
            Dialect::Problog => self.judge_shape(form, &heads),
        };
        let statement = match form {
            Form::Clause { body, .. } if let Some(draw) = &draw => {
                is_sound.then(|| self.draw(draw, body))
            }
            Form::Clause { body, .. } => self.clause(&heads, body, is_sound),
            Form::Query { goal, body } if is_sound => {
                let goal = self.goal(goal, Role::Query);
                Some(Statement::Query { goal, body: body.map(|body| self.body(body)) })
            }
            Form::Observation { goal, truth, body } if is_sound => Some(Statement::Observation {
                goal: self.goal(goal, Role::Observation),
                truth: truth.map(|truth| self.term(truth)),
                body: body.map(|body| self.body(body)),
            }),
            _ => None,
        };
        statement.map(|statement| self.builder.statement(statement, range)).is_some()
    }

    fn body(&mut self, body: Element<'a>) -> NodeId {
        self.is_mere_data &= self.dialect == Dialect::Problog;
        if self.dialect == Dialect::Probalog && body.kind() == SyntaxKind::Conjunction {
            self.mention_goals(body, Role::Body);
            return self.ordered_body(body);
        }
        self.goal(body, Role::Body)
    }

    fn goal(&mut self, goal: Element<'a>, role: Role) -> NodeId {
        self.mention_goals(goal, role);
        self.term(goal)
    }

    fn mention_goals(&mut self, term: Element<'a>, role: Role) {
        term.visit_goals(role, &mut |goal| self.mention(goal));
    }

    fn mention(&mut self, GoalView { term, arity, role, is_passed }: GoalView<'a>) {
        let is_test = self.dialect == Dialect::Probalog && term.kind() != SyntaxKind::Compound;
        match term.name().filter(|_| !is_test) {
            Some(name) if is_passed => self.builder.pass(&name, arity, term.range()),
            Some(name) => self.builder.mention(&name, arity, role, term.range()),
            None => {}
        }
    }

    fn end_block(&mut self) {
        if !self.builder.is_empty() {
            let mut builder = std::mem::take(&mut self.builder);
            builder.block.is_library = self.is_library;
            self.lowered.items.push(Item::Block(builder.finish()));
        }
    }
}
