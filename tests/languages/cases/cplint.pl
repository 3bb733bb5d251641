%%% An LPAD file asks its questions in a comment, each with its own evidence
:- use_module(library(pita)).
:- if(current_predicate(use_rendering/1)).
:- use_rendering(c3).
:- endif.
:- pita.
:- begin_lpad.
jar(big):1/4; jar(small):3/4.
sweet(red):0.2; sweet(green):0.8 :- jar(big).
sweet(red):P; sweet(green):1-P :- \+ jar(big), member(P, [0.6]).
eaten:P :- sweet(red), db(appetite(P)).
lid:1.
:- end_lpad.
appetite(0.5).
/** <examples>
?- prob(sweet(red), P). % What's the chance?
?- prob(sweet(red), P), bar(P, Chart).
?- prob(jar(big), sweet(red), P).
?- prob((eaten, lid),
        P).
% ?- prob(lid, P).
?- mc_sample_arg(sweet(C), 10, C, L).
*/
%> sweet(red): 0.5
%> jar(big)|sweet(red): 0.1
%> eaten, lid: 0.25

%%% uniform and discrete are choices among the items of a list
:- use_module(library(mcintyre)).
:- mc.
:- begin_lpad.
face(D, V):uniform(V, [1, 2, 3]) :- member(D, [a, b]).
size(S):discrete(S, [small:0.2, large:0.8]).
double :- face(a, V), face(b, V).
:- end_lpad.
query(double). query(size(_)).
%> double: 0.3333333333333333
%> size(large): 0.8
%> size(small): 0.2

%%% A density does not run
height(X):gaussian(X, 170, 25).
tall :- height(X), X > 180.
query(tall).
%! unsupported@2

%%% Without cplint's marker, a colon may still make a scope
:- use_module(library('lists.pl')).
coin:0.3.
s:X :- member(X, [a]).
query(coin). query(s:_).
%> coin: 0.3
%> s:a: 1

%%% A blank in such a head gives a choice for each of its values
:- use_module(library(pita)).
:- begin_lpad.
spin(_, Colour):uniform(Colour, [red, green, blue]).
toss(_, _, Side):discrete(Side, [up:0.2, down:0.8]).
same :- spin(first, C), spin(second, C).
ups :- toss(a, 1, up), toss(a, 2, up).
:- end_lpad.
query(same). query(ups).
%> same: 0.3333333333333333
%> ups: 0.04
