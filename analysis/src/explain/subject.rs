//! The goal to explain, and the diagrams that its explanations are read from.

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::{self, Group, Question};
use problens_engine::explain::{Cases, Diagram, Event, Search};
use problens_engine::ground::Grounding;
use problens_engine::logic::{Literal, Logic};

use super::facts::Namer;
use crate::inference::Analysis;
use crate::source::{Db, File};

/// One literal of a grounding, under some of its observations.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub db: &'a dyn Db,
    pub root: File,
    pub grounding: &'a Grounding,
    pub probabilities: &'a [f64],
    pub goal: Literal,
    /// The literals of the grounding's first observations.
    pub evidence: &'a [Literal],
    /// An analysis of the same text, whose circuits are reused.
    pub analysis: Option<&'a Analysis>,
}

/// The evidence, split by whether it bears on the goal.
pub(super) struct Evidence {
    pub(super) related: Vec<Literal>,
    pub(super) unrelated: Vec<Literal>,
    /// How many rules the goal and the related evidence reach.
    pub(super) size: usize,
}

/// A diagram of a goal together with the evidence that bears on it.
pub(super) struct Conditioned {
    diagram: Diagram,
    has_evidence: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn logic(&self) -> &'a Logic {
        &self.grounding.logic
    }

    pub(super) fn namer(&self) -> Namer<'a> {
        Namer::new(self.db, self.root, self.grounding)
    }

    pub(super) fn search(&self, goal: Literal, top: usize, steps: usize) -> Search<'a> {
        Search { logic: self.logic(), probabilities: self.probabilities, goal, top, steps }
    }

    /// The goal alone.
    pub(super) fn prior(&self, budget: &Budget) -> Result<Conditioned, Stop> {
        let known = self.analysis.map(|analysis| (analysis, self.group(&[])));
        let circuit =
            known.as_ref().and_then(|(analysis, it)| Some((analysis.circuit(&it.problem)?, it)));
        let diagram = match circuit {
            Some((circuit, group)) => {
                Diagram::of(circuit, self.logic(), |it| group.outcomes[it.index()], budget)?
            }
            None => self.diagram(&[vec![self.goal]], budget)?,
        };
        Ok(Conditioned { diagram, has_evidence: false })
    }

    /// The goal under the `related` evidence.
    pub(super) fn posterior(
        &self,
        related: &[Literal],
        budget: &Budget,
    ) -> Result<Conditioned, Stop> {
        let conjunctions = [self.goal, !self.goal].map(|goal| [related, &[goal]].concat());
        Ok(Conditioned { diagram: self.diagram(&conjunctions, budget)?, has_evidence: true })
    }

    /// A diagram with a root for each conjunction.
    pub(super) fn diagram(
        &self,
        conjunctions: &[Vec<Literal>],
        budget: &Budget,
    ) -> Result<Diagram, Stop> {
        let circuit = compile::circuit(self.logic(), conjunctions, budget)?;
        Diagram::of(&circuit, self.logic(), |outcome| outcome, budget)
    }

    pub(super) fn split_evidence(&self) -> Evidence {
        if self.evidence.is_empty() {
            return Evidence { related: Vec::new(), unrelated: Vec::new(), size: 0 };
        }
        let group = self.group(self.evidence);
        let mut is_related = vec![false; self.evidence.len()];
        group.evidence.iter().for_each(|index| is_related[*index] = true);
        let select = |wanted: bool| {
            let marked = self.evidence.iter().zip(&is_related);
            marked.filter(|(_, is_related)| **is_related == wanted).map(|(it, _)| *it).collect()
        };
        Evidence {
            related: select(true),
            unrelated: select(false),
            size: group.problem.logic.rule_count(),
        }
    }

    fn group(&self, evidence: &[Literal]) -> Group {
        let question = Question { literal: self.goal, given: evidence.len() };
        let mut groups = compile::split(self.logic(), &[question], evidence).into_iter();
        groups.find(|group| !group.questions.is_empty()).expect("every question is in a group")
    }
}

impl Conditioned {
    pub(super) fn cases<'a>(&'a self, logic: &'a Logic) -> Cases<'a> {
        let holds = self.holds(logic);
        Cases {
            holds,
            fails: if self.has_evidence { self.diagram.event(logic, 1) } else { !holds },
        }
    }

    /// The worlds in which the goal holds, and the evidence too.
    pub(super) fn holds<'a>(&'a self, logic: &'a Logic) -> Event<'a> {
        self.diagram.event(logic, 0)
    }

    pub(super) fn node_count(&self) -> usize {
        self.diagram.node_count()
    }
}
