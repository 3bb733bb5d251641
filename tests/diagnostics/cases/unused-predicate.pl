0.4::winter.
0.9::heater :- winter.
city(oslo). city(rome).
do(heater).
query(heater).
