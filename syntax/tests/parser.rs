//! The shape of trees, and the laws that hold for any text.

mod laws;

use expect_test::expect;
use problens_syntax::Dialect::{self, Probalog, Problog};
use problens_syntax::{Element, MAX_DEPTH, parse};

/// Each statement on a line, with each node as `Kind[...]`.
fn trees(dialect: Dialect, text: &str) -> String {
    fn shape(element: Element<'_>) -> String {
        if !element.text().is_empty() {
            return element.text().to_owned();
        }
        let children: Vec<_> = element.children().map(shape).collect();
        format!("{:?}[{}]", element.kind(), children.join(" "))
    }
    laws::check(dialect, text);
    let tree = parse(dialect, text);
    let line = |it: Element<'_>| it.children().map(shape).collect::<Vec<_>>().join(" ") + "\n";
    tree.statements()
        .map(|it| format!("{}{}", if it.is_broken() { "broken: " } else { "" }, line(it.element())))
        .collect()
}

#[test]
fn a_statement_is_read_alike_after_one_that_starts_alike() {
    let starts =
        ["0.2::a(1); 0.8::a(2)", "0.5::a", "1 + (a", "1", "0.5::a(1) <- b", "1 --> x", "0.5::"];
    let ends = [" :- b(1), c.", ":- b.", " :- .", " :- b :- c.", " :- b).", "."];
    for start in starts {
        for (first, second) in ends.iter().flat_map(|it| ends.map(|other| (it, other))) {
            let (first, second) =
                (format!("{start}{first}\nend(1).\n"), format!("{start}{second}\n"));
            let apart = trees(Problog, &first) + &trees(Problog, &second);
            assert_eq!(trees(Problog, &(first + &second)), apart);
        }
    }
}

