:- module(relrl_clauses,
          [clause_text/5, leaf_text/6, node_text/5, test_texts/4, variable_names/2]).

/** <module> Learned clauses, as a person would write them
*/

:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, reverse/2, select/3]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_term/2, sub_var/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(bias, [equality/4, signature/3]).
:- use_module(goals).
:- use_module(lambdas, [lambdas_first/4]).
:- use_module(store, [state_goal/2]).

%!  clause_text(+Module, +Head, +Tests, +Types, -Reply) is det.
%
%   Head is the clause's head, and Tests its body, both ground. Types lists the
%   types of the variables in scope; '$name'(Name) is a variable called Name.
%   Reply is [Text, Names]: Names has the printed name of each variable in
%   scope, or '' for one that is not shown.

clause_text(Module, Head0, Tests, Types, Reply) :-
    opened_path(Module, Head0, Tests, Types, Scope, Head, Opened),
    written(Module, Scope, Types, [], Head, Opened, Reply).

%!  leaf_text(+Module, +Arity, +Head, +Tests, +Types, -Reply) is det.
%
%   As clause_text/5, for a leaf of a tree whose examples have Arity arguments.
%   Each variable is called as node_text/5 calls it in the nodes above.

leaf_text(Module, Arity, Head0, Tests, Types, Reply) :-
    opened_path(Module, Head0, Tests, Types, Scope, Head, Opened),
    path_names(Module, Arity, Scope, Types, Head, Opened, Names),
    written(Module, Scope, Types, Names, Head, Opened, Reply).

%!  node_text(+Module, +Arity, +Tests, +Types, -Text) is det.
%
%   Text is the last of Tests, under the others. As in a leaf's clause, what
%   they make equal has one name.

node_text(Module, Arity, Tests, Types, Text) :-
    opened_path(Module, [], Tests, Types, Scope, _, Opened),
    path_names(Module, Arity, Scope, Types, [], Opened, Names),
    once(append(Above, [Own], Opened)),
    append(Above, Context),
    length(Arguments, Arity),
    append(Arguments, _, Scope),
    without_equalities(Module, [], ['$given'(Arguments)|Context], _),
    maplist(as_operator(Module), Own, Goals),
    maplist(take_name, Names),
    name_variables(Module, [], Goals),
    maplist(goal_text, Goals, Texts),
    atomic_list_concat(Texts, ', ', Text).

as_operator(Module, Goal, Shown) :-
    (   equality(Module, Goal, Left, Right)
    ->  Shown = (Left = Right)
    ;   Goal = (\+ Inner), equality(Module, Inner, Left, Right)
    ->  Shown = (Left \= Right)
    ;   Shown = Goal
    ).

opened_path(Module, Head0, Tests, Types, Scope, Head, Opened) :-
    length(Types, Size),
    length(Scope, Size),
    environment(Scope, Environment),
    open_test(Environment, Head0, Head),
    maplist(open_test(Environment), Tests, Unspelled),
    maplist(maplist(spelled_goal(Module)), Unspelled, Opened).

% A name depends only on the tests so far, so all the paths through a node agree on it.
path_names(Module, Arity, Scope, Types, Head, Opened, Names) :-
    pairs_keys_values(Typed, Scope, Types),
    length(Arguments, Arity),
    append(Arguments, _, Scope),
    term_variables(Arguments-Opened, Variables),
    exclude(blank(Scope, Opened), Variables, Shared),
    fixed_names(Head, Taken),
    foldl(path_name(Module, Typed, Opened), Shared, Names, Taken, _).

blank(Scope, Opened, Variable) :-
    \+ sub_var(Variable, Scope),
    occurs_once(Opened, Variable).

path_name(Module, Typed, Opened, Variable, Variable-Name, Taken0, Taken) :-
    (   member(Other-Type, Typed), Other == Variable
    ->  stem(Type, Stem),
        numbered(Stem, Name, Taken0, Taken)
    ;   variable_type(Module, [], Opened, Variable, Type),
        stem(Type, Stem),
        (   memberchk(Stem, Taken0)
        ->  between(2, inf, Number), atom_concat(Stem, Number, Name), \+ memberchk(Name, Taken0)
        ;   Name = Stem
        ),
        !,
        Taken = [Name|Taken0]
    ).

