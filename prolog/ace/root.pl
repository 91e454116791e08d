:- module(relrl_ace_root, [root_items/5]).

/** <module> ACE's root/1 in the bias language

In ACE the root names the example's keys itself, usually in a literal of the target. The
translated root begins with `ace_keys/N` instead, which Python replaces by the tree's head.
*/

:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(lists), [member/2, same_length/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../errors', [located/2, refuse/2]).
:- use_module('../modes', [unmarked/2]).
:- use_module('../reader', [conjuncts/2]).

%!  root_items(+Target, +Shape, +Types, +Setting, -Items) is det.
%
%   Items stand for Setting, a root/1. Target is the setting that says what to predict.

root_items(Target, Shape, Types, item(root(Marked), Names, Place), Items) :-
    unmarked(Marked, Root),
    located(Place, declarations(Root, Target, Shape, Types, Terms)),
    maplist(item(Names, Place), Terms, Items).

item(Names, Place, Term, item(Term, Names, Place)).

declarations(Root, Target, [_, Roles, KeyTypes], Types, Terms) :-
    conjuncts(Root, Goals),
    forall(member(Goal, Goals), ( callable(Goal) -> true ; refuse("~p is not a test", [Goal]) )),
    partition(is_target(Target), Goals, Literals, Others),
    exclude(==(true), Others, Rest),
    (   Literals = [Literal]
    ->  target_keys(Literal, Roles, Root, Keys)
    ;   Literals \== []
    ->  refuse("the root may mention the target only once", [])
    ;   Rest == []
    ->  Keys = []
    ;   maplist(typed_key(Rest, Types), KeyTypes, Keys)
    ),
    (   Rest == []
    ->  Terms = []
    ;   term_variables(Keys, Distinct), Distinct \== Keys
    ->  refuse("in the root, each key must be a variable of its own", [])
    ;   same_length(Keys, Blanks),
        maplist(keys_literal, [Keys, KeyTypes, Blanks], [First, Typed, Fact]),
        foldl(and, Rest, First, Conjunction),
        Terms = [root(Conjunction), type(Typed), Fact]
    ).

keys_literal(Arguments, Literal) :-
    Literal =.. [ace_keys|Arguments].

and(Right, Left, (Left, Right)).

is_target(Target, Goal) :-
    ( Target = predict(Form) ; Target = euclid(Form, _) ),
    functor(Form, Name, Arity),
    functor(Goal, Name, Arity).

% No test may see the class, so only the keys of this literal stay in scope.
target_keys(Literal, Roles, Root, Keys) :-
    Literal =.. [_|Arguments],
    (   memberchk(key, Roles)
    ->  pairs_keys_values(Slots, Roles, Arguments)
    ;   pairs_keys_values(Slots, _, Arguments)
    ),
    partition(is_key, Slots, KeySlots, Unseen),
    pairs_keys_values(KeySlots, _, Keys),
    (   member(_-Argument, Unseen),
        \+ ( var(Argument), occurrences_of_var(Argument, Root, 1) )
    ->  refuse("the root may use only the keys of the target: write _ for its other arguments", [])
    ;   true
    ).

is_key(Role-_) :-
    Role == key.

typed_key(Goals, Types, KeyType, Key) :-
    foldl(of_type(Types, KeyType), Goals, [], Arguments),
    (   term_variables(Arguments, [Key])
    ->  true
    ;   refuse("nothing says which variables of the root are the keys: \c
                begin it with the target, as in root((p(Key, _), q(Key, X)))", [])
    ).

of_type(Types, Type, Goal, Before, After) :-
    Goal =.. [Name|Arguments],
    same_length(Arguments, Declared),
    Typed =.. [Name|Declared],
    (   memberchk(Typed, Types)
    ->  foldl(with_type(Type), Declared, Arguments, Before, After)
    ;   After = Before
    ).

with_type(Type, Declared, Argument, Before, After) :-
    ( Declared == Type -> After = [Argument|Before] ; After = Before ).
