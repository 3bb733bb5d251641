//! The engine's input: a program with no dialect, no positions and no weights.
//!
//! Two texts that differ only in comments, layout or written probabilities give equal
//! programs. The probabilities travel separately, as [`Weights`].

mod goal;
mod reweigh;
mod weights;

use std::sync::Arc;

pub use goal::Goal;
pub use reweigh::reweigh;
pub use weights::{Total, Weights, probability};

use crate::fraction::Fraction;

/// A whole program: a file with everything that it loads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// Runs of statements, in the order in which they are read.
    pub blocks: Vec<Arc<Block>>,
    /// Whether calling a predicate with no clauses fails quietly instead of being a fault.
    pub undefined_fails: bool,
    /// Whether a query is conditioned on the observations above it instead of on all.
    pub observes_in_order: bool,
    /// Whether each clause for `utility/2` says what a literal is worth.
    pub has_utilities: bool,
    /// Whether a weighted fact gives way to a decision wherever `decision/1` holds of its atom.
    pub declares_decisions: bool,
}

/// A term of a program. Whoever built the program can turn it into a place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub block: u32,
    pub node: NodeId,
}

/// A term's position in its [`Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// A run of statements that stands alone, so that an edit rebuilds only one of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// A library's predicates give way to the user's, except in calls from libraries.
    pub is_library: bool,
    /// Its clauses are interventions: each has a coin that falls only in the changed world.
    pub is_intervention: bool,
    statements: Vec<Statement>,
    heads: Vec<Head>,
    /// Terms in postfix order: the arguments of a term stand right before it.
    nodes: Vec<Node>,
    names: String,
}

/// What a full stop ends. Bodies are terms that read as a [`Goal`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// A fact, a rule or an annotated disjunction.
    Clause { heads: Heads, body: Option<NodeId> },
    /// Asks for each instance of `goal`, for each proof of `body`.
    Query { goal: NodeId, body: Option<NodeId> },
    /// Observes each instance of `goal`. `truth` is `true`, `false` or a variable of `body`.
    Observation { goal: NodeId, truth: Option<NodeId>, body: Option<NodeId> },
    /// Makes the predicate of `goal` exist even with no clauses.
    Declaration { goal: NodeId },
    /// Stands for a statement that is left out. `defines` is a head that it has, or an atom naming
    /// a predicate, of any arity, that it may add to. With none it could change any answer.
    Broken { at: NodeId, defines: Option<NodeId> },
}

/// The heads of one clause; see [`Block::heads`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heads {
    start: u32,
    end: u32,
    /// The written probabilities sum to 1, so one of the heads is always chosen.
    pub exhaustive: bool,
}

/// One head of a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub atom: NodeId,
    /// A negated head inhibits its atom.
    pub negated: bool,
    pub weight: Weight,
}

