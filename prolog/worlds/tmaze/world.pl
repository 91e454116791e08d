% A T-maze. A cue at the start names the arm that pays; it cannot be seen from the junction.

parameter(length, 4).         % the steps from the cue to the junction
parameter(distractors, 3).    % lamps, each of which takes a random colour at every step
parameter(moves, legal).      % or all: every direction is on offer, and a wall stops the agent

state(position(number)).
state(goal(side)).
state(turned(side)).
action(go(direction)).

start([position(0), goal(Side)]) :- random_member(Side, [left, right]).

at_junction :- parameter(length, Length), position(Length).

open_to(Direction) :- ( at_junction -> member(Direction, [left, right]) ; Direction = forward ).

available(go(Direction)) :-
    ( parameter(moves, all) -> member(Direction, [forward, left, right]) ; open_to(Direction) ).

effect(go(forward), [-position(Here), +position(Next)]) :-
    open_to(forward),
    position(Here),
    Next is Here + 1.
effect(go(Side), [+turned(Side)]) :-
    open_to(Side).

observe(cue(Side)) :- position(0), goal(Side).
observe(place(Place)) :- ( at_junction -> Place = junction ; Place = corridor ).
observe(lamp(Lamp, Colour)) :-
    parameter(distractors, Count),
    between(1, Count, Number),
    atom_concat(lamp, Number, Lamp),
    random_member(Colour, [red, green, blue]).

terminal :- turned(_).
success :- turned(Side), goal(Side).

reward(_, 1) :- success.
reward(_, -1) :- terminal.

optimal_steps(Steps) :-
    parameter(length, Length),
    position(Here),
    ( terminal -> Steps = 0 ; Steps is Length - Here + 1 ).
