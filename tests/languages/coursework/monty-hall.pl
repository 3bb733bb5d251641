%%% The player picks door 1, and the host opens door 3
1/3::prize(1); 1/3::prize(2); 1/3::prize(3).
picked(1).
door(D) :- between(1, 3, D).
may_open(D) :- door(D), \+ picked(D), \+ prize(D).
0.5::opens(A); 0.5::opens(B) :- may_open(A), may_open(B), A < B.
opens(D) :- may_open(D), \+ (may_open(Other), Other \= D).
wins(stay) :- picked(D), prize(D).
wins(switch) :- prize(D), \+ picked(D), \+ opens(D).
evidence(opens(3)).
query(wins(_)).
%> wins(stay): 0.33333333
%> wins(switch): 0.66666667