/// How likely a head is. 0 and 1 are structure, since they make a coin a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// The clause's other heads are impossible.
    Certain,
    Impossible,
    /// Found at this index of the block's [`Weights`].
    Slot(u32),
    /// An arithmetic expression, evaluated once the body holds. That includes the constants that
    /// a slot cannot hold, such as `1e-400`.
    Computed(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Name {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Node {
    Variable { index: u32, name: Name },
    Integer(i64),
    BigInteger(Name),
    Float(u64),
    Decimal(Name),
    String(Name),
    Atom(Name),
    Compound { name: Name, first: NodeId },
    List { has_tail: bool, first: NodeId },
}

/// A term with no arguments, as given to [`Block::push_leaf`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf<'a> {
    /// Variables are numbered from 0 within a statement; each `_` has a number of its own.
    Variable {
        index: u32,
        name: &'a str,
    },
    Integer(i64),
    /// The decimal digits, with any sign, of an integer that does not fit in 64 bits.
    BigInteger(&'a str),
    /// Stands for its shortest decimal.
    Float(f64),
    /// The text of a float that a double may not hold; see [`Leaf::decimal`].
    Decimal(&'a str),
    String(&'a str),
    /// `[]` is the atom of that name.
    Atom(&'a str),
}

impl<'a> Leaf<'a> {
    /// The float that is written as `text`, with all its digits. `None` if it is too large.
    pub fn decimal(text: &'a str) -> Option<Self> {
        let nearest = text.parse::<f64>().ok().filter(|it| it.is_finite())?;
        if text.len() <= f64::DIGITS as usize && nearest.is_normal() {
            return Some(Self::Float(nearest));
        }
        Some(if Fraction::parse(text)?.is_zero() { Self::Float(0.0) } else { Self::Decimal(text) })
    }
}

/// The top of a term; see [`Term::shape`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape<'a> {
    Leaf(Leaf<'a>),
    /// A name with one or more [`Term::arguments`].
    Compound(&'a str),
    /// A list whose [`Term::arguments`] are its items and then, if it has one, its tail.
    /// Lists are flat so that a long one is not a deep one.
    List {
        has_tail: bool,
    },
}

/// A view of one term of a block.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    block: &'a Block,
    pub id: NodeId,
}

impl Block {
    /// The statements, in order.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// The heads of a clause of this block.
    pub fn heads(&self, heads: Heads) -> &[Head] {
        &self.heads[heads.start as usize..heads.end as usize]
    }

    /// A term of this block.
    #[inline]
    pub fn term(&self, id: NodeId) -> Term<'_> {
        Term { block: self, id }
    }

    /// The id that the next pushed term gets. Take it before pushing a term's arguments.
    #[inline]
    pub fn next_node(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    /// Adds a term with no arguments.
    #[inline]
    pub fn push_leaf(&mut self, leaf: Leaf<'_>) -> NodeId {
        let node = match leaf {
            Leaf::Variable { index, name } => Node::Variable { index, name: self.push_name(name) },
            Leaf::Integer(value) => Node::Integer(value),
            Leaf::BigInteger(digits) => Node::BigInteger(self.push_name(digits)),
            Leaf::Float(value) => Node::Float(value.to_bits()),
            Leaf::Decimal(text) => Node::Decimal(self.push_name(text)),
            Leaf::String(text) => Node::String(self.push_name(text)),
            Leaf::Atom(name) => Node::Atom(self.push_name(name)),
        };
        self.push_node(node)
    }

    /// Adds a term whose arguments are the terms pushed since `first`: an atom if there are
    /// none. `,` and `;` may have any number of arguments, so that a long body is not deep.
    pub fn push_compound(&mut self, name: &str, first: NodeId) -> NodeId {
        let name = self.push_name(name);
        let has_arguments = first != self.next_node();
        self.push_node(if has_arguments {
            Node::Compound { name, first }
        } else {
            Node::Atom(name)
        })
    }

    /// Adds a list of the terms pushed since `first`, of which there must be at least one.
    pub fn push_list(&mut self, first: NodeId, has_tail: bool) -> NodeId {
        self.push_node(Node::List { has_tail, first })
    }

    /// Adds a copy of a term, and gives the nodes that it copies.
    pub fn copy_term(&mut self, id: NodeId) -> std::ops::RangeInclusive<usize> {
        let start = self.term(id).first_node();
        let shift = self.next_node().0 - start;
        let originals = start as usize..=id.0 as usize;
        for position in originals.clone() {
            let mut node = self.nodes[position];
            if let Node::Compound { first, .. } | Node::List { first, .. } = &mut node {
                first.0 += shift;
            }
            self.nodes.push(node);
        }
        originals
    }

    /// Gives an atom or a compound another name.
    pub fn rename(&mut self, id: NodeId, name: &str) {
        let new = self.push_name(name);
        if let Node::Atom(name) | Node::Compound { name, .. } = &mut self.nodes[id.0 as usize] {
            *name = new;
        }
    }

    /// Adds the heads of a clause.
    pub fn push_heads(&mut self, heads: impl IntoIterator<Item = Head>, exhaustive: bool) -> Heads {
        let start = self.heads.len() as u32;
        self.heads.extend(heads);
        Heads { start, end: self.heads.len() as u32, exhaustive }
    }

    /// Puts another statement, over the same terms, in the place of one.
    pub fn replace_statement(&mut self, index: usize, statement: Statement) {
        self.statements[index] = statement;
    }

    /// Adds a statement whose terms are already pushed.
    pub fn push_statement(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    #[inline]
    fn push_node(&mut self, node: Node) -> NodeId {
        let id = self.next_node();
        self.nodes.push(node);
        id
    }

    #[inline]
    fn push_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name { start, end: self.names.len() as u32 }
    }

    #[inline]
    fn name(&self, name: Name) -> &str {
        &self.names[name.start as usize..name.end as usize]
    }
}

impl<'a> Term<'a> {
    /// What kind of term this is.
    #[inline]
    pub fn shape(self) -> Shape<'a> {
        let block = self.block;
        Shape::Leaf(match block.nodes[self.id.0 as usize] {
            Node::Variable { index, name } => Leaf::Variable { index, name: block.name(name) },
            Node::Integer(value) => Leaf::Integer(value),
            Node::BigInteger(digits) => Leaf::BigInteger(block.name(digits)),
            Node::Float(bits) => Leaf::Float(f64::from_bits(bits)),
            Node::Decimal(text) => Leaf::Decimal(block.name(text)),
            Node::String(text) => Leaf::String(block.name(text)),
            Node::Atom(name) => Leaf::Atom(block.name(name)),
            Node::Compound { name, .. } => return Shape::Compound(block.name(name)),
            Node::List { has_tail, .. } => return Shape::List { has_tail },
        })
    }

    /// The direct arguments, in order.
    pub fn arguments(self) -> smallvec::SmallVec<[Term<'a>; 4]> {
        let mut arguments = smallvec::SmallVec::new();
        let (first, mut end) = (self.first_node(), self.id.0);
        while end > first {
            let argument = self.block.term(NodeId(end - 1));
            end = argument.first_node();
            arguments.push(argument);
        }
        arguments.reverse();
        arguments
    }

    /// The number of [`Self::arguments`].
    pub fn arity(self) -> usize {
        let first = self.first_node();
        let before =
            |&end: &u32| (end > first).then(|| self.block.term(NodeId(end - 1)).first_node());
        std::iter::successors(before(&self.id.0), before).count()
    }

    /// This term and all the terms inside it, each after its arguments.
    pub fn postfix(self) -> impl Iterator<Item = Term<'a>> {
        (self.first_node()..=self.id.0).map(move |id| self.block.term(NodeId(id)))
    }

    /// The arguments, if they are all leaves, as those of most terms are.
    #[inline]
    pub(crate) fn leaf_arguments(self) -> Option<impl Iterator<Item = Shape<'a>>> {
        let inside = self.first_node()..self.id.0;
        let nodes = &self.block.nodes[inside.start as usize..inside.end as usize];
        let is_flat =
            !nodes.iter().any(|it| matches!(it, Node::Compound { .. } | Node::List { .. }));
        is_flat.then(|| inside.map(move |id| self.block.term(NodeId(id)).shape()))
    }

    /// Each occurrence of a variable in this term, as its number and its node.
    #[inline]
    pub(crate) fn numbered_variables(self) -> impl Iterator<Item = (u32, NodeId)> + use<'a> {
        let first = self.first_node();
        let nodes = self.block.nodes[first as usize..self.id.0 as usize + 1].iter();
        nodes.enumerate().filter_map(move |(position, node)| match *node {
            Node::Variable { index, .. } => Some((index, NodeId(first + position as u32))),
            _ => None,
        })
    }

    /// The name of each variable in this term, as often as it occurs.
    pub fn variables(self) -> impl Iterator<Item = &'a str> {
        self.postfix().filter_map(|term| match term.shape() {
            Shape::Leaf(Leaf::Variable { name, .. }) => Some(name),
            _ => None,
        })
    }

    pub fn has_variables(self) -> bool {
        self.numbered_variables().next().is_some()
    }

    #[inline]
    fn first_node(self) -> u32 {
        match self.block.nodes[self.id.0 as usize] {
            Node::Compound { first, .. } | Node::List { first, .. } => first.0,
            _ => self.id.0,
        }
    }
}

