:- module(relrl_refine, [refinements/4, root_test/2, mode_needs/3]).

/** <module> The refinement operator: the tests that a bias allows at a node

Tests are ground. '$v'(N) is the Nth variable in scope, '$l'(N) a variable
local to its test, and '$c'(N) a hole for a constant from the data. A test
with holes comes with a _probe_, literals whose solutions fill them.

The state threaded through is s(Known, NextVariable, NextLocal, Holes, Numeric):
Known pairs variables with types, Holes lists the kind of each hole, last
first, and Numeric the variables in scope that the test does arithmetic on.
*/

:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, clumped/2, member/2, nth0/3, reverse/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(bias, [compatible/3, equality/4, signature/3]).
:- use_module(errors).
:- use_module(modes).
:- use_module(notes, [note/3]).
:- use_module(probes, [probe/5]).
:- use_module(reader, [conjuncts/2]).

%!  refinements(+Module, +Scope:list, +Spent:list, -Tests) is det.
%
%   Scope lists the types of the variables in scope, and Spent the modes that
%   are used up. Each test is [Mode, Literals, NewTypes, Probe, HoleKinds,
%   Equalities], the last being how many of its literals are equalities.

refinements(Module, Scope, Spent, Tests) :-
    candidate_limit(Most),
    Over is Most + 1,
    bounded(50_000_000, findall(Test, limit(Over, refinement(Module, Scope, Spent, Test)), Tests)),
    ( length(Tests, Over) -> runaway(Module, Scope, Tests) ; true ).

