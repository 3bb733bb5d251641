//! The grounder's warnings, in the modeller's words.

use std::collections::BTreeMap;

use problens_engine::ground::{Grounding, NearMiss, TermId, Warning};
use problens_engine::program::Site;
use problens_syntax::{TextRange, TextSize};

use super::grounding::notation;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::phrase::quoted;
use crate::source::{self, Db, FileId, Span};

pub(super) fn diagnostics(db: &dyn Db, root: FileId, grounding: &Grounding) -> Vec<Diagnostic> {
    let wording = Wording { db, root, grounding };
    let (mut found, mut misses) = (Vec::new(), BTreeMap::<Site, Vec<NearMiss>>::new());
    for warning in &grounding.warnings {
        match *warning {
            Warning::FailedDirective(site) => {
                let message = "this directive fails, which stops nothing and changes no answer";
                found.push(Diagnostic::new(Code::FailedDirective, wording.span(site), message));
            }
            Warning::UncertainUtility(site) => {
                let message = "this utility counts in full even where its body fails; give it to an atom that a rule derives from both";
                found.push(Diagnostic::new(Code::UncertainUtility, wording.span(site), message));
            }
            Warning::RepeatedSolution { findall, item, are_items_solutions } => {
                found.push(wording.repeated_solution(findall, item, are_items_solutions));
            }
            Warning::UnmatchedConstant(miss) => misses.entry(miss.call).or_default().push(miss),
        }
    }
    found.extend(misses.values().map(|misses| wording.unmatched_constants(misses)));
    found
}

struct Wording<'a> {
    db: &'a dyn Db,
    root: FileId,
    grounding: &'a Grounding,
}

impl Wording<'_> {
    fn repeated_solution(&self, findall: Site, item: TermId, has_fix: bool) -> Diagnostic {
        const NAME: &str = "findall";
        let (span, item) = (self.span(findall), quoted(self.text(item)));
        let message = format!(
            "this list is counted, but can have {item} several times: once for each proof of the same solution"
        );
        let name = Span { range: TextRange::at(span.range.start(), TextSize::of(NAME)), ..span };
        let fixes = [
            Fix::replace(
                "Change to `all_or_none`, which has each solution once",
                name,
                "all_or_none",
            ),
            Fix::replace("Change to `all`, which also fails if there is none", name, "all"),
        ];
        let has_fix = has_fix && span.text(self.db).starts_with(NAME);
        Diagnostic::new(Code::RepeatedSolution, span, message)
            .with_fixes(fixes.into_iter().filter(|_| has_fix))
    }

    /// One diagnostic for all the near misses of one call.
    fn unmatched_constants(&self, misses: &[NearMiss]) -> Diagnostic {
        let (first, call) = (misses[0], self.span(misses[0].call));
        let [goal, constant, lookalike] =
            [first.goal, first.constant, first.lookalike].map(|it| quoted(self.text(it)));
        let message = format!("{goal} matches nothing, but a fact has {lookalike} for {constant}");
        let mut diagnostic = Diagnostic::new(Code::UnmatchedConstant, call, message);
        for miss in misses {
            let [constant, lookalike] = [miss.constant, miss.lookalike].map(|it| self.text(it));
            let message = format!("this has {}", quoted(&lookalike));
            diagnostic = diagnostic.with_related(self.span(miss.fact), message);
            diagnostic = match miss.source.map(|it| self.span(it)) {
                Some(source)
                    if source.file == call.file && call.range.contains_range(source.range) =>
                {
                    let title = format!("Change to {}", quoted(&lookalike));
                    diagnostic.with_fixes([Fix::replace(title, source, lookalike)])
                }
                Some(source) => {
                    diagnostic.with_related(source, format!("this has {}", quoted(constant)))
                }
                None => diagnostic,
            };
        }
        diagnostic
    }

    fn span(&self, site: Site) -> Span {
        source::span(self.db, self.root, site)
    }

    fn text(&self, term: TermId) -> String {
        self.grounding.display(term, notation(self.db, self.root)).to_string()
    }
}
