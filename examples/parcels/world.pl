% Robots carry parcels along roads, one parcel at a time. Some roads are one-way.
% No action names the place that a robot is in.

parameter(places, 6).
parameter(robots, 2).
parameter(parcels, 3).
parameter(slip, 0.1).         % the chance that a robot's wheels spin, and it stays where it is

state(road(place, place)).
state(robot_at(robot, place)).
state(parcel_at(parcel, place)).
state(carries(robot, parcel)).
state(goal_parcel_at(parcel, place)).
action(go(robot, place)).
action(lift(robot, parcel)).
action(drop(robot, parcel)).

named(Kind, Stem, Names) :-
    parameter(Kind, Count),
    findall(Name, ( between(1, Count, N), atom_concat(Stem, N, Name) ), Names).

% A one-way ring joins all the places, and some have a two-way shortcut.
start(Facts) :-
    named(places, place, Ordered),
    random_permutation(Ordered, Places),
    Places = [First|_],
    append(Places, [First], Ring),
    findall(road(From, To), nextto(From, To, Ring), RingRoads),
    findall(Road,
            ( member(Here, Places), maybe(0.3), another(Here, Places, There),
              member(Road, [road(Here, There), road(There, Here)]) ),
            Shortcuts),
    named(robots, robot, Robots),
    findall(robot_at(Robot, Place), ( member(Robot, Robots), random_member(Place, Places) ), Fleet),
    named(parcels, parcel, Parcels),
    findall(Fact,
            ( member(Parcel, Parcels), random_member(Place, Places), another(Place, Places, Goal),
              member(Fact, [parcel_at(Parcel, Place), goal_parcel_at(Parcel, Goal)]) ),
            Orders),
    append([RingRoads, Shortcuts, Fleet, Orders], Facts).

another(Place, Places, Other) :-
    selectchk(Place, Places, Others),
    random_member(Other, Others).

available(go(Robot, To)) :- robot_at(Robot, From), road(From, To).
available(lift(Robot, Parcel)) :-
    robot_at(Robot, Place), \+ carries(Robot, _), parcel_at(Parcel, Place).
available(drop(Robot, Parcel)) :- carries(Robot, Parcel).

effect(go(Robot, To), Weight, [-robot_at(Robot, _), +robot_at(Robot, To)]) :-
    parameter(slip, Slip), Weight is 1 - Slip.
effect(go(_, _), Slip, []) :- parameter(slip, Slip).

effect(lift(Robot, Parcel), [-parcel_at(Parcel, _), +carries(Robot, Parcel)]).
effect(drop(Robot, Parcel), [-carries(Robot, Parcel), +parcel_at(Parcel, Place)]) :-
    robot_at(Robot, Place).

success :- forall(goal_parcel_at(Parcel, Place), parcel_at(Parcel, Place)).
terminal :- success.
reward(_, 1) :- success.
