% A robot puts each toy in the box of its colour. Edit this into your own world:
% the format is described in docs/worlds.md, and `relrl verify` finds mistakes.

% Change one with `-p toys=10`, or PrologWorld(path, toys=10).
parameter(toys, 3).

% What a state can hold, and what can be done, with a type for each argument.
state(lying(toy)).
state(holding(toy)).
state(colour(toy, colour)).
state(box(box, colour)).
action(take(toy)).
action(put(toy, box)).

% The facts at the start. Prolog's random predicates follow the episode's seed.
start([box(crate, red), box(basket, green), box(chest, blue)|Facts]) :-
    parameter(toys, Count),
    findall(Fact,
            ( between(1, Count, Number),
              atom_concat(toy, Number, Toy),
              random_member(Colour, [red, green, blue]),
              member(Fact, [lying(Toy), colour(Toy, Colour)])
            ),
            Facts).

% The actions on offer in the current state.
available(take(Toy)) :- \+ holding(_), lying(Toy).
available(put(Toy, Box)) :- holding(Toy), box(Box, _).

% What an action adds (+) and removes (-). The wrong box throws the toy out again.
effect(take(Toy), [-lying(Toy), +holding(Toy)]).
effect(put(Toy, Box), [-holding(Toy)]) :- colour(Toy, Colour), box(Box, Colour), !.
effect(put(Toy, _), [-holding(Toy), +lying(Toy)]).

% These are asked in the state that the action leads to.
success :- \+ lying(_), \+ holding(_).
terminal :- success.
reward(_, 1) :- success.