/// Terms are equal if they are written alike but for the names of their variables.
impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        let size = |term: Term<'_>| term.id.0 - term.first_node();
        size(*self) == size(*other)
            && self.postfix().zip(other.postfix()).all(|(own, other)| {
                match (own.shape(), other.shape()) {
                    (
                        Shape::Leaf(Leaf::Variable { index: own, .. }),
                        Shape::Leaf(Leaf::Variable { index: other, .. }),
                    ) => own == other,
                    (own_shape, other_shape) => {
                        own_shape == other_shape && size(own) == size(other)
                    }
                }
            })
    }
}

impl Program {
    pub fn has_interventions(&self) -> bool {
        self.blocks.iter().any(|it| it.is_intervention)
    }

    /// Whether a head stands for an intervention.
    pub fn is_intervention(&self, head: Site) -> bool {
        self.blocks[head.block as usize].is_intervention
    }

    /// The heads that inhibit their atoms.
    pub fn negated_heads(&self) -> impl Iterator<Item = Site> {
        (0..).zip(&self.blocks).flat_map(|(block, own)| {
            own.heads.iter().filter(|it| it.negated).map(move |it| Site { block, node: it.atom })
        })
    }

    /// The term at a site.
    pub fn term(&self, site: Site) -> Term<'_> {
        self.blocks[site.block as usize].term(site.node)
    }
}
