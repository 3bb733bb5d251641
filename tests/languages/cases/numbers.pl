%%% Sums, products and quotients are exact
cancels :- 0.9 - 0.6 - 0.3 =:= 0.
sevenths :- S is 1 / 7, S * 7 =:= 1, 1 - 6 / 7 =< S.
above :- 0.1 * 3 > 0.3.
gap(X) :- X is 1 - 0.999999999999.
power(X) :- X is 1.1 ** 2.
query(cancels). query(sevenths). query(above). query(gap(_)). query(power(_)).
%> cancels: 1
%> sevenths: 1
%> above: 0
%> gap(1e-12): 1
%> power(1.21): 1

%%% A float keeps the digits that a double lacks, and prints as the nearest double
apart :- 0.10000000000000000001 > 0.1.
third(X) :- X is 1 / 3.
printed :- third(0.3333333333333333).
tiny(X) :- X is 2.0e-300 * 1e-400.
query(apart). query(third(_)). query(printed). query(tiny(_)).
%> apart: 1
%> third(0.3333333333333333): 1
%> printed: 0
%> tiny(2e-700): 1

%%% Rounding and remainders see the exact value
r(A, B, C, D, E) :- A is floor(0.3 / 0.1), B is ceiling(0.07 * 100), C is 0.3 mod 0.1,
                    D is round(-2.5), E is float_fractional_part(-2.3).
query(r(_, _, _, _, _)).
%> r(3,7,0.0,-2,-0.3): 1

%%% Other functions have a double's precision, and reach neither 0 nor 1 by rounding
r(A, B, C) :- A is sqrt(6.25), B is 1 - exp(-1.0e-20), C is round(log(exp(-2000))).
tails :- erf(7) < 1, tanh(30) < 1, erfc(30) > 2.5646e-393, erfc(30) < 2.5647e-393, 0.5 ** 1.0e-20 < 1.
query(r(_, _, _)). query(tails).
%> r(2.5,1e-20,-2000): 1
%> tails: 1

%%% Small amounts add up, in a list and in an aggregate
:- use_module(library(lists)).
:- use_module(library(aggregate)).
0.5::dose(0.000001). 0.5::dose(0.000005). 0.5::dose(0.000006).
listed(S) :- findall(D, dose(D), L), sum_list(L, S).
total(sum<D>) :- dose(D).
query(listed(0.000006)). query(total(0.000006)).
%> listed(6e-06): 0.25
%> total(6e-06): 0.25

%%% No head vanishes beside one that is or rounds to 1
1.0::fine; 2.0e-7::leak.
P::near; Q::far :- Q = 3.0e-25, P is 1 - Q.
query(leak). query(far).
%> leak: 1.9999996e-7
%> far: 3e-25

%%% A rounded row is scaled to 1 from either side
0.3333333::a(1); 0.3333333::a(2); 0.3333333::a(3).
0.3333334::b(1); 0.3333334::b(2); 0.3333334::b(3).
P::c(1); P::c(2); P::c(3) :- P = 0.3333333.
none :- \+ a(_) ; \+ b(_) ; \+ c(_).
thirds :- subquery(a(1), P), subquery(b(1), P), subquery(c(1), P).
query(none). query(thirds).
%> none: 0
%> thirds: 1

%%% What rare heads leave is one more rare event
0.9999999::ok; 0.00000006::slow.
failed :- \+ ok, \+ slow.
query(failed).
%> failed: 4e-8

%%% A long sum does not cross its operands
1/6::die(I, 1); 1/6::die(I, 2); 1/6::die(I, 3); 1/6::die(I, 4); 1/6::die(I, 5); 1/6::die(I, 6).
total(S) :- die(1, A), die(2, B), die(3, C), die(4, D), die(5, E), die(6, F), die(7, G), die(8, H),
    die(9, I), die(10, J), die(11, K), die(12, L), S is A + B + C + D + E + F + G + H + I + J + K + L.
ahead :- die(1, A), die(2, B), die(3, C), die(4, D), A - B + 2 * C - 2 * D > 0.
query(total(13)). query(ahead).
%> total(13): 5.5127238959734e-9
%> ahead: 0.4645061728395062

%%% Its parts are no error until the whole is reached, and may be bound late
v(1, 1). v(2, two). v(3, 3). v(4, 4). w(_).
never(S) :- v(1, A), v(2, B), v(3, C), v(5, D), S is A + B + C + D.
late(S) :- w(A), v(1, B), v(3, C), v(4, D), A = 10, S is A - B - C - D.
wrong(S) :- v(1, A), v(2, B), v(3, C), v(4, D), S is A + B + C + D.
query(never(8)). query(late(_)). query(wrong(_)).
%> never(8): 0
%> late(2): 1
%! evaluation-error@5

%%% The greatest common divisor
divisor(X) :- X is gcd(-12, 18).
query(divisor(_)).
%> divisor(6): 1
