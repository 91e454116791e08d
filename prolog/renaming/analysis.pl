:- module(relrl_renaming, [sensitivities/2]).

/** <module> What a bias can see of the names of objects

Two states may be pooled if no test tells them apart. This is an abstract
interpretation of the tests, which errs on the side of seeing too much.

A _context_ is in(Module, Clause, Order). Order is `ordered` where the order of
a goal's solutions matters, as it does before a cut, and otherwise `unordered`.
*/

:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_term/2, sub_var/2]).
:- use_module('../modes', [marked/3, unmarked/2]).
:- use_module('../notes', [note/3]).
:- use_module('../program', [clause_parts/5, indicators/2]).
:- use_module('../reader', [conjuncts/2]).
:- use_module(builtins).
:- use_module(origins).

:- thread_local found/1, exit/2, visited/1, changed/0.

%!  sensitivities(+Module, -Found:list) is det.
%
%   Each of Found is something that a renaming must preserve:
%
%     - [names, Name, Arity, Index]: the names in an argument of a state predicate.
%     - [order, Name, Arity, Bound]: the order of the facts that agree on the arguments Bound,
%       each [Index|Constants], unless one of those arguments is among its Constants.
%     - [all, Cause]: every name.
%
%   Indices start at 1.

sensitivities(Module, Found) :-
    call_cleanup(catch(( fixpoint(Module), findall(Each, found(Each), Found) ),
                       sees_all(Cause),
                       Found = [[all, Cause]]),
                 ( retractall(found(_)), retractall(exit(_, _)) )).

fixpoint(Module) :-
    retractall(visited(_)),
    retractall(changed),
    forall(template(Module, Template), test(Module, Template)),
    ( changed -> fixpoint(Module) ; true ).

record(Finding) :-
    ( found(Finding) -> true ; assertz(found(Finding)) ).

sees_all(Goal) :-
    (   callable(Goal)
    ->  functor(Goal, Name, Arity, _),
        format(string(Cause), "~q", [Name/Arity])
    ;   Cause = "a goal that is only known at run time"
    ),
    throw(sees_all(Cause)).

% Tests

template(Module, Template) :-
    note(Module, root, Goal-_),
    term_variables(Goal, Variables),
    Template = (Goal, '$in_scope'(Variables)).
template(Module, Template) :-
    (   note(Module, mode, _-(Template-Generators))
    ;   note(Module, lookahead, (First-Second)-Generators),
        Template = (First, Second)
    ),
    ( Generators == [] -> true ; throw(sees_all("a # whose goal looks at the state")) ).

test(Module, Template) :-
    with_holes(Template, Holed),
    term_variables(Holed, Variables),
    include(has_mark([+], Holed), Variables, Inputs),
    conjuncts(Holed, Literals),
    exclude(subsumes_term(\+ _), Literals, Positive),
    include(has_mark([-, +-], Positive), Variables, Outputs),
    unmarked(Holed, Goal),
    Test = (Goal, '$in_scope'(Outputs)),
    bind(Inputs, [anywhere], [], Environment),
    scope(Test, in(Module, Test, unordered), Environment, _).

% A variable's first occurrence decides what it is.
has_mark(Marks, Template, Variable) :-
    sub_term(Part, Template),
    ( Part == Variable -> Mark = none ; marked(Part, Mark, Other), Other == Variable ),
    !,
    memberchk(Mark, Marks).

% A # may become any constant, and its test then sees that name wherever it looks for it.
with_holes(Template, Holed) :-
    (   compound(Template),
        compound_name_arguments(Template, Control, Parts),
        memberchk(Control, [',', ;, \+])
    ->  maplist(with_holes, Parts, HoledParts),
        compound_name_arguments(Holed, Control, HoledParts)
    ;   holes(Template, Literal, Holes, []),
        ( Holes == [] -> Holed = Literal ; Holed = '$holes'(Holes, Literal) )
    ).

