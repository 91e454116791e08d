:- module(relrl_memory,
          [declare_memory/2, recalling/4, shape/3, about_state/3, enumerable/4]).

/** <module> Tests on the whole of an episode's past

An example's memory is a list of Shape-Registers, and a register a list of layers,
latest first. A layer is stored like a state, with facts '$entry'(Key, Goals):

for `earlier(Event)`, one for each Event that has held; for `when_last(Event, Goal)`,
with the Goals that held when it last did. An entry hides those with its key in
the register's older layers. In an Event, '$name'(_) stands for any value.
*/

:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2, sub_var/2]).
:- use_module(goals, [open_test/3]).
:- use_module(notes, [note/3]).
:- use_module(program, [needed/3]).
:- use_module(store, [state_goal/2]).

%!  declare_memory(+Module, -Reply) is det.

declare_memory(Module, ok) :-
    dynamic(Module:'$entry'/4),
    assertz(Module:('$store'('$entry'(Key, Goals), Id) :-
                        relrl_memory:store_entry(Module, Id, Key, Goals))),
    assertz(Module:('$drop'(Id) :- retractall('$entry'(_, Id, _, _)), fail)).

:- public store_entry/4.

store_entry(Module, Id, Key, Goals) :-
    term_hash(Id-Key, Hash),
    assertz(Module:'$entry'(Hash, Id, Key, Goals)).

% A key with variables has no hash, and then the layer is searched.
entry(Module, Id, Key, Goals) :-
    term_hash(Id-Key, Hash),
    Module:'$entry'(Hash, Id, Found, Goals),
    Found = Key.

%!  recalling(+Module, ?Memory, +Literal, -Goal) is det.
%
%   Goal looks Literal up in Memory. Literal has the arguments of earlier/1, or
%   those of when_last/2, whose Event has to be ground by then.

recalling(Module, Memory, Literal, relrl_memory:( Find, Goal )) :-
    shape(Module, Literal, Shape),
    Find = memberchk(Shape-Registers, Memory),
    (   Literal =.. [_, Event]
    ->  Goal = held(Module, Registers, Event)
    ;   Literal =.. [_, Event, Then],
        Goal = held_last(Module, Registers, Event, Then)
    ).

:- public held/3, held_last/4.

held(Module, Registers, Event) :-
    member(Layers, Registers),
    member(Id, Layers),
    entry(Module, Id, Event, _).

held_last(Module, Registers, Event, Goal) :-
    member(Layers, Registers),
    ( member(Id, Layers), entry(Module, Id, Event, Goals) -> true ),
    member(Goal, Goals).

%!  shape(+Module, +Literal, -Shape:atom) is det.
%
%   Literals of one shape differ only in arguments that are not blank. Whichever
%   of their registers gives an answer, it is true.

shape(_, Literal, Shape) :-
    Literal =.. [_|Goals],
    maplist(goal_shape, Goals, Shapes),
    variant_sha1(Shapes, Hash),
    sub_atom(Hash, 0, 12, _, Shape).

goal_shape(Goal, Shape) :-
    Goal =.. [Name|Arguments],
    (   memberchk(Name, [',', ;])
    ->  maplist(goal_shape, Arguments, Parts)
    ;   maplist(blanks, Arguments, Parts)
    ),
    Shape = Name-Parts.

blanks(Argument, Blanks) :-
    findall(Name, ( sub_term(Part, Argument), nonvar(Part), Part = '$name'(Name) ), Blanks).

%!  about_state(+Module, +Literal, -Flag) is det.
%
%   Flag is 1 if Literal's answer may depend on the state, else 0.

about_state(Module, Literal, Flag) :-
    needed(Module, [Literal], Indicators),
    (   (   Term = Literal
        ;   member(Indicator, Indicators),
            note(Module, clause(Indicator), item(Term, _, _))
        ),
        sub_term(Part, Term),
        callable(Part),
        functor(Part, Name, _, _),
        note(Module, state, Name/_)
    ->  Flag = 1
    ;   Flag = 0
    ).

%!  enumerable(+Module, +Goal, +Inputs:list, -Reply) is det.
%
%   Reply is 1 if Goal, called with Inputs free, surely gives just the values
%   for which it holds. Both are ground, as tests are.

enumerable(Module, Goal0, Inputs0, Reply) :-
    open_test(_, Goal0-Inputs0, Goal-Inputs),
    ( maplist(generates(Module, [], Goal), Inputs) -> Reply = 1 ; Reply = 0 ).

% A fact is the first to use Variable, and nothing commits to its first value.
% Assumed lists the arguments of the rules that are being looked at.
generates(Module, Assumed, Goal, Variable) :-
    callable(Goal),
    sub_var(Variable, Goal),
    (   Goal = (First, Then)
    ->  (   sub_var(Variable, First)
        ->  generates(Module, Assumed, First, Variable)
        ;   generates(Module, Assumed, Then, Variable)
        )
    ;   Goal = (Left ; Right)
    ->  generates(Module, Assumed, Left, Variable),
        generates(Module, Assumed, Right, Variable)
    ;   Goal = (Condition -> Then)
    ->  \+ sub_var(Variable, Condition),
        generates(Module, Assumed, Then, Variable)
    ;   Goal =.. [call, Closure|More]
    ->  callable(Closure),
        Closure =.. Parts,
        append(Parts, More, All),
        Called =.. All,
        generates(Module, Assumed, Called, Variable)
    ;   state_goal(Module, Goal)
    ->  true
    ;   functor(Goal, Name, Arity),
        note(Module, clause(Name/Arity), _)
    ->  forall(( arg(Place, Goal, Argument), sub_var(Variable, Argument) ),
               rules_generate(Module, Assumed, Name/Arity-Place))
    ;   output(Goal, Output, Others),
        Output == Variable,
        \+ sub_var(Variable, Others)
    ).

output(member(Element, List), Element, List).
output(between(Low, High, Number), Number, Low-High).
output(Value is Expression, Value, Expression).
output(Value = Constant, Value, Constant) :-
    ground(Constant).

rules_generate(_, Assumed, Argument) :-
    memberchk(Argument, Assumed),
    !.
rules_generate(Module, Assumed, Indicator-Place) :-
    \+ note(Module, dynamic, Indicator),
    forall(note(Module, clause(Indicator), item(Clause, _, _)),
           clause_generates(Module, [Indicator-Place|Assumed], Place, Clause)).

clause_generates(Module, Assumed, Place, Clause) :-
    Clause \= (_ => _),
    \+ ( sub_term(Cut, Clause), Cut == ! ),
    ( Clause = (Head :- Body) -> true ; Head = Clause, Body = true ),
    arg(Place, Head, Argument),
    term_variables(Argument, Variables),
    maplist(generates(Module, Assumed, Body), Variables).
