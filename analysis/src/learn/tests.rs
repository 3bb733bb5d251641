//! A fit that is cut short. Steps are counted here, since a timeout would end it anywhere.

use problens_engine::budget::Budget;
use problens_engine::ground::{Index, Tuning, Unfitted};

use super::{LearnOptions, Model};
use crate::diagnostic::Code;
use crate::source::{self, Database, Dialect, MemoryFiles, Span, TextRange, TextSize};

#[test]
fn a_fit_that_has_not_converged_looks_different_and_answers_no_query() {
    let (mut db, text) = (Database::new(MemoryFiles::default()), "t(0.5)::a. 0.5::b. c :- a; b.");
    let root = db.open("m.pl", Dialect::Problog, text);
    let data = "evidence(c).\n---\n".repeat(4) + "evidence(c, false).";
    let examples = db.open("d.examples", Dialect::Problog, data);
    let index = Index::new(source::program(&db, root), &|| ()).into();
    let model = Model { db: &db, root, index: &index, compiler: &Default::default() };
    let within = |steps| {
        let budget = Budget::untimed().turn(steps);
        model.learn(&[examples], LearnOptions::default(), &budget, &mut |_| ())
    };
    let whole = Span { file: root, range: TextRange::up_to(TextSize::of(text)) };

    let finished = within(u64::MAX);
    assert_eq!(finished.labels(&db, root, 4).next().unwrap().1, "= 0.6");
    assert!(finished.writing(&db, whole).is_some());

    let cut = (1..).map(|it| within(20 * it)).find(|it| it.fit.is_some()).unwrap();
    let label = cut.labels(&db, root, 4).next().unwrap().1;
    assert!(label.starts_with("≈ 0.") && label.ends_with(" (not converged)"), "{label}");
    let head = cut.fit.as_ref().unwrap().clauses[0].heads[0];
    assert_eq!(cut.tuning(head, &[]), Tuning::Unfitted(Unfitted::Unfinished));
    assert_eq!(cut.diagnostics(&db, root)[0].code, Code::LimitExceeded);
    assert!(cut.writing(&db, whole).is_none());
}
