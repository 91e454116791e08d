% A bias for DoorKey: where things lie as the agent sees them. It knows no route and no distance.

state(agent(x, y, heading)).
state(at(thing, x, y)).         % the key, the door and the goal, unless carried or stood on
state(door(status)).
state(wall(x, y)).
action(go(side)).               % a step ahead, or a turn on the spot to the left or right
action(pickup).
action(toggle).

heading(east, 1, 0).
heading(south, 0, 1).
heading(west, -1, 0).
heading(north, 0, -1).

% A thing is so many squares ahead of the agent, and so many to its right.
offset(Thing, Ahead, Right) :-
    at(Thing, X, Y),
    agent(X0, Y0, Heading),
    heading(Heading, DX, DY),
    Ahead is (X - X0) * DX + (Y - Y0) * DY,
    Right is (Y - Y0) * DX - (X - X0) * DY.

side(ahead, Ahead, _) :- Ahead > 0.
side(right, _, Right) :- Right > 0.
side(left, _, Right) :- Right < 0.
side(behind, Ahead, _) :- Ahead < 0.

% A thing may lie both ahead and to the left.
type(lies(thing, side)).
lies(Thing, Side) :- offset(Thing, Ahead, Right), side(Side, Ahead, Right).

% Each thing is in one sector: ahead if it lies ahead at all, else to a side, else straight behind.
type(sector(thing, side)).
sector(Thing, Side) :- once(lies(Thing, First)), Side = First.

type(facing(thing)).
facing(Thing) :- offset(Thing, 1, 0).

% A step into a wall goes nowhere; a turn is always possible.
type(blocked(side)).
blocked(ahead) :-
    agent(X0, Y0, Heading),
    heading(Heading, DX, DY),
    X is X0 + DX,
    Y is Y0 + DY,
    wall(X, Y).

% The door is in a wall that runs from north to south. The doorway belongs to both rooms.
type(same_room(thing)).
same_room(Thing) :-
    at(Thing, X, _),
    agent(X0, _, _),
    \+ ( at(door, Wall, _), (X - Wall) * (X0 - Wall) < 0 ).

carrying_key :- \+ at(key, _, _).

rmode(sector(#[key, door, goal], +Side)).
rmode(lies(#[key, door, goal], +Side)).
rmode(facing(#[key, door, goal])).
rmode(blocked(+Side)).
rmode(same_room(goal)).
rmode(carrying_key).
rmode(door(#[locked, closed, open])).
rmode(+Side = #[ahead, left, right]).
