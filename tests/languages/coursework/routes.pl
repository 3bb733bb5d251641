%%% Routes without repeats and within a budget, over unreliable roads
:- use_module(library(lists)).
0.9::road(a, b, 2). 0.7::road(b, d, 3). 0.6::road(a, c, 1). 0.8::road(c, d, 6). 0.5::road(b, c, 1).
leg(X, Y, Km) :- road(X, Y, Km) ; road(Y, X, Km).
route(Goal, Goal, _, 0).
route(From, Goal, Seen, Km) :-
    From \== Goal, leg(From, Next, First), \+ member(Next, Seen),
    route(Next, Goal, [Next|Seen], Rest), Km is First + Rest.
within(Budget) :- route(a, d, [a], Km), Km =< Budget.
query(within(Budget)) :- member(Budget, [4, 5, 7, 9]).
%> within(5): 0.651
%> within(7): 0.8118
%> within(9): 0.855
