% Calling a goal on each item of a list.

% The last list has the items for which Goal holds.
include(Goal, List, Kept) :- partition(Goal, List, Kept, _).

% The last list has the items for which Goal does not hold.
exclude(Goal, List, Kept) :- partition(Goal, List, _, Kept).

% Splits a list into the items for which Goal holds and the others.
partition(_, [], [], []).
partition(Goal, [X|Xs], [X|In], Out) :- call(Goal, X), partition(Goal, Xs, In, Out).
partition(Goal, [X|Xs], In, [X|Out]) :- \+ call(Goal, X), partition(Goal, Xs, In, Out).

% Splits a list by whether Goal gives '<', '=' or '>' for each item.
partition(_, [], [], [], []).
partition(Goal, [X|Xs], [X|Less], Equal, Greater) :-
    call(Goal, X, '<'), partition(Goal, Xs, Less, Equal, Greater).
partition(Goal, [X|Xs], Less, [X|Equal], Greater) :-
    call(Goal, X, '='), partition(Goal, Xs, Less, Equal, Greater).
partition(Goal, [X|Xs], Less, Equal, [X|Greater]) :-
    call(Goal, X, '>'), partition(Goal, Xs, Less, Equal, Greater).

% Goal holds for each item.
maplist(_, []).
maplist(Goal, [A|As]) :- call(Goal, A), maplist(Goal, As).

% Goal holds for the items at each position of two lists.
maplist(_, [], []).
maplist(Goal, [A|As], [B|Bs]) :- call(Goal, A, B), maplist(Goal, As, Bs).

% Goal holds for the items at each position of three lists.
maplist(_, [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs]) :- call(Goal, A, B, C), maplist(Goal, As, Bs, Cs).

% Goal holds for the items at each position of four lists.
maplist(_, [], [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds]) :-
    call(Goal, A, B, C, D), maplist(Goal, As, Bs, Cs, Ds).

% Maps a list, skipping the items for which Goal has no result.
convlist(_, [], []).
convlist(Goal, [A|As], [B|Bs]) :- call(Goal, A, B), convlist(Goal, As, Bs).
convlist(Goal, [A|As], Bs) :- \+ call(Goal, A, _), convlist(Goal, As, Bs).

% Folds a list from the left, calling Goal(Item, Before, After).
foldl(_, [], End, End).
foldl(Goal, [A|As], Start, End) :- call(Goal, A, Start, Next), foldl(Goal, As, Next, End).

% Folds two lists from the left.
foldl(_, [], [], End, End).
foldl(Goal, [A|As], [B|Bs], Start, End) :-
    call(Goal, A, B, Start, Next), foldl(Goal, As, Bs, Next, End).

% Folds three lists from the left.
foldl(_, [], [], [], End, End).
foldl(Goal, [A|As], [B|Bs], [C|Cs], Start, End) :-
    call(Goal, A, B, C, Start, Next), foldl(Goal, As, Bs, Cs, Next, End).

% Folds four lists from the left.
foldl(_, [], [], [], [], End, End).
foldl(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], Start, End) :-
    call(Goal, A, B, C, D, Start, Next), foldl(Goal, As, Bs, Cs, Ds, Next, End).

% Folds a list from the left, starting from its first item.
foldl_noinit(Goal, [Start|As], End) :- foldl(Goal, As, Start, End).

% Like foldl, but gives the value after each item.
scanl(_, [], _, []).
scanl(Goal, [A|As], Start, [Next|Values]) :-
    call(Goal, A, Start, Next), scanl(Goal, As, Next, Values).

% Scans two lists from the left.
scanl(_, [], [], _, []).
scanl(Goal, [A|As], [B|Bs], Start, [Next|Values]) :-
    call(Goal, A, B, Start, Next), scanl(Goal, As, Bs, Next, Values).

% Scans three lists from the left.
scanl(_, [], [], [], _, []).
scanl(Goal, [A|As], [B|Bs], [C|Cs], Start, [Next|Values]) :-
    call(Goal, A, B, C, Start, Next), scanl(Goal, As, Bs, Cs, Next, Values).

% Scans four lists from the left.
scanl(_, [], [], [], [], _, []).
scanl(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], Start, [Next|Values]) :-
    call(Goal, A, B, C, D, Start, Next), scanl(Goal, As, Bs, Cs, Ds, Next, Values).
