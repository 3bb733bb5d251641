//! ProbLog parses any term as a statement. This finds those that mean nothing.

use problens_syntax::{Element, Form, HeadView, SyntaxKind, is_connective};

use super::Lowering;
use crate::source::builtins::is_control;
use crate::source::{Flaw, Malformation};

impl<'a> Lowering<'a> {
    /// Whether each part of a statement is the kind of term that belongs there.
    pub(super) fn judge_shape(&mut self, form: Form<'a>, heads: &[HeadView<'a>]) -> bool {
        let (is_sound, body) = match form {
            Form::Clause { body, .. } => (self.judge_heads(heads, body.is_some()), body),
            Form::Query { goal, body } => (self.judge_goal(goal), body),
            Form::Observation { goal, truth, body } => {
                let is_truth = truth.is_none_or(|truth| self.judge_truth(truth, body));
                (self.judge_goal(goal) && is_truth, body)
            }
            Form::Directive(goal) => (true, Some(goal)),
        };
        body.is_none_or(|body| self.judge_goal(body)) && is_sound
    }

    fn judge_heads(&mut self, heads: &[HeadView<'a>], has_body: bool) -> bool {
        let mut malformed = (heads.iter()).filter_map(|&head| {
            Some((head.atom, head_malformation(head, heads.len() > 1, has_body)?))
        });
        malformed.next().is_none_or(|(atom, malformation)| self.malformed(atom, malformation))
    }

    fn judge_truth(&mut self, truth: Element<'a>, body: Option<Element<'a>>) -> bool {
        let truth = truth.without_parentheses();
        let is_truth = match truth.kind() {
            SyntaxKind::Name => matches!(truth.name().as_deref(), Some("true" | "false")),
            SyntaxKind::Variable => {
                body.is_some_and(|body| body.tokens().any(|token| token.text() == truth.text()))
            }
            _ => false,
        };
        is_truth || self.malformed(truth, Malformation::Truth)
    }

    pub(super) fn judge_goal(&mut self, goal: Element<'a>) -> bool {
        let goal = goal.without_parentheses();
        let name = goal.name().unwrap_or_default();
        match goal.kind() {
            SyntaxKind::Variable => true,
            SyntaxKind::Weighted => self.malformed(goal, Malformation::WeightInBody),
            _ if name.is_empty() => self.malformed(goal, Malformation::GoalIsData),
            _ if is_request(&name, goal) => self.malformed(goal, Malformation::RequestInBody),
            _ if is_connective(&name, goal.arity()) => {
                goal.arguments().filter(|&inner| !self.judge_goal(inner)).count() == 0
            }
            _ => true,
        }
    }

    /// Reports a term, and says that it is not sound.
    pub(super) fn malformed(&mut self, term: Element<'a>, malformation: Malformation) -> bool {
        self.lowered.flaws.push(Flaw::Malformed { range: term.range(), malformation });
        false
    }
}

fn head_malformation(head: HeadView<'_>, is_choice: bool, has_body: bool) -> Option<Malformation> {
    let HeadView { atom, weight, negated } = head;
    let Some(name) = atom.name() else { return Some(Malformation::HeadIsData) };
    let operand = |index| atom.arguments().nth(index);
    Some(match (atom.kind(), &*name) {
        _ if is_request(&name, atom) => Malformation::WeightedRequest,
        (SyntaxKind::Compound, "query") if !has_body => Malformation::QueryOfSeveral,
        (SyntaxKind::Infix, "-") if operand(0)?.text() == "?" => Malformation::PrologQuery,
        (SyntaxKind::Infix, ":") if is_fraction(operand(0)?) => Malformation::SingleColon,
        (SyntaxKind::Conjunction | SyntaxKind::Disjunction, _)
        | (SyntaxKind::Rule | SyntaxKind::Weighted | SyntaxKind::Prefix, _)
        | (SyntaxKind::Infix, "->" | "*->" | "|" | "&") => Malformation::HeadIsControl,
        _ if is_control(&name, || atom.arity()) => Malformation::HeadIsBuiltin,
        _ if is_choice && weight.is_none() => Malformation::HeadLacksWeight,
        _ if negated && weight.is_none() && !has_body => Malformation::NegatedFact,
        _ => return None,
    })
}

/// `0.5` or `1/3`, which are probabilities where an integer may be a label.
fn is_fraction(term: Element<'_>) -> bool {
    let is_ratio =
        || term.name().as_deref() == Some("/") && term.arguments().all(|it| it.kind().is_number());
    term.kind() == SyntaxKind::Float || is_ratio()
}

fn is_request(name: &str, term: Element<'_>) -> bool {
    match name {
        "query" => term.arity() == 1,
        "evidence" => matches!(term.arity(), 1 | 2),
        _ => false,
    }
}
