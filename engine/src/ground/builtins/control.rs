//! Takes apart the control of a goal that is built while the program runs.
//!
//! The prelude has a clause for each connective, which calls its parts one by one. That would lose
//! the else of a condition and the reach of a cut, so such a goal is first rewritten.

use super::invocation::{Fallible, Invocation};
use crate::ground::bindings::Value;
use crate::ground::terms::TermId;

/// The top of a goal.
#[derive(Clone, Copy)]
enum Control {
    And(Value, Value),
    Or(Value, Value),
    /// The arrow's name, the condition and what follows it.
    If(TermId, Value, Value),
    Cut,
    Other,
}

impl Invocation<'_> {
    /// A goal that means the same as this one, and that the prelude can run.
    pub(in crate::ground) fn runnable(&mut self) -> Value {
        let goal = self.goal;
        if matches!(self.control(goal), Control::Other | Control::Cut) {
            return goal;
        }
        if self.cuts(goal) {
            let (reached, rest) = (self.bindings.fresh(), self.bindings.fresh());
            let before = self.goal_of("$until_cut", &[goal, reached, rest]);
            return self.goal_of("$cut", &[before, reached, rest]);
        }
        match self.control(goal) {
            Control::Or(left, otherwise)
                if let Control::If(arrow, condition, then) = self.control(left) =>
            {
                let name = if arrow == TermId::IF { "$if" } else { "$soft_if" };
                self.goal_of(name, &[condition, then, otherwise])
            }
            _ => goal,
        }
    }

    fn control(&self, goal: Value) -> Control {
        let goal = self.bindings.resolve(goal);
        match self.terms.parts(goal.term) {
            (TermId::COMMA, &[left, right]) => Control::And(goal.part(left), goal.part(right)),
            (TermId::OR, &[left, right]) => Control::Or(goal.part(left), goal.part(right)),
            (arrow @ (TermId::IF | TermId::SOFT_IF), &[condition, then]) => {
                Control::If(arrow, goal.part(condition), goal.part(then))
            }
            (TermId::CUT, []) => Control::Cut,
            _ => Control::Other,
        }
    }

    fn cuts(&mut self, goal: Value) -> bool {
        let mut pending = vec![goal];
        while let Some(goal) = pending.pop() {
            self.bindings.work += 1;
            match self.control(goal) {
                Control::And(left, right) | Control::Or(left, right) => {
                    pending.extend([left, right])
                }
                Control::If(_, _, then) => pending.push(then),
                Control::Cut => return true,
                Control::Other => {}
            }
        }
        false
    }

    fn goal_of(&mut self, name: &str, arguments: &[Value]) -> Value {
        let name = self.terms.atom(name);
        self.build(name, arguments)
    }
}

/// `'$step'(Goal, Reached, Rest, Next)`: `Next` takes `Goal` one step towards its first cut. At
/// the cut it binds `Reached` to `true` and `Rest` to what follows. At the end it binds `Reached`
/// to `false`.
pub(super) fn step(call: &mut Invocation<'_>) -> Fallible {
    let [goal, reached, rest] = [0, 1, 2].map(|it| call.argument(it));
    let [yes, no] = [TermId::TRUE, TermId::FALSE].map(Value::ground);
    let and = |call: &mut Invocation<'_>, left, right| call.build(TermId::COMMA, &[left, right]);
    let (first, later) = match call.control(goal) {
        Control::And(first, later) => (first, later),
        _ => (goal, yes),
    };
    let go_on = |call: &mut Invocation<'_>, first| {
        let goal = and(call, first, later);
        call.goal_of("$until_cut", &[goal, reached, rest])
    };
    let branch = |call: &mut Invocation<'_>, branch| match call.control(branch) {
        Control::If(arrow, condition, then) => {
            let then = go_on(call, then);
            call.build(arrow, &[condition, then])
        }
        _ => go_on(call, branch),
    };
    let next = match call.control(first) {
        _ if !call.cuts(goal) => {
            let end = call.goal_of("=", &[reached, no]);
            and(call, goal, end)
        }
        _ if !call.cuts(first) => {
            let later = call.goal_of("$until_cut", &[later, reached, rest]);
            and(call, first, later)
        }
        Control::And(left, right) => {
            let later = and(call, right, later);
            let goal = and(call, left, later);
            call.goal_of("$until_cut", &[goal, reached, rest])
        }
        Control::Or(left, right) => {
            let branches = [branch(call, left), go_on(call, right)];
            call.build(TermId::OR, &branches)
        }
        Control::If(..) => branch(call, first),
        Control::Cut | Control::Other => {
            let sides = [[reached, rest], [yes, later]].map(|it| call.build(TermId::TUPLE, &it));
            call.goal_of("=", &sides)
        }
    };
    call.give(3, next)
}

/// `'$free'(Template, Goal, Inner, Key)`: `Inner` is `Goal` without each `Variables^`, and `Key`
/// has the variables of `Inner` that are neither among those nor in `Template`.
pub(super) fn free_variables(call: &mut Invocation<'_>) -> Fallible {
    // An export proves that the terms are not too large to walk.
    call.export(0)?;
    call.export(1)?;
    let (mut hidden, mut inner) = (vec![call.argument(0)], call.argument(1));
    while let (TermId::CARET, &[variables, goal]) = call.terms.parts(inner.term) {
        hidden.push(inner.part(variables));
        inner = call.bindings.resolve(inner.part(goal));
    }
    let (mut seen, mut free) = (rustc_hash::FxHashSet::default(), Vec::new());
    for (mut pending, are_free) in [(hidden, false), (vec![inner], true)] {
        while let Some(value) = pending.pop().map(|it| call.bindings.resolve(it)) {
            if value.is_variable() && seen.insert(value.base) && are_free {
                free.push(value);
            }
            let open = call.terms.arguments(value.term).iter().rev().filter(|it| !it.is_ground());
            pending.extend(open.map(|&it| value.part(it)));
        }
    }
    let key = call.build_list(&free);
    call.give(2, inner)?;
    call.give(3, key)
}

/// Gives a variable that a branch left unbound a value, so that a choice can be made.
pub(super) fn settle(call: &mut Invocation<'_>) -> Fallible {
    let value = call.argument(0);
    call.give(0, if value.is_variable() { Value::ground(TermId::NIL) } else { value })
}
