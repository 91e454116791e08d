:- module(relrl_reader, [read_program/3, span_at/4, conjuncts/2]).

/** <module> Source text to clauses that remember their place

Python reads the files. Reading runs nothing of the user's: the only
directives obeyed here are those that change how the text is read.
*/

:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(errors, [located/2, refuse/2, refuse_at/3]).
:- use_module(notes, [add_note/3, drop_notes/2, note/3]).

%!  read_program(+Module, +Sources, -Items) is det.
%
%   Sources lists source(Name, Text, Includes), the main file first, where
%   Includes pairs each path that the file includes with a source's name.
%   Items are item(Term, VariableNames, File:Line). If Module has the note
%   `keeps_spans`, each term's characters are noted too: see span_at/4.
%
%   @throws relrl_missing(Path, Place) if Includes lacks a path.

read_program(Module, Sources, Items) :-
    Sources = [source(Main, _, _)|_],
    phrase(source(Main, Module, Sources), Items).

source(Name, Module, _) -->
    { note(Module, source, Name) },
    !.
source(Name, Module, Sources, Items, Rest) :-
    add_note(Module, source, Name),
    memberchk(source(Name, Text, _), Sources),
    setup_call_cleanup(open_string(Text, In),
                       ( skip_script_line(In), items(In, Name, Module, Sources, Items, Rest) ),
                       close(In)).