#[test]
fn reads_probalog() {
    let text = r#"#lang probalog
        Edge("a\", -1) :: 0.5. Rain().
        Far(x) :- Edge(x, _), ~Near(x), x <= 1e3.  % comment
        ! ~Rain(). ? Far(y)."#;
    expect![[r#"
        Weighted[Compound[Edge ( "a\" , -1 )] :: 0.5] .
        Compound[Rain ( )] .
        Rule[Compound[Far ( x )] :- Conjunction[Compound[Edge ( x , _ )] , Prefix[~ Compound[Near ( x )]] , Infix[x <= 1e3]]] .
        Observation[! Prefix[~ Compound[Rain ( )]]] .
        Query[? Compound[Far ( y )]] .
    "#]].assert_eq(&trees(Probalog, text));
}

#[test]
fn reads_problog() {
    let text = r#"1/3::a; 0.2~\+b <- c, (d; e -> f), not g.
        :- dynamic p/1, q/2.
        s(K, sum<V>) :- v([K, 'it\'s' | T], "x", .5, 0x1F), compare(<, K, V), !.
        ?::go. t(_)::天. /* comment */"#;
    expect![[r#"
        Rule[Disjunction[Weighted[Infix[1 / 3] :: a] ; Weighted[0.2 ~ Prefix[\+ b]]] <- Conjunction[c , Parenthesized[( Disjunction[d ; Infix[e -> f]] )] , Prefix[not g]]] .
        Directive[:- Prefix[dynamic Conjunction[Infix[p / 1] , Infix[q / 2]]]] .
        Rule[Compound[s ( K , Aggregate[sum < V >] )] :- Conjunction[Compound[v ( List[[ K , 'it\'s' | T ]] , "x" , .5 , 0x1F )] , Compound[compare ( < , K , V )] , !]] .
        Weighted[? :: go] .
        Weighted[Compound[t ( _ )] :: 天] .
    "#]].assert_eq(&trees(Problog, text));
}

#[test]
fn follows_problogs_priorities() {
    let text = "X is 1-2-3*4. X is 2^3*2. X is -2^2. X is -2**2. X is 2** -1. a:- \\+ \\+b=c.";
    expect![[r#"
        Infix[X is Infix[Infix[1 - 2] - Infix[3 * 4]]] .
        Infix[X is Infix[2 ^ Infix[3 * 2]]] .
        Infix[X is Infix[Prefix[- 2] ^ 2]] .
        Infix[X is Prefix[- Infix[2 ** 2]]] .
        Infix[X is Infix[2 ** Prefix[- 1]]] .
        Rule[a :- Prefix[\+ Prefix[\+ Infix[b = c]]]] .
    "#]]
    .assert_eq(&trees(Problog, text));
}

#[test]
fn an_unfinished_statement_leaves_the_next_one_whole() {
    let text = "a(1)\n0.5::b.\nc :- d(X,\ne :- f.\ng('x, y).\n0.1::h.\ni :- j,\n  k(,\n  l.\nm.";
    expect![[r#"
        broken: Compound[a ( 1 )]
        Weighted[0.5 :: b] .
        broken: Rule[c :- Compound[d ( X ,]]
        Rule[e :- f] .
        broken: Compound[g (] Skipped['x, y).]
        Weighted[0.1 :: h] .
        broken: Rule[i :- Conjunction[j , Compound[k (]]] Skipped[, l .]
        m .
    "#]]
    .assert_eq(&trees(Problog, text));
    let text = "A(x) :- B(x),\n? A(1).\nC(\"a\n! C(2).\nD() :: \nE() :: 0.5.";
    expect![[r#"
        broken: Rule[Compound[A ( x )] :- Conjunction[Compound[B ( x )] ,]]
        Query[? Compound[A ( 1 )]] .
        broken: Compound[C (] Skipped["a]
        Observation[! Compound[C ( 2 )]] .
        broken: Weighted[Compound[D ( )] ::]
        Weighted[Compound[E ( )] :: 0.5] .
    "#]]
    .assert_eq(&trees(Probalog, text));
}

#[test]
fn what_may_be_the_rest_of_a_rule_is_not_taken_for_a_fact() {
    expect![[r#"
        broken: Rule[a :- b]
        broken: c .
        d .
        broken: e
        f .
    "#]]
    .assert_eq(&trees(Problog, "a :- b\nc.\nd.\ne\nf."));
}

#[test]
fn a_quote_spans_lines_only_within_a_statement() {
    expect![[r#"
        Compound[a ( 'x
        y' )] .
        broken: Compound[b (] Skipped['x).]
        Weighted[0.5 :: Compound[c ( 'y' )]] .
    "#]]
    .assert_eq(&trees(Problog, "a('x\ny').\nb('x).\n0.5::c('y')."));
}

#[test]
fn a_quote_may_hold_several_sentences_and_is_never_cut() {
    let text = "a(\"One (or so).\nTwo.\nThree\").\nb.\nc.";
    assert_eq!(parse(Problog, text).errors(), []);
    for offset in 1..text.find('b').unwrap() {
        assert_eq!(problens_syntax::next_cut(Problog, text, offset), text.find('b').unwrap());
    }
    // Typing the closing quote further down would change what these lines are.
    let open = "a(\"One.\nTwo.\nThree.\n";
    assert_eq!(problens_syntax::next_cut(Problog, open, 1), open.len());
}

#[test]
fn long_lists_and_bodies_are_flat() {
    let text = format!("p([{}0]) :- {}b.", "0,".repeat(50_000), "a,".repeat(20_000));
    assert_eq!(parse(Problog, &text).errors(), []);
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| format!("p({}x{}).", "f(".repeat(depth), ")".repeat(depth));
    assert_eq!(parse(Problog, &nested(MAX_DEPTH - 1)).errors(), []);
    let (chain, signs) = ("1+".repeat(100_000), "\\+".repeat(100_000));
    for text in [nested(100_000), format!("p({chain}1)."), format!("p :- {signs}q.")] {
        let tree = parse(Problog, &text);
        let messages: Vec<_> = tree.errors().iter().map(|error| &error.message).collect();
        assert_eq!(messages, ["terms may nest at most 1000 deep"]);
        assert_eq!(tree.syntax().to_string(), text);
    }
}

#[test]
fn any_text_obeys_the_laws() {
    let pieces: Vec<_> =
        "a~P~x~_~é~1~0.5~-~(~)~[~]~|~,~;~.~. ~.\n~.\n~\n~\r\n~ ~  ~:-~::~?~!~\\+~<~=..~\
                          '~\"~\\~%~/*~*/~#lang ~\u{feff}~p(a)~P(x)~query"
            .split('~')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String =
            (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        laws::check(Probalog, &text);
        laws::check(Problog, &text);
    }
}