runaway(Module, Scope, Tests) :-
    findall(Mode, member([Mode|_], Tests), Modes),
    clumped(Modes, Counts),
    aggregate_all(max(Count, Mode), member(Mode-Count, Counts), max(_, Worst)),
    note(Module, rmode, rmode(Worst, _, Text, Place)),
    candidate_limit(Most),
    length(Scope, Variables),
    refuse_at(Place, "the bias gives more than ~D candidate tests at a node with ~d variables, \c
                      most of them from rmode(~w). Use narrower types, or fewer +-X marks, \c
                      constants or lookaheads", [Most, Variables, Text]).

refinement(Module, Scope, Spent, [Mode, term(Literals), New, term(Probe), Kinds, Equalities]) :-
    initial(Scope, S0),
    note(Module, mode, Mode-Expansion),
    \+ memberchk(Mode, Spent),
    part(Module, Expansion, First, Generators0, S0, S1),
    ( note(Module, max_lookahead, Depth) -> true ; Depth = 1 ),
    looked_ahead(Depth, Module, First, More, Generators1, S1, S),
    append(First, More, Literals),
    append(Generators0, Generators1, Generators),
    length(Scope, Size),
    new_types(S, Size, New),
    S = s(_, _, _, Holes, Numeric),
    reverse(Holes, Kinds),
    findall(number('$v'(Index)), ( member('$v'(Index), Numeric), Index < Size ), Guards),
    probe(Guards, Kinds, Generators, Literals, Probe),
    aggregate_all(count, ( member(Each, Literals), equality(Module, Each, _, _) ), Equalities).

%!  root_test(+Module, -Reply) is det.
%
%   Reply is [Literals, NewTypes], or [] if the bias has no root.

root_test(Module, Reply) :-
    (   note(Module, root, Template-Place)
    ->  unmarked(Template, Goal),
        conjuncts(Goal, Goals),
        initial([], S0),
        (   foldl(literal(Module, at([], new)), Goals, Literals, S0, S),
            S = s(_, _, _, [], _)
        ->  new_types(S, 0, New),
            Reply = [term(Literals), New]
        ;   refuse_at(Place, "the root has a type clash or a #", [])
        )
    ;   Reply = []
    ).

%!  mode_needs(+Module, +Mode, -Reply) is det.
%
%   Reply is [Types, Clash]: the types of the variables that Mode must find in
%   scope, or Clash = 1 if no scope would do.

mode_needs(Module, Mode, Reply) :-
    length(Types, 8),
    (   note(Module, mode, Mode-Expansion)
    ->  (   initial(Types, S0),
            part(Module, Expansion, _, _, S0, s(Known, _, _, _, _))
        ->  findall(Type, ( member('$v'(Index)-Type, Known), Index < 8, atom(Type) ), Needed),
            Reply = [Needed, 0]
        ;   Reply = [[], 1]
        )
    ;   Reply = [[], 0]
    ).

initial(Scope, s(Known, Size, 0, [], [])) :-
    findall('$v'(Index)-Type, nth0(Index, Scope, Type), Known),
    length(Scope, Size).

new_types(s(Known, _, _, _, _), Size, Types) :-
    findall(Name,
            ( member('$v'(Index)-Type, Known),
              Index >= Size,
              ( var(Type) -> Name = any ; Name = Type )
            ),
            Types).

part(Module, Template-Waiting, Literals, Generators, S0, S) :-
    S0 = s(Known, _, _, _, _),
    findall('$v'(Index), member('$v'(Index)-_, Known), Visible),
    foldl(generator(Module, Visible), Waiting, Generators, S0, S1),
    conjuncts(Template, Goals),
    foldl(literal(Module, at(Visible, marked)), Goals, Literals, S1, S).

generator(Module, Visible, Constant:Goal, Filled, S0, S) :-
    term_variables(Constant, Variables),
    foldl(hole(constant), Variables, S0, S1),
    subgoal(Module, Visible, Goal, Filled, S1, S).

looked_ahead(_, _, _, [], [], S, S).
looked_ahead(Depth, Module, Last, Literals, Generators, S0, S) :-
    Depth > 0,
    note(Module, lookahead, (Pattern-Template)-Waiting),
    conjuncts(Pattern, Wanted),
    maplist(among(Last), Wanted),
    part(Module, Template-Waiting, Added, Generators0, S0, S1),
    \+ maplist(among(Last), Added),
    Shallower is Depth - 1,
    looked_ahead(Shallower, Module, Added, More, Generators1, S1, S),
    append(Added, More, Literals),
    append(Generators0, Generators1, Generators).

among(Literals, Literal) :-
    member(Literal, Literals).

% The context at(Visible, Policy) says which variables +X may be, and which new
% ones come into scope: every one (new), those marked -X (marked), or none (local).
literal(Module, at(Visible, Policy), Goal, Literal, S0, S) :-
    Goal =.. [Name|Arguments],
    ( free_pair(Arguments) -> Mirrored = true ; Mirrored = false ),
    (   predicate_property(Module:Goal, meta_predicate(Spec))
    ->  Spec =.. [_|Kinds],
        foldl(meta_argument(Module, at(Visible, Policy)), Kinds, Arguments, Filled, S0, S)
    ;   signature(Module, Goal, Types),
        argument_roles(Goal, Roles),
        pairs_keys_values(Slots, Roles, Types),
        foldl(typed_argument(Module, at(Visible, Policy)), Slots, Arguments, Filled, S0, S)
    ),
    Literal =.. [Name|Filled],
    \+ pointless(Module, Mirrored, Literal).

free_pair([Left, Right]) :-
    marked(Left, +, X), var(X),
    marked(Right, +, Y), var(Y).

meta_argument(Module, at(Visible, _), Kind, Goal, Filled, S0, S) :-
    ( Kind == 0 ; Kind == ^ ),
    callable(Goal),
    !,
    subgoal(Module, Visible, Goal, Filled, S0, S).
meta_argument(Module, Context, _, Argument, Filled, S0, S) :-
    argument(Module, Context, constant, _, Argument, Filled, S0, S).

subgoal(Module, Visible, Goal, Filled, S0, S) :-
    literal(Module, at(Visible, local), Goal, Filled, S0, S).

% The role of an argument is the kind of hole that a # there would be.
argument_roles(Goal, Roles) :-
    functor(Goal, Name, Arity),
    (   Arity == 2, roles(Name, Roles)
    ->  true
    ;   findall(constant, between(1, Arity, _), Roles)
    ).

% A threshold between two neighbouring values may equal the upper or the lower.
roles(<, [lower, upper]).
roles(>=, [lower, upper]).
roles(>, [upper, lower]).
roles(=<, [upper, lower]).
roles(=:=, [number, number]).
roles(=\=, [number, number]).
roles(is, [constant, number]).

typed_argument(Module, Context, Role-Type, Argument, Filled, S0, S) :-
    argument(Module, Context, Role, Type, Argument, Filled, S0, S).

argument(_, at(_, Policy), _, Type, Variable, Variable, S0, S) :-
    var(Variable),
    !,
    ( Policy == new -> fresh(new, Type, Variable, S0, S) ; fresh(local, Type, Variable, S0, S) ).
argument(Module, Context, Role, Type, Marked, Variable, S0, S) :-
    marked(Marked, Mark, Variable),
    \+ ( Mark == (-), nonvar(Variable), Role \== constant ),
    !,
    Context = at(Visible, Policy),
    (   nonvar(Variable)
    ->  argument(Module, Context, Role, Type, Variable, _, S0, S)
    ;   Mark \== (-),
        member(Variable, Visible),
        has_type(Module, Variable, Type, S0),
        argument(Module, Context, Role, Type, Variable, _, S0, S)
    ;   Mark \== (+),
        fresh(Policy, Type, Variable, S0, S)
    ).
argument(Module, _, Role, Type, Variable, Variable, S0, S) :-
    ( Variable = '$v'(_) ; Variable = '$l'(_) ),
    !,
    (   Role == constant
    ->  has_type(Module, Variable, Type, S0),
        S = S0
    ;   S0 = s(Known, Next, Local, Holes, Numeric),
        S = s(Known, Next, Local, Holes, [Variable|Numeric])
    ).
argument(_, _, Role, _, #, Hole, S0, S) :-
    !,
    hole(Role, Hole, S0, S).
argument(Module, _, _, Type, Constant, Constant, S, S) :-
    ( atomic(Constant) ; Constant = '$c'(_) ),
    !,
    (   atom(Constant), atom(Type), note(Module, constant, _-Constant)
    ->  once(( note(Module, constant, Own-Constant), compatible(Module, Type, Own) ))
    ;   true
    ).
argument(Module, Context, Role, _, Compound, Filled, S0, S) :-
    compound_name_arguments(Compound, Name, Arguments),
    ( Role == constant -> Inner = constant ; Inner = number ),
    foldl(untyped_argument(Module, Context, Inner), Arguments, Parts, S0, S),
    compound_name_arguments(Filled, Name, Parts).

has_type(Module, Variable, Type, s(Known, _, _, _, _)) :-
    memberchk(Variable-Actual, Known),
    compatible(Module, Type, Actual).

untyped_argument(Module, Context, Role, Argument, Filled, S0, S) :-
    argument(Module, Context, Role, _, Argument, Filled, S0, S).

fresh(local, Type, '$l'(Local), s(Known0, Next, Local, Holes, Numeric),
      s(Known, Next, Later, Holes, Numeric)) :-
    !,
    append(Known0, ['$l'(Local)-Type], Known),
    Later is Local + 1.
fresh(_, Type, '$v'(Next), s(Known0, Next, Local, Holes, Numeric),
      s(Known, Later, Local, Holes, Numeric)) :-
    append(Known0, ['$v'(Next)-Type], Known),
    Later is Next + 1.

hole(Kind, '$c'(Index), s(Known, Next, Local, Holes, Numeric),
     s(Known, Next, Local, [Kind|Holes], Numeric)) :-
    length(Holes, Index).

% A variable compared with itself, or the mirror image of another candidate.
pointless(Module, Mirrored, Literal) :-
    Literal =.. [_, '$v'(Left), '$v'(Right)],
    (   ( identity(Literal) ; equality(Module, Literal, _, _) )
    ->  ( Left == Right ; Left > Right, Mirrored == true )
    ;   comparison(Literal),
        Left == Right
    ),
    !.
