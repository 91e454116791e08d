% Trucks carry boxes between cities.

parameter(boxes, 2).
parameter(trucks, 3).
parameter(cities, 2).
parameter(goals, 2).          % how many of the boxes have a destination
parameter(moves, all).        % every ground action, and an illegal one changes nothing; or legal
parameter(slip, 0).           % the chance that a box slips back as it is loaded or unloaded

state(box_on_truck(box, truck)).
state(box_in_city(box, city)).
state(truck_in_city(truck, city)).
state(destination(box, city)).
action(load_box_on_truck(box, truck)).
action(unload_box_on_truck(box, truck)).
action(move(truck, city)).

box(Box) :- numbered(boxes, b, Box).
truck(Truck) :- numbered(trucks, t, Truck).
city(City) :- numbered(cities, c, City).

numbered(Kind, Prefix, Name) :-
    parameter(Kind, Count),
    between(1, Count, Number),
    atom_concat(Prefix, Number, Name).

% Start states. One that already meets the goal is drawn again.

start(Facts) :-
    findall(City, city(City), Cities),
    findall(truck_in_city(Truck, City), ( truck(Truck), random_member(City, Cities) ), Trucks),
    between(1, 1000, _),
    findall(Fact, ( box(Box), drawn_place(Box, Fact) ), Boxes),
    drawn_goals(Cities, Goals),
    \+ forall(member(destination(B, C), Goals), memberchk(box_in_city(B, C), Boxes)),
    !,
    append([Trucks, Boxes, Goals], Facts).

drawn_place(Box, Fact) :-
    findall(Place,
            ( city(City), Place = box_in_city(Box, City)
            ; truck(Truck), Place = box_on_truck(Box, Truck)
            ),
            Places),
    random_member(Fact, Places).

drawn_goals(Cities, Goals) :-
    findall(Box, box(Box), Boxes),
    random_permutation(Boxes, Shuffled),
    parameter(goals, Count),
    length(Chosen, Count),
    append(Chosen, _, Shuffled),
    findall(destination(Box, City), ( member(Box, Chosen), random_member(City, Cities) ), Goals).

% Actions.

available(Action) :-
    ground_action(Action),
    ( parameter(moves, all) -> true ; changes(Action, _) ).

ground_action(load_box_on_truck(Box, Truck)) :- box(Box), truck(Truck).
ground_action(unload_box_on_truck(Box, Truck)) :- box(Box), truck(Truck).
ground_action(move(Truck, City)) :- truck(Truck), city(City).

changes(load_box_on_truck(Box, Truck), [-box_in_city(Box, City), +box_on_truck(Box, Truck)]) :-
    box_in_city(Box, City),
    truck_in_city(Truck, City).
changes(unload_box_on_truck(Box, Truck), [-box_on_truck(Box, Truck), +box_in_city(Box, City)]) :-
    box_on_truck(Box, Truck),
    truck_in_city(Truck, City).
changes(move(Truck, To), [-truck_in_city(Truck, From), +truck_in_city(Truck, To)]) :-
    truck_in_city(Truck, From),
    From \== To.

effect(Action, Weight, Changes) :-
    changes(Action, Intended),
    ( Action = move(_, _) -> Slip = 0 ; parameter(slip, Slip) ),
    ( Weight is 1 - Slip, Changes = Intended ; Slip > 0, Weight = Slip, Changes = [] ).

% The goal.

success :- forall(destination(Box, City), box_in_city(Box, City)).

terminal :- success.

reward(_, 1) :- success.
