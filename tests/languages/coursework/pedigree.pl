%%% A recessive condition over three generations
founder(gran). founder(gramp). founder(dad).
parents(mum, gran, gramp). parents(uncle, gran, gramp). parents(child, mum, dad).
0.1::allele(P, Side, bad); 0.9::allele(P, Side, good) :- founder(P), (Side = maternal ; Side = paternal).
0.5::passes(Parent, Child, maternal); 0.5::passes(Parent, Child, paternal).
allele(C, maternal, A) :- parents(C, M, _), passes(M, C, Side), allele(M, Side, A).
allele(C, paternal, A) :- parents(C, _, F), passes(F, C, Side), allele(F, Side, A).
affected(P) :- allele(P, maternal, bad), allele(P, paternal, bad).
carrier(P) :- allele(P, _, bad), \+ affected(P).
evidence(affected(uncle)). evidence(\+ affected(mum)).
query(carrier(mum)). query(affected(child)).
%> carrier(mum): 0.70967742
%> affected(child): 0.035483871
