//! Runs one instruction forwards, or one alternative after backtracking.

use smallvec::SmallVec;

use super::collect::certain;
use super::tables::{Sensitivity, TableAnswer, TableMode};
use super::{Alternatives, Flow, Halt, Machine};
use crate::ground::bindings::Value;
use crate::ground::builtins::{Builtin, BuiltinAction, BuiltinReply, Invocation};
use crate::ground::fault::{EvaluationError, FaultKind};
use crate::ground::index::{ClauseBody, ClauseId, Deadness, Opcode, Target};
use crate::ground::terms::TermId;

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn execute(&mut self) -> Flow {
        let instruction = self.instruction();
        let (operation, goal) = (instruction.operation, self.local(instruction.goal));
        let (run, merges) = (instruction.run, instruction.merges);
        if merges != Deadness::Never && !self.merge(goal) {
            return Ok(false);
        }
        if let Some(run) = run
            && self.mode() == TableMode::Set
        {
            let plan = self.plan(run);
            return self.go_to(plan);
        }
        match operation {
            Opcode::Call(predicate) if self.descends(predicate, goal) => Ok(false),
            Opcode::Call(predicate) => self.call(predicate, goal),
            Opcode::Probe(predicate) => {
                let call = self.export(goal)?;
                self.call_projected(predicate, call, goal, &[])
            }
            Opcode::Forget => {
                self.frame.first_literal = self.literals.len() as u32;
                Ok(true)
            }
            Opcode::UnlessIndependent(_) if self.are_independent(goal)? => Ok(true),
            Opcode::Draw => self.draw(goal),
            Opcode::CallTerm => self.call_term(goal),
            Opcode::Undefined => self.call_undefined(goal),
            Opcode::Builtin { builtin, negated } => self.call_builtin(builtin, goal, negated),
            Opcode::Solve(solve) => self.solve(&self.index.solves[solve as usize], goal),
            Opcode::Clause => self.find_clauses(goal),
            Opcode::Branch(distance) => {
                self.note_sensitivity(goal, Sensitivity::Inspections);
                self.push_choice_point(Alternatives::Branch(distance));
                Ok(true)
            }
            Opcode::Commit(distance) => self.commit(distance),
            Opcode::Cut => self.cut(),
            Opcode::Skip(distance) => self.go_to(self.position + distance),
            Opcode::Jump(position) | Opcode::UnlessIndependent(position) => self.go_to(position),
            Opcode::Choose if self.refuses_intervention() => Ok(false),
            Opcode::Choose => self.choose(goal),
            Opcode::Inhibit => self.inhibit(),
            Opcode::Answer => self.answer(),
        }
    }

    /// Takes the next alternative of the latest choice point, and drops it if it has none.
    #[inline]
    pub(super) fn retry(&mut self) -> Flow {
        let Some(point) = self.choice_points.last_mut() else { return Ok(false) };
        match &mut point.alternatives {
            Alternatives::Clauses(candidates) => match candidates.next() {
                Some(clause) => return self.enter(clause, self.frame_call()),
                None => {
                    point.alternatives = Alternatives::Completion;
                    return self.resume_or_complete();
                }
            },
            Alternatives::Completion => return self.resume_or_complete(),
            &mut Alternatives::Descent { goal, ref mut candidates } => {
                if let Some(clause) = candidates.next() {
                    return self.enter(clause, goal);
                }
            }
            &mut Alternatives::Facts { goal, ref mut candidates } => {
                if let Some(fact) = candidates.next() {
                    return self.match_fact(goal, fact);
                }
            }
            &mut Alternatives::Answers { goal, ref mut next } => {
                if let Some(answer) = next.some().map(|it| self.tables[it]) {
                    *next = answer.next;
                    return self.match_answer(goal, answer);
                }
            }
            &mut Alternatives::NewAnswers { goal, consumer } => {
                if let Some(answer) = self.tables.feed(consumer) {
                    return self.match_answer(goal, answer);
                }
            }
            &mut Alternatives::Integers { variable, ref mut next, last } => {
                let number = Value::ground(self.terms.integer(*next));
                if *next < last {
                    *next += 1
                } else {
                    _ = self.choice_points.pop()
                }
                return self.unify(variable, number);
            }
            &mut Alternatives::Branch(distance) => {
                self.choice_points.pop();
                return self.go_to(self.position + distance);
            }
            &mut Alternatives::Return { table, goal } => {
                self.choice_points.pop();
                return self.use_table(table, goal);
            }
        }
        self.choice_points.pop();
        Ok(false)
    }

    /// Starts on a clause for `goal`, whose proof answers the frame's call.
    #[inline]
    fn enter(&mut self, id: ClauseId, goal: Value) -> Flow {
        let clause = self.index.clause(id);
        let variables = match clause.body {
            ClauseBody::Fact { .. } => 0,
            ClauseBody::Rule { rule, .. } => self.index.rules[rule as usize].variables,
        };
        self.frame.base = self.bindings.allocate(variables);
        if !self.unify(goal, self.local(clause.head))? {
            return Ok(false);
        }
        self.frame.clause = Some(id);
        match clause.body {
            ClauseBody::Rule { rule, .. } => {
                let rule = &self.index.rules[rule as usize];
                let factored =
                    rule.factored.filter(|_| self.mode() == TableMode::Set && self.may_project());
                self.go_to(factored.unwrap_or(rule.code.start))
            }
            ClauseBody::Fact { .. } => {
                let outcome = self.fact_outcome(id);
                if self.require(outcome)? { self.answer() } else { Ok(false) }
            }
        }
    }

    #[inline]
    pub(super) fn match_fact(&mut self, goal: Value, id: ClauseId) -> Flow {
        let fact = self.index.clause(id);
        let is_stated_once =
            matches!(fact.body, ClauseBody::Fact { duplicate: None, is_duplicate: false, .. });
        let lists_proofs = !is_stated_once && self.call_mode().lists_proofs();
        if !lists_proofs && matches!(fact.body, ClauseBody::Fact { is_duplicate: true, .. })
            || !self.unify(goal, Value::ground(fact.head))?
        {
            return Ok(false);
        }
        let literal = if lists_proofs { self.fact_proof(id) } else { self.fact_literal(id) };
        self.require(literal)
    }

    #[inline]
    pub(super) fn match_answer(&mut self, goal: Value, answer: TableAnswer) -> Flow {
        if self.is_rest(answer.term) {
            return self.cut_off_where(answer.literal);
        }
        let value = self.bindings.instantiate(&self.terms, answer.term);
        if !self.unify(goal, value)? {
            return Ok(false);
        }
        if !answer.term.is_ground() {
            self.note_general_answer(answer.table, goal)?;
        }
        self.require(answer.literal)
    }

    /// `call(Goal, Extra...)`
    fn call_term(&mut self, call: Value) -> Flow {
        let mut arguments: SmallVec<[Value; 8]> =
            self.terms.arguments(call.term).iter().map(|&it| call.part(it)).collect();
        let mut goal = self.callable(arguments.remove(0))?;
        if !arguments.is_empty() {
            let (name, own) = self.terms.parts(goal.term);
            arguments.insert_many(0, own.iter().map(|&it| goal.part(it)));
            goal = self.bindings.compound(&mut self.terms, name, &arguments);
        }
        let Self { terms, bindings, printed, .. } = self;
        let goal = Invocation { terms, bindings, goal, printed }.runnable();
        let goal = self.reading_operands(goal)?;
        match self.target(goal.term) {
            Some(Target::Predicate(predicate)) => self.call(predicate, goal),
            Some(Target::Builtin(builtin)) => self.call_builtin(builtin, goal, false),
            None => self.call_undefined(goal),
        }
    }

    pub(super) fn callable(&self, goal: Value) -> Result<Value, EvaluationError> {
        let goal = self.bindings.resolve(goal);
        match self.terms.name(goal.term) {
            Some(_) => Ok(goal),
            None if goal.is_variable() => Err(EvaluationError::Unbound),
            None => Err(EvaluationError::WrongType { expected: "a goal" }),
        }
    }

    pub(super) fn target(&self, goal: TermId) -> Option<Target> {
        let (name, arguments) = self.terms.parts(goal);
        self.index.targets.get(&(name, arguments.len())).copied()
    }

    pub(super) fn call_undefined(&mut self, goal: Value) -> Flow {
        if !self.reach_broken(goal) && !self.index.program.undefined_fails {
            let name = self.terms.name(goal.term).unwrap_or_default().to_owned();
            self.raise(
                FaultKind::Undefined { name, arity: self.terms.arguments(goal.term).len() },
                None,
            );
        }
        Ok(false)
    }

    fn call_builtin(&mut self, builtin: &Builtin, goal: Value, negated: bool) -> Flow {
        self.tick(1)?;
        let run = match builtin.action {
            BuiltinAction::Logical(run) | BuiltinAction::Inspects(run) => run,
            BuiltinAction::Unsupported(feature) => {
                self.raise(FaultKind::Unsupported(feature), None);
                return Ok(false);
            }
            BuiltinAction::ReadsValue => return self.read_value(goal),
            BuiltinAction::Takes(_) => {
                unreachable!("forms are compiled, or called through the prelude")
            }
        };
        if negated || matches!(builtin.action, BuiltinAction::Inspects(_)) {
            self.note_sensitivity(goal, Sensitivity::Inspections);
        }
        let mark = self.bindings.mark();
        let Self { terms, bindings, printed, .. } = self;
        match run(&mut Invocation { terms, bindings, goal, printed })? {
            BuiltinReply::Counts { variable, first, last } if !negated => {
                if first <= last {
                    self.push_choice_point(Alternatives::Integers { variable, next: first, last });
                }
                Ok(false)
            }
            BuiltinReply::Counts { first, last, .. } => Ok(first > last),
            BuiltinReply::Each(instances) if negated => Ok(instances.is_empty()),
            BuiltinReply::Each(instances) => {
                let instances: Vec<_> = instances.into_iter().map(certain).collect();
                self.offer(goal, &instances)
            }
            BuiltinReply::Holds => Ok(!negated),
            BuiltinReply::Fails => {
                self.bindings.undo(mark);
                Ok(negated)
            }
        }
    }

    /// Notes that what happens next depends on how far `value` is bound.
    pub(super) fn note_sensitivity(&mut self, value: Value, sensitivity: Sensitivity) {
        let table = &mut self.tables[self.frame.table];
        if !table.call.is_ground()
            && table.sensitivity < sensitivity
            && !self.bindings.is_ground(&self.terms, value)
        {
            table.sensitivity = sensitivity;
        }
    }

    /// A term of the running clause.
    #[inline]
    pub(super) fn local(&self, term: TermId) -> Value {
        Value { term, base: self.frame.base }
    }

    #[inline]
    pub(super) fn frame_call(&self) -> Value {
        Value { term: self.tables[self.frame.table].call, base: self.frame.call_base }
    }

    /// What the frame's derivation answers.
    #[inline]
    pub(super) fn frame_pattern(&self) -> Value {
        Value { term: self.tables[self.frame.table].pattern, base: self.frame.call_base }
    }

    #[inline]
    pub(super) fn mode(&self) -> TableMode {
        self.tables[self.frame.table].mode
    }

    #[inline]
    pub(super) fn unify(&mut self, left: Value, right: Value) -> Flow {
        Ok(self.bindings.unify(&self.terms, left, right)?)
    }

    #[inline]
    pub(super) fn export(&mut self, value: Value) -> Result<TermId, Halt> {
        Ok(self.bindings.export(&mut self.terms, value)?)
    }
}
