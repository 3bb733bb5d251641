//! The section on a variable or a weight: its values or its coins. It never compiles or counts.

use std::sync::Arc;
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Grounding, Instance, is_distribution};
use problens_engine::logic::Outcome;
use problens_engine::program::{Head, Heads, NodeId, Shape, Site, Statement, Term, Weight};
use rustc_hash::FxHashSet;

use super::page::{Page, Section};
use crate::editing;
use crate::inference;
use crate::phrase::{abridge, counted};
use crate::source::{self, PlacedStatement, TextRange};

const PATIENCE: Duration = Duration::from_millis(200);
const MOST_VALUES: usize = 10;
const LONGEST_VALUE: usize = 40;

impl Page<'_> {
    pub(super) fn variable(&self) -> Option<Section> {
        let (range, name) = editing::variable_at(self.scope, self.offset)?;
        Some((range, self.clause()?.values(&name)?))
    }

    pub(super) fn weight(&self) -> Option<Section> {
        self.clause()?.weight()
    }

    fn clause(&self) -> Option<HoveredClause<'_>> {
        let at = TextRange::empty(self.offset);
        let statement = source::statements_in(self.db, self.root, self.root, at).last()?;
        Some(HoveredClause { page: self, statement, budget: self.budget.at_most(PATIENCE) })
    }
}

/// The statement under the cursor.
struct HoveredClause<'a> {
    page: &'a Page<'a>,
    statement: PlacedStatement<'a>,
    budget: Budget<'a>,
}

impl HoveredClause<'_> {
    /// The values for which the body can hold, or, if it needs a caller, those that queries reach.
    fn values(&self, variable: &str) -> Option<String> {
        let (goals, body) = match *self.statement.statement {
            Statement::Clause { heads, body } => (self.head_atoms(heads), body),
            Statement::Query { goal, body } | Statement::Observation { goal, body, .. } => {
                (vec![goal], body)
            }
            Statement::Declaration { .. } | Statement::Broken { .. } => return None,
        };
        let has_it = |node: &NodeId| self.term(*node).variables().any(|name| name == variable);
        let goal = goals.into_iter().find(has_it);
        let is_clause = matches!(self.statement.statement, Statement::Clause { .. });
        if let Some(node) = body.filter(has_it).or(goal.filter(|_| !is_clause))
            && let Some(grounding) = self.ground(node, Detail::Simplified)
            && let Some(values) =
                self.list(variable, node, &grounding, &grounding.queries.first()?.instances)
        {
            return Some(values);
        }
        let (grounding, goal) = (self.queried(), goal?);
        let reached = grounding.reached(self.term(goal));
        let values =
            self.list(variable, goal, &grounding, &reached).filter(|_| !reached.is_empty());
        Some(format!("As the queries call this predicate, {}", values?))
    }

    /// `None` if some instance leaves the variable without a value.
    fn list(
        &self,
        variable: &str,
        pattern: NodeId,
        grounding: &Grounding,
        instances: &[Instance],
    ) -> Option<String> {
        let (mut seen, mut values) = (FxHashSet::default(), Vec::new());
        for instance in instances {
            self.budget.spend(self.statement.range.len().into()).ok()?;
            let bindings = grounding.bindings(self.term(pattern), instance.term);
            let &(_, value) = bindings.iter().find(|(name, _)| *name == variable)?;
            values.extend(seen.insert(value).then_some(value));
        }
        let notation = inference::notation(self.page.db, self.page.root);
        let shown = values.iter().take(MOST_VALUES).map(|&value| {
            self.page.markup.code(&abridge(grounding.display(value, notation), LONGEST_VALUE))
        });
        let (name, shown) = (self.page.markup.code(variable), shown.collect::<Vec<_>>().join(", "));
        Some(match values.len() {
            0 => format!("{name} takes no value"),
            count @ ..=MOST_VALUES => format!("{name} takes {}: {shown}", counted(count, "value")),
            count => {
                format!("{name} takes {count} values: {shown} and {} more", count - MOST_VALUES)
            }
        })
    }

    fn weight(&self) -> Option<Section> {
        let Statement::Clause { heads, body } = *self.statement.statement else { return None };
        let atoms = self.head_atoms(heads);
        let (head, range) = atoms.iter().find_map(|&head| {
            let weight = source::weight_span(self.page.db, self.page.root, self.site(head))?;
            weight.range.contains(self.page.offset).then_some((head, weight.range))
        })?;
        if self.draws_value(heads) {
            let each = if self.term(head).has_variables() { "each instance" } else { "the atom" };
            return Some((range, format!("This draws a value for {each} in each world")));
        }
        let noun = if atoms.len() > 1 { "choice" } else { "coin" };
        let mut terms = atoms.iter().copied().chain(body).map(|node| self.term(node));
        if !terms.any(Term::has_variables) {
            return Some((range, format!("This makes one {noun}")));
        }
        let (grounding, subject) = match self.ground(head, Detail::AsWritten) {
            Some(grounding) => (grounding, "This rule makes"),
            None => (self.queried(), "As the queries call it, this rule makes"),
        };
        let text = format!("{subject} {}", self.coins(&grounding, head, noun));
        Some((range, text))
    }

    fn coins(&self, grounding: &Grounding, head: NodeId, noun: &str) -> String {
        let logic = &grounding.logic;
        let outcomes = logic.choices().flat_map(|choice| logic.outcomes(choice));
        let own: Vec<Outcome> =
            outcomes.filter(|&outcome| grounding.origin(outcome).head == self.site(head)).collect();
        let bindings = own.first().map(|&first| grounding.choice_bindings(first));
        let names = bindings.into_iter().flatten().map(|(_, name, _)| self.page.markup.code(name));
        let names = names.take(MOST_VALUES).collect::<Vec<_>>().join(", ");
        match own.len() {
            0 => format!("no {noun}"),
            1 => format!("one {noun}"),
            count if names.is_empty() => format!("{count} independent {noun}s"),
            count => format!("{count} independent {noun}s, one for each instance of {names}"),
        }
    }

    fn ground(&self, node: NodeId, detail: Detail) -> Option<Arc<Grounding>> {
        self.page.ground(self.term(node), detail, &self.budget.share(2))
    }

    fn queried(&self) -> Arc<Grounding> {
        self.page.queried(&self.budget.share(2)).grounding().clone()
    }

    fn draws_value(&self, heads: Heads) -> bool {
        let block =
            &source::program(self.page.db, self.page.root).blocks[self.statement.block as usize];
        let [Head { weight: Weight::Computed(node), .. }] = *block.heads(heads) else {
            return false;
        };
        let weight = block.term(node);
        matches!(weight.shape(), Shape::Compound(name) if is_distribution(name, weight.arity()))
    }

    fn head_atoms(&self, heads: Heads) -> Vec<NodeId> {
        let block =
            &source::program(self.page.db, self.page.root).blocks[self.statement.block as usize];
        block.heads(heads).iter().map(|head| head.atom).collect()
    }

    fn term(&self, node: NodeId) -> Term<'_> {
        source::program(self.page.db, self.page.root).term(self.site(node))
    }

    fn site(&self, node: NodeId) -> Site {
        Site { block: self.statement.block, node }
    }
}
