//! Names and places for the parts of a ground program.

use problens_engine::ground::{Grounding, Notation, TermId};
use problens_engine::logic::{Atom, Literal, Outcome, Subject};
use problens_engine::program::{NodeId, Program, Site, Statement, Weight};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::Fact;
use crate::inference;
use crate::source::{self, Db, File, Span};

#[derive(Clone, Copy)]
pub(super) struct Namer<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: File,
    pub(super) grounding: &'a Grounding,
    pub(super) program: &'a Program,
    notation: Notation,
}

/// The same in every grounding of one program, and different for each of its outcomes.
pub(super) type OutcomeKey = (Site, String, Option<String>);

impl<'a> Namer<'a> {
    pub(super) fn new(db: &'a dyn Db, root: File, grounding: &'a Grounding) -> Self {
        let (program, notation) = (source::program(db, root), inference::notation(db, root));
        Self { db, root, grounding, program, notation }
    }

    pub(super) fn term(&self, term: TermId) -> String {
        self.grounding.display(term, self.notation).to_string()
    }

    pub(super) fn is_library(&self, site: Site) -> bool {
        self.program.blocks[site.block as usize].is_library
    }

    pub(super) fn place(&self, site: Site) -> Option<Span> {
        (!self.is_library(site)).then(|| source::span(self.db, self.root, site))
    }

    pub(super) fn fact(&self, outcome: Outcome, holds: bool) -> Fact {
        let (site, atom, bindings) = self.key(outcome);
        let is_plain = bindings.is_none() || self.is_told_apart_by_weight_alone(outcome);
        let (is_rule, place) = (self.is_rule(site), self.place(site));
        Fact { atom, bindings, is_plain, is_rule, holds, place }
    }

    /// As in `P::up(A, B) :- link(A, B, P)`, the usual way to read a table.
    fn is_told_apart_by_weight_alone(&self, outcome: Outcome) -> bool {
        let head = self.grounding.origin(outcome).head;
        let Some(&node) = heads(self.db, self.db.input(self.root)).computed.get(&head) else {
            return false;
        };
        let (atom, weight) = (self.program.term(head), self.program.term(Site { node, ..head }));
        let is_shown =
            |name| name != "_" && atom.variables().chain(weight.variables()).any(|it| it == name);
        self.grounding.choice_bindings(outcome).iter().all(|(name, _)| is_shown(*name))
    }

    pub(super) fn key(&self, outcome: Outcome) -> OutcomeKey {
        let origin = self.grounding.origin(outcome);
        let head = self.program.term(origin.head);
        let mut bindings = self.grounding.choice_bindings(outcome);
        bindings.retain(|(name, _)| *name == "_" || head.variables().all(|it| it != *name));
        let binding = |(name, value): &(&str, TermId)| format!("{name} = {}", self.term(*value));
        let bindings: Vec<_> = bindings.iter().map(binding).collect();
        let atom = self.term(origin.atom);
        let atom = if origin.negated { self.negation(&atom) } else { atom };
        (origin.head, atom, (!bindings.is_empty()).then(|| bindings.join(", ")))
    }

    /// A goal of a ground rule, in the dialect's words.
    pub(super) fn literal(&self, literal: Literal) -> String {
        self.nested_literal(literal, 3)
    }

    fn nested_literal(&self, literal: Literal, levels: usize) -> String {
        let text = match literal.subject() {
            Subject::True => "true".to_owned(),
            Subject::Outcome(outcome) => self.key(outcome).1,
            Subject::Atom(atom) => match self.grounding.atom_term(atom) {
                Some(term) => self.term(term),
                None if self.inhibiting_head(atom).is_some() => {
                    let sign = if literal.is_negated() { "no " } else { "" };
                    return format!("{sign}inhibition by {}", self.helper(atom, levels));
                }
                None => self.helper(atom, levels),
            },
        };
        if literal.is_negated() { self.negation(&text) } else { text }
    }

    /// An atom that has no name, as the start of its rules' bodies.
    fn helper(&self, atom: Atom, levels: usize) -> String {
        let logic = &self.grounding.logic;
        let Some(levels) = levels.checked_sub(1) else { return "…".to_owned() };
        let body = |rule| {
            let all = logic.body(rule);
            // A rule's coin says nothing that its other goals do not.
            let goals: Vec<_> =
                all.iter().filter(|it| all.len() == 1 || it.atom().is_some()).collect();
            let goal = |it: &Literal| self.nested_literal(*it, levels);
            if goals.is_empty() {
                "true".to_owned()
            } else {
                start_of(goals.into_iter().map(goal), ", ")
            }
        };
        let bodies = start_of(logic.rules(atom).map(body), "; ");
        let goals = logic.bodies(atom).iter().filter(|it| it.atom().is_some()).count();
        if goals <= 1 && logic.rules(atom).len() == 1 { bodies } else { format!("({bodies})") }
    }

    /// The first negated head of a helper that stands for those that inhibit an atom.
    pub(super) fn inhibiting_head(&self, helper: Atom) -> Option<Site> {
        let site = self.grounding.rule_site(self.grounding.logic.rules(helper).next()?)?;
        let is_negated = heads(self.db, self.db.input(self.root)).negated.contains(&site);
        (is_negated && self.grounding.atom_term(helper).is_none()).then_some(site)
    }

    fn negation(&self, text: &str) -> String {
        format!("{}{text}", if self.notation == Notation::Datalog { "~" } else { "\\+" })
    }

    /// Whether the clause with this head has a body.
    pub(super) fn is_rule(&self, head: Site) -> bool {
        heads(self.db, self.db.input(self.root)).of_rules.contains(&head)
    }
}

/// The heads that are not plain facts.
#[derive(Default, PartialEq)]
struct Heads {
    of_rules: FxHashSet<Site>,
    negated: FxHashSet<Site>,
    /// With the expression of the weight.
    computed: FxHashMap<Site, NodeId>,
}

#[salsa::tracked]
fn heads(db: &dyn Db, input: source::FileInput) -> Heads {
    let root = input.id(db);
    let mut found = Heads::default();
    for (index, block) in (0..).zip(&source::program(db, root).blocks) {
        for statement in block.statements() {
            let Statement::Clause { heads, body } = *statement else { continue };
            for head in block.heads(heads) {
                let site = Site { block: index, node: head.atom };
                found.of_rules.extend(body.map(|_| site));
                found.negated.extend(head.negated.then_some(site));
                if let Weight::Computed(weight) = head.weight {
                    found.computed.insert(site, weight);
                }
            }
        }
    }
    found
}

fn start_of(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const MOST: usize = 4;
    let more = (items.len() > MOST).then(|| "…".to_owned());
    items.take(MOST).chain(more).collect::<Vec<_>>().join(separator)
}

/// The outcome that a literal is about, if it is about one.
pub(super) fn outcome_of(literal: Literal) -> Option<Outcome> {
    match literal.subject() {
        Subject::Outcome(outcome) => Some(outcome),
        _ => None,
    }
}

pub(super) fn line(db: &dyn Db, span: Span) -> u32 {
    source::line_index(db, span.file).line_col(span.range.start()).line + 1
}

impl Fact {
    /// The atom, with what tells it from other instances of its rule.
    pub(super) fn name(&self) -> String {
        match &self.bindings {
            Some(bindings) => format!("{} [{bindings}]", self.atom),
            None => self.atom.clone(),
        }
    }
}
