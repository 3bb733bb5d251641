//! An [`Index`] while it is built, and what the names in its rules refer to.

use rustc_hash::FxHashMap;

use super::{Index, Opcode, PredicateId, PredicateKind, Target};
use crate::ground::builtins::{BUILTINS, Builtin};
use crate::ground::terms::{PerTerm, TermId, Terms};
use crate::program::{Block, NodeId, Program, Site};

/// A name and an arity.
pub(super) type Functor = (TermId, usize);

pub(super) struct Indexer {
    pub(super) index: Index,
    pub(super) builtins: FxHashMap<Functor, &'static Builtin>,
    /// The predicates of each [`PredicateKind`]; the helpers are those of the prelude.
    pub(super) declared: [FxHashMap<Functor, PredicateId>; 3],
    /// The atom and the predicate of every head, in order.
    pub(super) heads: Vec<(TermId, PredicateId)>,
    /// One more than the latest fact with each head.
    pub(super) latest_fact: PerTerm<u32>,
    /// `decision/1`, under the name and arity of each atom that it declares.
    pub(super) decided: FxHashMap<Functor, PredicateId>,
}

/// A block, with whose it is.
#[derive(Clone, Copy)]
pub(super) struct SourceBlock<'a> {
    pub(super) block: &'a Block,
    pub(super) number: u32,
    pub(super) kind: PredicateKind,
}

impl SourceBlock<'_> {
    /// The place of a node, if it is the user's.
    pub(super) fn site(&self, node: NodeId) -> Option<Site> {
        (self.kind == PredicateKind::User).then_some(self.any_site(node))
    }

    pub(super) fn any_site(&self, node: NodeId) -> Site {
        Site { block: self.number, node }
    }
}

impl Indexer {
    pub(super) fn new(program: &Program) -> Self {
        let statements = program.blocks.iter().map(|block| block.statements().len()).sum::<usize>();
        let mut terms = Terms::new();
        terms.reserve(statements + statements / 2 + 256);
        let mut builtins = FxHashMap::default();
        for builtin in BUILTINS {
            let name = terms.atom(builtin.name);
            builtins
                .extend((builtin.arity..=builtin.max_arity).map(|arity| ((name, arity), builtin)));
        }
        let index = Index {
            program: program.clone(),
            terms,
            predicates: Vec::new(),
            clauses: Vec::new(),
            rules: Vec::new(),
            instructions: Vec::new(),
            solves: Vec::new(),
            runs: Vec::new(),
            roots: Vec::new(),
            targets: FxHashMap::default(),
            broken: FxHashMap::default(),
            has_negated_heads: false,
            valued: Default::default(),
            lookalikes: FxHashMap::default(),
        };
        let heads = Vec::with_capacity(statements + 64);
        Self {
            index,
            builtins,
            declared: Default::default(),
            heads,
            latest_fact: PerTerm::default(),
            decided: FxHashMap::default(),
        }
    }

    /// What a goal calls, in code of the given kind.
    pub(super) fn target(&self, signature: Functor, kind: PredicateKind) -> Option<Target> {
        let builtin = || self.builtins.get(&signature).map(|&it| Target::Builtin(it));
        let library = || {
            self.declared[PredicateKind::Library as usize]
                .get(&signature)
                .map(|&it| Target::Predicate(it))
        };
        let own = if kind == PredicateKind::User { None } else { builtin().or_else(library) };
        own.or_else(|| match *self.index.targets.get(&signature)? {
            Target::Predicate(id) if self.index.predicate(id).kind == PredicateKind::Helper => {
                builtin()
            }
            target => Some(target),
        })
    }

    pub(super) fn signature(&self, goal: TermId) -> Functor {
        let (name, arguments) = self.index.terms.parts(goal);
        (name, arguments.len())
    }

    pub(super) fn builtin(&mut self, name: &str, arity: usize) -> (TermId, Opcode) {
        let name = self.index.terms.atom(name);
        (name, Opcode::Builtin { builtin: self.builtins[&(name, arity)], negated: false })
    }
}
