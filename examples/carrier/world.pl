% A robot takes balls from the shed to the yard. It is full when it carries three.

parameter(balls, [4, 5]).

state(ball_at(ball, room)).
state(robot_at(room)).
state(carries(ball)).
state(full).
action(pick(ball)).
action(drop(ball)).
action(go(room)).

start([robot_at(Room)|Balls]) :-
    parameter(balls, Sizes),
    random_member(Size, Sizes),
    random_member(Room, [shed, yard]),
    findall(ball_at(Ball, shed), ( between(1, Size, N), atom_concat(ball, N, Ball) ), Balls).

available(pick(Ball)) :- \+ full, robot_at(Room), ball_at(Ball, Room).
available(drop(Ball)) :- carries(Ball).
available(go(Room)) :- member(Room, [shed, yard]), \+ robot_at(Room).

effect(pick(Ball), [-ball_at(Ball, _), +carries(Ball)|Full]) :-
    aggregate_all(count, carries(_), Load),
    ( Load == 2 -> Full = [+full] ; Full = [] ).
effect(drop(Ball), [-carries(Ball), -full, +ball_at(Ball, Room)]) :- robot_at(Room).
effect(go(Room), [-robot_at(_), +robot_at(Room)]).

success :- \+ carries(_), \+ ball_at(_, shed).
terminal :- success.
reward(_, 1) :- success.
