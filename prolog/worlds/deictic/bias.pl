% A bias for the deictic blocks world, whose observations are attributed graphs.

state(object(object, object_type)).
state(relation(relation, relation_type, object, object)).
state(attribute(object, name, value)).
state(focus(object)).
action(move_focus(direction)).
action(focus_on(colour)).
action(pick_up).
action(put_down).
action(marker_to_focus(marker)).
action(focus_to_marker(marker)).
root(focus(_)).

% The hand and the marker are static objects, so tests name them.
rmode(object(marker, marker)).
rmode(relation(_, #[on, left_of], +X, marker)).
rmode(relation(_, #[on, left_of, at], marker, +X)).
rmode(attribute(+X, colour, #[red, green, blue, table])).
rmode(attribute(hand, holding, yes)).
