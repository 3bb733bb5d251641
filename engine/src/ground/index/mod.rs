//! A program made ready for grounding: interned, compiled and indexed once.

mod body;
mod build;
mod closure;
mod code;
mod descent;
mod directives;
mod indexer;
mod liveness;
mod lookalikes;
mod lookup;
mod parts;
mod prelude;
mod purity;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use closure::Direction;
pub(super) use code::{
    CompiledRule, Deadness, Instruction, ListFold, Opcode, PureRun, Purpose, RuleHead,
    SolutionOrder, Solve,
};
pub(super) use lookup::{Candidates, ground_mask, hash_arguments};

use super::builtins::Builtin;
use super::terms::{TermId, Terms};
use crate::program::{Program, Site, Weight};

/// A program made ready for grounding. One serves any number of requests, on any thread.
pub struct Index {
    pub(super) program: Program,
    pub(super) terms: Terms,
    pub(super) predicates: Vec<IndexedPredicate>,
    pub(super) clauses: Vec<IndexedClause>,
    pub(super) rules: Vec<CompiledRule>,
    /// The code of all the rules.
    pub(super) instructions: Vec<Instruction>,
    pub(super) solves: Vec<Solve>,
    pub(super) runs: Vec<PureRun>,
    /// The queries, observations and directives, in order.
    pub(super) roots: Vec<RootStatement>,
    /// What a name and an arity mean in the user's code.
    pub(super) targets: FxHashMap<(TermId, usize), Target>,
    /// The left-out statements by the name that they may define; `None` is any name.
    pub(super) broken: FxHashMap<Option<TermId>, LeftOut>,
    pub(super) has_negated_heads: bool,
    /// The name and arity of each head whose weight is a distribution.
    pub(super) valued: FxHashSet<(TermId, usize)>,
    pub(super) lookalikes: lookalikes::Lookalikes,
}

/// The left-out statements that may define one name.
#[derive(Default)]
pub(super) struct LeftOut {
    /// Those that could answer any call.
    pub(super) unknown_heads: Vec<Site>,
    /// Those that could only answer a call that unifies with this head.
    pub(super) heads: Vec<(TermId, Site)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PredicateId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ClauseId(u32);

#[derive(Clone, Copy)]
pub(super) enum Target {
    Predicate(PredicateId),
    Builtin(&'static Builtin),
}

pub(super) struct IndexedPredicate {
    pub(super) kind: PredicateKind,
    pub(super) clauses: Vec<ClauseId>,
    /// The rules among the clauses, as positions in [`Index::rules`].
    rules: Vec<u32>,
    /// The clauses with a negated head.
    pub(super) inhibitor: Option<PredicateId>,
    /// Whether a left-out statement may have defined it.
    pub(super) is_broken: bool,
    /// Whether that is so for only some calls, so that none may be skipped or rewritten.
    has_broken_head: bool,
    /// Whether it is plain Datalog throughout: its answers are ground and finite, it has no
    /// faults, and it means the same whichever arguments are bound.
    pub(super) is_pure: bool,
    /// Whether its recursion passes through a negation.
    pub(super) is_unstratified: bool,
    /// Whether its derivations must stay apart and bind every variable, as written: it may print,
    /// meet a negated head, or be part of a cycle through negation, which is reported by name.
    pub(super) is_verbatim: bool,
    /// Predicates that call each other share this number.
    pub(super) component: u32,
    pub(super) closure: Option<closure::Closure>,
    /// The argument that its one recursive rule does nothing but walk down.
    pub(super) descent: Option<usize>,
    lookups: lookup::Lookups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PredicateKind {
    User,
    Library,
    /// Made by the compiler. Its atoms have no name.
    Helper,
}

#[derive(Clone, Copy)]
pub(super) struct IndexedClause {
    pub(super) head: TermId,
    pub(super) site: Option<Site>,
    pub(super) body: ClauseBody,
}

#[derive(Clone, Copy)]
pub(super) enum ClauseBody {
    /// A ground fact with a written weight, and the next one with the same head.
    Fact { weight: Weight, duplicate: Option<ClauseId>, is_duplicate: bool },
    /// One head of a rule.
    Rule { rule: u32, head: u32 },
}

/// A statement at which grounding starts.
#[derive(Clone, Copy)]
pub(super) struct RootStatement {
    pub(super) site: Site,
    pub(super) role: RootRole,
    /// A tuple of the goal and an observation's truth or a utility's worth.
    pub(super) parts: TermId,
    /// A predicate whose answers are the instances of `parts` for which the body holds.
    pub(super) body: Option<PredicateId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RootRole {
    Query,
    Observation,
    Utility,
    Directive,
}

impl Index {
    #[inline]
    pub(super) fn predicate(&self, id: PredicateId) -> &IndexedPredicate {
        &self.predicates[id.index()]
    }

