//! Facts that set a task: `do`, `decision` and `utility`.
//!
//! They are ordinary facts in a program that calls them, which only shows once it is put together.

use problens_engine::program::{Head, Leaf, NodeId, Shape, Statement, Term, Weight};
use problens_syntax::{Role, is_connective};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assembly, AssemblyError, PlacedBlock};
use crate::source::block::{BlockBuilder, LoweredBlock, fingerprint};
use crate::source::{Span, Usage, is_builtin};

/// The weight of an intervention's coins, which is never counted: they are only set.
const MARKER: f64 = 0.5;

/// A clause for one of these predicates.
struct TaskClause<'a> {
    placed: &'a PlacedBlock,
    statement: usize,
    arguments: Vec<Term<'a>>,
    body: Option<NodeId>,
    is_certain: bool,
}

impl Assembly {
    /// Whether some rule, query or observation reads a predicate.
    fn reads(&self, name: &str, arity: usize) -> bool {
        self.usages(name, arity).any(|it| it.is_passed || !it.calls.is_empty())
    }

    /// Obeys the program's own `do` facts, and takes each observation in `more` for another.
    pub(super) fn intervene(&mut self, is_problog: bool, more: &[PlacedBlock]) {
        self.obeys_do = is_problog && !self.reads("do", 1) && !self.reads("do", 2);
        let blocks = self.blocks.clone();
        let has_query = blocks.iter().any(|it| it.lowered.has_query);
        let mut all = Vec::new();
        if self.obeys_do {
            all.extend(task_clauses(&blocks, "do", 1).chain(task_clauses(&blocks, "do", 2)));
            self.exclude_broken(&blocks, "do");
        }
        self.refuse_directives(&blocks);
        all.extend(more.iter().flat_map(observations));

        let mut set: FxHashMap<u64, Vec<(Term, bool)>> = FxHashMap::default();
        let (mut obeyed, mut variables) = (Vec::new(), FxHashMap::default());
        for clause in &all {
            let action = clause.action().and_then(|(atom, holds)| {
                if let Some(variable) = variable_of(atom, &blocks)?.filter(|_| holds)
                    && *variables.entry(variable.states[0]).or_insert(atom) != atom
                {
                    return Err("another intervention gives this variable another state");
                }
                let earlier = set.entry(fingerprint(atom)).or_default();
                match earlier.iter().find(|it| it.0 == atom) {
                    Some(it) if it.1 != holds => {
                        Err("another intervention sets this atom the other way")
                    }
                    Some(_) => Ok(None),
                    None => {
                        earlier.push((atom, holds));
                        Ok(Some((atom, holds)))
                    }
                }
            });
            match action {
                Ok(Some((atom, holds))) => {
                    self.add_markers(clause, atom, holds, &blocks);
                    obeyed.push((clause.placed.span(clause.range(atom)), atom));
                }
                Ok(None) => {}
                // With no query, the file may well be data for a program that calls `do`.
                Err(_) if !has_query && more.is_empty() && !clause.names_atom_of(&blocks) => {}
                Err(reason) => self.refuse(clause, reason),
            }
        }
        let unmatched = unmatched(&blocks, obeyed).into_iter();
        self.errors.extend(unmatched.map(|at| AssemblyError::IdleIntervention { at }));
    }

    /// `:- do(a).` would only call `do`, and leave every answer as it is.
    fn refuse_directives(&mut self, blocks: &[PlacedBlock]) {
        for arity in [1, 2] {
            let own = |placed| usages(std::slice::from_ref(placed), "do", arity);
            let is_defined = blocks.iter().flat_map(own).any(|it| it.definition.is_some());
            for placed in blocks.iter().filter(|_| !is_defined) {
                for at in own(placed).filter(|it| it.is_run).map(|it| placed.span(it.first)) {
                    let reason = "an intervention is a fact; remove the `:-` before it";
                    self.errors.push(AssemblyError::Task { at, reason });
                    self.stand_in(at, [None]);
                }
            }
        }
    }