holes(Term, Hole) --> { Term == (#) }, !, [Hole].
holes(Term, Holed) -->
    { compound(Term), !, compound_name_arguments(Term, Name, Arguments) },
    foldl(holes, Arguments, Parts),
    { compound_name_arguments(Holed, Name, Parts) }.
holes(Term, Term) --> [].

% Goals

% A cut reaches as far as this.
scope(Goal, _, _, _) :-
    var(Goal),
    !,
    sees_all(Goal).
scope(Goal, Context) -->
    { conjuncts(Goal, Goals) },
    (   { member(Part, Goals), Part \== !, sub_term(Cut, Part), Cut == ! }
    ->  { with_order(ordered, Context, Ordered) },
        goal(Goal, Ordered)
    ;   cuts(Goals, true, Context)
    ).

cuts([], Before, Context) -->
    goal(Before, Context).
cuts([Goal|Goals], Before, Context) -->
    (   { Goal == ! }
    ->  committed(Before, Context),
        cuts(Goals, true, Context)
    ;   cuts(Goals, (Before, Goal), Context)
    ).

% Which solution comes first is of no account if the rest of the clause cannot see it.
committed(_, _, failed, failed) :-
    !.
committed(Goal, in(Module, Clause, _), Before, After) :-
    term_variables(Goal, Variables),
    (   member(Variable, Variables),
        \+ origins(Before, Variable, _),
        occurrences_of_var(Variable, Goal, Inside),
        \+ occurrences_of_var(Variable, Clause, Inside)
    ->  Order = ordered
    ;   Order = unordered
    ),
    scope(Goal, in(Module, Clause, Order), Before, After).

with_order(Order, in(Module, Clause, _), in(Module, Clause, Order)).

goal(_, _, failed, failed) :-
    !.
goal(Goal, Context, Before, After) :-
    Context = in(Module, _, _),
    (   \+ callable(Goal)
    ->  sees_all(Goal)
    ;   control(Goal, Context, Before, After)
    ->  true
    ;   functor(Goal, Name, Arity, _),
        (   note(Module, state, Name/Arity)
        ->  lookup(Goal, Context, Before, After)
        ;   note(Module, dynamic, Name/Arity)
        ->  sees_all(Goal)
        ;   note(Module, clause(Name/Arity), _)
        ->  rule(Goal, Context, Before, After)
        ;   built_in(Goal, Context, Before, After)
        ->  true
        ;   sees_all(Goal)
        )
    ).

control('$flow'(Source, Result), _) -->
    flow(Source, Result).
control((Left, Right), Context) -->
    goal(Left, Context),
    goal(Right, Context).
control((Left ; Right), Context, Before, After) :-
    goal(Left, Context, Before, One),
    goal(Right, Context, Before, Other),
    either(One, Other, After).
control((If -> Then), Context) -->
    committed(If, Context),
    goal(Then, Context).
control((If *-> Then), Context) -->
    scope(If, Context),
    goal(Then, Context).
control(\+ Goal, Context, Before, Before) :-
    with_order(unordered, Context, Unordered),
    scope(Goal, Unordered, Before, _).
control('$in_scope'(Variables), _, Before, Before) :-
    ( origins(Before, Variables, _) -> true ; throw(sees_all("a variable that is left unbound")) ).
control('$holes'(Holes, Literal), Context, Before, After) :-
    bind(Holes, [anywhere], Before, Filled),
    goal(Literal, Context, Filled, After),
    read_names(Holes, #(_), After).

lookup(Goal, in(Module, _, Order), Before, After) :-
    name_arguments(Goal, Name, Arguments),
    length(Arguments, Arity),
    once(note(Module, spelling, World/Arity-Name)),
    (   Order == ordered
    ->  findall([Index|Constants],
                ( nth1(Index, Arguments, Argument),
                  origins(Before, Argument, _),
                  findall(Constant, ( member(Other \== Constant, Before), Other == Argument ),
                          Constants)
                ),
                Bound),
        record([order, World, Arity, Bound])
    ;   true
    ),
    findall([World/Arity-Index], nth1(Index, Arguments, _), Places),
    foldl(bind, Arguments, Places, Before, After).

name_arguments(Goal, Name, Arguments) :-
    ( atom(Goal) -> Name = Goal, Arguments = [] ; compound_name_arguments(Goal, Name, Arguments) ).

% Rules

rule(Goal, in(Module, _, Order), Before, After) :-
    name_arguments(Goal, Name, Arguments),
    maplist(value(Before), Arguments, Entry),
    Call = call(Name, Entry, Order),
    (   visited(Call)
    ->  true
    ;   assertz(visited(Call)),
        forall(clause_exit(Module, Call, Values), widen(Call, Values))
    ),
    (   exit(Call, Exit)
    ->  foldl(bind, Arguments, Exit, Before, After),
        forall(table_spec(Module, Goal, Spec), tabled(Spec, Goal, Order, Before, After))
    ;   After = failed
    ).

clause_exit(Module, call(Name, Entry, Order), Exit) :-
    length(Entry, Arity),
    note(Module, clause(Name/Arity), item(Clause, _, _)),
    clause_parts(Clause, Head, Goals, _, _),
    ( Goals = [Guard, Rest] -> Body = (Guard, !, Rest) ; Goals = [Body] -> true ; Body = true ),
    name_arguments(Head, _, Arguments),
    foldl(bind, Arguments, Entry, [], Before),
    scope(Body, in(Module, Clause, Order), Before, After),
    After \== failed,
    maplist(value(After), Arguments, Exit).

widen(Call, Values) :-
    ( exit(Call, Old) -> maplist(joined, Old, Values, New) ; Old = none, New = Values ),
    (   New == Old
    ->  true
    ;   retractall(exit(Call, _)),
        assertz(exit(Call, New)),
        ( changed -> true ; assertz(changed) )
    ).

table_spec(Module, Goal, Spec) :-
    functor(Goal, Name, Arity, _),
    note(Module, table, Spec-_),
    indicators(Spec, [Name/Arity]).

% A table's answers come in an order of its own, and min and max compare names.
tabled(Spec, Goal, Order, Before, After) :-
    name_arguments(Goal, _, Arguments),
    (   ( Spec = _/_ ; Spec = _//_ )
    ->  same_length(Arguments, Modes)
    ;   name_arguments(Spec, _, Modes)
    ),
    maplist(tabled_argument(Goal, Order, Before, After), Modes, Arguments).

tabled_argument(Goal, Order, Before, After, Mode, Argument) :-
    (   ( var(Mode) ; Mode == index )
    ->  ( ( Order == unordered ; origins(Before, Argument, _) ) -> true ; sees_all(Goal) )
    ;   memberchk(Mode, [min, max]), \+ origins(Before, Argument, _)
    ->  read_names(Argument, Goal, After)
    ;   sees_all(Goal)
    ).

% Built-ins

built_in(Goal, Context) -->
    { rewritten(Goal, Plain) },
    !,
    goal(Plain, Context).
built_in(Goal, _, _, failed) :-
    ( Goal == fail ; Goal == false ),
    !.
built_in(Variable \== Constant, _, Before, [Variable \== Constant|Before]) :-
    var(Variable),
    atom(Constant),
    origins(Before, Variable, _),
    !.
built_in(Goal, Context, Before, After) :-
    compound(Goal),
    compound_name_arguments(Goal, call, [Closure|Extra]),
    !,
    closure(Closure, Extra, Context, Before, After).
built_in(Goal, Context, Before, After) :-
    compound(Goal),
    compound_name_arguments(Goal, maplist, [Closure|Lists]),
    !,
    same_length(Lists, Elements),
    foldl(flow, Lists, Elements, Before, Taken),
    closure(Closure, Elements, Context, Taken, Applied),
    exported(Applied, Elements, Lists, Before, After).
built_in(findall(Template, Goal, List), Context, Before, After) :-
    !,
    ( is_bag(List, Context) -> Order = unordered ; Order = ordered ),
    with_order(Order, Context, Inner),
    collected(Template, Goal, Inner, Before, Value),
    bind(List, Value, Before, After).
built_in(aggregate_all(Spec, Goal, Result), Context, Before, After) :-
    nonvar(Spec),
    Spec =.. [Kind|Template],
    memberchk(Spec, [count, sum(_), max(_), min(_)]),
    !,
    with_order(unordered, Context, Inner),
    collected(Template, Goal, Inner, Before, Value),
    ( memberchk(Kind, [count, sum]) -> Origins = [] ; Origins = Value ),
    read_origins(Origins, aggregate_all(Spec, Goal, Result)),
    bind(Result, Origins, Before, After).
built_in(setof(Template, Quantified, List), Context, Before, After) :-
    !,
    unquantified(Quantified, Goal, Template, Closed),
    term_variables(Goal, Variables),
    forall(member(Variable, Variables),
           ( origins(Before, Variable, _) ; sub_var(Variable, Closed) )),
    with_order(unordered, Context, Inner),
    collected(Template, Goal, Inner, Before, Value),
    ( is_bag(List, Context) -> true ; read_origins(Value, setof(_, _, _)) ),
    bind(List, Value, Before, After).
built_in(Goal, Context, Before, After) :-
    reads(Goal, Read, Results),
    !,
    (   memberchk(Goal, [sort(_, Sorted), msort(_, Sorted)]), is_bag(Sorted, Context)
    ->  true
    ;   read_names(Read, Goal, Before)
    ),
    foldl(flow_pair, Results, Before, After).
built_in(Goal, _) -->
    { blind(Goal, Results) },
    foldl(flow_pair, Results).

closure(Closure, _, _, _, _) :-
    \+ callable(Closure),
    !,
    sees_all(Closure).
closure(Parameters>>Body, Extra, in(Module, _, Order), Before, After) :-
    is_list(Parameters),
    same_length(Parameters, Extra),
    !,
    % A lambda is copied before it is called, so only its parameters are bound afterwards.
    foldl(flow, Extra, Parameters, Before, Entered),
    scope(Body, in(Module, (Parameters-Extra-Body :- Body), Order), Entered, Left),
    exported(Left, Parameters, Extra, Before, After).
closure(Closure, Extra, Context, Before, After) :-
    name_arguments(Closure, Name, Given),
    append(Given, Extra, Arguments),
    Goal =.. [Name|Arguments],
    scope(Goal, Context, Before, After).

% If the closure always fails, maplist still succeeds on empty lists.
exported(failed, _, Targets, Before, After) :-
    !,
    bind(Targets, [], Before, After).
exported(Inner, Sources, Targets, Before, After) :-
    maplist(value(Inner), Sources, Values),
    foldl(bind, Targets, Values, Before, After).

collected(Template, Goal, Context, Before, Value) :-
    scope(Goal, Context, Before, After),
    ( After == failed -> Value = [] ; value(After, Template, Value) ).

unquantified(Quantified, Goal, Closed0, Closed) :-
    (   subsumes_term(_^_, Quantified)
    ->  Quantified = Variables^Inner,
        unquantified(Inner, Goal, Variables-Closed0, Closed)
    ;   Goal = Quantified,
        Closed = Closed0
    ).

% Apart from the goal that makes List, only goals that ignore its order have it.
is_bag(List, in(Module, Clause, _)) :-
    var(List),
    findall(use,
            ( clause_goal(Clause, Goal),
              ignores_order(Goal, Used),
              Used == List,
              functor(Goal, Name, Arity),
              \+ note(Module, state, Name/Arity),
              \+ note(Module, clause(Name/Arity), _)
            ),
            Uses),
    length([made|Uses], Occurrences),
    occurrences_of_var(List, Clause, Occurrences).

clause_goal(Term, Goal) :-
    compound(Term),
    (   Term = (_ :- Body)
    ->  clause_goal(Body, Goal)
    ;   compound_name_arguments(Term, Control, Parts),
        memberchk(Control, [',', ;, ->, \+])
    ->  member(Part, Parts),
        clause_goal(Part, Goal)
    ;   Goal = Term
    ).

flow_pair(Source-Result) -->
    flow(Source, Result).

read_names(_, _, failed) :-
    !.
read_names(Term, Goal, Environment) :-
    value(Environment, Term, Value),
    read_origins(Value, Goal).

read_origins(Value, Goal) :-
    (   is_traced(Value)
    ->  forall(member(Name/Arity-Index, Value), record([names, Name, Arity, Index]))
    ;   sees_all(Goal)
    ).
