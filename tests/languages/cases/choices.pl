%%% Each clause is its own coin, and an atom used twice is one coin
0.4::rain. 0.5::rain.
wet :- rain, rain.
query(wet).
%> wet: 0.7

%%% One head twice in a disjunction adds up, and missing mass is no head
0.1::win; 0.2::win; 0.3::draw.
lose :- \+ win, \+ draw.
query(win). query(lose).
%> win: 0.3
%> lose: 0.4

%%% One choice for each binding of all the variables, not for each proof
guest(ann). guest(bob). guest(bob).
0.5::noise :- guest(_).
party :- guest(_).
0.5::music :- party.
query(noise). query(music).
%> noise: 0.75
%> music: 0.5

%%% Variables under negation or inside findall make no further choices
size(1). size(2). taken(2, x).
0.5::free :- size(S), \+ taken(S, _).
0.5::listed :- findall(S, size(S), _).
query(free). query(listed).
%> free: 0.5
%> listed: 0.5

%%% Weights come from expressions, the body or the caller
1/4::fair.
rate(0.2). rate(0.5).
P::fails :- rate(P).
P::flip(P).
twice :- flip(0.3), flip(0.3), flip(0.5).
query(fair). query(fails). query(twice).
%> fair: 0.25
%> fails: 0.6
%> twice: 0.15

%%% A fact with variables is a coin for each ground call
0.5::up(Day); 0.5::down(Day).
same :- up(1), down(1).
apart :- up(1), down(2).
query(same). query(apart).
%> same: 0
%> apart: 0.25

%%% Computed weights of 0 and 1 are constants, and may be mixed with written ones
0.25::a(P); P::b(P); 0.75-P::c(P).
query(b(0)). query(c(0)). query(b(0.75)). query(a(0.5)).
%> b(0): 0
%> c(0): 0.75
%> b(0.75): 0.75
%> a(0.5): 0.25

%%% Rounding just past 0 is 0
left(P) :- P is 1 - 0.9 - 0.1.
P::rest :- left(P).
query(rest).
%> rest: 0

%%% A negated head inhibits, whichever rule causes the atom
0.8::fever(ann). fever(bob) :- true. pill(ann). pill(bob).
0.25::\+ fever(X) :- pill(X).
query(fever(_)).
%> fever(ann): 0.6
%> fever(bob): 0.75

%%% A disjunction may inhibit with one head and cause with another
0.9::awake.
0.5::\+ awake; 0.25::dream.
query(awake). query(dream).
%> awake: 0.45
%> dream: 0.25

%%% An atom is the same with and without quotes, and so is its coin
person('bob').
0.3::smokes(X) :- person(X).
twice :- smokes(bob) ; smokes('bob').
query(twice).
%> twice: 0.3

%%% A constant weight may come to 0 or 1, whatever binary rounding does on the way
0/6::a; 6/6::b.
0.9::c; 0.1::d; 1-0.9-0.1::e.
1-0.7-0.3::f.
0.1*3/0.3::g.
0.9+0.1::h.
1-0::i.
1-1::j.
all :- \+ a, b, \+ e, \+ f, g, h, i, \+ j.
query(all). query(f).
%> all: 1
%> f: 0

%%% Arguments that nothing reads are not multiplied out
0.25::die(I, 1); 0.25::die(I, 2); 0.25::die(I, 3); 0.25::die(I, 4).
rolls(0, []).
rolls(N, [D|Rest]) :- N > 0, die(N, D), M is N - 1, rolls(M, Rest).
double :- rolls(30, [D, D|_]).
no_one :- \+ rolls(30, [1|_]).
query(double). query(no_one).
%> double: 0.25
%> no_one: 0.75

%%% A weighted rule has a coin even for the values that it does not read
n(1). n(2). two(X, Y) :- n(X), n(Y).
0.5::some(X) :- two(X, _).
any :- some(_).
query(any).
%> any: 0.9375

%%% A goal guards a later one that shares no variable with it
value(1). value(word). level(1). level(2). alarm(1). alarm(2).
mode(numeric, _) :- fail.
high :- value(V), level(L), mode(M, L), V > 0, alarm(L), M == numeric.
query(high).
%> high: 0
