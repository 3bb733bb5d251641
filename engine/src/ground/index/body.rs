//! Compiles the body of one statement to instructions.

mod control;
mod solutions;
mod sums;
mod values;

use rustc_hash::FxHashSet;

use super::indexer::{Indexer, SourceBlock};
use super::{
    Instruction, ListFold, Opcode, PredicateId, PredicateKind, Purpose, SolutionOrder, Solve,
    Target,
};
use crate::ground::builtins::{BuiltinAction, SpecialForm};
use crate::ground::terms::{TermId, Terms};
use crate::program::{Goal, Leaf, NodeId, Shape, Term};

/// Most bodies are shorter, so their code need not grow.
const USUAL_GOALS: usize = 8;

pub(super) struct BodyCompiler<'b, 'p> {
    indexer: &'b mut Indexer,
    source: SourceBlock<'p>,
    body: Option<Term<'p>>,
    /// How often each variable occurs in the statement.
    occurrences: Vec<u32>,
    /// The occurrences of the variables that a solution of the body binds.
    bound: Vec<(u32, NodeId)>,
    /// The variables that stay within a condition or before a cut, so tell no choices apart.
    uncounted: FxHashSet<u32>,
    /// The variables that stay within an if-then-else, so that a branch may leave them unbound.
    optional: FxHashSet<u32>,
    /// Whether the goal being compiled hands back even the variables that occur nowhere else.
    shows_all_variables: bool,
    /// That of the goal being compiled.
    order: SolutionOrder,
    instructions: Vec<Instruction>,
}

/// A goal that is solved apart from its clause.
struct Subgoal {
    predicate: PredicateId,
    goal: TermId,
    shared: TermId,
}

impl<'b, 'p> BodyCompiler<'b, 'p> {
    /// `outer` are the statement's other terms.
    pub(super) fn new(
        indexer: &'b mut Indexer,
        source: SourceBlock<'p>,
        outer: &[Term<'p>],
        body: Option<Term<'p>>,
    ) -> Self {
        let mut occurrences = Vec::new();
        for (number, _) in outer.iter().chain(&body).flat_map(|&term| term.numbered_variables()) {
            occurrences.resize(occurrences.len().max(number as usize + 1), 0);
            occurrences[number as usize] += 1;
        }
        Self {
            indexer,
            source,
            body,
            occurrences,
            bound: Vec::new(),
            uncounted: FxHashSet::default(),
            optional: FxHashSet::default(),
            shows_all_variables: false,
            order: SolutionOrder::Any,
            instructions: Vec::with_capacity(USUAL_GOALS),
        }
    }

    pub(super) fn variable_count(&self) -> u32 {
        self.occurrences.len() as u32
    }

    pub(super) fn body(&mut self) -> Vec<Instruction> {
        self.body.into_iter().for_each(|body| self.goal(body, &[]));
        std::mem::take(&mut self.instructions)
    }

    /// The body under a head, in which an aggregate such as `sum<V>` becomes a variable.
    pub(super) fn clause_body(&mut self, head: Term<'p>, atom: &mut TermId) -> Vec<Instruction> {
        if self.occurrences.is_empty() && head.leaf_arguments().is_some() {
            return self.body();
        }
        let arguments = head.arguments();
        let is_aggregate = |it: &Term<'_>| {
            it.shape() == Shape::Compound("$aggregate") && it.arguments().len() == 2
        };
        let Some(body) = self.body.filter(|_| arguments.iter().any(is_aggregate)) else {
            return self.body();
        };
        let (name, parts) = self.terms().parts(*atom);
        let mut parts = parts.to_vec();
        let keys: Vec<_> =
            parts.iter().zip(&arguments).filter(|it| !is_aggregate(it.1)).map(|it| *it.0).collect();
        let key = self.tuple(&keys);
        let subgoal = self.subgoal(&[body], Keeps::All, |this| this.goal(body, &[]));
        for (part, argument) in parts.iter_mut().zip(arguments).filter(|it| is_aggregate(&it.1)) {
            let [function, value] = [0, 1].map(|it| self.import(argument.arguments()[it]));
            let (list, fold) =
                (self.fresh(), self.fold_of((function, 2)).unwrap_or(ListFold::Items));
            let (template, result) = (self.tuple(&[key, value]), self.tuple(&[key, list]));
            self.solve(&subgoal, Purpose::Group(fold), template, result, argument);
            *part = self.fresh();
            let goal = self.terms().compound(TermId::CALL, &[function, list, *part]);
            self.push(Opcode::CallTerm, goal, argument);
        }
        *atom = self.terms().compound(name, &parts);
        std::mem::take(&mut self.instructions)
    }

