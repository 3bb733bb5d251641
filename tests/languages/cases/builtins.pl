%%% Division and rounding
r(A, B, C, D, E) :- A is 9 / 2, B is 6 / 2, C is -9 // 2, D is -9 mod 2, E is 9.5 // 2.
s(A, B, C, D) :- A is round(0.5), B is round(1.5), C is integer(-2.7), D is 4 ** (-1).
query(r(_, _, _, _, _)). query(s(_, _, _, _)).
%> r(4.5,3.0,-5,1,4.0): 1
%> s(0,2,-2,0.25): 1

%%% Integers are unbounded
r(A, B, C) :- A is 3 ** 50, B is 9223372036854775807 + 1, C is (1 << 70) // (1 << 68).
exact :- 9007199254740993 > 9007199254740992.0.
query(r(_, _, _)). query(exact).
%> r(717897987691852588770249,9223372036854775808,4): 1
%> exact: 1

%%% Floats keep their digits
r(X) :- X is 1.0e-20 * 2.
query(r(_)).
%> r(2e-20): 1

%%% Integers and floats are different terms
unify :- 2 = 2.0.
equal :- 2 =:= 2.0.
query(unify). query(equal).
%> unify: 0
%> equal: 1

%%% The standard order
q(L) :- sort([f(b), 10, b, 9, g(a, a), 1.5, a, 9, f(a)], L).
c(O) :- compare(O, f(2), f(10)).
query(q(_)). query(c(_)).
%> q([1.5, 9, 10, a, b, f(a), f(b), g(a,a)]): 1
%> c(<): 1

%%% Relations on integers run in each direction
q(A, B, C, D) :- succ(A, 4), succ(4, B), plus(C, 2, 7), between(2, 3, D).
query(q(_, _, _, _)).
%> q(3,5,5,2): 1
%> q(3,5,5,3): 1

%%% Taking terms apart and building them
parts(N, A, X, L) :- functor(f(a, b), N, A), arg(2, f(a, b), X), f(a, b) =.. L.
built(T, U, L) :- functor(T, g, 2), T = g(1, 2), U =.. [h, X, X], X = 3, length(L, 1), L = [z].
query(parts(_, _, _, _)). query(built(_, _, _)).
%> parts(f,2,b,[f, a, b]): 1
%> built(g(1,2),h(3,3),[z]): 1

%%% Kinds of terms
yes :- var(_), nonvar(a), atom(a), integer(1), float(1.0), number(1), compound(f(_)), callable(a),
       ground(f(a)), is_list([a]), subsumes_term(f(_), f(a)), atom_number('12', 12).
no :- atom(1) ; ground(f(_)) ; is_list([a|b]) ; subsumes_term(f(a), f(_)) ; f(_) == f(_).
query(yes). query(no).
%> yes: 1
%> no: 0

%%% Printing is no part of an answer
q :- write(a), nl, writeln("b", 1).
query(q).
%> q: 1

%%% A program may define a builtin's name, and the libraries keep the builtin
:- use_module(library(lists)).
0.5::number(3).
length(_, own).
q(X, N) :- member(X, [a]), length([], N).
query(number(_)). query(q(_, _)).
%> number(3): 0.5
%> q(a,own): 1

%%% Decimals that are equal are one term, however they were reached
:- use_module(library(lists)).
0.5::up(_).
at(0, 0.0).
at(T, X) :- T > 0, S is T - 1, at(S, Y), (up(T), X is Y + 0.1 ; \+ up(T), X is Y - 0.1).
0.5::cost(0.1). 0.4::cost(0.2). cost(0.3).
affordable :- findall(C, cost(C), Costs), sum_list(Costs, Sum), Sum =< 0.6.
0.1::a. 0.2::b.
either :- a ; b.
likely :- subquery(either, P), P = 0.28.
query(at(5, 0.3)). query(at(6, 0.0)). query(affordable). query(likely).
%> at(5,0.3): 0.15625
%> at(6,0.0): 0.3125
%> affordable: 1
%> likely: 1

%%% dif answers once its terms are bound far enough
:- use_module(library(lists)).
0.5::on(1). 0.5::on(2).
two(S) :- on(X), on(Y), dif(X, Y), sumlist([X, Y], S).
apart :- dif(f(_, a), f(_, b)), \+ dif(X, X).
early :- dif(X, 1), on(X).
query(two(_)). query(apart). query(early).
%> two(3): 0.25
%> apart: 1
%! unsafe-rule@6
