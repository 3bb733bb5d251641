//! Goals made of pieces of rules, to find out how far a rule gets.

use problens_engine::program::{Block, Leaf, NodeId, Shape, Term};

/// A term whose variables are numbered from `base`, which keeps those of two clauses apart.
#[derive(Clone, Copy)]
pub(super) struct Scoped<'a> {
    pub(super) term: Term<'a>,
    pub(super) base: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Call(Scoped<'a>),
    Unify(Scoped<'a>, Scoped<'a>),
}

/// The conjunction of some steps. Its one named variable takes the value of a watched term.
pub(super) struct Probe {
    block: Block,
    goal: NodeId,
}

/// The scopes of terms start above the watching variable.
pub(super) const FIRST_BASE: u32 = 1;

impl Probe {
    /// The steps come rule by rule, and a cut stays within those of its rule.
    pub(super) fn new<'a>(rules: &[Vec<Step<'a>>], watched: Scoped<'a>) -> Self {
        let mut block = Block::default();
        let start = block.next_node();
        for steps in rules {
            let first = block.next_node();
            steps.iter().for_each(|step| push_step(&mut block, *step));
            block.push_leaf(Leaf::Atom("true"));
            block.push_compound(",", first);
            block.push_compound("call", first);
        }
        let first = block.next_node();
        block.push_leaf(Leaf::Variable { index: 0, name: "Watched" });
        copy(&mut block, watched);
        block.push_compound("=", first);
        let goal = block.push_compound(",", start);
        Self { block, goal }
    }

    pub(super) fn goal(&self) -> Term<'_> {
        self.block.term(self.goal)
    }
}

/// How many variable numbers the terms of one statement take.
pub(super) fn variable_count<'a>(terms: impl IntoIterator<Item = Term<'a>>) -> u32 {
    let count = |term: Term| match term.shape() {
        Shape::Leaf(Leaf::Variable { index, .. }) => index + 1,
        _ => 0,
    };
    terms.into_iter().flat_map(Term::postfix).map(count).max().unwrap_or(0)
}

fn push_step(block: &mut Block, step: Step) {
    let first = block.next_node();
    match step {
        Step::Call(goal) => copy(block, goal),
        Step::Unify(left, right) => {
            copy(block, left);
            copy(block, right);
            block.push_compound("=", first);
        }
    }
}

fn copy(block: &mut Block, Scoped { term, base }: Scoped) {
    // Where each finished term starts, of those that are not yet arguments.
    let mut starts: Vec<NodeId> = Vec::new();
    for part in term.postfix() {
        let kept = starts.len() - part.arguments().len();
        let first = starts.get(kept).copied().unwrap_or(block.next_node());
        starts.truncate(kept);
        starts.push(first);
        match part.shape() {
            Shape::Leaf(Leaf::Variable { index, .. }) => {
                block.push_leaf(Leaf::Variable { index: base + index, name: "_" })
            }
            Shape::Leaf(leaf) => block.push_leaf(leaf),
            Shape::Compound(name) => block.push_compound(name, first),
            Shape::List { has_tail } => block.push_list(first, has_tail),
        };
    }
}
