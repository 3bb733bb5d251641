%%% A noisy-or network of diseases and symptoms, with a drug that hides fever
prior(flu, 0.05). prior(cold, 0.2). prior(measles, 0.001).
causes(flu, fever, 0.9). causes(flu, cough, 0.6). causes(cold, cough, 0.7).
causes(cold, fever, 0.1). causes(measles, fever, 0.95). causes(measles, rash, 0.9).
P::has(D) :- prior(D, P).
P::shows(S) :- causes(D, S, P), has(D).
0.01::shows(_).
0.3::took_aspirin.
0.7::\+ shows(fever) :- took_aspirin.
evidence(shows(fever)). evidence(shows(cough)). evidence(\+ shows(rash)).
query(has(_)). query(took_aspirin).
%> has(cold): 0.5084634
%> has(flu): 0.67042426
%> has(measles): 0.00037758346
%> took_aspirin: 0.11392405
