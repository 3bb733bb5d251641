parent(ann, bob).
grand(Elder, Child) :- parent(Elder, Middle), parent(Midle, Child).
kin(X) :- parent(Ann, X), parent(_Other, X).
