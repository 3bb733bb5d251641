0.4::windy.
likes(ann, tea).
kite :- wndy.
happy(X) :- likes(X).
listed(X) :- member(X, [1, 2]).
counted(N) :- findall(X, betwen(1, 3, X), L), length(L, N).
:- dynamic recalled/1.
discard(X) :- recalled(X).
