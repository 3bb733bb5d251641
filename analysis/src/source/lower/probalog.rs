//! Probalog's own rules: a name has one arity, a body has no order, and only its positive atoms
//! bind variables.

use problens_engine::program::NodeId;
use problens_syntax::{Element, Form, HeadView, StatementView, SyntaxKind, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Arities, Lowering};
use crate::source::{Flaw, UnboundIn};

impl<'a> Lowering<'a> {
    pub(super) fn judge_arities(
        &mut self,
        statement: StatementView<'a>,
        arities: &Arities<'_>,
    ) -> bool {
        if arities.is_empty() {
            return true;
        }
        let mismatches = self.lowered.mismatches.len();
        for goal in statement.goals() {
            let name = goal.term.name().unwrap_or_default();
            if arities.get(&*name).is_some_and(|&(arity, _)| arity != goal.arity) {
                self.lowered.mismatches.push((goal.term.range(), name.into_owned(), goal.arity));
            }
        }
        self.lowered.mismatches.len() == mismatches
    }

    /// Whether every variable that needs a value gets one.
    pub(super) fn judge_safety(
        &mut self,
        form: Form<'a>,
        heads: &[HeadView<'a>],
        statement: TextRange,
    ) -> bool {
        let flaws = self.lowered.flaws.len();
        let mut known = FxHashSet::default();
        match form {
            Form::Clause { body: None, .. } => {
                for head in heads {
                    self.require(head.atom, UnboundIn::Fact, &mut known, statement);
                }
            }
            Form::Clause { heads, body: Some(body) } => {
                let atoms = literals(body).into_iter().filter(|&literal| is_positive(literal));
                known.extend(atoms.flat_map(named_variables));
                // Under a weight, `heads` has only the variable of that weight.
                for part in
                    heads.heads().filter(|it| it.weight.is_some()).map(|it| it.atom).chain([heads])
                {
                    self.require(part, UnboundIn::Head, &mut known, statement);
                }
                for test in literals(body).into_iter().filter(|&literal| !is_positive(literal)) {
                    let place =
                        test.negated_goal().map_or(UnboundIn::Comparison, |_| UnboundIn::Negation);
                    self.require(test, place, &mut known, statement);
                }
            }
            Form::Observation { goal, .. } => {
                self.require(goal, UnboundIn::Observation, &mut known, statement);
            }
            Form::Query { .. } | Form::Directive(_) => {}
        }
        self.lowered.flaws.len() == flaws
    }

    /// Reports each variable of a literal that is not yet `known` to be bound or reported.
    fn require(
        &mut self,
        literal: Element<'a>,
        place: UnboundIn,
        known: &mut FxHashSet<&'a str>,
        statement: TextRange,
    ) {
        for variable in variables(literal) {
            let is_unbound = match variable.text() {
                "_" => place != UnboundIn::Negation,
                name => known.insert(name),
            };
            if is_unbound {
                let variable = variable.range();
                self.lowered.flaws.push(Flaw::Unbound { variable, place, statement });
            }
        }
    }

    /// Lowers a conjunction with each test after the atoms that bind it, since the engine reads
    /// from left to right.
    pub(super) fn ordered_body(&mut self, body: Element<'a>) -> NodeId {
        let mut literals: Vec<_> = body.arguments().enumerate().collect();
        let mut binders = FxHashMap::default();
        for &(index, atom) in literals.iter().rev().filter(|(_, literal)| is_positive(*literal)) {
            binders.extend(named_variables(atom).map(|name| (name, index)));
        }
        literals.sort_by_cached_key(|&(index, literal)| {
            let needed = named_variables(literal).filter_map(|name| binders.get(name).copied());
            (needed.fold(index, usize::max), !is_positive(literal))
        });
        let first = self.builder.block.next_node();
        for (_, literal) in literals {
            self.term(literal);
        }
        self.builder.compound(",", first, body.range())
    }
}

fn literals(body: Element<'_>) -> Vec<Element<'_>> {
    if body.kind() == SyntaxKind::Conjunction { body.arguments().collect() } else { vec![body] }
}

fn is_positive(literal: Element<'_>) -> bool {
    literal.kind() == SyntaxKind::Compound
}

fn variables(literal: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let terms = literal.negated_goal().unwrap_or(literal).arguments();
    terms.filter(|term| term.kind() == SyntaxKind::Variable)
}

fn named_variables(literal: Element<'_>) -> impl Iterator<Item = &str> {
    variables(literal).map(Element::text).filter(|&name| name != "_")
}
