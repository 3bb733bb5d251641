//! Edits: what they must give, and how little they may cost. Chunks are tiny in these tests.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use problens_engine::program::{Site, Statement, Weight};

use super::*;

fn facts(count: usize) -> String {
    (0..count).map(|index| format!("0.5::edge({index}, n{index}).\n")).collect()
}

fn replace(db: &mut Database, file: FileId, old: &str, new: &str) {
    let start = TextSize::new(file.text(db).find(old).unwrap() as u32);
    db.edit(file, TextRange::at(start, TextSize::of(old)), new);
}

/// Every statement with its place, its terms and its weights, whatever block it is in.
fn outline(db: &Database, root: FileId) -> Vec<String> {
    let everything = TextRange::up_to(TextSize::of(root.text(db)));
    let statements = statements_in(db, root, root, everything).map(|placed| {
        let block = &program(db, root).blocks[placed.block as usize];
        let (mut nodes, mut probabilities) = (Vec::new(), Vec::new());
        match *placed.statement {
            Statement::Clause { heads, body } => {
                for head in block.heads(heads) {
                    nodes.push(head.atom);
                    let site = Site { block: placed.block, node: head.atom };
                    let value = match head.weight {
                        Weight::Slot(slot) => weights(db, root).blocks[placed.block as usize]
                            [slot as usize]
                            .to_string(),
                        Weight::Computed(node) => format!("{:?}", block.term(node).shape()),
                        weight => format!("{weight:?}"),
                    };
                    let place = weight_span(db, root, site).map(|it| it.range);
                    probabilities.push((value, place, head.negated, heads.exhaustive));
                }
                nodes.extend(body);
            }
            Statement::Query { goal, .. }
            | Statement::Observation { goal, .. }
            | Statement::Declaration { goal }
            | Statement::Broken { at: goal, .. } => nodes.push(goal),
        }
        let terms: Vec<_> = (nodes.iter().flat_map(|&node| block.term(node).postfix()))
            .map(|term| {
                (term.shape(), span(db, root, Site { block: placed.block, node: term.id }).range)
            })
            .collect();
        format!("{:?} {terms:?} {probabilities:?}", placed.range)
    });
    let diagnostics = crate::checks::diagnostics(db, root).into_iter();
    statements.chain(diagnostics.map(|it| format!("{:?} {}", it.span.range, it.message))).collect()
}

#[test]
fn any_edits_give_what_a_fresh_start_gives() {
    let pieces = "'~\"~/*~*/~%~.~.\n~\n~\r\n~(~)~,~é~ :- ~0.3::~\0~edge(1, n1).\n~query(p(X)).\n~\
                  p(X) :- \\+ q(X), edge(X, _).\n~E(1) :: 0.5.\n~P(x) :- E(x, y).\n~? P(1).\n~";
    let pieces: Vec<_> = pieces.split('~').collect();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (dialect, start) = match seed % 2 {
            0 => (Dialect::Problog, facts(20)),
            _ => (Dialect::Probalog, "E(1) :: 0.5. % c\nP(x) :- E(x).\n".repeat(12)),
        };
        let mut db = Database::default();
        let file = db.open("model", dialect, start);
        for _ in 0..25 {
            let start = TextSize::new(random.u32(..=file.text(&db).len() as u32));
            let length = TextSize::new([0, 0, 1, 5, 90][random.usize(..5)]);
            let inserted =
                pieces[random.usize(..pieces.len())].repeat([1, 1, 1, 9][random.usize(..4)]);
            db.edit(file, TextRange::at(start, length), &inserted);
            let mut fresh = Database::default();
            let same = fresh.open("model", dialect, file.text(&db));
            let (edited, wanted) = (outline(&db, file), outline(&fresh, same));
            let difference = edited.iter().zip(&wanted).find(|(edited, wanted)| edited != wanted);
            assert!(edited == wanted, "{difference:?} in {:?}", file.text(&db));
            if file.text(&db).contains('\0') {
                let mended = file.text(&db).replace('\0', "");
                db.open("model", dialect, mended);
            }
        }
    }
}