    /// Turns each `decision(d)` into `?::d`, and notes that the utilities read their literals.
    pub(super) fn declare_decisions(&mut self) {
        if !self.usages("utility", 2).any(|it| it.definition.is_some()) {
            return;
        }
        let blocks = self.blocks.clone();
        let mut declared = Vec::new();
        if !self.reads("decision", 1) {
            declared.extend(task_clauses(&blocks, "decision", 1));
            let is_open = |it: &&TaskClause| {
                matches!(it.arguments[0].shape(), Shape::Leaf(Leaf::Variable { .. }))
            };
            for clause in declared.iter().filter(is_open) {
                self.refuse(clause, "a decision must show its predicate, as in `decision(buy(X))`");
            }
            declared.retain(|it| it.is_certain && signature(it.arguments[0]).is_some());
            self.exclude_broken(&blocks, "decision");
        }
        self.has_utilities =
            !self.reads("utility", 2) || !declared.is_empty() || blocks.iter().any(has_decision);
        if !self.has_utilities {
            return;
        }
        self.exclude_broken(&blocks, "utility");
        self.declares_decisions = !declared.is_empty();
        for same in declared.chunk_by(|a, b| std::ptr::eq(a.placed, b.placed)) {
            self.add_beside(same[0].placed, |builder| {
                same.iter().for_each(|it| it.decide(builder))
            });
        }
        let utilities: Vec<_> = task_clauses(&blocks, "utility", 2).collect();
        for clause in utilities.iter().filter(|it| !it.is_certain) {
            self.refuse(clause, "a utility has no probability; give that to its literal");
        }
        for same in utilities.chunk_by(|a, b| std::ptr::eq(a.placed, b.placed)) {
            self.add_beside(same[0].placed, |builder| {
                for clause in same {
                    builder.pass("utility", 2, clause.range(clause.arguments[0]));
                    clause.mention(builder, without_negation(clause.arguments[0]).0, Role::Query);
                }
            });
        }
    }

    fn usages(&self, name: &str, arity: usize) -> impl Iterator<Item = &Usage> {
        usages(&self.blocks, name, arity)
    }

    fn refuse(&mut self, clause: &TaskClause, reason: &'static str) {
        let at = clause.placed.span(clause.placed.lowered.map.statement(clause.statement));
        self.errors.push(AssemblyError::Task { at, reason });
        self.stand_in(at, [None]);
    }

    /// No query reaches a task's clause that is left out, and yet it could change any answer.
    fn exclude_broken(&mut self, blocks: &[PlacedBlock], name: &str) {
        for placed in blocks.iter().filter(|it| it.lowered.has_broken) {
            let block = &placed.lowered.block;
            for (index, statement) in block.statements().iter().enumerate() {
                if let Statement::Broken { defines: Some(head), .. } = *statement
                    && signature(block.term(head)).is_some_and(|it| it.0 == name)
                {
                    self.stand_in(placed.span(placed.lowered.map.statement(index)), [None]);
                }
            }
        }
    }

    /// Adds the clauses that the grounder makes a twin by: one inhibits `atom`, and one causes it.
    /// Before them, one inhibits each other state of a network's variable.
    fn add_markers(
        &mut self,
        clause: &TaskClause,
        atom: Term,
        holds: bool,
        program: &[PlacedBlock],
    ) {
        let (name, arity) = signature(atom).unwrap_or_default();
        let mentions = || usages(program, name, arity);
        // An atom that is called and has no clause is an input, but one never named is a slip.
        let is_input = mentions().next().is_some() && mentions().all(|it| it.definition.is_none());
        let variable = variable_of(atom, program).ok().flatten().filter(|_| holds);
        self.add_beside(clause.placed, |builder| {
            builder.block.is_intervention = true;
            let mark = |builder: &mut BlockBuilder, atom, negated| {
                let head = Head { atom, negated, weight: Weight::Slot(builder.slot(MARKER)) };
                let heads = builder.block.push_heads([head], false);
                let range = clause.placed.lowered.map.statement(clause.statement);
                builder.statement(Statement::Clause { heads, body: None }, range);
            };
            for state in variable.into_iter().flat_map(|it| other_states(it, atom)) {
                let state = builder.leaf(state, clause.range(atom));
                let other = builder.compound(name, state, clause.range(atom));
                mark(builder, other, true);
            }
            for negated in [true].into_iter().chain(holds.then_some(false)) {
                let atom = builder.copy(&clause.placed.lowered, atom.id);
                mark(builder, atom, negated);
            }
            clause.mention(builder, atom, if is_input { Role::Head } else { Role::Observation });
            builder.pass("do", clause.arguments.len(), clause.range(atom));
        });
    }

    /// Adds a block whose places are in the text of `origin`.
    fn add_beside(&mut self, origin: &PlacedBlock, build: impl FnOnce(&mut BlockBuilder)) {
        let mut builder = BlockBuilder::default();
        build(&mut builder);
        self.blocks.push(PlacedBlock { lowered: builder.finish(), ..*origin });
    }
}

