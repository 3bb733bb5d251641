%%% A jury of five in which friends sway each other
juror(J) :- between(1, 5, J).
0.4::convinced(J) :- juror(J).
friends(1, 2). friends(2, 1). friends(2, 3). friends(4, 5).
0.5::convinced(J) :- friends(J, Other), convinced(Other).
votes(N) :- all(J, (juror(J), convinced(J)), Yes), length(Yes, N).
majority :- votes(N), N >= 3.
unanimous :- forall(juror(J), convinced(J)).
query(majority). query(unanimous).
%> majority: 0.5032
%> unanimous: 0.0616
