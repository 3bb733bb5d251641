% Lists: membership, joining, positions, sums, sets and random selection.

% X is an item of the list.
member(X, List) :- '$item'(List, _, X).

% Counting through the items is linear, where recursion would copy each answer at each level.
'$item'(List, Index, X) :-
    List = [_|_], length(List, N), Items =.. [items|List], between(1, N, Index), arg(Index, Items, X).

% X unifies with the first item that it can.
memberchk(X, [X|_]).
memberchk(X, [Item|Rest]) :- X \= Item, memberchk(X, Rest).

% The third list is the first followed by the second.
append([], Back, Back).
append([X|Front], Back, [X|Whole]) :- append(Front, Back, Whole).

% Whole is all the lists joined.
append([], []).
append([List|Lists], Whole) :- append(List, Rest, Whole), append(Lists, Rest).

% Whole starts with Front.
prefix(Front, Whole) :- append(Front, _, Whole).

% The last list is the first without one X.
select(X, [X|Rest], Rest).
select(X, [Item|Rest], [Item|Others]) :- select(X, Rest, Others).

% The last list is the first without its first X.
selectchk(X, [X|Rest], Rest).
selectchk(X, [Item|Rest], [Item|Others]) :- X \= Item, selectchk(X, Rest, Others).

% The last list is the first with one X replaced by Y.
select(X, [X|Rest], Y, [Y|Rest]).
select(X, [Item|Rest], Y, [Item|Others]) :- select(X, Rest, Y, Others).

% The last list is the first with its first X replaced by Y.
selectchk(X, [X|Rest], Y, [Y|Rest]).
selectchk(X, [Item|Rest], Y, [Item|Others]) :- X \= Item, selectchk(X, Rest, Y, Others).

% Y comes right after X.
nextto(X, Y, [X, Y|_]).
nextto(X, Y, [_|Rest]) :- nextto(X, Y, Rest).

% The last list is the first without any item that unifies with X.
delete([], _, []).
delete([Item|Rest], X, Kept) :- \+ Item \= X, delete(Rest, X, Kept).
delete([Item|Rest], X, [Item|Kept]) :- Item \= X, delete(Rest, X, Kept).

% X is at Index, counting from 0.
nth0(Index, List, X) :- '$nth'(List, 0, Index, X).

% X is at Index, counting from 1.
nth1(Index, List, X) :- '$nth'(List, 1, Index, X).

'$nth'(List, First, Index, X) :- var(Index), '$item'(List, Nth, X), Index is First + Nth - 1.
'$nth'(List, First, Index, X) :- nonvar(Index), Skipped is Index - First, '$skip'(Skipped, List, X).

'$skip'(0, [X|_], X).
'$skip'(N, [_|Rest], X) :- N > 0, Fewer is N - 1, '$skip'(Fewer, Rest, X).

% X is at Index, counting from 0, and Others are the other items.
nth0(Index, List, X, Others) :- '$nth'(List, 0, Index, X, Others).

% X is at Index, counting from 1, and Others are the other items.
nth1(Index, List, X, Others) :- '$nth'(List, 1, Index, X, Others).

'$nth'([X|Rest], Index, Index, X, Rest).
'$nth'([Item|Rest], Here, Index, X, [Item|Others]) :-
    '$is_before'(Here, Index), Next is Here + 1, '$nth'(Rest, Next, Index, X, Others).

'$is_before'(_, Index) :- var(Index).
'$is_before'(Here, Index) :- nonvar(Index), Here < Index.

% X is the last item.
last([X], X).
last([_, Next|Rest], X) :- last([Next|Rest], X).

% List is a complete list of N items.
proper_length(List, N) :- nonvar(List), is_list(List), length(List, N).

% The lists are equally long.
same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

% Reversed has the items of List in the opposite order.
reverse(List, Reversed) :- '$reverse'(List, [], Reversed).

% Shuffled has the items of List in some order.
permutation(List, Shuffled) :- same_length(List, Shuffled), '$permutation'(List, Shuffled).

'$permutation'([], []).
'$permutation'(List, [X|Shuffled]) :- select(X, List, Others), '$permutation'(Others, Shuffled).

% Flat has the items of Nested and of the lists in it, at any depth.
flatten(Nested, Flat) :- '$flatten'(Nested, [], Flat).

