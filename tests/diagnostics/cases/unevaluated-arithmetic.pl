level(1). spare(2).
next(N+1) :- level(N).
either(N+1) :- level(N); spare(N).
state(0).
state(T) :- T > 0, state(T-1).
count([], 0).
count([_|Rest], N+1) :- count(Rest, N).
