30::percent.
-0.1::negative.
4/3::expression.
1/0::undefined.
high::word.
1e-400::tiny.
0.99999999999999999999::sure.
0.7::sky(clear); 0.6::sky(grey).
0.3333334::die(1); 0.3333333::die(2); 0.3333334::die(3).
t(_)::learned.
P::computed(P).
1 - 1e-20::almost.
1e-200 * 1e-200::underflows.