    /// Starts the body with `\+ decision(Atom)`, which is the predicate `declaration`.
    pub(super) fn unless_declared(&mut self, declaration: PredicateId, atom: Term<'p>) {
        let (name, argument) = (self.terms().atom("decision"), self.import(atom));
        let variables = self.variables_of(&[atom], Keeps::All);
        let (goal, shared) = (self.terms().compound(name, &[argument]), self.tuple(&variables));
        let subgoal = Subgoal { predicate: declaration, goal, shared };
        self.solve(&subgoal, Purpose::Negate, TermId::TRUE, TermId::TRUE, atom);
    }

    /// Ends the `code` of a body with its rule's random choice.
    pub(super) fn choice(
        &mut self,
        code: Vec<Instruction>,
        outer: &[Term<'p>],
    ) -> Vec<Instruction> {
        self.instructions = code;
        let key = if self.occurrences.is_empty() { TermId::TUPLE } else { self.choice_key(outer) };
        self.push(Opcode::Choose, key, outer[0]);
        std::mem::take(&mut self.instructions)
    }

    fn choice_key(&mut self, outer: &[Term<'p>]) -> TermId {
        let arguments = outer
            .iter()
            .flat_map(|head| head.arguments().into_iter().chain(as_variable(*head).map(|_| *head)));
        let counted = arguments.filter(|it| it.shape() != Shape::Compound("$aggregate"));
        let mut found: Vec<_> =
            counted.flat_map(Term::numbered_variables).chain(self.bound.drain(..)).collect();
        found.sort_unstable();
        found.dedup_by_key(|it| it.0);
        found.retain(|it| !self.uncounted.contains(&it.0));
        let mut pairs = Vec::new();
        for (number, node) in found {
            pairs.extend([self.terms().integer(node.0.into()), TermId::variable(number)]);
            if self.optional.contains(&number) {
                self.push_builtin("$settle", &[TermId::variable(number)], outer[0]);
            }
        }
        self.tuple(&pairs)
    }

    /// Compiles a goal that `later` goals follow in its conjunction.
    fn goal(&mut self, goal: Term<'p>, later: &[Term<'p>]) {
        match goal.goal() {
            Goal::And(goals) => self.conjunction(&goals),
            Goal::Or(branches) => self.disjunction(goal, &branches),
            Goal::If { .. } => self.disjunction(goal, &[goal]),
            Goal::Not(negated) => self.negation(negated, goal),
            Goal::Cut => self.push(Opcode::Cut, TermId::TRUE, goal),
            Goal::Call { .. } => self.named_goal(goal, later),
            Goal::Unknown => {
                let term = self.import(goal);
                let call = self.terms().compound(TermId::CALL, &[term]);
                self.bound.extend(goal.numbered_variables());
                self.push(Opcode::CallTerm, call, goal);
            }
        }
    }

    fn named_goal(&mut self, goal: Term<'p>, later: &[Term<'p>]) {
        // A flat goal is interned first, which saves looking its name up twice.
        let flat = goal.leaf_arguments().is_some().then(|| self.import(goal));
        let target = match flat {
            Some(term) => self.indexer.target(self.indexer.signature(term), self.source.kind),
            None => self.target(goal),
        };
        let operation = match target {
            Some(Target::Builtin(builtin)) => match builtin.action {
                BuiltinAction::Takes(form) => return self.form(form, goal, later),
                _ => {
                    let operation = Opcode::Builtin { builtin, negated: false };
                    let term = self.read_operands(goal).or(flat);
                    return self.call(operation, goal, term);
                }
            },
            Some(Target::Predicate(predicate)) => Opcode::Call(predicate),
            None => Opcode::Undefined,
        };
        self.call(operation, goal, flat);
    }

