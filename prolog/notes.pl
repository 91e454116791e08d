:- module(relrl_notes,
          [ new_module/1,
            discard_module/2,
            note/3,
            add_note/3,
            drop_notes/2
          ]).

/** <module> The modules that hold users' programs, and what is known of each

The notes are kept here, out of reach of the program that they describe.
*/

%!  note(?Module, ?Key, ?Value) is nondet.

note(Module, Key, Value) :-
    index(Key, Topic, Name),
    stored(Module, Topic, Name, Found),
    Found = Key-Value.

% Only atomic arguments are looked up: clauses that get into a deep index are never freed.
:- dynamic stored/4.

index(Key, Topic, Name) :-
    (   compound(Key)
    ->  compound_name_arguments(Key, Topic, [Indicator]),
        ( nonvar(Indicator) -> Indicator = Name/_ ; true )
    ;   Topic = Key
    ).

%!  add_note(+Module, +Key, +Value) is det.
%
%   Key is atomic, or about one predicate, as clause(Indicator) is.

add_note(Module, Key, Value) :-
    index(Key, Topic, Name),
    ignore(Name = Topic),
    assertz(stored(Module, Topic, Name, Key-Value)).

%!  drop_notes(+Module, ?Key:atomic) is det.

drop_notes(Module, Key) :-
    retractall(stored(Module, Key, _, _)).

%!  new_module(+Module) is det.
%
%   Module sees the system and the libraries, but not `user`.

new_module(Module) :-
    set_module(Module:class(temporary)),
    set_module(Module:base(system)),
    add_note(Module, alive, true).

%!  discard_module(+Module, -Reply) is det.
%
%   Another thread's tables may point into a module. Then its states go, but its rules stay.

discard_module(Module, ok) :-
    (   \+ note(Module, alive, true)
    ->  true
    ;   note(Module, tabled, _),
        flag(relrl_engines, Engines, Engines),
        Engines > 1
    ->  \+ Module:'$drop'(_),
        drop_notes(Module, _)
    ;   abolish_module_tables(Module),
        forall(note(Module, tabled, Indicator), untable(Module:Indicator)),
        drop_notes(Module, _),
        '$destroy_module'(Module)
    ).
