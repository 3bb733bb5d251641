disk(d1). disk(d2).
0.5::failed(D) :- disk(D).
spare :- \+ failed(D), disk(D).
pair :-
    A \= B, % two of them
    disk(A),
    disk(B).
asked_open(D) :- \+ failed(D), disk(D).
asked_bound(D) :- \+ failed(D), disk(D).
query(asked_open(_)).
query(asked_bound(D)) :- disk(D).