skip_script_line(In) :-
    ( peek_string(In, 2, "#!") -> skip(In, 0'\n) ; true ).

items(In, Name, Module, Sources) -->
    { read_item(In, Name, Module, Term, Names, Place) },
    (   { Term == end_of_file }
    ->  []
    ;   item(Term, Names, Place, Module, Sources),
        items(In, Name, Module, Sources)
    ).

read_item(In, Name, Module, Term, Names, Name:Line) :-
    ( note(Module, double_quotes, Quotes) -> true ; Quotes = string ),
    catch(read_term(In, Term, [ module(Module), variable_names(Names), term_position(Position),
                                double_quotes(Quotes), quasi_quotations(Quotations) ]),
          error(Formal, Context),
          unreadable(Formal, Context, In, Name)),
    stream_position_data(line_count, Position, Line),
    (   note(Module, keeps_spans, true)
    ->  stream_position_data(char_count, Position, Start),
        character_count(In, End),
        add_note(Module, line(Line/Name), span(Term, Start-End))
    ;   true
    ),
    (   Quotations == []
    ->  true
    ;   refuse_at(Name:Line, "quasi quotations are not supported", [])
    ).

unreadable(Formal, Context, In, Name) :-
    (   nonvar(Context), Context = stream(_, Line, _, _), Line > 0
    ->  true
    ;   line_count(In, Line)
    ),
    located(Name:Line, throw(error(Formal, _))).

item(Term, _, Place, _, _) -->
    { \+ callable(Term) },
    !,
    { refuse_at(Place, "~p is not a clause", [Term]) }.
item((?- Goal), Names, Place, Module, Sources) -->
    !,
    item((:- Goal), Names, Place, Module, Sources).
item((:- Goal), Names, Place, Module, Sources) -->
    { subsumes_term((_, _), Goal), Goal = (First, Second), declares(First) },
    !,
    item((:- First), Names, Place, Module, Sources),
    item((:- Second), Names, Place, Module, Sources).
item((:- Goal), _, Place, Module, Sources) -->
    { nonvar(Goal), inclusion(Goal, Paths) },
    !,
    included(Paths, Place, Module, Sources),
    { Goal = include(_) -> note_textual(Paths, Place, Module, Sources) ; true }.
item((:- Goal), _, File:Line, Module, _) -->
    { subsumes_term(module(_, _), Goal) },
    !,
    { Goal = module(Name, Exports),
      add_note(Module, module, Name-File),
      forall(( is_list(Exports), member(Export, Exports), subsumes_term(op(_, _, _), Export) ),
             located(File:Line, reading_directive(Export, Module)))
    }.
item((:- Goal), _, Place, Module, _) -->
    { nonvar(Goal), located(Place, reading_directive(Goal, Module)) },
    !.
item((Head --> Body), Names, Place, _, _) -->
    !,
    { located(Place, dcg_translate_rule((Head --> Body), Clause)) },
    [item(Clause, Names, Place)].
item(Term, Names, Place, _, _) -->
    [item(Term, Names, Place)].

declares(Goal) :-
    callable(Goal),
    functor(Goal, Name, _),
    memberchk(Name, [ style_check, use_module, ensure_loaded, op, set_prolog_flag, (dynamic),
                      (table), (discontiguous)
                    ]).

% An included file is part of the module that includes it.
note_textual(Specs, Parent:_, Module, Sources) :-
    memberchk(source(Parent, _, Includes), Sources),
    forall(( member(Spec, Specs),
             \+ subsumes_term(library(_), Spec),
             path_text(Spec, Path),
             memberchk(Path-Name, Includes)
           ),
           add_note(Module, textual, Name)).

inclusion(Goal, Paths) :-
    (   is_list(Goal)
    ->  Paths = Goal
    ;   Goal =.. [Verb, Spec|_],
        memberchk(Verb, [include, consult, ensure_loaded, use_module]),
        ( is_list(Spec) -> Paths = Spec ; Paths = [Spec] )
    ),
    Goal \= use_module(library(_), _).

included([], _, _, _) --> [].
included([Spec|Specs], Place, Module, Sources) -->
    (   { subsumes_term(library(_), Spec) }
    ->  { located(Place, reading_directive(use_module(Spec), Module)) }
    ;   { Place = Parent:_,
          located(Place, path_text(Spec, Path)),
          memberchk(source(Parent, _, Includes), Sources),
          ( memberchk(Path-Name, Includes) -> true ; throw(relrl_missing(Path, Place)) )
        },
        source(Name, Module, Sources)
    ),
    included(Specs, Place, Module, Sources).

path_text(Spec, _) :-
    var(Spec),
    !,
    refuse("a variable is not a file name", []).
path_text(Folder/File, Path) :-
    !,
    path_text(Folder, Head),
    path_text(File, Tail),
    atomic_list_concat([Head, Tail], /, Path).
path_text(Text, Path) :-
    atom_string(Path, Text).

reading_directive(op(Priority, Type, Names), Module) :-
    ( is_list(Names) -> List = Names ; List = [Names] ),
    maplist(must_be(atom), List),
    op(Priority, Type, Module:List),
    add_note(Module, preamble, op(Priority, Type, Names)).
reading_directive(use_module(library(Path)), Module) :-
    import_library(Module, Path, use_module(library(Path))).
reading_directive(use_module(library(Path), Imports), Module) :-
    import_library(Module, Path, use_module(library(Path), Imports)).
reading_directive(set_prolog_flag(Flag, Value), Module) :-
    (   Flag == double_quotes
    ->  drop_notes(Module, double_quotes),
        add_note(Module, double_quotes, Value)
    ;   atom(Flag),
        memberchk(Flag, [encoding, generate_debug_info, optimise, optimise_unify, verbose])
    ->  true
    ;   refuse("the flag ~p cannot be set: all agents share one Prolog engine", [Flag])
    ).
reading_directive(Ignored, _) :-
    functor(Ignored, Name, _),
    memberchk(Name, [module, encoding, style_check, discontiguous, multifile]).

import_library(Module, Library, Directive) :-
    path_text(Library, Path),
    (   ( sub_atom(Path, _, _, _, Mark), memberchk(Mark, ['..', :, \, ~, $])
        ; sub_atom(Path, 0, _, _, /)
        )
    ->  refuse("library(~q) is outside SWI-Prolog's library", [Library])
    ;   call(Module:Directive),
        add_note(Module, preamble, Directive)
    ).

%!  span_at(+Module, +Place, -Term, -Span:pair) is nondet.
%
%   Term, which begins at Place, was read from the characters Start-End.

span_at(Module, File:Line, Term, Span) :-
    note(Module, line(Line/File), span(Term, Span)).

%!  conjuncts(+Conjunction, -Goals) is det.

conjuncts(Goal, Goals) :-
    (   nonvar(Goal), Goal = (Left, Right)
    ->  conjuncts(Left, Front),
        conjuncts(Right, Back),
        append(Front, Back, Goals)
    ;   Goals = [Goal]
    ).
