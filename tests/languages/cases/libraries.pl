%%% Searching and joining lists
:- use_module(library(lists)).
a(X, I, J) :- nth0(I, [p, q], X), nth1(J, [p, q], X), nth1(J, [p, q], X).
b(X, Y) :- append(X, Y, [1]).
c(X, R) :- select(X, [1, 2], R).
d(X, L, Z) :- memberchk(X, [7, 8]), append([[1], [], [2]], L), last(L, Z).
query(a(_, _, _)). query(b(_, _)). query(c(_, _)). query(d(_, _, _)).
%> a(p,0,1): 1
%> a(q,1,2): 1
%> b([],[1]): 1
%> b([1],[]): 1
%> c(1,[2]): 1
%> c(2,[1]): 1
%> d(7,[1, 2],2): 1

%%% Reshaping lists
:- use_module(library(lists)).
a(R, F, N, D) :- reverse([1, 2, 3], R), flatten([1, [2, [3]], []], F), numlist(2, 4, N), delete([1, 2, 1], 1, D).
b(P) :- permutation([1, 2], P).
c(S, Max, Min) :- sum_list([1, 2.5], S), max_list([1, 3, 2], Max), min_member(Min, [c, a]).
query(a(_, _, _, _)). query(b(_)). query(c(_, _, _)).
%> a([3, 2, 1],[1, 2, 3],[2, 3, 4],[2]): 1
%> b([1, 2]): 1
%> b([2, 1]): 1
%> c(3.5,3,a): 1

%%% Lists as sets
:- use_module(library(lists)).
q(I, U, D, S) :- intersection([1, 2], [2, 3], I), union([1, 2], [2, 3], U), subtract([1, 2], [2], D),
                 list_to_set([2, 1, 2], S), subset([1], [2, 1]), is_set([1, 2]), \+ is_set([1, 1]).
query(q(_, _, _, _)).
%> q([2],[1, 2, 3],[1],[2, 1]): 1

%%% Draws repeat under one name and are independent under two
:- use_module(library(lists)).
draw(Name, X) :- select_uniform(Name, [a, b, b], X, _).
one :- draw(1, a), draw(1, b).
two :- draw(1, a), draw(2, b).
weighted(X, Others) :- select_weighted(1, [1, 2, 5], [a, b, c], X, Others).
query(one). query(two). query(weighted(_, _)).
%> one: 0
%> two: 0.22222222
%> weighted(a,[b, c]): 0.125
%> weighted(b,[a, c]): 0.25
%> weighted(c,[a, b]): 0.625

%%% Mapping, filtering and folding
:- use_module(library(apply)).
0.5::good(1). good(3).
double(X, Y) :- Y is 2 * X.
add(X, A, B) :- B is A + X.
kept(L) :- include(good, [1, 2, 3], L).
all_good :- maplist(good, [1, 3]).
q(L, S, Steps) :- maplist(double, [1, 2], L), foldl(add, L, 0, S), scanl(add, L, 0, Steps).
query(kept(_)). query(all_good). query(q(_, _, _)).
%> kept([1, 3]): 0.5
%> kept([3]): 0.5
%> all_good: 0.5
%> q([2, 4],6,[2, 6]): 1

%%% cut takes the first numbered rule that applies in each world
:- use_module(library(cut)).
0.3::sunny. 0.5::windy.
plan(10, home).
plan(1, beach) :- sunny.
plan(2, kite) :- windy.
today(X) :- cut(plan(X)).
query(today(_)).
%> today(beach): 0.3
%> today(home): 0.35
%> today(kite): 0.35

%%% The user's definition replaces a library's, and the library keeps its own
:- use_module(library(lists)).
append(_, _, mine).
q(X, U) :- append([], [], X), union([1], [2], U).
query(q(_, _)).
%> q(mine,[1, 2]): 1

%%% A tiny weight at the end of a list keeps all its digits
:- use_module(library(lists)).
drawn(X) :- select_weighted(1, [0.7, 0.3, 1.0e-18], [a, b, c], X, _).
query(drawn(c)).
%> drawn(c): 1e-18

%%% Text is joined and split
:- use_module(library(string)).
0.5::node(n1).
named(X) :- concat([n, 1], X), node(X).
joined(X) :- join(", ", [a, "b c", f(x)], X).
split(L, X) :- str2lst("aé", L), lst2str(L, X).
read(N) :- str2int("12", N).
query(named(_)). query(joined(_)). query(split(_, _)). query(read(_)).
%> named(n1): 0.5
%> joined('a, b c, f(x)'): 1
%> split([a, é],aé): 1
%> read(12): 1

%%% A draw excludes the findall of an earlier one
:- use_module(library(lists)).
ball(1, B) :- numlist(1, 24, Bs), select_uniform(1, Bs, B, _).
ball(2, B) :- findall(X, ball(1, X), Gone), numlist(1, 24, Bs), subtract(Bs, Gone, Left), select_uniform(2, Left, B, _).
ball(3, B) :- findall(X, (between(1, 24, X), \+ ball(1, X)), Left), select_uniform(3, Left, B, _).
rises(N) :- between(2, 3, N), ball(1, A), ball(N, B), B > A.
query(rises(_)).
%> rises(2): 0.5
%> rises(3): 0.5

%%% A draw depends on its id, its items and their probabilities
:- use_module(library(lists)).
same :- select_uniform(id, [a, b], a, _), select_weighted(id, [3, 3], [a, b], a, _).
apart :- select_weighted(id, [1, 1, 2], [a, b, c], c, _), select_weighted(id, [1, 2], [b, c], b, _).
none :- select_weighted(id, [0, 0], [a, b], _, _) ; select_uniform(id, [], _, _).
only(X, Others) :- select_weighted(id, [0, 2, 0], [a, b, c], X, Others).
query(same). query(apart). query(none). query(only(_, _)).
%> same: 0.5
%> apart: 0.1666666666667
%> none: 0
%> only(b,[a, c]): 1
