//! Small random programs, untidily spaced, that use each name for more than one thing.

use fastrand::Rng;

/// One for each dialect.
pub(crate) const FILE_NAMES: [&str; 2] = ["m.pl", "m.probalog"];

/// `@` is a constant, `#` a probability, and `_` any white space.
const PROBLOG: &[&str] = &[
    "#_::_e(_@_,_@_)_.",
    "#::e(@,@).",
    "#::a(@).",
    "0.3::a(@)_;_0.6::b(@).",
    "p(X,Y)_:-_e(X,_Y).",
    "p(X,Z):-p(X,Y)_,_e(Y,Z).",
    "#::b(X)_:-_e(X,Y),_\\+_a(Y).",
    "b(X):-_(a(X)_;_p(X,X)).",
    "b(X):-e(X,Y),X_@<_Y.",
    "c:-_findall(X,_a(X),_[H_|_T]),H_\\=_@,length(T,N),N_-_1_<_0.",
    "c:-holds(b(@)). holds(G):-call(G).",
    "evidence(a(@),_false).",
    "query(_p(@,Y)).",
    "query(b(X)). % 😀 b",
    "query(c).",
];

const PROBALOG: &[&str] = &[
    "E(_@_,_@_)_::_#_.",
    "E(@,@)::#.",
    "A_(@)::#.",
    "P(x,y)_:-_E(x,_y).",
    "P(x,z):-P(x,y)_,_E(y,z).",
    "B(x):-E(x,y),_~_A(y).",
    "B(x):-P(x,y),x_!=_y.",
    "!_~_A(@).",
    "?_P(@,y).",
    "?B(x). % 😀 B",
    "?A(@).",
];

/// A program in the dialect of one of the [`FILE_NAMES`].
pub(crate) fn random_program(name: &str, random: &mut Rng) -> String {
    let mut lines: Vec<_> = forms(name).iter().map(|form| filled(name, form, random)).collect();
    lines.extend((0..4).map(|_| random_statement(name, random)));
    random.shuffle(&mut lines);
    lines.concat()
}

/// A statement with its line end.
pub(crate) fn random_statement(name: &str, random: &mut Rng) -> String {
    let form = random.choice(forms(name)).unwrap();
    filled(name, form, random)
}

fn forms(name: &str) -> &'static [&'static str] {
    if name == FILE_NAMES[0] { PROBLOG } else { PROBALOG }
}

fn filled(name: &str, form: &str, random: &mut Rng) -> String {
    let constants =
        if name == FILE_NAMES[0] { ["a", "b", "'é'"] } else { ["\"a\"", "\"b\"", "\"é\""] };
    let fill = |(index, character): (usize, char)| match character {
        '@' if !form[index..].starts_with("@<") => random.choice(constants).unwrap().to_owned(),
        '#' => format!("0.{}", random.u8(1..10)),
        '_' => random.choice(["", "", " ", "  ", "\n "]).unwrap().to_owned(),
        _ => character.to_string(),
    };
    form.char_indices().map(fill).collect::<String>() + "\n"
}
