% A bias for life and death: strings, liberties and eye points. It counts what is on the board, or
% would be with one more stone. It reads no sequence of moves, knows no named shape, and offers
% "more" and "fewer" alike, so which points are good is left to the learner.

state(adjacent(point, point)).          % among the open points
state(borders(point, string)).          % next to a fixed stone of the string marked, or wall
state(empty(point)).
state(ko(point)).
state(stone(point, string)).
state(colour(string, colour)).
state(liberty(string, point)).
action(play(point)).
action(pass).

:- table liberties/2, liberties_if/3, eye_point/1, eye_neighbours/2, eye_points_near/2,
         eyes_if/2, linked/3.

% Strings and liberties

type(liberties(string, number)).
liberties(String, Count) :-
    colour(String, _),
    aggregate_all(count, liberty(String, _), Count).

% Point is one of the Count liberties of a string. The wall has more outside, so it is left out.
type(liberty_of(point, colour, number)).
liberty_of(Point, Colour, Count) :-
    joins(Point, Colour, String),
    String \== wall,
    liberties(String, Count).

% How many strings of a colour a stone at Point would touch.
type(strings_beside(point, colour, number)).
strings_beside(Point, Colour, Count) :-
    empty(Point),
    member(Colour, [black, white]),
    aggregate_all(count, joins(Point, Colour, _), Count).

% The liberties of the string that a stone at Point would be part of, before any capture.
type(liberties_if(point, colour, number)).
liberties_if(Point, Colour, Count) :-
    empty(Point),
    member(Colour, [black, white]),
    \+ joins(Point, Colour, wall),
    aggregate_all(count, ( empty(Other), Other \== Point, \+ \+ gains(Point, Colour, Other) ), Count).

% The size of the string that a black stone at Point would be part of.
type(stones_if(point, number)).
stones_if(Point, Count) :-
    empty(Point),
    \+ liberty(wall, Point),
    aggregate_all(count, ( joins(Point, black, String), stone(_, String) ), Joined),
    Count is Joined + 1.

joins(Point, Colour, String) :- liberty(String, Point), colour(String, Colour).

gains(Point, _, Liberty) :- adjacent(Point, Liberty).
gains(Point, Colour, Liberty) :- joins(Point, Colour, String), liberty(String, Liberty).

% Eye points and eyes

% A point that is empty or holds a black stone, and does not touch the wall.
type(eye_point(point)).
eye_point(Point) :- empty(Point), \+ liberty(wall, Point).
eye_point(Point) :- stone(Point, String), String \== wall, colour(String, black).

type(eye_neighbours(point, number)).
eye_neighbours(Point, Count) :-
    empty(Point),
    aggregate_all(count, ( adjacent(Point, Other), eye_point(Other) ), Count).

% The other eye points within two steps, through eye points.
type(eye_points_near(point, number)).
eye_points_near(Point, Count) :-
    empty(Point),
    aggregate_all(count, ( eye_point(Other), Other \== Point, \+ \+ near(Point, Other) ), Count).

near(Point, Other) :- adjacent(Point, Other).
near(Point, Other) :- adjacent(Point, Between), eye_point(Between), adjacent(Between, Other).

% The regions that White's stones would enclose, with one more at Point. They may be false eyes.
% Each point of a region counts for its share of it.
type(eyes_if(point, number)).
eyes_if(Point, Count) :-
    empty(Point),
    aggregate_all(sum(1 rdiv Size),
                  ( eye_point(Inside),
                    Inside \== Point,
                    \+ linked(Point, wall, Inside),
                    aggregate_all(count, linked(Point, Inside, _), Size) ),
                  Count).

% A path leads from From to To that avoids white stones and Gap.
linked(Gap, wall, To) :- borders(To, wall), passable(Gap, To).
linked(_, From, From) :- From \== wall.
linked(Gap, From, To) :- linked(Gap, From, Last), adjacent(Last, To), passable(Gap, To).

passable(Gap, Point) :- Point \== Gap, \+ ( stone(Point, String), colour(String, white) ).

rmode(ko(_)).
rmode(liberty(#[marked, wall], +P)).
rmode((liberties(marked, N), N =< #[1, 2, 3])).
rmode((liberty_of(+P, #[black, white], N), N =< #[1, 2, 3])).
rmode((strings_beside(+P, #[black, white], N), N >= #[1, 2])).
rmode((liberties_if(+P, #[black, white], N), N =< #[1, 2, 3])).
rmode((stones_if(+P, N), N >= #[2, 3, 4])).
rmode((eye_neighbours(+P, N), N >= #[1, 2, 3])).
rmode((eye_points_near(+P, N), N >= #[2, 3, 4])).
rmode((eyes_if(+P, N), N >= #[1, 2, 3])).

% Some other point has more, or fewer.
rmode((liberties_if(+P, white, N), liberties_if(_, white, M), M > N)).
rmode((liberties_if(+P, white, N), liberties_if(_, white, M), M < N)).
rmode((eye_neighbours(+P, N), eye_neighbours(_, M), M > N)).
rmode((eye_neighbours(+P, N), eye_neighbours(_, M), M < N)).
rmode((eye_points_near(+P, N), eye_points_near(_, M), M > N)).
rmode((eye_points_near(+P, N), eye_points_near(_, M), M < N)).
rmode((eyes_if(+P, N), eyes_if(_, M), M > N)).
rmode((eyes_if(+P, N), eyes_if(_, M), M < N)).
