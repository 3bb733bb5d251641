//! Names and places for the parts of a ground program.

use problens_engine::ground::{Grounding, Notation, TermId};
use problens_engine::logic::{Atom, Literal, Outcome, Subject};
use problens_engine::program::{NodeId, Program, Site, Statement, Weight};
use problens_engine::real::Probability;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::Fact;
use super::place::SourcePlace;
use crate::inference::{self, Grounder};
use crate::number;
use crate::phrase::abridge;
use crate::source::{self, Db, Span};

/// A term may be a list of a million items, and stand in every line of a proof.
const LONGEST_TERM: usize = 2000;
const LONGEST_BINDING: usize = 200;

/// Spells a place for a front end, if that wants more than a file and a line.
type Locate<'a> = &'a dyn Fn(Span) -> Option<serde_json::Value>;

/// Puts one grounding into words for one reader.
#[derive(Clone, Copy)]
pub(crate) struct Namer<'a> {
    pub(super) grounder: Grounder<'a>,
    pub(super) grounding: &'a Grounding,
    pub(super) program: &'a Program,
    pub(super) notation: Notation,
    pub(super) digits: usize,
    pub(super) locate: Locate<'a>,
}

impl<'a> Namer<'a> {
    pub(crate) fn new(
        grounder: Grounder<'a>,
        grounding: &'a Grounding,
        digits: usize,
        locate: Locate<'a>,
    ) -> Self {
        let Grounder { db, root, .. } = grounder;
        let (program, notation) = (source::program(db, root), inference::notation(db, root));
        Self { grounder, grounding, program, notation, digits, locate }
    }

    pub(super) fn term(&self, term: TermId) -> String {
        abridge(self.grounding.display(term, self.notation), LONGEST_TERM)
    }

    /// A term however long it is.
    pub(super) fn whole(&self, term: TermId) -> String {
        self.grounding.display(term, self.notation).to_string()
    }

    pub(super) fn probability(&self, probability: Probability) -> String {
        number::probability(probability, self.digits)
    }

    pub(super) fn is_library(&self, site: Site) -> bool {
        self.program.blocks[site.block as usize].is_library
    }

    /// `None` in a library's code.
    pub(super) fn place(&self, site: Site) -> Option<SourcePlace> {
        let Grounder { db, root, .. } = self.grounder;
        (!self.is_library(site)).then(|| self.place_of(source::span(db, root, site)))
    }

    pub(super) fn place_of(&self, span: Span) -> SourcePlace {
        let Grounder { db, root, .. } = self.grounder;
        SourcePlace {
            file: span.file.path(db).to_string_lossy().into_owned(),
            line: source::line_index(db, span.file).line_col(span.range.start()).line + 1,
            location: (self.locate)(span),
            span,
            file_name: (span.file != root).then(|| span.file.name(db)),
        }
    }

    pub(crate) fn fact(&self, outcome: Outcome, holds: bool) -> Fact {
        let site = self.grounding.origin(outcome).head;
        let head = self.program.term(site);
        let mut bindings = self.grounding.choice_bindings(outcome);
        bindings.retain(|(name, _)| *name == "_" || head.variables().all(|it| it != *name));
        let binding = |(name, value): &(&str, TermId)| {
            let value = self.grounding.display(*value, self.notation);
            format!("{name} = {}", abridge(value, LONGEST_BINDING))
        };
        let bindings: Vec<_> = bindings.iter().map(binding).collect();
        Fact {
            atom: self.head(outcome),
            is_plain: bindings.is_empty() || self.is_told_apart_by_weight_alone(outcome),
            bindings: (!bindings.is_empty()).then(|| bindings.join(", ")),
            rule: self.is_rule(site),
            holds,
            place: self.place(site),
        }
    }

    /// As in `P::up(A, B) :- link(A, B, P)`, the usual way to read a table.
    fn is_told_apart_by_weight_alone(&self, outcome: Outcome) -> bool {
        let head = self.grounding.origin(outcome).head;
        let Some(&node) = self.heads().computed.get(&head) else {
            return false;
        };
        let (atom, weight) = (self.program.term(head), self.program.term(Site { node, ..head }));
        let is_shown =
            |name| name != "_" && atom.variables().chain(weight.variables()).any(|it| it == name);
        self.grounding.choice_bindings(outcome).iter().all(|(name, _)| is_shown(*name))
    }

    fn head(&self, outcome: Outcome) -> String {
        let origin = self.grounding.origin(outcome);
        let atom = self.term(origin.atom);
        if origin.negated { self.negation(&atom) } else { atom }
    }

    fn heads(&self) -> &SpecialHeads {
        let Grounder { db, root, .. } = self.grounder;
        heads(db, db.input(root))
    }

    /// A goal of a ground rule, in the dialect's words.
    pub(super) fn literal(&self, literal: Literal) -> String {
        self.nested_literal(literal, 3)
    }

    fn nested_literal(&self, literal: Literal, levels: usize) -> String {
        let text = match literal.subject() {
            Subject::True => "true".to_owned(),
            Subject::Outcome(outcome) => self.head(outcome),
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
        let is_negated = self.heads().negated.contains(&site);
        (is_negated && self.grounding.atom_term(helper).is_none()).then_some(site)
    }

    fn negation(&self, text: &str) -> String {
        format!("{}{text}", if self.notation == Notation::Datalog { "~" } else { "\\+" })
    }

    /// Whether the clause with this head has a body.
    pub(super) fn is_rule(&self, head: Site) -> bool {
        self.heads().of_rules.contains(&head)
    }
}

/// The heads that are not plain facts.
#[derive(Default, PartialEq)]
struct SpecialHeads {
    of_rules: FxHashSet<Site>,
    negated: FxHashSet<Site>,
    /// With the expression of the weight.
    computed: FxHashMap<Site, NodeId>,
}

#[salsa::tracked]
fn heads(db: &dyn Db, input: source::FileInput) -> SpecialHeads {
    let program = source::program(db, input.id(db));
    let mut found =
        SpecialHeads { negated: program.negated_heads().collect(), ..SpecialHeads::default() };
    for (index, block) in (0..).zip(&program.blocks) {
        for statement in block.statements() {
            let Statement::Clause { heads, body } = *statement else { continue };
            for head in block.heads(heads) {
                let site = Site { block: index, node: head.atom };
                found.of_rules.extend(body.map(|_| site));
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