    #[inline]
    pub(super) fn clause(&self, id: ClauseId) -> &IndexedClause {
        &self.clauses[id.index()]
    }

    /// Whether a distribution may give a value to an atom of this name and arity.
    pub(super) fn has_value(&self, terms: &Terms, atom: TermId) -> bool {
        let (name, arguments) = terms.parts(atom);
        self.valued.contains(&(name, arguments.len()))
    }

    /// The predicate `call/1`, through which any goal gets a table.
    pub(super) fn caller(&self) -> PredicateId {
        match self.targets[&(TermId::CALL, 1)] {
            Target::Predicate(predicate) => predicate,
            Target::Builtin(_) => unreachable!("the prelude defines call/1"),
        }
    }

    fn predicate_mut(&mut self, id: PredicateId) -> &mut IndexedPredicate {
        &mut self.predicates[id.index()]
    }

    fn add_predicate(&mut self, kind: PredicateKind) -> PredicateId {
        self.predicates.push(IndexedPredicate {
            kind,
            clauses: Vec::new(),
            rules: Vec::new(),
            inhibitor: None,
            is_broken: false,
            has_broken_head: false,
            is_pure: false,
            is_unstratified: false,
            is_verbatim: false,
            component: 0,
            closure: None,
            descent: None,
            lookups: lookup::Lookups::default(),
        });
        PredicateId(self.predicates.len() as u32 - 1)
    }

    fn add_clause(&mut self, predicate: PredicateId, clause: IndexedClause) -> ClauseId {
        let id = ClauseId(self.clauses.len() as u32);
        self.clauses.push(clause);
        self.share_clause(predicate, id);
        id
    }

    /// Makes a clause that exists already one of `predicate` too.
    fn share_clause(&mut self, predicate: PredicateId, id: ClauseId) {
        let body = self.clause(id).body;
        let predicate = self.predicate_mut(predicate);
        predicate.clauses.push(id);
        if let ClauseBody::Rule { rule, .. } = body
            && predicate.rules.last() != Some(&rule)
        {
            predicate.rules.push(rule);
        }
    }

    /// A helper for some of the clauses or goals of `id`.
    fn add_stand_in(&mut self, id: PredicateId) -> PredicateId {
        let helper = self.add_predicate(PredicateKind::Helper);
        let original = self.predicate(id);
        let traits = (original.is_pure, original.is_unstratified, original.is_verbatim);
        let predicate = self.predicate_mut(helper);
        (predicate.is_pure, predicate.is_unstratified, predicate.is_verbatim) = traits;
        predicate.component = u32::MAX;
        helper
    }

    /// Adds a rule with one certain head and the given code.
    fn add_plain_rule(
        &mut self,
        predicate: PredicateId,
        head: TermId,
        site: Option<Site>,
        instructions: Vec<Instruction>,
        variables: u32,
    ) -> ClauseId {
        let rule = self.add_rule(instructions, CompiledRule::plain(variables));
        self.add_clause(
            predicate,
            IndexedClause { head, site, body: ClauseBody::Rule { rule, head: 0 } },
        )
    }

    fn add_rule(&mut self, instructions: Vec<Instruction>, rule: CompiledRule) -> u32 {
        let start = self.instructions.len() as u32;
        self.instructions.extend(instructions);
        let end = self.instructions.len() as u32;
        let ending = [Opcode::Answer, Opcode::Jump(end)];
        self.instructions
            .extend(ending.map(|operation| Instruction::new(operation, TermId::TRUE, None)));
        self.rules.push(CompiledRule { code: start..end, ..rule });
        self.rules.len() as u32 - 1
    }

    /// For each rule, one of its heads with that head's predicate.
    fn rule_heads(&self) -> Vec<Option<(PredicateId, ClauseId)>> {
        let mut heads = vec![None; self.rules.len()];
        let derived = (0..).map(PredicateId).zip(&self.predicates);
        for (id, predicate) in derived.filter(|it| !it.1.rules.is_empty()) {
            for &clause in &predicate.clauses {
                if let ClauseBody::Rule { rule, .. } = self.clause(clause).body {
                    heads[rule as usize].get_or_insert((id, clause));
                }
            }
        }
        heads
    }

    /// The instructions of a rule before its answer.
    pub(super) fn code(&self, rule: u32) -> &[Instruction] {
        let code = &self.rules[rule as usize].code;
        &self.instructions[code.start as usize..code.end as usize]
    }
}

impl IndexedPredicate {
    /// Whether it is the user's and has only ground facts, so that a call needs no table.
    #[inline]
    pub(super) fn is_relation(&self) -> bool {
        self.rules.is_empty() && self.kind == PredicateKind::User
    }
}

impl PredicateId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl ClauseId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}
