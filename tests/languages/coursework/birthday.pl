%%% Two of four people were born on the same weekday
:- use_module(library(lists)).
born(Person, Day) :- between(1, 4, Person), numlist(1, 7, Days), select_uniform(Person, Days, Day, _).
shared :- born(A, Day), born(B, Day), A < B.
query(shared).
%> shared: 0.65014577
