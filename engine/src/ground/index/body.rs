//! Compiles the body of one statement to instructions.

use smallvec::SmallVec;

use super::build::{Builder, Source, is_direct};
use super::{Fold, Instruction, Kind, Operation, PredicateId, Purpose, Solve, Target};
use crate::ground::builtins::{Action, Form};
use crate::ground::terms::{TermId, Terms};
use crate::program::{Leaf, NodeId, Shape, Term};

/// How far after a `findall` to look for the goals that read its list.
const READERS_WITHIN: usize = 16;

/// Most bodies are shorter, so their lists need not grow.
const USUAL_GOALS: usize = 8;

pub(super) struct Compiler<'b, 'p> {
    builder: &'b mut Builder,
    source: Source<'p>,
    body: Option<Term<'p>>,
    /// How often each variable occurs in the statement.
    occurrences: Vec<u32>,
    /// The terms whose variables a solution of the body binds.
    bound: SmallVec<[Term<'p>; USUAL_GOALS]>,
    instructions: Vec<Instruction>,
}

/// A goal that is solved apart from its clause.
struct Subgoal {
    predicate: PredicateId,
    goal: TermId,
    shared: TermId,
}

impl<'b, 'p> Compiler<'b, 'p> {
    /// `outer` are the statement's other terms.
    pub(super) fn new(
        builder: &'b mut Builder,
        source: Source<'p>,
        outer: &[Term<'p>],
        body: Option<Term<'p>>,
    ) -> Self {
        let mut occurrences = Vec::new();
        for term in outer.iter().chain(&body) {
            for (number, _) in term.numbered_variables() {
                occurrences.resize(occurrences.len().max(number as usize + 1), 0);
                occurrences[number as usize] += 1;
            }
        }
        let (bound, instructions) = (SmallVec::new(), Vec::with_capacity(USUAL_GOALS));
        Self { builder, source, body, occurrences, bound, instructions }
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
            let (list, fold) = (self.fresh(), self.fold_of((function, 2)).unwrap_or(Fold::Items));
            let (template, result) = (self.tuple(&[key, value]), self.tuple(&[key, list]));
            self.solve(&subgoal, Purpose::Group(fold), template, result, argument);
            *part = self.fresh();
            let goal = self.terms().compound(TermId::CALL, &[function, list, *part]);
            self.push(Operation::CallTerm, goal, argument);
        }
        *atom = self.terms().compound(name, &parts);
        std::mem::take(&mut self.instructions)
    }

    /// The goal of [`Operation::Choose`], once the body is compiled.
    pub(super) fn choice_key(&mut self, outer: &[Term<'p>]) -> TermId {
        if self.occurrences.is_empty() {
            return TermId::TUPLE;
        }
        let outer = outer
            .iter()
            .flat_map(|head| head.arguments().into_iter().chain(as_variable(*head).map(|_| *head)));
        let counted = outer
            .filter(|it| it.shape() != Shape::Compound("$aggregate"))
            .chain(self.bound.drain(..));
        let mut found: Vec<_> = counted.flat_map(Term::numbered_variables).collect();
        found.sort_unstable();
        found.dedup_by_key(|it| it.0);
        let pair = |(number, node): (u32, NodeId)| {
            [self.terms().integer(node.0.into()), TermId::variable(number)]
        };
        let pairs: Vec<_> = found.into_iter().flat_map(pair).collect();
        self.tuple(&pairs)
    }

    /// Compiles a goal that `later` goals follow in its conjunction.
    fn goal(&mut self, goal: Term<'p>, later: &[Term<'p>]) {
        // A flat goal is interned first, which saves looking its name up twice.
        let is_plain = name_of(goal).is_some_and(|name| !matches!(name, "," | ";"));
        let flat = (is_plain && goal.leaf_arguments().is_some()).then(|| self.import(goal));
        let target = match flat {
            Some(term) => self.builder.target(self.builder.signature(term), self.source.kind),
            None => self.target(goal),
        };
        let operation = match target {
            Some(Target::Builtin(builtin)) => match builtin.action {
                Action::Form(form) => return self.form(form, goal, later),
                _ => Operation::Builtin { builtin, negated: false },
            },
            Some(Target::Predicate(predicate)) => Operation::Call(predicate),
            None if name_of(goal).is_some() => Operation::Undefined,
            None => Operation::CallTerm,
        };
        let mut term = flat.unwrap_or_else(|| self.import(goal));
        if matches!(operation, Operation::CallTerm) {
            term = self.terms().compound(TermId::CALL, &[term]);
        }
        self.bound.push(goal);
        self.push(operation, term, goal);
    }

