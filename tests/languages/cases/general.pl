%%% An answer with a variable adds to the instances that it covers
0.5::storm.
late(_) :- storm.
0.2::late(bus).
query(late(_)). query(\+ late(_)).
%> late(_1): 0.5
%> late(bus): 0.6
%> \+late(_1): 0.5
%> \+late(bus): 0.4

%%% So it does in a subquery
0.5::storm.
late(_) :- storm.
0.2::late(bus).
risk(X, P) :- subquery(late(X), P), X == bus.
risks(L) :- findall(P, subquery(late(_), P), L).
query(risk(_, _)). query(risks(_)).
%> risk(bus,0.6): 1
%> risks([0.5, 0.6]): 1

%%% Observing every instance says no more than the general answer does
0.5::storm. 0.3::strike.
late(_) :- storm.
late(bus) :- strike.
evidence(late(_)).
query(strike).
%> strike: 0.3

%%% A subquery's evidence holds of every instance too
0.2::wet(lawn). 0.4::wet(road).
given(P) :- subquery(wet(road), P, [wet(_)]).
query(given(_)).
%> given(1.0): 1

%%% A negated head makes an exception to a general answer
flies(_).
0.75::\+ flies(hen).
bird(hen). bird(owl).
able(X) :- flies(X).
soars(X) :- able(X), bird(X).
hen_soars :- able(X), X = hen.
query(flies(_)). query(soars(_)). query(hen_soars).
%> flies(_1): 1
%> flies(hen): 0.25
%> soars(hen): 0.25
%> soars(owl): 1
%> hen_soars: 0.25

%%% A ground query has the answer that it has alone, before or after a general one
0.5::broken(lamp). part(lamp). part(fuse). part(plug).
works(X) :- \+ broken(X), part(X).
query(works(plug)). query(works(_)). query(works(fuse)).
%> works(plug): 1
%> works(fuse): 1
%> works(lamp): 0.5

%%% A clause takes each answer by itself, as its tests can tell
0.5::storm.
late(_) :- storm.
0.2::late(bus).
named :- late(X), X == bus.
query(named).
%> named: 0.2
