:- module(relrl_ace_target, [target/5]).

/** <module> What an ACE data set asks to have predicted
*/

:- use_module(library(apply), [foldl/5, include/3, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../errors', [located/2, refuse/2, refuse_at/3]).

%!  target(+File, +Settings, -Setting, -Shape, -Rules) is det.
%
%   Setting is the item that names the target. Rules define
%   `ace_example(Keys, Value)`. Shape is [Name, Roles, KeyTypes]: each argument
%   of the learned clauses has the role `key`, `value` or `other`.

target(File, Settings, Setting, Shape, Rules) :-
    (   member(Form, [predict(_), euclid(_, _), classes(_)]),
        include(has_form(Form), Settings, [Setting|More])
    ->  Setting = item(Term, _, Place),
        (   More = [item(_, _, Again)|_]
        ->  refuse_at(Again, "several targets are not supported", [])
        ;   located(Place, shape(Term, Shape, Clauses))
        ),
        findall(item(Clause, [], Place), member(Clause, Clauses), Rules)
    ;   refuse("~w: nothing says what to predict: add predict(p(+key, -class)) \c
                or, for models, classes([pos, neg])", [File])
    ).

has_form(Form, item(Term, _, _)) :-
    subsumes_term(Form, Term).

shape(classes(Classes), [class, [value], []], Clauses) :-
    (   is_list(Classes), Classes \== [], maplist(callable, Classes), ground(Classes)
    ->  findall((ace_example([], Class) :- Class), member(Class, Classes), Clauses)
    ;   refuse("classes/1 takes a list of names", [])
    ).
shape(euclid(Goal, Value), [value, [value], []], [(ace_example([], Value) :- Goal)]).
shape(predict(Marked), [Name, Roles, Types], [(ace_example(Keys, Value) :- Goal)]) :-
    (   compound(Marked),
        compound_name_arguments(Marked, Name, Marks),
        foldl(slot(Value), Marks, Slots, Typed, []),
        pairs_keys_values(Slots, Roles, Arguments),
        include(==(value), Roles, [_])
    ->  Goal =.. [Name|Arguments],
        pairs_keys_values(Typed, Keys, Types)
    ;   refuse("predict/1 needs exactly one argument marked -, as in predict(p(+key, -class)): \c
                several targets are not supported", [])
    ).

slot(_, Mark, key-Key) --> { marked(+, Mark, Type) }, !, [Key-Type].
slot(Value, Mark, value-Value) --> { marked(-, Mark, _) }, !.
slot(_, _, other-_) --> [].

marked(Sign, Mark, Type) :-
    nonvar(Mark),
    Mark =.. [Sign|Rest],
    ( Rest = [Type], atom(Type) -> true ; Type = any ).