    fn form(&mut self, form: Form, goal: Term<'p>, later: &[Term<'p>]) {
        let arguments = goal.arguments();
        match form {
            Form::And => {
                (0..arguments.len()).for_each(|it| self.goal(arguments[it], &arguments[it + 1..]))
            }
            Form::Or => self.disjunction(&arguments),
            Form::Not => self.negation(arguments[0], goal),
            Form::Call if arguments.len() == 1 => self.goal(arguments[0], &[]),
            Form::Call | Form::Clause => {
                let operation =
                    if form == Form::Call { Operation::CallTerm } else { Operation::Clause };
                let term = self.import(goal);
                self.bound.push(goal);
                self.push(operation, term, goal);
            }
            Form::Forall => {
                let counterexample = self.subgoal(&arguments, Keeps::Shared, |this| {
                    this.goal(arguments[0], &[]);
                    this.negation(arguments[1], arguments[1]);
                });
                self.solve(&counterexample, Purpose::Negate, TermId::TRUE, TermId::TRUE, goal);
            }
            Form::Possible => {
                let subgoal = self.single_subgoal(arguments[0], Keeps::All);
                self.bound.push(goal);
                self.solve(&subgoal, Purpose::Possible, subgoal.goal, subgoal.goal, goal);
            }
            Form::Subquery => self.subquery(goal, &arguments),
            Form::Findall | Form::All | Form::AllOrNone => {
                let readers = self.readers(arguments[2], later);
                let fold = self.fold_of_readers(arguments[2], &readers).unwrap_or(Fold::Items);
                let purpose = if form == Form::Findall {
                    let [all, shared] = [Keeps::All, Keeps::Shared]
                        .map(|keeps| self.variables_of(&arguments[1..2], keeps));
                    let is_counted = readers.contains(&Some(Fold::Count));
                    Purpose::Findall { fold, is_counted, are_items_solutions: all == shared }
                } else {
                    Purpose::All { fold, may_be_empty: form == Form::AllOrNone }
                };
                self.collection(purpose, goal, &arguments);
            }
            Form::Group => self.collection(Purpose::Group(Fold::Items), goal, &arguments),
        }
    }

    fn disjunction(&mut self, branches: &[Term<'p>]) {
        let Some((last, others)) = branches.split_last() else { return };
        let mut exits = Vec::new();
        for &branch in others {
            let start = self.instructions.len();
            self.push(Operation::Branch(0), TermId::TRUE, branch);
            self.goal(branch, &[]);
            exits.push(self.instructions.len());
            self.push(Operation::Skip(0), TermId::TRUE, branch);
            self.instructions[start].operation =
                Operation::Branch((self.instructions.len() - start) as u32);
        }
        self.goal(*last, &[]);
        for exit in exits {
            self.instructions[exit].operation =
                Operation::Skip((self.instructions.len() - exit) as u32);
        }
    }

    fn negation(&mut self, negated: Term<'p>, at: Term<'p>) {
        if let Some(Target::Builtin(builtin)) = self.target(negated)
            && is_direct(builtin)
        {
            let goal = self.import(negated);
            return self.push(Operation::Builtin { builtin, negated: true }, goal, at);
        }
        let subgoal = self.single_subgoal(negated, Keeps::Shared);
        self.solve(&subgoal, Purpose::Negate, TermId::TRUE, TermId::TRUE, at);
    }

    fn collection(&mut self, purpose: Purpose, at: Term<'p>, arguments: &[Term<'p>]) {
        let (mut template, mut result) = (self.import(arguments[0]), self.import(arguments[2]));
        let keeps = if let Some(&key) = arguments.get(3) {
            let key = self.import(key);
            (template, result) = (self.tuple(&[key, template]), self.tuple(&[key, result]));
            Keeps::All
        } else if matches!(purpose, Purpose::Findall { is_counted: true, .. }) {
            // Two solutions must not look like two proofs of one.
            Keeps::All
        } else {
            Keeps::Shared
        };
        // The template's variables are not shared, unless they also occur outside the call.
        let subgoal = Subgoal {
            shared: self.shared(&arguments[..2]),
            ..self.single_subgoal(arguments[1], keeps)
        };
        self.bound.extend_from_slice(&arguments[2..]);
        self.solve(&subgoal, purpose, template, result, at);
    }