impl<'a> TaskClause<'a> {
    /// The atom that an intervention sets and its truth, or what is wrong with it.
    fn action(&self) -> Result<(Term<'a>, bool), &'static str> {
        let (atom, is_negated) = without_negation(self.arguments[0]);
        let holds = match self.arguments.get(1).map(|it| it.shape()) {
            None | Some(Shape::Leaf(Leaf::Atom("true"))) => true,
            Some(Shape::Leaf(Leaf::Atom("false"))) => false,
            Some(_) => return Err("an intervention sets its atom to `true` or `false`"),
        };
        if self.body.is_some() || !self.is_certain {
            return Err("an intervention is a plain fact, with no body and no probability");
        }
        let is_own = |(name, arity)| !is_builtin(name, arity) && !is_connective(name, arity);
        match !atom.has_variables() && signature(atom).is_some_and(is_own) {
            true => Ok((atom, holds != is_negated)),
            false => Err("an intervention sets one atom of the program, with no variables"),
        }
    }

    fn names_atom_of(&self, program: &[PlacedBlock]) -> bool {
        signature(without_negation(self.arguments[0]).0)
            .is_some_and(|(name, arity)| usages(program, name, arity).next().is_some())
    }

    fn decide(&self, builder: &mut BlockBuilder) {
        let (source, written) = (&self.placed.lowered, self.arguments[0]);
        let atom = builder.copy(source, written.id);
        let weight = Weight::Computed(builder.leaf(Leaf::Atom("?"), self.range(written)));
        let heads = builder.block.push_heads([Head { atom, negated: false, weight }], false);
        let body = self.body.map(|it| builder.copy(source, it));
        builder.statement(Statement::Clause { heads, body }, source.map.statement(self.statement));
        builder.pass("decision", 1, self.range(written));
        self.mention(builder, written, Role::Head);
    }

    fn mention(&self, builder: &mut BlockBuilder, atom: Term, role: Role) {
        if let Some((name, arity)) = signature(atom).filter(|it| !is_connective(it.0, it.1)) {
            builder.mention(name, arity, role, self.range(atom));
        }
    }

    fn range(&self, term: Term) -> problens_syntax::TextRange {
        self.placed.lowered.map.term(term.id)
    }
}

fn usages<'a>(
    blocks: &'a [PlacedBlock],
    name: &str,
    arity: usize,
) -> impl Iterator<Item = &'a Usage> {
    let own =
        blocks.iter().filter(|it| !it.lowered.block.is_library).flat_map(|it| &it.lowered.usages);
    own.filter(move |it| it.arity == arity && *it.name == *name)
}

/// The table of the network's variable that an atom is a state of. It is an error to name no state
/// of a variable that nothing else defines.
fn variable_of<'a>(
    atom: Term,
    blocks: &'a [PlacedBlock],
) -> Result<Option<&'a LoweredBlock>, &'static str> {
    let Some((name, 1)) = signature(atom) else { return Ok(None) };
    let defines = |placed: &&PlacedBlock| {
        usages(std::slice::from_ref(placed), name, 1).any(|it| it.definition.is_some())
    };
    let Some(table) = blocks.iter().filter(|it| !it.lowered.states.is_empty()).find(defines) else {
        return Ok(None);
    };
    match table.lowered.states.contains(&fingerprint(atom)) {
        true => Ok(Some(&table.lowered)),
        false if blocks.iter().filter(defines).count() > 1 => Ok(None),
        false => Err("the network's variable has no such state"),
    }
}

/// The states in the heads of a variable's table, each once, but for that of `atom`.
fn other_states<'a>(table: &'a LoweredBlock, atom: Term) -> Vec<Leaf<'a>> {
    let (block, mut seen) = (&table.block, FxHashSet::from_iter([fingerprint(atom)]));
    let heads = block.statements().iter().flat_map(|it| match *it {
        Statement::Clause { heads, .. } => block.heads(heads),
        _ => &[],
    });
    let others = heads.map(|it| block.term(it.atom)).filter(|it| seen.insert(fingerprint(*it)));
    let state = |it: Term<'a>| match it.arguments()[0].shape() {
        Shape::Leaf(state) => Some(state),
        _ => None,
    };
    others.filter_map(state).collect()
}

