//! Names and places for the parts of a ground program.

use std::sync::Arc;

use problens_engine::ground::{Chance, Grounding, Notation, Origin, TermId};
use problens_engine::logic::{Atom, Literal, Outcome, OutcomeWeights, Rule, Subject};
use problens_engine::program::{NodeId, Program, Site, Statement, Weight};
use problens_engine::real::{Probability, Real};
use problens_engine::solver::Solver;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::Fact;
use super::place::SourcePlace;
use super::rows::{CoinRow, CoinRows, WeightCell};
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
    pub(super) weights: &'a OutcomeWeights,
    pub(super) program: &'a Program,
    pub(super) notation: Notation,
    pub(super) digits: usize,
    pub(super) locate: Locate<'a>,
    pub(super) rows: Option<&'a CoinRows>,
}

impl<'a> Namer<'a> {
    pub(crate) fn new(
        grounder: Grounder<'a>,
        solver: &'a Solver,
        digits: usize,
        locate: Locate<'a>,
    ) -> Self {
        let Grounder { db, root, .. } = grounder;
        let (program, notation) = (source::program(db, root), inference::notation(db, root));
        let (grounding, weights) = (solver.grounding(), solver.weights());
        Self { grounder, grounding, weights, program, notation, digits, locate, rows: None }
    }

    /// Names a coin that stands for a row by that row.
    pub(crate) fn with_rows(self, rows: &'a CoinRows) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// The same for another grounding of the program.
    pub(super) fn of(self, solver: &'a Solver) -> Self {
        Self { grounding: solver.grounding(), weights: solver.weights(), rows: None, ..self }
    }

    /// The rows of its coins, from a grounding as written, which may be its own.
    pub(crate) fn rows_in(self, written: &Arc<Grounding>) -> CoinRows {
        let rows = CoinRows::of(self.grounder, written);
        if std::ptr::eq(&**written, self.grounding) || rows.rows.is_empty() && rows.cells.is_empty()
        {
            return rows;
        }
        let key = |namer: Namer, coin| (namer.grounding.origin(coin).head, namer.full_name(coin));
        let coins = (0..self.grounding.logic.outcome_count() as u32).map(Outcome);
        let own: FxHashMap<_, _> = coins.map(|it| (key(self, it), it)).collect();
        let written = self.grounder.solver(written.clone());
        rows.renumbered(|coin| own.get(&key(self.of(&written), coin)).copied())
    }

    pub(super) fn row(&self, coin: Outcome) -> Option<CoinRow> {
        self.rows?.rows.get(&coin).copied()
    }

    pub(super) fn cell(&self, coin: Outcome) -> Option<WeightCell> {
        self.rows?.cells.get(&coin).copied()
    }

    /// Where a coin is written: its row, or else its head.
    pub(super) fn site(&self, coin: Outcome) -> Site {
        self.row(coin).map_or(self.grounding.origin(coin).head, |it| it.site)
    }

    /// Where a ground rule is written: the row of its coin, or else its head.
    pub(super) fn rule_site(&self, rule: Rule) -> Option<Site> {
        let coin = self.grounding.logic.body(rule).iter().find_map(|it| it.outcome());
        let row = coin.and_then(|it| self.row(it));
        row.map_or(self.grounding.rule_site(rule), |it| Some(it.site))
    }

    /// The helper that a goal denies, unless that stands for negated heads.
    pub(super) fn denied_helper(&self, goal: Literal) -> Option<Atom> {
        let atom =
            goal.atom().filter(|it| goal.is_negated() && self.grounding.atom_term(*it).is_none());
        atom.filter(|it| self.inhibiting_head(*it).is_none())
    }

    /// A coin's weight as it is written or computed.
    pub(super) fn weight(&self, coin: Outcome) -> Real {
        let Grounder { db, root, .. } = self.grounder;
        match self.grounding.origin(coin) {
            Origin { weight: Chance::Computed(weight), .. } => weight,
            origin => origin.probability(source::weights(db, root)).into(),
        }
    }

    pub(super) fn computes_weight(&self, head: Site) -> bool {
        self.heads().computed.contains_key(&head)
    }

    pub(super) fn ratio(&self, ratio: Real) -> String {
        number::real(ratio, self.digits)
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

    pub(crate) fn fact(&self, coin: Outcome, holds: bool) -> Fact {
        let (head, row, weight) =
            (self.grounding.origin(coin).head, self.row(coin), self.weight(coin));
        let (bindings, expression) = (self.bindings(coin), self.heads().computed.get(&head));
        let is_weight = |name: &str| {
            let mut variables =
                expression.map(|&node| self.program.term(Site { node, ..head }).variables());
            variables.as_mut().is_some_and(|all| all.any(|it| it == name && it != "_"))
        };
        let needed: Vec<_> = match row {
            Some(CoinRow { is_fact: true, .. }) => Vec::new(),
            // The row tells it apart, so only names are worth repeating.
            Some(_) => {
                bindings.iter().filter(|it| it.0 != "_" && it.1.parse::<f64>().is_err()).collect()
            }
            None if bindings.iter().all(|it| is_weight(it.0)) => Vec::new(),
            None => bindings.iter().collect(),
        };
        Fact {
            atom: self.head(coin),
            bindings_text: joined(needed),
            bindings: joined(&bindings),
            weight: weight.to_f64(),
            weight_text: self
                .probability(self.weights.probability(&self.grounding.logic, &[coin.into()])),
            computed: expression.is_some(),
            rule: self.is_rule(head) && !row.is_some_and(|it| it.is_fact),
            holds,
            place: self.place(self.site(coin)),
        }
    }

    /// The head of a coin with all that tells it from other instances of its rule.
    pub(super) fn full_name(&self, coin: Outcome) -> String {
        let head = self.head(coin);
        joined(&self.bindings(coin)).map(|it| format!("{head} [{it}]")).unwrap_or(head)
    }

    /// The variables of a coin's rule that are not in its head, with their values.
    fn bindings(&self, coin: Outcome) -> Vec<(&'a str, String)> {
        let head = self.program.term(self.grounding.origin(coin).head);
        let bindings = self.grounding.choice_bindings(coin).into_iter();
        let hidden = bindings.filter(|(variable, name, _)| match *name {
            "_" => head.postfix().all(|it| it.id != variable.id),
            name => head.variables().all(|it| it != name),
        });
        let shown = |value| abridge(self.grounding.display(value, self.notation), LONGEST_BINDING);
        hidden.map(|(_, name, value)| (name, shown(value))).collect()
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

/// `X = a, Y = b`, unless there are none.
fn joined<'a>(bindings: impl IntoIterator<Item = &'a (&'a str, String)>) -> Option<String> {
    let all: Vec<_> =
        bindings.into_iter().map(|(name, value)| format!("{name} = {value}")).collect();
    (!all.is_empty()).then(|| all.join(", "))
}

fn start_of(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const MOST: usize = 4;
    let more = (items.len() > MOST).then(|| "…".to_owned());
    items.take(MOST).chain(more).collect::<Vec<_>>().join(separator)
}
