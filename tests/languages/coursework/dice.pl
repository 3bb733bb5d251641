%%% Three dice, given that their total is at least 15
1/6::die(D, 1); 1/6::die(D, 2); 1/6::die(D, 3); 1/6::die(D, 4); 1/6::die(D, 5); 1/6::die(D, 6) :-
    between(1, 3, D).
total(0, 0).
total(D, Sum) :- D > 0, Before is D - 1, total(Before, Rest), die(D, Face), Sum is Rest + Face.
high :- total(3, Sum), Sum >= 15.
triple :- die(1, F), die(2, F), die(3, F).
evidence(high).
query(triple). query(die(1, _)).
%> triple: 0.1
%> die(1,3): 0.05
%> die(1,4): 0.15
%> die(1,5): 0.3
%> die(1,6): 0.5
