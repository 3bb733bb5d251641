%%% setof hides variables with ^, and groups by the others
0.5::likes(ann, tea). 0.5::likes(ann, jam). 0.5::likes(bob, tea).
menu(L) :- setof(F, P^likes(P, F), L).
order(P, L) :- bagof(F, likes(P, F), L).
query(menu(_)). query(order(_, _)).
%> menu([jam]): 0.125
%> menu([jam, tea]): 0.375
%> menu([tea]): 0.375
%> order(ann,[jam]): 0.25
%> order(ann,[tea]): 0.25
%> order(ann,[tea, jam]): 0.25
%> order(bob,[tea]): 0.5

%%% Groups come in order, a goal may be passed in, and unbound variables make one group
age(bo, 9). age(al, 7). age(cy, 9).
groups(L) :- findall(A-Ps, bagof(P, age(P, A), Ps), L).
collect(T, G, L) :- setof(T, G, L).
ages(L) :- collect(A, P^age(P, A), L).
childless(L) :- bagof(P, A^(age(P, A), \+ age(_, P)), L).
query(groups(_)). query(ages(_)). query(childless(_)).
%> groups([7-[al], 9-[bo, cy]]): 1
%> ages([7, 9]): 1
%> childless([bo, al, cy]): 1

%%% aggregate_all
0.5::cost(a, 2). 0.5::cost(b, 3). cost(c, 2).
n(N) :- aggregate_all(count, cost(_, _), N).
total(S) :- aggregate_all(sum(2 * C), cost(_, C), S).
dearest(M) :- aggregate_all(max(C, X), cost(X, C), M).
least(M) :- aggregate_all(min(C), (cost(X, C), X \== c), M).
prices(L) :- aggregate_all(set(C), cost(_, C), L).
none(N, S, L) :- aggregate_all(count, fail, N), aggregate_all(sum(_), fail, S), aggregate_all(bag(_), fail, L).
mean(M) :- aggregate_all(mean(C), cost(_, C), M).
query(n(_)). query(total(_)). query(dearest(_)). query(least(_)). query(prices(_)).
query(none(_, _, _)). query(mean(_)).
%> n(1): 0.25
%> n(2): 0.5
%> n(3): 0.25
%> total(4): 0.25
%> total(8): 0.25
%> total(10): 0.25
%> total(14): 0.25
%> dearest(max(2,a)): 0.25
%> dearest(max(2,c)): 0.25
%> dearest(max(3,b)): 0.5
%> least(2): 0.5
%> least(3): 0.25
%> prices([2]): 0.5
%> prices([2, 3]): 0.5
%> none(0,0,[]): 1
%! evaluation-error@9

%%% at_least counts different values
0.5::fails(_).
0.5::vote(a). 0.5::vote(a). 0.5::vote(b). vote(c).
majority :- at_least(51, D, (between(1, 101, D), fails(D))).
votes(K) :- between(0, 4, K), at_least(K, V, vote(V)).
query(majority). query(votes(_)).
%> majority: 0.5
%> votes(0): 1
%> votes(1): 1
%> votes(2): 0.875
%> votes(3): 0.375

%%% Sorting
sorted(A, B, C) :- msort([b, 1, b], A), keysort([b-1, a-2, b-0], B), sort(2, @>=, [a-1, b-3, c-1], C).
query(sorted(_, _, _)).
%> sorted([1, b, b],[a-2, b-1, b-0],[b-3, a-1, c-1]): 1
