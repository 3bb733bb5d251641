%%% Two cards from a small deck, without replacement
:- use_module(library(lists)).
deck(Deck) :- findall(card(Rank, Suit), (member(Rank, [ace, king, queen]), member(Suit, [hearts, spades])), Deck).
hand(A, B) :- deck(Deck), select_uniform(first, Deck, A, Rest), select_uniform(second, Rest, B, _).
pair :- hand(card(Rank, _), card(Rank, _)).
flush :- hand(card(_, Suit), card(_, Suit)).
has_ace :- hand(A, B), member(card(ace, _), [A, B]).
query(pair). query(flush). query(has_ace).
%> pair: 0.2
%> flush: 0.4
%> has_ace: 0.6
