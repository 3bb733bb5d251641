%%% A gambler with 2 coins stops at 0 or 4, or after 8 bets
0.45::wins(_).
purse(0, 2).
purse(T, N) :- T > 0, S is T - 1, purse(S, M), step(T, M, N).
step(_, M, M) :- M = 0 ; M = 4.
step(T, M, N) :- M > 0, M < 4, (wins(T), N is M + 1 ; \+ wins(T), N is M - 1).
query(purse(8, _)).
%> purse(8,0): 0.56304699
%> purse(8,2): 0.060037251
%> purse(8,4): 0.37691576
