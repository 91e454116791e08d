% A bias for Taxi: compass bearings and walls. It knows no route and no distance.

state(taxi(column, row)).
state(at(landmark, column, row)).       % the destination, and the passenger while waiting
state(aboard).
state(wall_east_of(column, row)).
action(move(direction)).
action(pickup).
action(dropoff).

type(here(landmark)).
here(Landmark) :- taxi(X, Y), at(Landmark, X, Y).

% As the crow flies. A landmark to the north-east lies both north and east.
type(lies(landmark, direction)).
lies(Landmark, Direction) :-
    taxi(X0, Y0),
    at(Landmark, X, Y),
    bearing(Direction, X0, Y0, X, Y).

bearing(east, X0, _, X, _) :- X > X0.
bearing(west, X0, _, X, _) :- X < X0.
bearing(south, _, Y0, _, Y) :- Y > Y0.
bearing(north, _, Y0, _, Y) :- Y < Y0.

type(same_column(landmark)).
same_column(Landmark) :- taxi(X, _), at(Landmark, X, _).

type(same_row(landmark)).
same_row(Landmark) :- taxi(_, Y), at(Landmark, _, Y).

% The middle of the map is one more thing to take a bearing on.
type(centre_lies(direction)).
centre_lies(Direction) :- taxi(X, Y), bearing(Direction, X, Y, 2, 2).

type(wall(direction)).
wall(east) :- taxi(X, Y), wall_east_of(X, Y).
wall(west) :- taxi(X, Y), West is X - 1, wall_east_of(West, Y).

type(vertical(direction)).
vertical(north).
vertical(south).

rmode(aboard).
rmode(here(#[passenger, destination])).
rmode(lies(#[passenger, destination], +Direction)).
rmode(same_column(#[passenger, destination])).
rmode(same_row(#[passenger, destination])).
rmode(centre_lies(+Direction)).
rmode(wall(+Direction)).
rmode(vertical(+Direction)).
