:- use_module('sensors.py').
:- use_module(library(scope)).
:- sqlite_load('people.db').
alarm :- reading(high).