    fn subquery(&mut self, at: Term<'p>, arguments: &[Term<'p>]) {
        let mut handle = TermId::TRUE;
        if let Some(&evidence) = arguments.get(2) {
            let (list, conjunction) = (self.import(evidence), self.fresh());
            let (name, operation) = self.builder.builtin("$conjunction", 2);
            let goal = self.terms().compound(name, &[list, conjunction]);
            self.push(operation, goal, at);
            let goal = self.terms().compound(TermId::CALL, &[conjunction]);
            let given = Subgoal { predicate: self.builder.index.caller(), goal, shared: goal };
            handle = self.fresh();
            self.solve(&given, Purpose::Given, TermId::TRUE, handle, at);
        }
        let subgoal = self.single_subgoal(arguments[0], Keeps::All);
        let probability = self.import(arguments[1]);
        let result = self.tuple(&[subgoal.goal, probability]);
        self.bound.extend_from_slice(&arguments[..2]);
        self.solve(&subgoal, Purpose::Subquery, handle, result, at);
    }

    fn solve(
        &mut self,
        subgoal: &Subgoal,
        purpose: Purpose,
        template: TermId,
        result: TermId,
        at: Term<'p>,
    ) {
        let solves = &mut self.builder.index.solves;
        solves.push(Solve {
            predicate: subgoal.predicate,
            purpose,
            shared: subgoal.shared,
            template,
            result,
        });
        let operation = Operation::Solve(solves.len() as u32 - 1);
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
        compile(self);
        let instructions = std::mem::replace(&mut self.instructions, outer_instructions);
        self.bound.truncate(outer_bound);
        let predicate = self.builder.index.add_predicate(Kind::Helper);
        let name = self.terms().atom(&format!("$goal{}", predicate.0));
        let arguments = self.variables_of(parts, keeps);
        let goal = self.terms().compound(name, &arguments);
        let (site, variables) = (self.source.site(parts[0].id), self.variable_count());
        self.builder.index.add_plain_rule(predicate, goal, site, instructions, variables);
        Subgoal { predicate, goal, shared: self.shared(parts) }
    }

    fn shared(&mut self, parts: &[Term<'p>]) -> TermId {
        let shared = self.variables_of(parts, Keeps::Shared);
        self.tuple(&shared)
    }

    fn variables_of(&self, parts: &[Term<'p>], keeps: Keeps) -> Vec<TermId> {
        let mut inside: Vec<u32> =
            parts.iter().flat_map(|it| it.numbered_variables()).map(|it| it.0).collect();
        inside.sort_unstable();
        let is_kept = |uses: &&[u32]| {
            keeps == Keeps::All || uses.len() < self.occurrences[uses[0] as usize] as usize
        };
        inside.chunk_by(u32::eq).filter(is_kept).map(|uses| TermId::variable(uses[0])).collect()
    }

    /// What each later goal that starts with the variable `list` reads of it, where that is known.
    fn readers(&mut self, list: Term<'p>, later: &[Term<'p>]) -> Vec<Option<Fold>> {
        let mut readers = Vec::new();
        for &goal in later.iter().take(READERS_WITHIN) {
            if let (Some(name), &[first, _]) = (name_of(goal), &goal.arguments()[..])
                && as_variable(first).is_some_and(|it| Some(it) == as_variable(list))
            {
                let name = self.terms().atom(name);
                readers.push(self.fold_of((name, 2)));
            }
        }
        readers
    }

    /// How a list can be folded, if it is a variable that only the likes of `length` read.
    fn fold_of_readers(&self, list: Term<'p>, readers: &[Option<Fold>]) -> Option<Fold> {
        let list = as_variable(list)?;
        let folds: SmallVec<[Fold; 2]> = readers.iter().copied().collect::<Option<_>>()?;
        match folds[..] {
            _ if self.occurrences[list as usize] as usize != folds.len() + 1 => None,
            [] => Some(Fold::Count),
            [only] => Some(only),
            [Fold::Count, Fold::Sum] | [Fold::Sum, Fold::Count] => Some(Fold::SumAndCount),
            _ => None,
        }
    }

    fn fold_of(&self, signature: (TermId, usize)) -> Option<Fold> {
        let index = &self.builder.index;
        if let Target::Predicate(predicate) = self.builder.target(signature, self.source.kind)?
            && index.predicate(predicate).kind == Kind::User
        {
            return None;
        }
        match index.terms.name(signature.0)? {
            "length" | "proper_length" | "count" => Some(Fold::Count),
            "sum_list" | "sum" => Some(Fold::Sum),
            "avg" => Some(Fold::SumAndCount),
            "max_list" | "max" => Some(Fold::Max),
            "min_list" | "min" => Some(Fold::Min),
            _ => None,
        }
    }

    fn target(&mut self, goal: Term<'p>) -> Option<Target> {
        let name = name_of(goal)?;
        let arity = goal.arity();
        let arity = if matches!(name, "," | ";") { arity.min(2) } else { arity };
        let name = self.terms().atom(name);
        self.builder.target((name, arity), self.source.kind)
    }

    fn push(&mut self, operation: Operation, goal: TermId, at: Term<'p>) {
        self.instructions.push(Instruction::new(operation, goal, self.source.site(at.id)));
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
        &mut self.builder.index.terms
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
