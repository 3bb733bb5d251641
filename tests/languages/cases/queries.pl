%%% Instances are in the standard order
0.5::n(2). 0.25::n(10). n(1).
query(n(_)).
%> n(1): 1
%> n(2): 0.5
%> n(10): 0.25

%%% Answers may keep variables, and a general answer adds to a specific call
0.5::a. 0.5::b.
p(_, 1) :- a.
p(x, 1) :- b.
query(p(x, _)). query(p(x, 1)). query(p(y, 1)).
%> p(x,1): 0.75
%> p(y,1): 0.5

%%% What a call finds may depend on what it binds
0.5::hit(1). item(1). item(2).
missed(X) :- \+ hit(X), item(X).
any :- missed(X), X = 2.
query(any). query(missed(2)).
%> any: 0.5
%> missed(2): 1

%%% Negated queries
0.3::a.
query(\+ a).
%> \+a: 0.7

%%% A query's body only enumerates
0.5::p(_). 0.1::n(1). 0.0::n(2).
query(p(X)) :- n(X).
query(p(3)) :- fail.
%> p(1): 0.5
%> p(2): 0.5

%%% Evidence with variables holds of every instance
0.5::p(1). 0.5::p(2). 0.5::q(1).
both :- p(1), p(2), \+ q(1).
evidence(p(_)). evidence(\+ q(_)).
query(both).
%> both: 1

%%% Evidence takes its atoms and truth values from a body
0.5::sick.
0.9::test(_) :- sick.
0.2::test(_) :- \+ sick.
result(1, true). result(2, false).
evidence(test(N), Truth) :- result(N, Truth).
query(sick).
%> sick: 0.36

%%% Terms print as they are written
t([1, 2|x], 'A b', "s", -1, 1+2*3, (1+2)*3, 2.50, 1.0e-7, a=b, f(g(h))).
query(t(_, _, _, _, _, _, _, _, _, _)).
%> t([1, 2 | x],'A b',"s",-1,1+2*3,(1+2)*3,2.5,1e-07,a=b,f(g(h))): 1
