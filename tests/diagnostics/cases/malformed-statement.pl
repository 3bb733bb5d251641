0.5::a. 0.5::b.
evidence(a, flase).
evidence(a, 0.8).
0.1::evidence(a).
query(a, b).
?- a.
c :- 0.5::a.
c :- a, evidence(b).
c :- a, 3.
0.5::d; e.
:- csv_load(t, p, headless).
1/3:f.
\+ a.
a, b.
42.
0.5::true.
huge(1e999).
:- dynamic g.
:- unknown(maybe).
:- consult(File).
