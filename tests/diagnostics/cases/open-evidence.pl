0.3::v('BP', low). 0.1::edge(a, a).
evidence(v(BP, low)).
evidence(v(_, high), false).
evidence(v(_Any, high), false).
evidence(edge(X, X), false).
evidence(v(Name, low)) :- edge(Name, _).
