:- module(relrl_policy_rules, [note_rules/1, define_rules/2]).

/** <module> The clauses of best_action/2, read as a decision list

Each clause is noted as step(Kind, Item), where Kind is one of

  - `rule`
  - `last_resort`: the last clause, if it takes any action
  - goals(Name): `best_action(As, A) :- Name(A), memberchk(A, As), !`.
    The clauses of Name/1 are the rules, and bind their own action.
  - `relay`: it ends by asking best_action/2 again, about other actions

The clauses that can choose are noted in order as entry(Number, Kind, Item). They
are compiled again as '$choice'/3 and '$proposal'/3, whose last argument says
which entry chose, and with what bindings.
*/

:- use_module(library(apply), [exclude/3, foldl/4, maplist/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../errors', [located/2, refuse/2]).
:- use_module('../goals', [conjunction/2]).
:- use_module('../notes', [add_note/3, note/3]).
:- use_module('../program', [assert_clause/2, clause_parts/5, defines/2, indicators/2]).
:- use_module('../reader', [conjuncts/2]).

:- meta_predicate define_rules(+, 3).

%!  note_rules(+Module) is det.

note_rules(Module) :-
    findall(Item, note(Module, clause(best_action/2), Item), Items),
    (   Items == []
    ->  once(note(Module, source, File)),
        refuse("~w: a policy needs clauses for best_action(+Actions, -Action)", [File])
    ;   note_steps(Items, Module, 0)
    ).

note_steps([], _, _).
note_steps([Item|Items], Module, Number0) :-
    Item = item(Clause, _, _),
    once(kind(Module, Clause, Items, Kind)),
    add_note(Module, step, step(Kind, Item)),
    (   Kind = goals(Name)
    ->  findall(Rule, note(Module, clause(Name/1), Rule), Entries)
    ;   ( Kind == relay -> Entries = [] ; Entries = [Item] )
    ),
    foldl(note_entry(Module, Kind), Entries, Number0, Number),
    note_steps(Items, Module, Number).

note_entry(Module, Kind, Item, Number, Next) :-
    add_note(Module, entry, entry(Number, Kind, Item)),
    Next is Number + 1.

kind(Module, Clause, [], last_resort) :-
    plain_goals(Module, Clause, Head, Goals0),
    exclude(==(!), Goals0, Goals),
    takes_any(Form),
    Form =@= Head-Goals.
kind(Module, Clause, _, goals(Name)) :-
    plain_goals(Module, Clause, Head, Goals),
    Goals = [First|_],
    compound(First),
    compound_name_arity(First, Name, 1),
    Proposal =.. [Name, A],
    Head-Goals =@= best_action(As, A)-[Proposal, memberchk(A, As), !],
    defines(Module, Name/1),
    \+ note(Module, dynamic, Name/1),
    \+ ( note(Module, table, Spec-_), indicators(Spec, [Name/1]) ),
    \+ note(Module, step, step(goals(Name), _)).
kind(_, (best_action(_, Action) :- Body), _, relay) :-
    conjuncts(Body, Goals),
    append(_, [Last], Goals),
    subsumes_term(best_action(_, _), Last),
    arg(2, Last, Same),
    Same == Action.
kind(_, _, _, rule).

takes_any(best_action([A|_], A)-[]).
takes_any(best_action([B|_], A)-[A = B]).
takes_any(best_action(As, A)-[Goal]) :-
    member(Goal, [ As = [A|_], [A|_] = As, member(A, As), memberchk(A, As), nth0(0, As, A),
                   nth1(1, As, A), last(As, A), random_member(A, As)
                 ]).

% Fails if the clause calls, by a plain name, a member/2 or the like of the program's own.
plain_goals(Module, Clause, Head, Goals) :-
    (   Clause = (Head :- Body)
    ->  conjuncts(Body, Written),
        foldl(plain_goal(Module), Written, Goals, [])
    ;   Head = Clause,
        Goals = []
    ).

plain_goal(Module, Written) -->
    { callable(Written), functor(Written, Name, Arity) },
    (   { Written = Library:Goal, ( Library == lists ; Library == system ) }
    ->  [Goal]
    ;   { Written == true }
    ->  []
    ;   { Arity == 1 ; \+ defines(Module, Name/Arity), \+ note(Module, dynamic, Name/Arity) }
    ->  [Written]
    ).

%!  define_rules(+Module, :Prepare) is det.
%
%   Prepare(Place, Clause0, Clause) is applied to the user's clauses first.

define_rules(Module, Prepare) :-
    dynamic([Module:'$choice'/3, Module:'$proposal'/3]),
    forall(note(Module, entry, entry(Number, goals(Name), Item)),
           define_entry(Module, Prepare, Number, Item, '$proposal'(Name))),
    findall(Number-Item, ( note(Module, entry, entry(Number, Kind, Item)), atom(Kind) ), Entries),
    findall(Step, note(Module, step, Step), Steps),
    foldl(define_step(Module, Prepare), Steps, Entries, []).

define_step(Module, _, step(goals(Name), _), Entries, Entries) :-
    !,
    assertz(Module:('$choice'(Actions, Action, Why) :-
                        '$proposal'(Name, Action, Why), system:memberchk(Action, Actions), !)).
define_step(Module, Prepare, step(relay, item(Clause, _, Place)), Entries, Entries) :-
    !,
    Clause = (best_action(Actions, Action) :- Written),
    conjuncts(Written, Goals),
    once(append(Before, [best_action(Others, _)], Goals)),
    conjunction(Before, Front0),
    call(Prepare, Place, (relay :- Front0), (relay :- Front)),
    assertz(Module:('$choice'(Actions, Action, Why) :-
                        system:nb_setval(relrl_rule, Place),
                        Front,
                        '$choice'(Others, Action, Why))).
define_step(Module, Prepare, _, [Number-Item|Entries], Entries) :-
    define_entry(Module, Prepare, Number, Item, '$choice').

define_entry(Module, Prepare, Number, item(Written, Names, Place), Closure) :-
    call(Prepare, Place, Written, Prepared),
    ( clause_parts(Prepared, _, [], _, _) -> Full = (Prepared :- true) ; Full = Prepared ),
    clause_parts(Full, Head0, Goals0, Clause, Head-Goals),
    Head0 =.. [_|Arguments],
    Closure =.. Front,
    append(Arguments, [Why], Back),
    append(Front, Back, Parts),
    Head =.. Parts,
    once(append(Guard, [Body], Goals0)),
    append(Guard, [(system:nb_setval(relrl_rule, Place), Body, Why = Number-Names)], Goals),
    located(Place, assert_clause(Module, Clause)).
