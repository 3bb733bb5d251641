% Each of these resembles a mistake, and is none.
:- use_module(library(apply)).
:- table pair/1.
0.5::coin(Toss).
n(1). n(2).
pair(Key-1) :- n(Key).
derivative(X+1, X, 1) :- atom(X).
simple(X+0, Y) :- simple(X, Y).
simple(x, x).
partition(small, large, 1, 2).
none :- \+ coin(_), findall(X, n(X), _), partition(small, large, _, _).
unmarked(X) :- \+ coin(X), n(X).
size([], 0).
size([_|Rest], N+1) :- size(Rest, N).
long(List) :- size(List, Size), Size > 2.
query(unmarked(1)).
query(derivative(x+1, x, D)).
query(pair(_)).
