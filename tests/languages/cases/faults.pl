%%% An undefined predicate withholds only the queries that reach it
0.5::a.
broken :- \+ missing.
unreached :- fail, absent.
query(a). query(broken). query(unreached).
%> a: 0.5
%> unreached: 0
%! undefined-predicate@3

%%% Declared predicates and unknown(fail) are empty
:- dynamic p/1.
:- table q/0.
:- unknown(fail).
q :- \+ p(1), \+ r.
query(q).
%> q: 1

%%% A ground cycle through negation, even if a fact settles it
0.5::easy.
a.
a :- \+ b.
b :- \+ a.
query(a). query(easy).
%> easy: 0.5
%! negative-cycle@4

%%% A list that depends on itself
size(1).
size(L) :- findall(X, size(X), L).
query(size(_)).
%! negative-cycle@3

%%% A choice needs all its variables
0.5::coin(_).
late :- coin(X), X = 1.
query(late). query(coin(1)).
%> coin(1): 0.5
%! unsafe-rule@2

%%% Arithmetic needs values
sum(X) :- X is Y + 1, Y = 1.
ratio(X) :- X is 1 / 0.
huge(X) :- X is 9 ** (9 ** 9).
word :- a < 1.
query(sum(_)). query(ratio(_)). query(huge(_)). query(word).
%! unsafe-rule@2
%! evaluation-error@3
%! evaluation-error@4
%! evaluation-error@5

%%% An error inside a library is put at the user's call
:- use_module(library(lists)).
total(S) :-
    sum_list([1, a], S).
query(total(_)).
%! evaluation-error@4

%%% Computed probabilities are checked
P::over(P).
P::x(P); P::y(P).
query(over(1.5)). query(x(0.6)). query(x(0.5)).
%> x(0.5): 0.5
%! invalid-probability@2
%! invalid-probability@3

%%% Features that are not run leave the rest live
0.5::a.
t(_)::learnt.
?::decided; 0.5::drawn.
stores :- assertz(b).
catches :- try_call(a).
query(a). query(learnt). query(decided). query(stores). query(catches).
%> a: 0.5
%! unfitted-weight@3
%! unsupported@4
%! unsupported@5
%! unsupported@6

%%% A fault in an observation withholds every answer
0.5::a.
seen :- X is 1 / 0, X > 0.
evidence(seen).
query(a).
%! evaluation-error@3

%%% A term cannot contain itself
loop :- X = f(X).
query(loop).
%! evaluation-error@2

%%% What a directive would assert or retract has no answer
p(0). r(1). 0.5::a.
:- assertz(p(1)).
forget :- retract(r(_)).
:- forget.
some :- p(X), X > 0.
query(some). query(r(1)). query(p(0)). query(a).
%> p(0): 1
%> a: 0.5
%! unsupported@3
%! unsupported@4

%%% The scope library would add to the program's own scoped clauses
:- use_module(library(scope)).
0.5::left:a. left:b. 0.5::c.
both :- left:(a, b).
query(both). query(c).
%> c: 0.5
%! unsupported@2

%%% A bad row withholds just the answers whose calls unify with its heads
0.8::shows(left, hot); 0.2::shows(left, cold).
0.8::shows(right, hot); 0.3::shows(right, cold).
2::rated(_, high).
any :- shows(_, hot).
query(shows(left, hot)). query(shows(right, cold)). query(any).
query(rated(left, low)). query(rated(left, high)).
%> shows(left,hot): 0.8
%> rated(left,low): 0
%! invalid-probability@3
%! invalid-probability@4

%%% A bad clause of a closure is reached as the closure is written
link(a, b). link(b, c). link(x, y).
path(X, Y) :- link(X, Y).
path(X, Z) :- link(X, Y), path(Y, Z).
1.5::path(c, d).
query(path(a, _)). query(path(x, _)).
%> path(x,y): 1
%! invalid-probability@5

%%% A weighted draw needs a weight for each item
:- use_module(library(lists)).
more(X) :- select_weighted(id, [1, 1], [only], X, _).
fewer(X) :- select_weighted(id, [1], [one, two], X, _).
query(more(_)). query(fewer(_)).
%! evaluation-error@3
%! evaluation-error@4