    fn call(&mut self, operation: Opcode, goal: Term<'p>, interned: Option<TermId>) {
        let term = interned.unwrap_or_else(|| self.import(goal));
        self.bound.extend(goal.numbered_variables());
        self.push(operation, term, goal);
    }

    fn form(&mut self, form: SpecialForm, goal: Term<'p>, later: &[Term<'p>]) {
        let arguments = goal.arguments();
        match form {
            SpecialForm::Control => unreachable!("it is a kind of goal"),
            SpecialForm::Call if arguments.len() == 1 => self.enclosed(arguments[0]),
            SpecialForm::Call => self.call(Opcode::CallTerm, goal, None),
            SpecialForm::Exists => self.enclosed(arguments[1]),
            SpecialForm::Draw => self.call(Opcode::Draw, goal, None),
            SpecialForm::Clause => self.call(Opcode::Clause, goal, None),
            SpecialForm::Value => self.value(goal, &arguments),
            SpecialForm::Forall => {
                let counterexample = self.subgoal(&arguments, Keeps::Shared, |this| {
                    this.enclosed(arguments[0]);
                    this.negation(arguments[1], arguments[1]);
                });
                self.solve(&counterexample, Purpose::Negate, TermId::TRUE, TermId::TRUE, goal);
            }
            SpecialForm::Possible => {
                let subgoal = self.instances_of(arguments[0]);
                self.bound.extend(goal.numbered_variables());
                self.solve(&subgoal, Purpose::Possible, subgoal.goal, subgoal.goal, goal);
            }
            SpecialForm::Subquery => self.subquery(goal, &arguments),
            SpecialForm::Findall | SpecialForm::All | SpecialForm::AllOrNone => {
                self.list(form, goal, later)
            }
            SpecialForm::Bagof | SpecialForm::Setof => {
                self.bag(form == SpecialForm::Setof, goal, later)
            }
            SpecialForm::Group => {
                self.collection(Purpose::Group(ListFold::Items), goal, &arguments)
            }
            SpecialForm::Aggregate => {
                let is_counted = self.counts_beyond_zero(arguments[2], later);
                self.collection(Purpose::Aggregate { is_counted }, goal, &arguments)
            }
            SpecialForm::AtLeast => {
                self.collection(Purpose::AtLeast, goal, &[arguments[1], arguments[2], arguments[0]])
            }
        }
    }

    fn solve(
        &mut self,
        subgoal: &Subgoal,
        purpose: Purpose,
        template: TermId,
        result: TermId,
        at: Term<'p>,
    ) {
        let solves = &mut self.indexer.index.solves;
        solves.push(Solve {
            predicate: subgoal.predicate,
            purpose,
            shared: subgoal.shared,
            template,
            result,
        });
        let operation = Opcode::Solve(solves.len() as u32 - 1);
        self.push(operation, subgoal.goal, at);
    }

    fn single_subgoal(&mut self, goal: Term<'p>, keeps: Keeps) -> Subgoal {
        match self.target(goal) {
            Some(Target::Predicate(predicate)) => {
                Subgoal { predicate, goal: self.import(goal), shared: self.shared(&[goal]) }
            }
            _ => self.subgoal(&[goal], keeps, |this| this.goal(goal, &[])),
        }
    }

    /// A helper predicate over the variables of `parts`, whose body `compile` emits.
    fn subgoal(
        &mut self,
        parts: &[Term<'p>],
        keeps: Keeps,
        compile: impl FnOnce(&mut Self),
    ) -> Subgoal {
        let (outer_instructions, outer_bound) =
            (std::mem::take(&mut self.instructions), self.bound.len());
        let outer_order = std::mem::replace(&mut self.order, SolutionOrder::Any);
        compile(self);
        self.order = outer_order;
        let instructions = std::mem::replace(&mut self.instructions, outer_instructions);
        self.bound.truncate(outer_bound);
        let predicate = self.indexer.index.add_predicate(PredicateKind::Helper);
        let name = self.terms().atom(&format!("$goal{}", predicate.0));
        let arguments = self.variables_of(parts, keeps);
        let goal = self.terms().compound(name, &arguments);
        let (site, variables) = (self.source.site(parts[0].id), self.variable_count());
        self.indexer.index.add_plain_rule(predicate, goal, site, instructions, variables);
        Subgoal { predicate, goal, shared: self.shared(parts) }
    }

    fn shared(&mut self, parts: &[Term<'p>]) -> TermId {
        let shared = self.variables_of(parts, Keeps::Shared);
        self.tuple(&shared)
    }

    /// The variables that occur in `parts` and nowhere else.
    fn own_variables(&self, parts: &[Term<'p>]) -> FxHashSet<u32> {
        let shared = self.variables_of(parts, Keeps::Shared);
        let all = parts.iter().flat_map(|&it| it.numbered_variables()).map(|it| it.0);
        all.filter(|&it| shared.binary_search(&TermId::variable(it)).is_err()).collect()
    }

    fn variables_of(&self, parts: &[Term<'p>], keeps: Keeps) -> Vec<TermId> {
        let mut inside: Vec<u32> =
            parts.iter().flat_map(|&it| it.numbered_variables()).map(|it| it.0).collect();
        inside.sort_unstable();
        let is_kept = |uses: &&[u32]| {
            keeps == Keeps::All || uses.len() < self.occurrences[uses[0] as usize] as usize
        };
        inside.chunk_by(u32::eq).filter(is_kept).map(|uses| TermId::variable(uses[0])).collect()
    }

    fn target(&mut self, goal: Term<'p>) -> Option<Target> {
        let name = name_of(goal)?;
        let arity = goal.arity();
        let arity = if matches!(name, "," | ";") { arity.min(2) } else { arity };
        let name = self.terms().atom(name);
        self.indexer.target((name, arity), self.source.kind)
    }

    fn push(&mut self, operation: Opcode, goal: TermId, at: Term<'p>) {
        let instruction = Instruction::new(operation, goal, self.source.site(at.id));
        self.instructions.push(Instruction { order: self.order, ..instruction });
    }

    fn push_builtin(&mut self, name: &str, arguments: &[TermId], at: Term<'p>) {
        let (name, operation) = self.indexer.builtin(name, arguments.len());
        let goal = self.terms().compound(name, arguments);
        self.push(operation, goal, at);
    }

    fn fresh(&mut self) -> TermId {
        self.occurrences.push(0);
        TermId::variable(self.variable_count() - 1)
    }

    fn tuple(&mut self, parts: &[TermId]) -> TermId {
        self.terms().compound(TermId::TUPLE, parts)
    }

    fn import(&mut self, term: Term<'p>) -> TermId {
        self.terms().import(term)
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.indexer.index.terms
    }
}

/// Which variables of a subgoal its answers give values to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeps {
    All,
    /// Those that occur elsewhere in the statement.
    Shared,
}

fn name_of(goal: Term<'_>) -> Option<&str> {
    match goal.shape() {
        Shape::Leaf(Leaf::Atom(name)) | Shape::Compound(name) => Some(name),
        _ => None,
    }
}

fn as_variable(term: Term<'_>) -> Option<u32> {
    match term.shape() {
        Shape::Leaf(Leaf::Variable { index, .. }) => Some(index),
        _ => None,
    }
}
