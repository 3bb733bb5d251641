//! Compiles conjunction, disjunction, negation, if-then-else and the cut.

use smallvec::SmallVec;

use super::{BodyCompiler, Keeps};
use crate::ground::index::{Opcode, Purpose, SolutionOrder, Target};
use crate::ground::terms::TermId;
use crate::program::{Goal, Term};

impl<'p> BodyCompiler<'_, 'p> {
    pub(super) fn conjunction(&mut self, goals: &[Term<'p>]) {
        let outer = self.order;
        let cuts: SmallVec<[bool; 8]> = goals.iter().map(|it| it.cuts()).collect();
        let mut start = 0;
        for end in (0..goals.len()).filter(|&it| cuts[it]) {
            let is_sure = matches!(goals[end].goal(), Goal::Cut);
            self.order =
                if is_sure { self.first_of(&goals[start..end]) } else { SolutionOrder::Written };
            (start..end).for_each(|it| self.goal(goals[it], &goals[it + 1..]));
            self.order =
                if cuts[end + 1..].contains(&true) { SolutionOrder::Written } else { outer };
            self.goal(goals[end], &[]);
            start = end + 1;
        }
        self.order = outer;
        self.sequence(&goals[start..]);
    }

    /// `whole` is the goal that has these branches.
    pub(super) fn disjunction(&mut self, whole: Term<'p>, branches: &[Term<'p>]) {
        let (outer, mut exits) = (self.order, Vec::new());
        // A soft condition commits to nothing, but a cut in one of the branches may.
        let soft_order = if whole.cuts() { SolutionOrder::Written } else { outer };
        for (position, &branch) in branches.iter().enumerate() {
            let (is_last, goal) = (position + 1 == branches.len(), branch.goal());
            if is_last && !matches!(goal, Goal::If { .. }) {
                self.goal(branch, &[]);
                break;
            }
            let start = self.instructions.len();
            self.push(Opcode::Branch(0), TermId::TRUE, branch);
            let mut unproved = None;
            match goal {
                Goal::If { condition, then, is_soft } => {
                    self.optional.extend(self.own_variables(&[whole]));
                    if is_soft {
                        self.order = soft_order;
                        unproved = Some(self.opaque(condition, Keeps::All));
                        self.order = outer;
                    } else {
                        self.condition(condition, start);
                    }
                    self.goal(then, &[]);
                }
                _ => self.goal(branch, &[]),
            }
            exits.push(self.instructions.len());
            self.push(Opcode::Skip(0), TermId::TRUE, branch);
            self.instructions[start].operation =
                Opcode::Branch((self.instructions.len() - start) as u32);
            if is_last {
                self.push_builtin("fail", &[], branch);
            } else if let Some(condition) = unproved {
                self.order = soft_order;
                self.solve(&condition, Purpose::Negate, TermId::TRUE, TermId::TRUE, branch);
                self.order = outer;
            }
        }
        for exit in exits {
            self.instructions[exit].operation =
                Opcode::Skip((self.instructions.len() - exit) as u32);
        }
    }

    pub(super) fn negation(&mut self, negated: Term<'p>, at: Term<'p>) {
        if let Some(Target::Builtin(builtin)) = self.target(negated)
            && builtin.is_direct()
            && self.valued_operands(negated).is_empty()
        {
            let goal = self.import(negated);
            return self.push(Opcode::Builtin { builtin, negated: true }, goal, at);
        }
        let subgoal = self.single_subgoal(negated, Keeps::Shared);
        self.solve(&subgoal, Purpose::Negate, TermId::TRUE, TermId::TRUE, at);
    }

    /// Compiles a goal whose cuts go no further than itself.
    pub(super) fn enclosed(&mut self, goal: Term<'p>) {
        if goal.cuts() {
            self.opaque(goal, Keeps::Shared);
        } else {
            self.goal(goal, &[]);
        }
    }

    /// Calls a goal as a predicate of its own.
    fn opaque(&mut self, goal: Term<'p>, keeps: Keeps) -> super::Subgoal {
        let subgoal = self.single_subgoal(goal, keeps);
        let own = self.own_variables(&[goal]);
        self.bound.extend(
            goal.numbered_variables().filter(|it| keeps == Keeps::All || !own.contains(&it.0)),
        );
        self.push(Opcode::Call(subgoal.predicate), subgoal.goal, goal);
        subgoal
    }

    /// The condition of the `Branch` at `branch`, up to the commitment to its first solution.
    fn condition(&mut self, condition: Term<'p>, branch: usize) {
        self.instructions[branch].goal = self.shared(&[condition]);
        let order = self.first_of(&[condition]);
        let outer = std::mem::replace(&mut self.order, order);
        self.enclosed(condition);
        self.order = outer;
        let distance = (self.instructions.len() - branch) as u32;
        self.push(Opcode::Commit(distance), TermId::TRUE, condition);
    }

    /// The order for goals of which only the first solution is kept.
    fn first_of(&mut self, goals: &[Term<'p>]) -> SolutionOrder {
        self.uncounted.extend(self.own_variables(goals));
        let keeps = if self.shows_all_variables { Keeps::All } else { Keeps::Shared };
        let visible = self.variables_of(goals, keeps);
        SolutionOrder::First(self.tuple(&visible))
    }
}
