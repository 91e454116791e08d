:- module(relrl_bias,
          [load_bias/4, bias_operators/1, declarations/3, signature/3, compatible/3, equality/4]).

/** <module> Bias files: declarations checked, background rules installed

The notes left on the module are `type`, `subtype`, `mode`, `lookahead`,
`max_lookahead`, `max_new_tests`, `root`, `goal` and `constant`.
*/

:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(calls, [must_be_known/2]).
:- use_module(errors).
:- use_module(modes).
:- use_module(names, [state_spec/3, state_spellings/3]).
:- use_module(notes).
:- use_module(program).
:- use_module(store, [spelled_fact/3, state_goal/2]).
:- use_module(vetting, [vet_goal/2, vet_program/1]).

%!  load_bias(+Module, +Sources, +Trusted:boolean, -Reply) is det.

load_bias(Module, Sources, Trusted, Reply) :-
    bias_operators(Operators),
    load_program(Module, Sources, Operators, install_bias(Module, Trusted), Reply).

%!  bias_operators(-Operators:list) is det.

bias_operators([op(200, fy, +-), op(200, fy, #)]).

install_bias(Module, Trusted, Items, Summary) :-
    ( Trusted == true -> true ; add_note(Module, guarded, true) ),
    ( Trusted == inert -> add_note(Module, inert, true) ; true ),
    maplist(must_be_allowed, Items),
    declarations(Items, Written, Rules),
    findall(declared(World, Name/Arity, Place),
            ( member(item(state(Spec), _, Place), Written),
              located(Place, ( state_spec(Spec, World, Typed), must_be_typed(state, Typed) )),
              functor(Typed, Name, Arity)
            ),
            Declared),
    state_spellings(Declared, Items, States),
    install(Module, States, Rules),
    maplist(respelled_declaration(Module), Written, Declarations),
    findall(Goal-Place,
            ( member(item(Declaration, _, Place), Declarations),
              located(Place, declared_goal(Declaration, Goal))
            ),
            Goals),
    must_be_known(Module, Goals),
    vet_program(Module),
    forall(( Trusted \== inert, member(Goal-Place, Goals) ),
           located(Place, vet_goal(Module, Goal))),
    run_directives(Module),
    foldl(note_declaration(Module), Declarations, 0, _),
    note_constants(Module),
    summary(Module, Summary).

declaration(state/1).
declaration(action/1).
declaration(root/1).
declaration(type/1).
declaration(subtype/2).
declaration(rmode/1).
declaration(lookahead/2).
declaration(max_lookahead/1).
declaration(max_new_tests/1).

exported(best_action/2).
exported(q_value/2).

%!  declarations(+Items, -Declarations, -Rules) is det.
%
%   A bias whose rules or modes use regress/2 means a predicate of its own by it.

declarations(Items, Declarations, Rules) :-
    ( has_own_regress(Items) -> Also = [] ; Also = [regress/2] ),
    partition(is_declaration(Also), Items, Declarations, Rules).

has_own_regress(Items) :-
    \+ ( member(item(state(Spec), _, _), Items), subsumes_term(regress(_, _), Spec) ),
    member(item(Term, _, _), Items),
    \+ ( functor(Term, Name, _, _), memberchk(Name, [state, action, regress]) ),
    (   sub_term(Part, Term), subsumes_term(regress(_, _), Part)
    ;   clause_calls(system, Term, Goal), subsumes_term(regress(_, _), Goal)
    ),
    !.

is_declaration(Also, item(Term, _, _)) :-
    functor(Term, Name, Arity),
    ( declaration(Name/Arity) -> true ; memberchk(Name/Arity, Also) ).

must_be_allowed(item(Clause, _, Place)) :-
    clause_parts(Clause, Head, Goals, _, _),
    (   callable(Head)
    ->  functor(Head, Name, Arity),
        (   exported(Name/Arity)
        ->  refuse_at(Place, "~q is defined by exported programs: choose another name",
                      [Name/Arity])
        ;   Goals \== [], declaration(Name/Arity)
        ->  refuse_at(Place, "~q is a declaration, so it must be a fact", [Name/Arity])
        ;   Goals == [], Name == rmode, Arity > 1
        ->  refuse_at(Place, "rmode takes one argument: put a conjunction in parentheses", [])
        ;   true
        )
    ;   true
    ).

respelled_declaration(Module, item(Written, Names, Place), item(Declaration, Names, Place)) :-
    (   Written = state(Spec)
    ->  state_spec(Spec, World, Typed),
        ( World == same -> once(spelled_fact(Module, Typed, Spelled)) ; Spelled = Typed ),
        Declaration = state(Spelled)
    ;   Written =.. [Kind|Parts0],
        memberchk(Kind, [rmode, root, lookahead, regress, type])
    ->  maplist(respelled_template(Module), Parts0, Parts),
        Declaration =.. [Kind|Parts]
    ;   Declaration = Written
    ).

respelled_template(Module, Written, Template) :-
    (   subsumes_term(_:_, Written)
    ->  Written = Prefix:Inner0,
        respelled_template(Module, Inner0, Inner),
        Template = Prefix:Inner
    ;   ( subsumes_term(#(_, _), Written) ; subsumes_term((_, _), Written) )
    ->  Written =.. [Name|Parts0],
        maplist(respelled_template(Module), Parts0, Parts),
        Template =.. [Name|Parts]
    ;   respelled_goal(Module, Written, Template)
    ).

must_be_typed(Kind, Typed) :-
    (   callable(Typed),
        Typed =.. [_|Types],
        forall(member(Type, Types), ( atom(Type) ; Kind == type, var(Type) ))
    ->  true
    ;   refuse("~w/1 takes a predicate with a type name for each argument, \c
                as in ~w(on(block, block))", [Kind, Kind])
    ).

declared_goal(rmode(Mode), Goal) :-
    mode_limit(Mode, _, Template),
    template_goal(Template, Goal).
declared_goal(root(Template), Goal) :-
    template_goal(Template, Goal).
declared_goal(lookahead(First, Second), Goal) :-
    ( template_goal(First, Goal) ; template_goal(Second, Goal) ).

note_declaration(Module, item(Declaration, Names, Place), Mode0, Mode) :-
    ( Declaration = rmode(_) -> Mode is Mode0 + 1 ; Mode = Mode0 ),
    located(Place, declare(Declaration, Module, about(Mode0, Names, Place))).

declare(state(Typed), Module, _) :-
    declare_type(Module, Typed).
declare(type(Typed), Module, _) :-
    must_be_typed(type, Typed),
    functor(Typed, Name, Arity),
    (   predicate_property(Module:Typed, defined)
    ->  declare_type(Module, Typed)
    ;   refuse("unknown predicate ~q: it has a type but no clauses \c
                (declare it with state/1 if the world supplies it)", [Name/Arity])
    ).
declare(action(Typed), Module, _) :-
    must_be_typed(action, Typed),
    functor(Typed, Name, Arity),
    functor(Other, Name, Arity),
    (   note(Module, action, Other)
    ->  ( Other == Typed -> true ; refuse("the action ~q is declared twice", [Name/Arity]) )
    ;   add_note(Module, action, Typed)
    ).
declare(subtype(Narrow, Wide), Module, _) :-
    (   \+ ( atom(Narrow), atom(Wide) )
    ->  refuse("subtype/2 takes two type names", [])
    ;   within(Module, Wide, Narrow)
    ->  refuse("~q and ~q are subtypes of each other", [Narrow, Wide])
    ;   add_note(Module, subtype, Narrow-Wide)
    ).
declare(root(Template), Module, about(_, _, Place)) :-
    (   note(Module, root, _)
    ->  refuse("a bias has one root/1: join its goals in a conjunction", [])
    ;   add_note(Module, root, Template-Place)
    ).
declare(rmode(Mode), Module, about(Id, Names, Place)) :-
    mode_limit(Mode, Limit, Template),
    term_variables(Names, Named),
    term_variables(Named-Mode, Variables),
    append(Named, Anonymous, Variables),
    foldl(name_as_blank, Anonymous, Names, All),
    format(string(Text), "~W",
           [Mode, [quoted(true), spacing(next_argument), variable_names(All), module(Module)]]),
    add_note(Module, rmode, rmode(Id, Limit, Text, Place)),
    expansions(Module, Template, Expansions),
    forall(member(Expansion, Expansions), add_note(Module, mode, Id-Expansion)).
declare(lookahead(First, Second), Module, _) :-
    unmarked(First, Pattern),
    expansions(Module, Pattern-Second, Expansions),
    forall(member(Expansion, Expansions), add_note(Module, lookahead, Expansion)).
declare(max_lookahead(Depth), Module, _) :-
    (   integer(Depth), Depth >= 0
    ->  drop_notes(Module, max_lookahead),
        add_note(Module, max_lookahead, Depth)
    ;   refuse("max_lookahead/1 takes a whole number", [])
    ).
declare(max_new_tests(Count), Module, _) :-
    (   integer(Count), Count >= 0
    ->  drop_notes(Module, max_new_tests),
        add_note(Module, max_new_tests, Count)
    ;   refuse("max_new_tests/1 takes a whole number", [])
    ).
declare(regress(Marker, Wanted), Module, _) :-
    ( subsumes_term(\+ _, Wanted) -> Wanted = (\+ Fact), Holds = 0 ; Fact = Wanted, Holds = 1 ),
    maplist(goal_side(Module), [Marker, Fact], [Asked, About], [Variables, Others]),
    (   \+ ( term_variables(Marker, Distinct), Variables == Distinct, Variables == Others )
    ->  refuse("both sides of regress/2 take the same distinct variables, in the same order, \c
                as in regress(goal_on(X, Y), on(X, Y))", [])
    ;   Asked == About
    ->  refuse("in regress/2, a predicate cannot be its own goal", [])
    ;   note(Module, goal, [Asked|Known])
    ->  (   Known == [About, Holds]
        ->  true
        ;   Asked = [Name, Arity],
            refuse("~q already stands for another goal", [Name/Arity])
        )
    ;   add_note(Module, goal, [Asked, About, Holds])
    ).

name_as_blank(Variable, Names, ['_'=Variable|Names]).

goal_side(Module, Goal, [Name, Arity], Arguments) :-
    (   state_goal(Module, Goal)
    ->  spelled_fact(Module, Fact, Goal),
        Fact =.. [Name|Arguments],
        length(Arguments, Arity)
    ;   callable(Goal)
    ->  functor(Goal, Name, Arity),
        refuse("regress/2 is about state predicates, and no state/1 declares ~q", [Name/Arity])
    ;   refuse("regress/2 takes two facts, as in regress(goal_on(X, Y), on(X, Y))", [])
    ).

declare_type(Module, Typed) :-
    ( note(Module, type, Known), Known =@= Typed -> true ; add_note(Module, type, Typed) ).

%!  signature(+Module, +Goal, -Types) is multi.
%
%   The types of Goal's arguments. An undeclared type is a variable.

signature(Module, Goal, Types) :-
    functor(Goal, Name, Arity),
    functor(Typed, Name, Arity),
    (   note(Module, type, Typed)
    *-> true
    ;   ( comparison(Goal) ; identity(Goal) ; equality(Module, Goal, _, _) )
    ->  Typed =.. [_, Type, Type]
    ;   true
    ),
    Typed =.. [_|Types].

%!  compatible(+Module, ?Type1, ?Type2) is semidet.

compatible(Module, Type1, Type2) :-
    (   ( Type1 = Type2 ; Type1 == any ; Type2 == any )
    ;   within(Module, Type1, Type2)
    ;   within(Module, Type2, Type1)
    ),
    !.

within(_, Type, Type).
within(Module, Narrow, Wide) :-
    note(Module, subtype, Narrow-Between),
    within(Module, Between, Wide).

%!  equality(+Module, @Goal, -Left, -Right) is semidet.
%
%   Goal is =/2, or a predicate whose only clause is like `same(X, X).`

equality(Module, Goal, Left, Right) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Left, Right]),
    (   Name == (=)
    ->  true
    ;   \+ note(Module, dynamic, Name/2),
        findall(Clause, note(Module, clause(Name/2), item(Clause, _, _)), [Only]),
        Only =.. [Name, X, Y],
        var(X),
        X == Y
    ).

note_constants(Module) :-
    findall(Type-Constant,
            ( note(Module, mode, _-(Template-_)),
              typed_argument(Module, Template, Constant, Type),
              atomic(Constant), Constant \== (#), atom(Type)
            ),
            Repeated),
    list_to_set(Repeated, Constants),
    forall(member(Constant, Constants), add_note(Module, constant, Constant)).

typed_argument(Module, Template, Argument, Type) :-
    template_literal(Template, Literal),
    signature(Module, Literal, Types),
    Literal =.. [_|Arguments],
    pair_member(Arguments, Types, Argument, Type).

pair_member([Left|_], [Right|_], Left, Right).
pair_member([_|Lefts], [_|Rights], Left, Right) :-
    pair_member(Lefts, Rights, Left, Right).

summary(Module, [States, Actions, Subtypes, Modes, Constants, Background, Named, Tabled,
                 Goals, NewTests]) :-
    ( note(Module, max_new_tests, NewTests) -> true ; NewTests = 0 ),
    findall(Goal, note(Module, goal, Goal), Goals),
    findall(1, note(Module, tabled, _), Tabled),
    findall([World, Name|Types],
            ( note(Module, spelling, World/Arity-Name),
              functor(Typed, Name, Arity),
              note(Module, type, Typed),
              ground(Typed),
              Typed =.. [_|Types]
            ),
            States),
    findall(Parts, ( note(Module, action, Typed), Typed =.. Parts ), Actions),
    findall([Narrow, Wide], note(Module, subtype, Narrow-Wide), Subtypes),
    findall([Limit, Text, File, Line],
            note(Module, rmode, rmode(_, Limit, Text, File:Line)),
            Modes),
    findall([Type, term(Constant)], note(Module, constant, Type-Constant), Constants),
    findall([Name, Arity], note(Module, clause(Name/Arity), _), Predicates),
    list_to_set(Predicates, Background),
    findall(Atom, ( program_part(Module, Atom), atom(Atom) ), Atoms),
    sort(Atoms, Named).

program_part(Module, Part) :-
    (   note(Module, clause(_), item(Term, _, _))
    ;   note(Module, directive, Term-_)
    ;   note(Module, root, Term-_)
    ;   note(Module, mode, _-Term)
    ;   note(Module, lookahead, Term)
    ),
    sub_term(Part, Term).
