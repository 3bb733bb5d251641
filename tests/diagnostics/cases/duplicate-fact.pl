0.5::edge(a, b).
0.5::edge(a, c).
0.2::edge(a, 'b').
0.5::size(1). 0.5::size(1.0). 0.5::size("1").