take_name(Variable-Name) :-
    ( var(Variable) -> named(Name, Variable) ; true ).

written(Module, Scope, Types, Names, Head, Opened, [Text, Shown]) :-
    append(Opened, Goals0),
    without_equalities(Module, [], ['$given'(Head)|Goals0], [_|Goals1]),
    reverse(Goals1, Backwards),
    foldl(without_redundant(Module, Head), Backwards, Goals1, Goals2),
    lambdas_first(Module, Head, Goals2, Goals),
    pairs_keys_values(Typed, Scope, Types),
    blank_singletons(Head-Goals),
    maplist(take_name, Names),
    name_variables(Module, Typed, Head-Goals),
    maplist(shown_name(Head-Goals), Scope, Shown),
    maplist(goal_text, [Head|Goals], [HeadText|Texts]),
    (   Texts == []
    ->  format(string(Text), "~w.", [HeadText])
    ;   atomic_list_concat(Texts, ',\n    ', Body),
        format(string(Text), "~w :-\n    ~w.", [HeadText, Body])
    ).

shown_name(Clause, Variable, Name) :-
    (   nonvar(Variable), Variable = '$name'(Name), Name \== '_', sub_var(Variable, Clause)
    ->  true
    ;   Name = ''
    ).

% A literal is redundant if an earlier one implies it, or any one if both are
% facts: they differ only in variables that occur nowhere else.
without_redundant(Module, Head, Goal, Goals0, Goals) :-
    append(Before, [Same|After], Goals0),
    Same == Goal,
    \+ ( member(Later, After), Later == Goal ),
    append(Before, After, Others),
    (   state_goal(Module, Goal)
    ->  ( member(Other, Before) ; adjoining_fact(Module, After, Other) )
    ;   member(Other, Before),
        Other =@= Goal
    ),
    term_variables(Head-Others, Kept),
    subsumes_term(Kept-Goal, Kept-Other),
    !,
    Goals = Others.
without_redundant(_, _, _, Goals, Goals).

% The later literal binds what Goal did, so only facts may stand between them.
adjoining_fact(Module, [Next|After], Other) :-
    state_goal(Module, Next),
    ( Other = Next ; adjoining_fact(Module, After, Other) ).

name_variables(Module, Typed, Clause) :-
    blank_singletons(Clause),
    term_variables(Clause, Shared),
    maplist(variable_type(Module, Typed, Clause), Shared, Types),
    fixed_names(Clause, Taken),
    names(Types, Taken, Names),
    maplist(named, Names, Shared).

blank_singletons(Clause) :-
    term_variables(Clause, Variables),
    include(occurs_once(Clause), Variables, Singletons),
    maplist(=('$name'('_')), Singletons).

fixed_names(Term, Names) :-
    findall(Name, ( sub_term(Part, Term), nonvar(Part), Part = '$name'(Name) ), Names).

occurs_once(Term, Variable) :-
    occurrences_of_var(Variable, Term, 1).

named(Name, '$name'(Name)).

variable_type(Module, Typed, Clause, Variable, Type) :-
    (   member(Other-Type, Typed), Other == Variable, Type \== any
    ->  true
    ;   sub_term(Goal, Clause),
        compound(Goal),
        arg(Position, Goal, Argument),
        Argument == Variable,
        signature(Module, Goal, Types),
        Index is Position - 1,
        nth0(Index, Types, Type),
        atom(Type)
    ->  true
    ;   Type = x
    ).

%!  variable_names(+Types, -Names) is det.

variable_names(Types, Names) :-
    maplist(stem, Types, Stems),
    foldl(numbered, Stems, Names, [], _).

names(Types, Taken, Names) :-
    maplist(stem, Types, Stems),
    foldl(plain_or_numbered(Stems), Stems, Names, Taken, _).

