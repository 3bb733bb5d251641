:- use_module('sensors.py').
:- use_module(library(scope)).
:- sqlite_load('people.db').
alarm :- reading(high).
nn(reader, [Image], D, [0, 1])::bit(Image, D).
dirichlet([1, 1])::noise.
height(P) ~ normal(170, 10) :- person(P).
exp(-1) ~ rare.
