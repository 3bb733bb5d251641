%%% Atoms to and from their characters
t(1, N) :- atom_length('añb', N).
t(2, L) :- atom_chars(12, L).
t(3, A) :- atom_codes(A, [104, 105]).
t(4, C) :- char_code(C, 97).
t(5, N) :- number_codes(N, [52, 50]).
t(6, S) :- upcase_atom(abc, A), atom_string(A, S).
t(7, N) :- atom_length('[]', N).
query(t(_, _)).
%> t(1,3): 1
%> t(2,['1', '2']): 1
%> t(3,hi): 1
%> t(4,a): 1
%> t(5,42): 1
%> t(6,"ABC"): 1
%> t(7,2): 1

%%% Joining and splitting
t(1, A) :- atom_concat(node, 7, A).
t(2, A) :- atom_concat(A, ing, testing).
t(3, A-B) :- atom_concat(A, B, ab).
t(4, A) :- atom_concat(A, A, abab).
t(5, A) :- atomic_list_concat([a, 1, "s"], '_', A).
t(6, L) :- atomic_list_concat(L, ',', 'a,,b').
t(7, B) :- sub_atom(banana, B, _, _, ana).
t(8, S) :- sub_atom(hello, _, 3, 0, S).
t(9, no) :- \+ sub_atom(hello, _, _, _, z).
query(t(_, _)).
%> t(1,node7): 1
%> t(2,test): 1
%> t(3,''-ab): 1
%> t(3,a-b): 1
%> t(3,ab-''): 1
%> t(4,ab): 1
%> t(5,a_1_s): 1
%> t(6,[a, '', b]): 1
%> t(7,1): 1
%> t(7,3): 1
%> t(8,llo): 1
%> t(9,no): 1

%%% Text that is missing or is none
a :- atom_length(_, _).
b :- atom_length(f(x), _).
c :- number_codes(_, [97]).
query(a). query(b). query(c).
%! unsafe-rule@2
%! evaluation-error@3
%! evaluation-error@4

%%% An escape is one character
length_of(N) :- atom_length('it\'s\n', N).
same :- atom_chars('a\\b\'', L), L = [_, _, _, _], atom_chars(A, L), A == 'a\\b\''.
lines :- atomic_list_concat(L, '\n', 'a\nb'), L == [a, b], char_code('\n', 10).
query(length_of(_)). query(same). query(lines).
%> length_of(5): 1
%> same: 1
%> lines: 1
