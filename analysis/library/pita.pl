% What the programs of cplint expect: lists, apply, and probabilities within a rule.

:- use_module(library(lists)).
:- use_module(library(apply)).

% P is the probability of Goal.
prob(Goal, P) :- subquery(Goal, P).

% P is the probability of Goal, given Evidence.
prob(Goal, Evidence, P) :- subquery(Goal, P, [Evidence]).

% Has the probability of Goal, given Evidence.
P::'|'(Goal, Evidence) :- subquery(Goal, P, [Evidence]).

% Goal holds. All clauses are one program, wherever they stand.
db(Goal) :- call(Goal).
