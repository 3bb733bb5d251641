//! cplint's logic programs with annotated disjunctions (LPADs).
//!
//! Most heads, such as `heads:0.5`, read the same in any file. What ProbLog would read otherwise is
//! taken as cplint does only in a file with `:- begin_lpad.`: a weight that is a variable, 0 or 1,
//! a utility written `a => 5`, and the questions in a comment.

use problens_engine::program::{Head, Leaf, NodeId, Statement, Weight};
use problens_syntax::{
    Dialect, Element, Form, HeadView, Role, SyntaxKind, TextSize, parse, tokens,
};

use super::{Item, Lowering};

/// A head such as `face(V):uniform(V, [1, 2, 3])`, which is a choice with a head for each item.
pub(super) struct ListedChoice<'a> {
    head: HeadView<'a>,
    variable: &'a str,
    /// Each value, with its weight unless all are equally likely.
    items: Vec<(Element<'a>, Option<Element<'a>>)>,
}

impl<'a> ListedChoice<'a> {
    /// `None` unless the list is written out.
    pub(super) fn of(heads: &[HeadView<'a>]) -> Option<Self> {
        let &[head] = heads else { return None };
        let distribution = head.weight.filter(|it| it.kind() == SyntaxKind::Compound)?;
        let [variable, list] = distribution.arguments().collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_written = variable.kind() == SyntaxKind::Variable
            && list.kind() == SyntaxKind::List
            && list.arity() > 0
            && list.children().all(|it| it.kind() != SyntaxKind::Bar);
        let name = distribution.name().filter(|_| is_written)?;
        let item = |item: Element<'a>| match (&*name, item.name().as_deref()) {
            ("uniform", _) => Some((item, None)),
            ("discrete" | "finite", Some(":")) => {
                Some((item.arguments().next()?, Some(item.arguments().nth(1)?)))
            }
            _ => None,
        };
        let items = list.arguments().map(item).collect::<Option<_>>()?;
        Some(Self { head, variable: variable.text(), items })
    }
}

impl<'a> Lowering<'a> {
    /// Obeys one of cplint's directives, and says whether it was one. Most only concern its own
    /// engines, or drawing.
    pub(super) fn obey_cplint(&mut self, goal: Element<'a>) -> bool {
        match (&*goal.name().unwrap_or_default(), goal.arity()) {
            ("begin_lpad" | "begin_plp", 0) => self.lowered.is_lpad = true,
            ("end_lpad" | "end_plp", 0) => self.lowered.lpad_end = Some(goal.range().end()),
            ("pita" | "pitaind" | "mc" | "endif", 0) => {}
            ("use_rendering", 1 | 2) => {}
            ("if", 1) if goal.tokens().any(|it| it.text() == "use_rendering") => {}
            _ => return false,
        }
        true
    }

    pub(super) fn draw(&mut self, draw: &ListedChoice<'a>, body: Option<Element<'a>>) -> Statement {
        let (HeadView { atom: written, negated, .. }, mut heads) = (draw.head, Vec::new());
        for &(value, weight) in &draw.items {
            self.substitution = Some((draw.variable, value));
            let atom = self.term(written);
            self.substitution = None;
            self.builder.mention_head(atom, Role::Head);
            self.builder.place_weight(atom, weight.unwrap_or(value).range());
            let weight = match weight {
                Some(weight) => self.term(weight),
                None => self.share(draw.items.len(), value),
            };
            heads.push(Head { atom, negated, weight: Weight::Computed(weight) });
        }
        self.copied_blanks.clear();
        let heads = self.builder.block.push_heads(heads, false);
        Statement::Clause { heads, body: body.map(|body| self.body(body)) }
    }

    /// `1 / count`
    fn share(&mut self, count: usize, at: Element<'a>) -> NodeId {
        let first = self.builder.leaf(Leaf::Integer(1), at.range());
        self.builder.leaf(Leaf::Integer(count as i64), at.range());
        self.builder.compound("/", first, at.range())
    }

    /// A query for `prob(Goal, P)`, and one of `Goal | Evidence`, which `library(pita)` defines,
    /// for `prob(Goal, Evidence, P)`.
    fn question(&mut self, question: Element<'a>) {
        let mut goals: Vec<_> = question.arguments().collect();
        goals.pop();
        if question.name().as_deref() != Some("prob")
            || !matches!(goals.len(), 1 | 2)
            || !goals.iter().all(|&goal| self.judge_goal(goal))
        {
            return;
        }
        let first = self.builder.block.next_node();
        let lowered: Vec<_> = goals.iter().map(|&goal| self.goal(goal, Role::Query)).collect();
        let goal = match lowered[..] {
            [only] => only,
            _ => self.builder.compound("|", first, question.range()),
        };
        self.builder.statement(Statement::Query { goal, body: None }, question.range());
    }
}

/// Reads `atom:P` and `atom:1` as a head with a weight.
pub(super) fn with_weight_after(head: HeadView<'_>) -> HeadView<'_> {
    let is_weight = |term: Element<'_>| {
        matches!(term.text(), "0" | "1")
            || term.tokens().any(|it| it.kind() == SyntaxKind::Variable)
    };
    match head.atom.around_colon() {
        Some((atom, weight)) if head.weight.is_none() && is_weight(weight) => {
            HeadView { atom, weight: Some(weight), negated: false }
        }
        _ => head,
    }
}

/// The queries for each `?- prob(...).` of a comment `/** <examples> ... */`.
pub(super) fn questions(text: &str) -> Vec<Item> {
    let mut items = Vec::new();
    for comment in tokens(Dialect::Problog, text).filter(|it| it.kind == SyntaxKind::Comment) {
        let (mut start, end) = (usize::from(comment.range.start()), comment.range.end().into());
        if !text[start..end].starts_with("/**") || !text[start..end].contains("<examples>") {
            continue;
        }
        for line in text[start..end].split_inclusive('\n') {
            start += line.len();
            if let Some(question) = line.trim_start().strip_prefix("?-") {
                items.extend(question_at(&text[..end], start - question.len()));
            }
        }
    }
    items
}

fn question_at(text: &str, start: usize) -> Option<Item> {
    let stop =
        tokens(Dialect::Problog, &text[start..]).find(|it| it.kind == SyntaxKind::FullStop)?;
    let tree = parse(Dialect::Problog, &text[start..][..stop.range.end().into()]);
    let statement = tree.statements_from(TextSize::new(start as u32)).next()?;
    let Some(Form::Clause { heads: goals, body: None }) = statement.form() else { return None };
    // The goals after the first draw its result.
    let is_drawn = goals.kind() == SyntaxKind::Conjunction;
    let question = if is_drawn { goals.arguments().next()? } else { goals };
    let mut lowering = Lowering::new(Dialect::Problog, false);
    lowering.question(question);
    lowering.end_block();
    lowering.lowered.items.pop().filter(|_| !statement.is_broken())
}
