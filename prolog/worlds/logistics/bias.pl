% A bias for the logistics world.

state(box_on_truck(box, truck)).
state(box_in_city(box, city)).
state(truck_in_city(truck, city)).
state(destination(box, city)).
action(load_box_on_truck(box, truck)).
action(unload_box_on_truck(box, truck)).
action(move(truck, city)).

type(undelivered(box)).
undelivered(Box) :- destination(Box, City), \+ box_in_city(Box, City).

type(undelivered_boxes(number)).
undelivered_boxes(N) :- aggregate_all(count, undelivered(_), N).

rmode(box_on_truck(+B, +T)).
rmode(box_on_truck(+B, _)).
rmode(2: box_on_truck(-B, +T)).
rmode(box_in_city(+B, +C)).
rmode(2: box_in_city(-B, +C)).
rmode(truck_in_city(+T, +C)).
rmode(truck_in_city(_, +C)).
rmode(destination(+B, +C)).
rmode(destination(+B, _)).
rmode(undelivered(+B)).
rmode((box_in_city(+B, C), truck_in_city(+T, C))).
rmode((destination(+B, C), truck_in_city(+T, C))).
rmode((box_on_truck(B, +T), destination(B, +C))).
rmode((box_in_city(B, +C), undelivered(B))).
rmode((undelivered_boxes(N), N > #[0, 1, 2])).