'$flatten'(X, Back, Back) :- X == [].
'$flatten'(X, Back, Flat) :-
    nonvar(X), X = [First|Rest], '$flatten'(Rest, Back, Middle), '$flatten'(First, Middle, Flat).
'$flatten'(X, Back, [X|Back]) :- X \== [], (var(X) ; X \= [_|_]).

% Sum is the sum of the numbers.
sum_list(Numbers, Sum) :- '$sum_list'(Numbers, 0, Sum).

% The older name of sum_list.
sumlist(Numbers, Sum) :- sum_list(Numbers, Sum).

'$sum_list'([], Sum, Sum).
'$sum_list'([X|Rest], SoFar, Sum) :- Next is SoFar + X, '$sum_list'(Rest, Next, Sum).

% Max is the greatest of the numbers.
max_list([X], X).
max_list([X, Y|Rest], Max) :- Greater is max(X, Y), max_list([Greater|Rest], Max).

% Min is the least of the numbers.
min_list([X], X).
min_list([X, Y|Rest], Min) :- Less is min(X, Y), min_list([Less|Rest], Min).

% Max is the last item in the standard order.
max_member(Max, List) :- sort(List, Sorted), last(Sorted, Max).

% Min is the first item in the standard order.
min_member(Min, List) :- sort(List, [Min|_]).

% List has the integers from Low to High.
numlist(Low, High, List) :- Low =< High, findall(N, between(Low, High, N), List).

% The list has N copies of X.
make_list(0, _, []).
make_list(N, X, [X|Rest]) :- N > 0, Fewer is N - 1, make_list(Fewer, X, Rest).

% The last list pairs the items of the first two.
zip([], [], []).
zip([X|Xs], [Y|Ys], [(X, Y)|Pairs]) :- zip(Xs, Ys, Pairs).

% Xs and Ys are the two sides of the pairs.
unzip(Pairs, Xs, Ys) :- zip(Xs, Ys, Pairs).

% No item occurs twice.
is_set(List) :- is_list(List), sort(List, Sorted), same_length(List, Sorted).

% The second list is the first without repeats.
list_to_set([], []).
list_to_set([X|Rest], [X|Set]) :- delete(Rest, X, Others), list_to_set(Others, Set).

% The last list has the items of the first that are in Set.
intersection([], _, []).
intersection([X|Rest], Set, [X|Both]) :- memberchk(X, Set), intersection(Rest, Set, Both).
intersection([X|Rest], Set, Both) :- \+ memberchk(X, Set), intersection(Rest, Set, Both).

% The last list has the items of the first that are not in Set.
subtract([], _, []).
subtract([X|Rest], Set, Kept) :- memberchk(X, Set), subtract(Rest, Set, Kept).
subtract([X|Rest], Set, [X|Kept]) :- \+ memberchk(X, Set), subtract(Rest, Set, Kept).

% Union has the items of List that are not in Set, and then Set.
union(List, Set, Union) :- subtract(List, Set, Extra), append(Extra, Set, Union).

% Every item of the list is in Set.
subset([], _).
subset([X|Rest], Set) :- memberchk(X, Set), subset(Rest, Set).

% Values are those that the (Key, Value) pairs give to Key.
enum_groups(Pairs, Key, Values) :-
    all(K, member((K, _), Pairs), Keys), member(Key, Keys),
    findall(Value, member((Key, Value), Pairs), Values).

% Values are the items that stand where Keys has Key.
enum_groups(Keys, Items, Key, Values) :- zip(Keys, Items, Pairs), enum_groups(Pairs, Key, Values).

% Draws X from Items, each as likely, leaving Others. The same Id and Items give the same draw.
select_uniform(Id, Items, X, Others) :- '$draw'(Id, true, Items, X, Others).

% Draws X from Items in proportion to Weights, leaving Others.
select_weighted(Id, Weights, Items, X, Others) :-
    length(Weights, _), '$draw'(Id, Weights, Items, X, Others).

% Draws X from (Weight, Item) pairs, leaving the other items.
select_weighted(Id, Pairs, X, Others) :-
    unzip(Pairs, Weights, Items), select_weighted(Id, Weights, Items, X, Others).
