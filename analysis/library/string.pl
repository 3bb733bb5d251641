% Joining and splitting text. Atoms and strings are both read, and the results are atoms.

% Text is the items written one after another.
concat(Items, Text) :- '$join'('', Items, Text).

% Text is the items written with Separator between them.
join(Separator, Items, Text) :- '$join'(Separator, Items, Text).

% Characters has an atom for each character of Text.
str2lst(Text, Characters) :- '$characters'(Text, Characters).

% Text is the characters written one after another.
lst2str(Characters, Text) :- '$join'('', Characters, Text).

% Text spells the integer.
str2int(Text, Integer) :- '$join'('', [Text], Atom), atom_number(Atom, Integer), integer(Integer).
