% A bias for life and death: strings, liberties and eye points. It describes the board as it stands.
% It reads no sequence of moves, and knows neither named shapes nor which points are good.

state(adjacent(point, point)).          % among the open points
state(borders(point, string)).          % next to one of the fixed stones of marked or wall
state(empty(point)).
state(ko(point)).
state(stone(point, string)).
state(colour(string, colour)).
state(liberty(string, point)).
action(play(point)).
action(pass).

:- table liberties/2, eye_point/1, eye_neighbours/2, empty_neighbours/2, liberties_if/3.

% Strings and liberties

type(liberties(string, number)).
liberties(String, Count) :-
    colour(String, _),
    aggregate_all(count, liberty(String, _), Count).

% Point is a liberty of a string of that colour, other than the wall, which has Count in all.
type(liberty_of(point, colour, number)).
liberty_of(Point, Colour, Count) :-
    liberty(String, Point),
    String \== wall,
    colour(String, Colour),
    liberties(String, Count).

% The liberties of the string that a stone at Point would be part of, before any capture.
type(liberties_if(point, colour, number)).
liberties_if(Point, Colour, Count) :-
    empty(Point),
    member(Colour, [black, white]),
    \+ ( Colour == black, liberty(wall, Point) ),
    aggregate_all(count, ( empty(Other), Other \== Point, once(shares(Point, Colour, Other)) ), Count).

shares(Point, _, Other) :- adjacent(Point, Other).
shares(Point, Colour, Other) :- liberty(String, Point), colour(String, Colour), liberty(String, Other).

% Eye points

% A point that White surrounds: it is empty or holds a black stone, out of the wall's reach.
type(eye_point(point)).
eye_point(Point) :- empty(Point), \+ liberty(wall, Point).
eye_point(Point) :- stone(Point, String), String \== wall, colour(String, black).

type(eye_neighbours(point, number)).
eye_neighbours(Point, Count) :-
    empty(Point),
    aggregate_all(count, ( adjacent(Point, Other), eye_point(Other) ), Count).

type(empty_neighbours(point, number)).
empty_neighbours(Point, Count) :-
    empty(Point),
    aggregate_all(count, ( adjacent(Point, Other), empty(Other) ), Count).

% Point is next to an eye point whose other neighbours are all white.
type(eye_mouth(point)).
eye_mouth(Point) :-
    adjacent(Point, Eye),
    eye_point(Eye),
    \+ ( adjacent(Eye, Other), Other \== Point, \+ white(Other) ).

white(Point) :- stone(Point, String), colour(String, white).

rmode(liberty(#[marked, wall], +P)).
rmode(liberty_of(+P, #[black, white], #[1, 2, 3])).
rmode((liberties(marked, N), N =< #[1, 2, 3])).
rmode((liberties_if(+P, #[black, white], N), N =< #[1, 2, 3])).
rmode((eye_neighbours(+P, N), N >= #[1, 2, 3])).
rmode((empty_neighbours(+P, N), N >= #[1, 2, 3])).
rmode(eye_mouth(+P)).
rmode((eye_neighbours(+P, N), eye_neighbours(_, M), M > N)).
rmode((eye_neighbours(+P, N), eye_neighbours(_, M), M < N)).
rmode((empty_neighbours(+P, N), empty_neighbours(_, M), M > N)).
rmode((empty_neighbours(+P, N), empty_neighbours(_, M), M < N)).
rmode((liberties_if(+P, white, N), liberties_if(_, white, M), M > N)).
rmode((liberties_if(+P, white, N), liberties_if(_, white, M), M < N)).
