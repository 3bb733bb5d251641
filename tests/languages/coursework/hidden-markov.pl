%%% Smoothing and prediction in a hidden Markov model
0.6::weather(0, dry); 0.4::weather(0, wet).
stay(dry, wet, 0.8). stay(wet, dry, 0.6).
P::weather(T, Same); Q::weather(T, Other) :-
    T > 0, Before is T - 1, weather(Before, Same), stay(Same, Other, P), Q is 1 - P.
0.9::umbrella(T) :- weather(T, wet).
0.15::umbrella(T) :- weather(T, dry).
evidence(umbrella(0), true). evidence(umbrella(1), true).
evidence(umbrella(2), false). evidence(umbrella(3), true).
query(weather(2, _)). query(weather(5, wet)).
%> weather(2,dry): 0.77897574
%> weather(2,wet): 0.22102426
%> weather(5,wet): 0.38660916
