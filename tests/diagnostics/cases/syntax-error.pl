0.5::rain
0.3::wind.
wet :- rain
    wind.
cold :- wind,
dry :- \+ wet.
low(X) :- X <= 3.
other(X) :- X != 3.
below(X) :- X<-1.
Edge(a, b).
edge (a, b).
calm().
edge(a, b.
edge(a, ).
name('it''s').
name("open).
either(a; b).
power(X) :- X is 2*3^2.
a.b.
set({a}).
/* open