plain_or_numbered(Stems, Stem, Name, Taken0, Taken) :-
    (   select(Stem, Stems, Others), \+ memberchk(Stem, Others), \+ memberchk(Stem, Taken0)
    ->  Name = Stem,
        Taken = [Name|Taken0]
    ;   numbered(Stem, Name, Taken0, Taken)
    ).

numbered(Stem, Name, Taken, [Name|Taken]) :-
    between(1, inf, Number),
    atom_concat(Stem, Number, Name),
    \+ memberchk(Name, Taken),
    !.

% 'fuel-level' gives FuelLevel. Names stay ASCII, which reads the same in every locale.
stem(Type, Stem) :-
    atom_codes(Type, Codes),
    camel(Codes, true, Letters),
    (   Letters = [First|_], code_type(First, upper), Type \== any
    ->  atom_codes(Stem, Letters)
    ;   Stem = 'X'
    ).

camel([], _, []).
camel([Code|Codes], Capital, Letters) :-
    (   Code < 128, code_type(Code, alnum)
    ->  ( Capital == true, between(0'a, 0'z, Code) -> Letter is Code - 32 ; Letter = Code ),
        Letters = [Letter|Rest],
        camel(Codes, false, Rest)
    ;   camel(Codes, true, Letters)
    ).

%!  test_texts(+Module, +Types, +Tests, -Texts) is det.
%
%   Each test is Literals-NewTypes. They are alternatives, and call a variable in
%   scope by one name.

test_texts(Module, Types, Tests, Texts) :-
    maplist(test_text(Module, Types), Tests, Texts).

test_text(Module, Types, Literals-New, Text) :-
    append(Types, New, All),
    variable_names(All, Names),
    maplist(named, Names, Scope),
    environment(Scope, Environment),
    open_test(Environment, Literals, Goals),
    name_variables(Module, [], Scope-Goals),
    maplist(goal_text, Goals, Texts),
    atomic_list_concat(Texts, ', ', Text).

goal_text(\+ Goal, Text) :-
    !,
    goal_text(Goal, Inner),
    ( simple(Goal) -> Format = "\\+ ~w" ; Format = "\\+ (~w)" ),
    format(string(Text), Format, [Inner]).
goal_text((Left, Right), Text) :-
    !,
    goal_text(Left, First),
    goal_text(Right, Second),
    format(string(Text), "~w, ~w", [First, Second]).
goal_text('$at'(Offset, Goal), Text) :-
    !,
    goal_text(Goal, Inner),
    ( simple(Goal) -> Argument = Inner ; format(string(Argument), "(~w)", [Inner]) ),
    (   Offset > 0
    ->  format(string(Text), "afterwards(~w)", [Argument])
    ;   Steps is -Offset,
        format(string(Text), "steps_ago(~d, ~w)", [Steps, Argument])
    ).
goal_text(Goal, Text) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Left, Right]),
    current_op(700, xfx, system:Name),
    !,
    term_text(699, Left, First),
    term_text(699, Right, Second),
    format(string(Text), "~w ~w ~w", [First, Name, Second]).
goal_text(Goal, Text) :-
    term_text(999, Goal, Text).

simple(Goal) :-
    Goal \= (_, _).

term_text(Priority, Term, Text) :-
    unnamed(Term, Plain, Names, []),
    format(string(Text0), "~W",
           [ Plain,
             [ quoted(true), spacing(next_argument), priority(Priority), variable_names(Names),
               module(system)
             ]
           ]),
    (   atom(Term), current_op(_, _, Term), \+ sub_string(Text0, 0, _, _, "(")
    ->  format(string(Text), "(~w)", [Text0])
    ;   Text = Text0
    ).

unnamed('$name'(Name), Variable) -->
    !,
    [Name = Variable].
unnamed(Term, Plain) -->
    { compound(Term) },
    !,
    { compound_name_arguments(Term, Name, Arguments) },
    foldl(unnamed, Arguments, Parts),
    { compound_name_arguments(Plain, Name, Parts) }.
unnamed(Term, Term) -->
    [].
