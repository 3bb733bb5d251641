% Aggregates for heads such as total(Key, sum<Value>).

% For each Key, Result is what Function makes of the Values in the solutions of Goal.
aggregate(Function, Value, Key, Goal, (Key, Result)) :-
    '$group'(Value, Goal, Values, Key), call(Function, Values, Result).

% Sum is the sum of the numbers.
sum(Numbers, Sum) :- '$sum'(Numbers, 0, Sum).

'$sum'([], Sum, Sum).
'$sum'([X|Rest], SoFar, Sum) :- Next is SoFar + X, '$sum'(Rest, Next, Sum).

% Mean is the mean of the numbers.
avg(Numbers, Mean) :- sum(Numbers, Sum), length(Numbers, Count), Count > 0, Mean is Sum / Count.

% Count is the number of items.
count(Items, Count) :- length(Items, Count).

% Max is the greatest of the numbers.
max([X], X).
max([X, Y|Rest], Max) :- Greater is max(X, Y), max([Greater|Rest], Max).

% Min is the least of the numbers.
min([X], X).
min([X, Y|Rest], Min) :- Less is min(X, Y), min([Less|Rest], Min).
