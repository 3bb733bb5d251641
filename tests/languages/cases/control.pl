%%% In each world the first clause that applies wins
0.5::free(desk1). 0.4::free(desk2).
seat(D) :- free(D), !.
seat(floor).
max(X, Y, X) :- X >= Y, !.
max(_, Y, Y).
on_floor :- seat(floor).
query(seat(_)). query(max(3, 2, _)). query(on_floor).
%> seat(desk1): 0.5
%> seat(desk2): 0.2
%> seat(floor): 0.3
%> max(3,2,3): 1
%> on_floor: 1

%%% Conditions, chained and without an else
0.3::rain. 0.6::bus. 0.9::bike.
arrive :- ( rain -> bus ; bike ).
grade(S, G) :- ( S >= 90 -> G = a ; S >= 50 -> G = b ; G = c ).
soaked :- ( rain -> \+ bus ).
query(arrive). query(grade(70, _)). query(soaked). query((rain -> bus ; bike)).
%> arrive: 0.81
%> grade(70,b): 1
%> soaked: 0.12
%> rain->bus; bike: 0.81

%%% A solution that comes twice is first in different worlds
0.5::p(1). 0.5::p(2). 0.5::p(1).
first(X) :- p(X), !.
each(X) :- ( p(Y) *-> X = Y ; X = none ).
query(first(_)). query(each(_)).
%> first(1): 0.625
%> first(2): 0.25
%> each(1): 0.75
%> each(2): 0.5
%> each(none): 0.125

%%% What a certain cut discards is never run
0.5::stops(_).
count(0) :- !.
count(N) :- M is N - 1, count(M).
tries(N, N) :- ( stops(N) ; N >= 3 ), !.
tries(N, Last) :- M is N + 1, tries(M, Last).
root(X) :- between(1, 1000000000000, X), X * X > 50, !.
ratio(X, Y) :- ( X =:= 0 -> Y = none ; Y is 1 / X ).
query(count(3)). query(tries(1, _)). query(root(_)). query(ratio(0, _)).
%> count(3): 1
%> tries(1,1): 0.5
%> tries(1,2): 0.25
%> tries(1,3): 0.25
%> root(8): 1
%> ratio(0,none): 1

%%% A cut acts before its rule's choice, and a branch need not bind every variable
0.5::flu. friend(a). friend(b).
0.8::fever :- flu, !.
0.1::fever.
0.5::visit :- ( flu -> friend(_F) ; true ).
0.5::call_one :- friend(_), !.
query(fever). query(visit). query(call_one).
%> fever: 0.45
%> visit: 0.625
%> call_one: 0.5

%%% A cycle may be tested, or follow a cut, but has no first solution
0.5::edge(a, b). 0.5::edge(b, a). 0.5::edge(b, c).
path(X, Y) :- edge(X, Y).
path(X, Y) :- edge(X, Z), path(Z, Y).
stuck :- ( path(a, _) -> fail ; true ).
reach(X, X) :- !.
reach(X, Y) :- edge(X, Z), reach(Z, Y).
next(Y) :- path(a, Y), !.
liar :- ( liar -> fail ; true ).
query(stuck). query(reach(a, c)). query(next(_)). query(liar).
%> stuck: 0.5
%> reach(a,c): 0.25
%! negative-cycle@4
%! negative-cycle@9

%%% Many proofs of a condition cost no more than one
0.5::edge(N, M) :- between(0, 59, N), M is N + 1.
step(N, M) :- edge(N, M).
step(N, M) :- edge(N, M).
far(60, end).
far(N, End) :- step(N, M), far(M, End).
ends(End) :- far(0, End), !.
query(ends(_)).
%> ends(end): 8.673617379884035e-19

%%% An intervention may decide a condition, but has no place in the order of clauses
0.5::rain. 0.5::free(a).
wet :- ( rain -> true ; fail ).
cold :- rain, !, fail.
seat(D) :- free(D), !.
do(rain). do(cold). do(free(b)).
query(wet). query(cold). query(seat(_)).
%> wet: 1
%! unsupported@4
%! unsupported@6