#[test]
fn a_row_means_the_same_after_one_with_its_heads() {
    let all_heads = [
        "0.2::f([g(1)]);0::h;0.8::k",
        "1::f(1);0::f(2)",
        "0.5::\\+f",
        "0.5::f(X)",
        "1/3::f",
        "2::f",
    ];
    for heads in all_heads {
        for body in ["c(X)", "0.5::c"] {
            let second_row = |first: &str| {
                let mut db = Database::default();
                let file =
                    db.open("model", Dialect::Problog, format!("{first}:-c(X).\n{heads}:-{body}."));
                let start = TextSize::of(first) + TextSize::of(":-c(X).\n");
                let is_second = |line: &String| {
                    line.split("..").next().unwrap().parse::<u32>().unwrap() >= start.into()
                };
                let lines = outline(&db, file).into_iter().filter(is_second);
                lines.filter(|line| !line.contains("is not defined")).collect::<Vec<_>>()
            };
            assert_ne!(second_row(heads), [""; 0]);
            assert_eq!(second_row(heads), second_row(&heads.replace('f', "z")), "{heads}");
        }
    }
}

#[test]
fn comments_layout_and_probabilities_leave_the_program_equal() {
    let mut db = Database::default();
    let file = db.open("model", Dialect::Problog, facts(50));
    let before = program(&db, file).clone();
    assert!(before.blocks.len() > 10);
    for index in 0..50 {
        let (old, new) = (
            format!("0.5::edge({index}, n{index}).\n"),
            format!("1/4 :: edge({index},n{index}). %\n"),
        );
        replace(&mut db, file, &old, &new);
        assert_eq!(*program(&db, file), before);
    }
    assert!(weights(&db, file).blocks.iter().all(|block| block.iter().all(|&it| it == 0.25)));
}

#[test]
fn an_edit_lowers_only_its_chunk() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let mut db = Database::with_event_log(move |event| {
        let event = format!("{:?}", event.kind);
        counter.fetch_add(
            usize::from(event.contains("WillExecute") && event.contains("lowered")),
            Ordering::Relaxed,
        );
    });
    let file = db.open("model", Dialect::Problog, facts(200));
    program(&db, file);
    assert!(runs.swap(0, Ordering::Relaxed) > 50);
    replace(&mut db, file, "n100", "other");
    program(&db, file);
    assert_eq!(runs.swap(0, Ordering::Relaxed), 1);
    db.open("model", Dialect::Problog, facts(200));
    program(&db, file);
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[test]
fn a_buffer_wins_over_the_disk_until_it_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part.pl");
    let mut db = Database::default();
    let root = db.open(folder.path().join("main.pl"), Dialect::Problog, ":- consult(part).");
    let probabilities = |db: &Database| weights(db, root).blocks.concat();
    assert!(probabilities(&db).is_empty());

    std::fs::write(&path, "0.1::a.").unwrap();
    let part = db.known_file(&path).unwrap();
    assert!(db.reload(part) && !db.reload(part));
    assert_eq!(probabilities(&db), [0.1]);

    let buffer = db.open(&path, Dialect::Problog, "0.2::a.");
    std::fs::write(&path, "0.3::a.").unwrap();
    assert!(!db.reload(part));
    assert_eq!(probabilities(&db), [0.2]);

    db.close(buffer);
    assert_eq!(probabilities(&db), [0.3]);
}

#[test]
fn the_goal_at_a_cursor_is_the_innermost() {
    let text = facts(9) + "0.5::p(f(X)) :- \\+ q(X), findall(Y, r(Y), _).\nevidence(\\+s).\nbad(";
    let mut db = Database::default();
    let file = db.open("model", Dialect::Problog, &*text);
    let at = |word: &str| {
        let found = atom_at(&db, file, file, TextSize::new(text.find(word).unwrap() as u32))?;
        Some((span(&db, file, found.site).text(&db), found.role, line(&db, file, found.site)))
    };
    assert_eq!(at("n7"), Some(("edge(7, n7)", Role::Fact, 8)));
    assert_eq!(at("f(X)"), Some(("p(f(X))", Role::Head, 10)));
    assert_eq!(at("q(X)"), Some(("q(X)", Role::Body, 10)));
    assert_eq!(at("Y), _"), Some(("r(Y)", Role::Body, 10)));
    assert_eq!(at("s)"), Some(("s", Role::Observation, 11)));
    assert_eq!(at("bad"), None);
}
