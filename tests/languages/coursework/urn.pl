%%% Polya's urn: each ball goes back with another of its colour
Red / (Red + Blue)::picks_red(_, Red, Blue).
urn(0, 2, 1).
urn(T, R, B) :- T > 0, S is T - 1, urn(S, R0, B), picks_red(T, R0, B), R is R0 + 1.
urn(T, R, B) :- T > 0, S is T - 1, urn(S, R, B0), \+ picks_red(T, R, B0), B is B0 + 1.
query(urn(4, _, _)).
%> urn(4,2,5): 0.066666667
%> urn(4,3,4): 0.13333333
%> urn(4,4,3): 0.2
%> urn(4,5,2): 0.26666667
%> urn(4,6,1): 0.33333333
