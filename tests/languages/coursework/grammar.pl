%%% A probabilistic grammar, with a choice of rule at each position and depth
0.7::rule(At, np, [n]); 0.3::rule(At, np, [adj, np]).
0.6::rule(At, vp, [v]); 0.4::rule(At, vp, [v, np]).
rule(_, s, [np, vp]).
word(n, dogs). word(n, cats). word(adj, big). word(v, chase).
derives(_, Symbol, [Word|Rest], Rest) :- word(Symbol, Word).
derives(At, Symbol, [Word|Words], Rest) :- rule(At, Symbol, Parts), parts([0|At], Parts, [Word|Words], Rest).
parts(_, [], Rest, Rest).
parts([I|At], [Part|Parts], Words, Rest) :-
    derives([I|At], Part, Words, Middle), J is I + 1, parts([J|At], Parts, Middle, Rest).
sentence(Words) :- derives([], s, Words, []).
query(sentence([dogs, chase])). query(sentence([big, dogs, chase, cats])). query(sentence([chase])).
%> sentence([dogs, chase]): 0.42
%> sentence([big, dogs, chase, cats]): 0.0588
%> sentence([chase]): 0
