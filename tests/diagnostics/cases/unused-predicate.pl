0.4::winter.
0.9::heater :- winter.
city(oslo). city(rome).
query(heater).
heater : winter.
heater - winter.
winter => heater.
evidense(heater).
evidence(heater, winter, true).
qeury(winter).
queen(anne).
