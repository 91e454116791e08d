:- module(relrl_names,
          [ built_in/1,
            iso/1,
            type_test/1,
            hook/1,
            exported/1,
            relied_on/1,
            taken/1,
            free_names/4,
            state_spec/3,
            state_spellings/3,
            respelled/4,
            renamed/4
          ]).

/** <module> How a world's predicates are spelled in Prolog

A world may call a predicate anything, but Prolog cannot. So each state predicate
has a _spelling_: the name that rules call it by, in the engine and in exported
programs alike. It is the world's own name unless that is taken. Facts are
respelled as they are stored, and nothing after that needs to know.
*/

:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(calls, [map_goals/4]).
:- use_module(errors, [located/2, refuse/2]).

%!  built_in(+Indicator) is semidet.
%
%   A module may define the other system predicates anew, but not these.

built_in(Indicator) :-
    once(( compiled(Indicator) ; type_test(Indicator) ; iso(Indicator) )).

%!  iso(+Indicator) is semidet.

iso(Name/Arity) :-
    current_predicate(system:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(system:Head, iso).

%!  type_test(+Indicator) is semidet.
%
%   Not in ISO, but the compiler writes this test in place of a call.

type_test(string/1).
type_test(rational/1).

% The reader or the compiler acts on these itself.
compiled(call/Arity) :-
    Arity > 0.
compiled(Indicator) :-
    memberchk(Indicator,
              [ (:)/2, (*->)/2, ('|')/2, (@)/2, ($)/0, ($)/1, '[|]'/2,
                (:-)/1, (:-)/2, (?-)/1, (-->)/2, (=>)/2, '?=>'/2, '==>'/2, '.'/2, end_of_file/0
              ]).

%!  hook(+Indicator) is semidet.
%
%   Plain swipl calls this predicate by itself, once a program defines it.

hook(Indicator) :-
    memberchk(Indicator,
              [ term_expansion/2, term_expansion/4, goal_expansion/2, goal_expansion/4,
                exception/3, message_hook/3, thread_message_hook/3, message_property/2,
                file_search_path/2, library_directory/1, prolog_file_type/2, prolog_load_file/2,
                prolog_list_goal/1, expand_query/4, expand_answer/2, portray/1
              ]).

%!  exported(+Indicator) is semidet.
%
%   Exported programs define this.

exported(Name/_) :-
    sub_atom(Name, 0, _, _, relrl_).
exported(Indicator) :-
    memberchk(Indicator,
              [ best_action/2, best_action/3, goal_action/1, q_value/2,
                action_values/1, action_facts/2, past_steps/1, steps_ago/2,
                afterwards/1, next_fact/1, next_probability/3, change_probability/2,
                effect_probability/3, dependent_probability/3, offer_probability/2,
                expected_reward/2, end_probability/2
              ]).

%!  relied_on(+Indicator) is semidet.
%
%   The engine, an exported program or swipl's loader calls this in the program's own module.

relied_on(Indicator) :-
    memberchk(Indicator,
              [ snapshot/1, abolish_all_tables/0, setup_call_cleanup/3, style_check/1,
                b_setval/2, b_getval/2, nb_setarg/3, deterministic/1, import/1, set_module/1,
                use_module/1, use_module/2, (initialization)/1, (initialization)/2,
                start_tabling/3, start_moded_tabling/5
              ]).

%!  taken(+Indicator) is semidet.
%
%   A state predicate cannot be spelled so.

taken(Name/Arity) :-
    (   built_in(Name/Arity) ; hook(Name/Arity) ; exported(Name/Arity) ; relied_on(Name/Arity)
    ;   sub_atom(Name, 0, _, _, $) ; sub_atom(Name, _, _, 0, @)
    ;   memberchk(Name/Arity, [halt/0, halt/1, abort/0, (#)/1, (#)/2, (>>)/2, (^)/2, (/)/2, (\)/1])
    ),
    !.

%!  free_names(+Indicators, +Avoided:list, +Used:list, -Names) is det.
%
%   A spelling for each of Indicators: its own name, unless that is taken or
%   among Avoided, and otherwise one that is not among the names Used.

free_names(Indicators, Avoided, Used, Names) :-
    findall(Name, member(Name/_, Indicators), Own),
    append(Own, Used, All),
    foldl(free_name(Avoided), Indicators, Names, All, _).

free_name(Avoided, Name/Arity, Spelling, Used, [Spelling|Used]) :-
    (   ( taken(Name/Arity) ; memberchk(Name/Arity, Avoided) )
    ->  ( word(Name), \+ sub_atom(Name, 0, _, _, relrl_) -> Stem = Name ; Stem = fact ),
        longer(Stem, Used, Spelling)
    ;   Spelling = Name
    ).

longer(Stem, Used, Name) :-
    atom_concat(Stem, '_', Next),
    ( memberchk(Next, Used) -> longer(Next, Used, Name) ; Name = Next ).

word(Name) :-
    atom_codes(Name, [First|Codes]),
    code_type(First, csymf),
    forall(member(Code, Codes), code_type(Code, csym)).

%!  state_spec(+Spec, -World, -Typed) is det.
%
%   Spec is the argument of state/1. World is the indicator before `as`, or `same`.

state_spec(Spec, World, Typed) :-
    (   subsumes_term(as(_/_, _), Spec)
    ->  Spec = as(World, Typed),
        (   World = Name/Arity, atom(Name), callable(Typed), functor(Typed, _, Arity0),
            Arity == Arity0
        ->  true
        ;   refuse("both sides of `as` have one arity, as in state(number/1 as digit(card))", [])
        )
    ;   World = same,
        Typed = Spec
    ).

%!  state_spellings(+Declared:list, +Items, -States:list) is det.
%
%   Declared has declared(World, Indicator, Place), with World as state_spec/3
%   gives it. States has state(WorldIndicator, Spelling, Shadows, Place). Shadows
%   is `true` where the text in Items calls the predicate by a name that is taken.

state_spellings(Declared, Items, States) :-
    findall(Indicator, ( member(declared(same, Indicator, _), Declared), taken(Indicator) ), Found),
    sort(Found, Taken),
    findall(Name,
            ( Taken \== [],
              member(item(Term, _, _), Items),
              sub_term(Part, Term),
              callable(Part),
              functor(Part, Name, _, _)
            ),
            Used),
    free_names(Taken, [], Used, Names),
    findall(State,
            ( member(declared(World, Indicator, Place), Declared),
              located(Place, spelling(World, Indicator, Taken-Names, Place, State))
            ),
            States).

spelling(same, Name/Arity, Taken-Names, Place, state(Name/Arity, Spelling, Shadows, Place)) :-
    !,
    (   \+ taken(Name/Arity)
    ->  Spelling = Name, Shadows = false
    ;   ( word(Name) ; \+ iso(Name/Arity), Name \== (:) )
    ->  spelling_among(Taken, Names, Name/Arity, Spelling), Shadows = true
    ;   refuse("~q is part of Prolog's syntax, so rules need another name for it: \c
                declare state((~q)/~d as NAME(TYPES))", [Name/Arity, Name, Arity])
    ).
spelling(World, Name/Arity, _, Place, state(World, Name, false, Place)) :-
    (   taken(Name/Arity)
    ->  refuse("~q is taken: choose another name after `as`", [Name/Arity])
    ;   true
    ).

spelling_among([Next|Indicators], [Name|Names], Indicator, Spelling) :-
    (   Next == Indicator
    ->  Spelling = Name
    ;   spelling_among(Indicators, Names, Indicator, Spelling)
    ).

%!  respelled(+Module, +Spellings:list(pair), +Goal0, -Goal) is det.
%
%   Goal is Goal0 with its calls renamed by Spellings, pairs of Indicator-Name.

respelled(_, [], Goal, Goal) :-
    !.
respelled(Module, Spellings, Goal0, Goal) :-
    map_goals(renamed(Spellings), Module, Goal0, Goal).

%!  renamed(+Spellings, +Extra:integer, +Closure0, -Closure) is semidet.
%
%   Closure0 lacks Extra arguments. A spelling may be Module:Name.

renamed(Spellings, Extra, Closure0, Closure) :-
    callable(Closure0),
    functor(Closure0, Name, Given, _),
    Arity is Given + Extra,
    memberchk(Name/Arity-Spelling, Spellings),
    ( Spelling = Module:New -> Closure = Module:Plain ; New = Spelling, Closure = Plain ),
    Closure0 =.. [_|Arguments],
    Plain =.. [New|Arguments].
