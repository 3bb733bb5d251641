parent(ann, bob).
grand(Elder, Child) :- parent(Elder, Middle), parent(Midle, Child).
kin(X) :- parent(Ann, X), parent(_Other, X).
sends([Mail|Tail]) :- parent(Mail, _).
count([Item|Items], N1) :- count(Items, N2), N1 is N2 + 1.
