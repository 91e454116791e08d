%!  nearest(+Map, +From, -To, :Wanted, -Next) is semidet.
%
%   The link to Next starts a shortest route to a place To for which Wanted holds.
%   Fails if From is such a place itself.

nearest(Map, From, To, Wanted, Next) :-
    \+ \+ Wanted,
    \+ ( To = From, Wanted ),
    (   link(Map, From, To), Wanted
    ->  Next = To
    ;   findall(To, Wanted, Found),
        list_to_set(Found, Targets),
        hops(back(Map), Targets, Hops),
        memberchk(From-Next, Hops)
    ).

%!  toward(+Map, ?From, +To, -Next) is nondet.
%
%   The link to Next starts a shortest route from From to To.

toward(Map, From, To, Next) :-
    hops(back(Map), [To], Hops),
    member(From-Next, Hops).

%!  reaches(+Map, ?From, ?To) is nondet.
%
%   None or more links lead from From to To, one of which is known.

reaches(_, Place, Place).
reaches(Map, From, To) :-
    (   nonvar(To)
    ->  hops(back(Map), [To], Hops), member(From-_, Hops)
    ;   hops(Map, [From], Hops), member(To-_, Hops)
    ).

%!  hops(+Map, +Starts, -Hops) is det.
%
%   Far-Near for every other place that the starts lead to, by breadth-first search.

:- table hops/3.

hops(Map, Starts, Hops) :-
    trie_new(Seen),
    findall(_, ( member(Start, Starts), trie_insert(Seen, Start) ), _),
    spread(Starts, Map, Seen, Hops),
    trie_destroy(Seen).
spread([], _, _, []) :- !.
spread(Ring, Map, Seen, Hops) :-
    findall(Far-Near, ( member(Near, Ring), link(Map, Near, Far), trie_insert(Seen, Far) ), Found),
    pairs_keys(Found, Wider),
    append(Found, Rest, Hops),
    spread(Wider, Map, Seen, Rest).
