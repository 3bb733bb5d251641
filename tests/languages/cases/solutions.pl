%%% findall lists each proof in clause order
0.5::p(b). p(a). 0.2::p(b).
q(L) :- findall(X, p(X), L).
query(q(_)).
%> q([a]): 0.4
%> q([a, b]): 0.1
%> q([b, a]): 0.4
%> q([b, a, b]): 0.1

%%% findall leaves out what has no chance
0::p(1). 0.0::p(2). 0::p(3) :- true. 0.5::p(4).
q(L) :- findall(X, p(X), L).
r(L) :- findall(yes, p(1), L).
query(q(_)). query(r(_)).
%> q([]): 0.5
%> q([4]): 0.5
%> r([]): 1

%%% findall counts proofs through rules
e(1, 2). e(2, 3). e(1, 3).
r(X, Y) :- e(X, Y).
r(X, Z) :- e(X, Y), r(Y, Z).
q(L) :- findall(Y, r(1, Y), L).
query(q(_)).
%> q([2, 3, 3]): 1

%%% A call that reaches itself lists each answer once
e(1, 2). e(2, 1). e(2, 3).
r(X, Y) :- e(X, Y).
r(X, Z) :- e(X, Y), r(Y, Z).
q(L) :- findall(Y, r(1, Y), L).
query(q(_)).
%> q([2, 1, 3]): 1

%%% all drops repeats and the empty list
0.5::p(1). 0.5::p(1). 0.2::p(2).
q(L) :- all(X, p(X), L).
none :- all_or_none(X, p(X), []).
query(q(_)). query(none).
%> q([1]): 0.6
%> q([1, 2]): 0.15
%> q([2]): 0.05
%> none: 0.2

%%% Counts, sums and extremes of uncertain solutions
:- use_module(library(lists)).
0.5::v(1). 0.5::v(2). 0.5::v(3).
count(N) :- findall(X, v(X), L), length(L, N).
sum(S) :- findall(X, v(X), L), sum_list(L, S).
both(N, S) :- findall(X, v(X), L), length(L, N), sum_list(L, S).
top(M) :- findall(X, v(X), L), max_list(L, M).
first(X, N) :- findall(Y, v(Y), L), length(L, N), L = [X|_].
query(count(_)). query(sum(3)). query(both(_, 3)). query(top(_)). query(first(_, 2)).
%> count(0): 0.125
%> count(1): 0.375
%> count(2): 0.375
%> count(3): 0.125
%> sum(3): 0.25
%> both(1,3): 0.125
%> both(2,3): 0.125
%> top(1): 0.125
%> top(2): 0.25
%> top(3): 0.5
%> first(1,2): 0.25
%> first(2,2): 0.125

%%% The user's own length sees the real list
p(4). p(5).
length([First|_], First).
q(N) :- findall(X, p(X), L), length(L, N).
query(q(_)).
%> q(4): 1

%%% forall and call are uncertain too, also on goals built at run time
0.5::s(_). n(1). n(2).
every :- forall(n(X), s(X)).
built :- G = (s(1), \+ s(2) ; s(3)), call(G).
added :- G = between(1, 2), call(G, X), call(s, X).
query(every). query(built). query(added).
%> every: 0.25
%> built: 0.625
%> added: 0.75

%%% subquery ignores the file's evidence
0.5::a. 0.25::b.
c :- a, b.
evidence(a).
prior(P) :- subquery(c, P).
given(P) :- subquery(c, P, [b]).
against(P) :- subquery(c, P, [\+ b]).
query(prior(_)). query(given(_)). query(against(_)).
%> prior(0.125): 1
%> given(0.5): 1
%> against(0.0): 1

%%% Aggregates group by the other arguments
:- use_module(library(aggregate)).
0.5::pay(north, ann, 10). pay(north, bob, 10). pay(south, cat, 30).
total(Site, sum<P>) :- pay(Site, _, P).
mean(avg<P>) :- pay(south, _, P).
least(min<P>) :- pay(_, _, P).
query(total(_, _)). query(mean(_)). query(least(_)).
%> total(north,10): 0.5
%> total(north,20): 0.5
%> total(south,30): 1
%> mean(30.0): 1
%> least(10): 1

%%% A fact that never holds closes no cycle
road(x, y). road(y, z). road(x, z). 0.0::road(z, x).
trip(A, B) :- road(A, B).
trip(A, C) :- road(A, B), trip(B, C).
trips(L) :- findall(To, trip(x, To), L).
query(trips(_)).
%> trips([y, z, z]): 1

%%% once keeps every solution
0.5::open(1). 0.5::open(2).
taken(X) :- once(open(X)).
query(taken(_)).
%> taken(1): 0.5
%> taken(2): 0.5

%%% clause fails for what has no clauses
frost. snow. slippery :- frost, snow.
prove(true).
prove((A, B)) :- prove(A), prove(B).
prove(Goal) :- clause(Goal, Body), prove(Body).
query(prove(slippery)). query(prove(hail)).
%> prove(slippery): 1
%> prove(hail): 0

%%% Many items that rest on few causes make few lists
:- use_module(library(lists)).
0.3::down(a). 0.2::down(b). 0.1::down(c).
host(S, a) :- between(1, 15, S).
host(S, b) :- between(10, 30, S).
host(S, c) :- between(25, 40, S).
hit(S) :- host(S, H), down(H).
ends(First, Last) :- setof(S, hit(S), L), L = [First|_], last(L, Last).
spared(First) :- findall(S, (between(1, 40, S), \+ hit(S)), [First|_]).
query(ends(_, _)). query(spared(_)).
%> ends(1,15): 0.216
%> ends(1,30): 0.054
%> ends(1,40): 0.03
%> ends(10,30): 0.126
%> ends(10,40): 0.014
%> ends(25,40): 0.056
%> spared(1): 0.7
%> spared(16): 0.24
%> spared(31): 0.054

%%% The shared cause may be a choice, or lie on a cycle or above many coins
0.5::reach(10); 0.3::reach(50). 0.01::spark(_). 0.5::wind.
fire :- between(1, 100, I), spark(I).
near(X) :- reach(R), between(1, R, X).
burnt(X) :- between(1, 50, X), fire.
wet(1) :- wind.
wet(X) :- between(1, 50, X), (Y is X - 1 ; Y is X + 1), between(1, 50, Y), wet(Y).
set(G, X, L) :- aggregate_all(set(X), G, L).
size(Name, N) :- G =.. [Name, X], set(G, X, L), length(L, N).
query(size(near, _)). query(size(burnt, _)). query(size(wet, _)).
%> size(near,0): 0.2
%> size(near,10): 0.5
%> size(near,50): 0.3
%> size(burnt,0): 0.3660323412732292
%> size(burnt,50): 0.6339676587267708
%> size(wet,0): 0.5
%> size(wet,50): 0.5

%%% Thousands of items that rest on few causes have few counts
0.3::down(0). 0.2::down(1).
hit(S) :- between(1, 3000, S), Host is S mod 3, down(Host).
lost(N) :- aggregate_all(count, hit(_), N).
query(lost(_)).
%> lost(0): 0.56
%> lost(1000): 0.38
%> lost(2000): 0.06
