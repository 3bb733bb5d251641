%%% Cycles take the least fixpoint
0.4::a.
0.5::a :- b.
0.5::b :- a.
c :- c.
query(a). query(b). query(c).
%> a: 0.4
%> b: 0.2
%> c: 0

%%% Negation may recur if no ground atom depends on itself
even(0).
even(N) :- N > 0, M is N - 1, \+ even(M).
query(even(6)). query(even(7)).
%> even(6): 1
%> even(7): 0

%%% A negation inside an open call, with no ground cycle
0.5::move(1, 2). 0.5::move(2, 3).
wins(X) :- move(X, Y), \+ beaten(Y).
beaten(Y) :- wins(Z), Z = Y.
query(wins(_)).
%> wins(1): 0.25
%> wins(2): 0.5

%%% An unbound negation means no instance, and goals nest
0.5::p(1). 0.5::p(2).
none :- \+ p(_).
not_both :- \+ (p(1), p(2)).
some :- not(not((p(1) ; p(2)))).
query(none). query(not_both). query(some).
%> none: 0.25
%> not_both: 0.75
%> some: 0.75

%%% A doubling closure whose steps are facts of the same predicate
0.5::near(a, b). 0.5::near(b, c). 0.5::near(a, c).
near(X, Z) :- near(X, Y), near(Y, Z).
query(near(a, c)). query(near(_, c)).
%> near(a,c): 0.625
%> near(b,c): 0.5

%%% A symmetric and transitive closure
0.5::wire(a, b). 0.5::wire(c, b).
joined(X, Y) :- wire(X, Y).
joined(X, Y) :- joined(Y, X).
joined(X, Z) :- joined(X, Y), joined(Y, Z).
query(joined(a, _)).
%> joined(a,a): 0.5
%> joined(a,b): 0.5
%> joined(a,c): 0.25

%%% A small cycle is exact however many coins it has
item(1). item(2). item(3). item(4). item(5).
0.1::like(X,Y) :- item(X), item(Y), X < Y.    like(X,Y) :- like(Y,X).
0.05::r(X,Y) :- item(X), item(Y), X < Y.      r(X,Y) :- r(Y,X).
0.5::r(X,Y) :- r(X,Z), like(Y,Z), X \= Y.     query(r(1,2)).
%> r(1,2): 0.0682747477635