/// The places of those `atoms` whose predicate the program has, but which nothing in it matches.
fn unmatched(blocks: &[PlacedBlock], mut atoms: Vec<(Span, Term)>) -> Vec<Span> {
    let signatures: FxHashSet<_> = atoms.iter().filter_map(|it| signature(it.1)).collect();
    let (mut ground, mut general, mut known) =
        (FxHashSet::default(), Vec::new(), FxHashMap::default());
    for lowered in blocks.iter().filter(|_| !atoms.is_empty()).map(|it| &it.lowered) {
        let own = lowered.usages.iter().filter(|it| signatures.contains(&(&*it.name, it.arity)));
        let own: Vec<_> = own.collect();
        own.iter()
            .for_each(|it| *known.entry((&*it.name, it.arity)).or_insert(false) |= it.is_passed);
        let block = &lowered.block;
        for statement in block.statements().iter().filter(|_| !own.is_empty()) {
            let (goals, body): (Vec<_>, _) = match *statement {
                Statement::Clause { heads, body } => {
                    (block.heads(heads).iter().map(|it| it.atom).collect(), body)
                }
                Statement::Query { goal, body } | Statement::Observation { goal, body, .. } => {
                    (vec![goal], body)
                }
                Statement::Declaration { goal } => (vec![goal], None),
                Statement::Broken { defines, .. } => (Vec::from_iter(defines), None),
            };
            let terms = goals.into_iter().chain(body).map(|it| block.term(it));
            let terms = terms.filter(|it| signature(*it).is_none_or(|it| it.0 != "do"));
            for term in terms.flat_map(Term::postfix) {
                match signature(term).is_some_and(|it| signatures.contains(&it)) {
                    true if term.has_variables() => general.push(term),
                    true => _ = ground.insert(fingerprint(term)),
                    false => {}
                }
            }
        }
    }
    // A predicate that is passed around may be called with anything.
    atoms.retain(|it| signature(it.1).and_then(|it| known.get(&it)) == Some(&false));
    atoms.retain(|it| !ground.contains(&fingerprint(it.1)));
    atoms.retain(|it| !general.iter().any(|term| may_unify(*term, it.1)));
    atoms.into_iter().map(|it| it.0).collect()
}

/// Errs on the side of yes.
fn may_unify(a: Term, b: Term) -> bool {
    let mut pairs = a.arguments().into_iter().zip(b.arguments());
    signature(a) == signature(b)
        && pairs.all(|(a, b)| a == b || a.has_variables() || b.has_variables())
}

/// The clauses for a predicate.
fn task_clauses<'a>(
    blocks: &'a [PlacedBlock],
    name: &str,
    arity: usize,
) -> impl Iterator<Item = TaskClause<'a>> {
    let defining = blocks.iter().filter(move |placed| {
        usages(std::slice::from_ref(placed), name, arity).any(|it| it.definition.is_some())
    });
    defining.flat_map(move |placed| {
        let block = &placed.lowered.block;
        block.statements().iter().enumerate().filter_map(move |(statement, clause)| {
            let Statement::Clause { heads, body } = *clause else { return None };
            let is_own = |it: &&Head| signature(block.term(it.atom)) == Some((name, arity));
            let head = block.heads(heads).iter().find(is_own)?;
            let is_certain = head.weight == Weight::Certain && !head.negated;
            let arguments = block.term(head.atom).arguments().to_vec();
            Some(TaskClause { placed, statement, arguments, body, is_certain })
        })
    })
}

fn observations(placed: &PlacedBlock) -> impl Iterator<Item = TaskClause<'_>> {
    let block = &placed.lowered.block;
    block.statements().iter().enumerate().filter_map(move |(statement, observation)| {
        let Statement::Observation { goal, truth, body } = *observation else { return None };
        let arguments = [goal].into_iter().chain(truth).map(|it| block.term(it)).collect();
        Some(TaskClause { placed, statement, arguments, body, is_certain: true })
    })
}

fn has_decision(placed: &PlacedBlock) -> bool {
    let block = &placed.lowered.block;
    let is_decided = |head: &Head| matches!(head.weight, Weight::Computed(it) if signature(block.term(it)) == Some(("?", 0)));
    block.statements().iter().any(
        |it| matches!(*it, Statement::Clause { heads, .. } if block.heads(heads).iter().any(is_decided)),
    )
}

pub(super) fn signature(atom: Term<'_>) -> Option<(&str, usize)> {
    match atom.shape() {
        Shape::Compound(name) | Shape::Leaf(Leaf::Atom(name)) => Some((name, atom.arity())),
        _ => None,
    }
}

fn without_negation(mut literal: Term<'_>) -> (Term<'_>, bool) {
    let mut is_negated = false;
    while signature(literal) == Some(("\\+", 1)) {
        (literal, is_negated) = (literal.arguments()[0], !is_negated);
    }
    (literal, is_negated)
}
