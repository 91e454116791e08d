:- module(relrl_ace_translate, [translate/4]).

/** <module> An ACE data set as a bias and some states

The facts of the knowledge base become states, and all else a bias. Each of its
clauses keeps its file and line, so that later errors point at the user's text.
*/

:- use_module(library(apply),
              [convlist/3, exclude/3, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_term/2]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_union/3]).
:- use_module('../errors', [located/2, refuse_at/3]).
:- use_module('../notes', [note/3]).
:- use_module('../program', [clause_parts/5, load_program/5]).
:- use_module(models, [models/3]).
:- use_module(modes, [bias_declaration/2]).
:- use_module(root, [root_items/5]).
:- use_module(target, [target/5]).

%!  translate(+Module, +SettingsFile, +Sources, -Reply) is det.
%
%   The main source includes the settings, the background and the knowledge
%   base, with `ace_part.` between them. The summary in Reply is
%   [Shape, Clauses, Models, Options], where Options are the settings left over.

translate(Module, File, Sources, Reply) :-
    load_program(Module, Sources, [op(200, fy, +-), op(200, fy, #)],
                 translated(Module, File), Reply).

translated(Module, File, Items, [Shape, Clauses, Models, Options]) :-
    parts(Items, [SettingItems, Background, Base]),
    partition(is_rule, SettingItems, SettingRules, Settings),
    target(File, Settings, Target, Shape0, TargetRules),
    partition(is_language, Settings, Language, Others),
    convlist(mode_item, Language, Modes),
    types(Language, Shape0, Types, Shape),
    include(is_root, Language, RootSettings),
    Target = item(Predicted, _, Place),
    maplist(root_items(Predicted, Shape, Types), RootSettings, RootItems),
    models(Base, AllModels, BaseRules),
    append([SettingRules, Background, BaseRules], AllRules),
    append([TargetRules, Modes|RootItems], Roots),
    needed(Roots, AllRules, Names, Rules),
    maplist(must_not_be_declaration, Rules),
    maplist(must_not_be_misspelled(Rules), Rules),
    predicates(Rules, Defined),
    stated(Module, AllModels, Names, Defined, Types, Target, Stated),
    findall(item(Term, [], Place), declaration(Module, Stated, Defined, Names, Types, Term), Made),
    append([Made, Roots, Rules], Program),
    maplist(clause_reply, Program, Clauses),
    maplist(model_reply(Stated, Defined), AllModels, Models),
    exclude(repeats_target(Predicted), Others, Left),
    maplist(option_reply(Module), Left, Options).

repeats_target(Target, item(Setting, _, _)) :-
    (   Setting == Target
    ->  true
    ;   Target = predict(Marked),
        Setting = euclid(Goal, Value),
        compound(Goal),
        compound_name_arity(Goal, Name, Arity),
        compound_name_arity(Marked, Name, Arity),
        arg(Index, Goal, Argument),
        Argument == Value,
        arg(Index, Marked, Mark),
        nonvar(Mark),
        functor(Mark, -, _)
    ).

parts(Items, [Part|Parts]) :-
    (   append(Part, [item(ace_part, _, _)|Rest], Items)
    ->  parts(Rest, Parts)
    ;   Part = Items, Parts = []
    ).

is_rule(item(Term, _, _)) :-
    memberchk(Term, [(_ :- _), (:- _), (_ => _)]).

is_root(item(root(_), _, _)).

is_language(item(Term, _, _)) :-
    functor(Term, Name, Arity),
    memberchk(Name/Arity,
              [rmode/1, lookahead/2, max_lookahead/1, root/1, type/1, typed_language/1]).

mode_item(item(Setting, Names, Place), item(Declaration, Names, Place)) :-
    located(Place, bias_declaration(Setting, Declaration)).

% As in ACE, types count only under typed_language(yes).
types(Language, [Name, Roles, KeyTypes0], Types, [Name, Roles, KeyTypes]) :-
    forall(( member(item(typed_language(Value), _, Place), Language), Value \== yes, Value \== no ),
           refuse_at(Place, "typed_language takes yes or no, not ~p", [Value])),
    (   findall(Value, member(item(typed_language(Value), _, _), Language), Values),
        last(Values, yes)
    ->  findall(Typed, ( member(item(type(Typed), _, _), Language), callable(Typed) ), Types),
        KeyTypes = KeyTypes0
    ;   Types = [],
        findall(any, member(_, KeyTypes0), KeyTypes)
    ).

% Background files are shared between experiments, and what is unused need not even run.
needed(Roots, Rules, Names, Needed) :-
    findall(Term,
            ( member(item(Term, _, _), Roots) ; member(item((:- Term), _, _), Rules) ),
            Terms),
    % Directives are kept, and so is a clause with a comma for a full stop, to be reported.
    mentioned([(:-), ','|Terms], First),
    reachable(Rules, First, Names),
    include(defines_one_of(Names), Rules, Needed).

reachable(Rules, Names0, Names) :-
    findall(Term, ( member(Rule, Rules), defines_one_of(Names0, Rule), arg(1, Rule, Term) ), Terms),
    mentioned(Terms, More),
    ord_union(Names0, More, Names1),
    ( Names1 == Names0 -> Names = Names0 ; reachable(Rules, Names1, Names) ).

mentioned(Terms, Names) :-
    findall(Name,
            ( member(Term, Terms),
              sub_term(Part, Term),
              callable(Part),
              functor(Part, Name, _, _)
            ),
            Repeated),
    sort(Repeated, Names).

defines_one_of(Names, Item) :-
    predicate(Item, Name/_),
    ord_memberchk(Name, Names).

predicate(item(Clause, _, _), Name/Arity) :-
    clause_parts(Clause, Head, _, _, _),
    callable(Head),
    functor(Head, Name, Arity).

predicates(Rules, Indicators) :-
    maplist(predicate, Rules, Repeated),
    sort(Repeated, Indicators).

must_not_be_declaration(Item) :-
    predicate(Item, Indicator),
    (   memberchk(Indicator, [state/1, action/1, root/1, type/1, subtype/2, rmode/1, lookahead/2,
                              max_lookahead/1, regress/2])
    ->  arg(3, Item, Place),
        refuse_at(Place, "~q is a declaration, so background cannot define it: rename it",
                  [Indicator])
    ;   true
    ).

% In a table of facts, `meat(Beef)` would make meat of everything.
must_not_be_misspelled(Rules, item(Fact, Names, Place)) :-
    (   member(Name = Variable, Names),
        \+ sub_atom(Name, 0, _, _, '_'),
        clause_parts(Fact, _, [], _, _),
        Fact \= (:- _),
        arg(_, Fact, Argument),
        Argument == Variable,
        term_variables(Fact, Variables),
        forall(member(Each, Variables), occurrences_of_var(Each, Fact, 1)),
        predicate(item(Fact, _, _), Indicator),
        \+ ( member(Rule, Rules), is_rule(Rule), predicate(Rule, Indicator) )
    ->  refuse_at(Place, "~w is a variable, so this fact holds of everything: \c
                          write '~w' for a name, or _ for anything", [Name, Name])
    ;   true
    ).

% The needed predicates that have facts, and those that are declared but happen to have none.
stated(Module, Models, Names, Defined, Types, item(Target, _, _), Stated) :-
    findall(Name/Arity,
            ( (   member(model(_, _, Facts), Models), member(Goal, Facts)
              ;   ( member(Goal, Types) ; Target = classes(Classes), member(Goal, Classes) ),
                  \+ ( functor(Goal, Name, Arity), ord_memberchk(Name/Arity, Defined) ),
                  \+ predicate_property(Module:Goal, defined)
              ),
              functor(Goal, Name, Arity),
              ord_memberchk(Name, Names)
            ),
            Repeated),
    sort(Repeated, Stated).

% A predicate with both facts and rules keeps its facts under another name.
stored_as(Defined, Fact, Stored) :-
    functor(Fact, Name, Arity),
    (   ord_memberchk(Name/Arity, Defined)
    ->  Fact =.. [_|Arguments],
        atom_concat(Name, ' fact', Other),
        Stored =.. [Other|Arguments]
    ;   Stored = Fact
    ).

declaration(Module, _, _, _, _, (:- Directive)) :-
    note(Module, preamble, Directive),
    Directive \= op(_, _, _).
declaration(_, _, _, _, _, action(ace_example)).
declaration(_, Stated, Defined, _, Types, Term) :-
    member(Name/Arity, Stated),
    functor(Fact, Name, Arity),
    stored_as(Defined, Fact, Stored),
    (   Stored \== Fact,
        Term = (Fact :- Stored)
    ;   ignore(memberchk(Fact, Types)),
        term_variables(Fact, Untyped),
        maplist(=(any), Untyped),
        Term = state(Stored)
    ).
declaration(_, Stated, Defined, Names, Types, type(Typed)) :-
    member(Typed, Types),
    functor(Typed, Name, Arity),
    ord_memberchk(Name, Names),
    (   ord_memberchk(Name/Arity, Stated), \+ ord_memberchk(Name/Arity, Defined)
    ->  ground(Typed)
    ;   true
    ).

clause_reply(item(Term, Names, File:Line), [File, Line, Text]) :-
    term_text(Term, Names, [ignore_ops(true)], Text).

term_text(Term, Names, Options, Text) :-
    findall(Written,
            ( maplist(name_variable, Names),
              numbervars(Term, 0, _, [singletons(true)]),
              format(string(Written), "~W", [Term, [quoted(true), numbervars(true)|Options]])
            ),
            [Text]).

name_variable(Name = Variable) :-
    ignore(Variable = '$VAR'(Name)).

model_reply(Stated, Defined, model(Name, Place, Facts), [Text, Where, term(Kept)]) :-
    format(string(Text), "~q", [Name]),
    ( Place = File:Line -> format(string(Where), "~w:~w", [File, Line]) ; Where = "" ),
    findall(Stored,
            ( member(Fact, Facts),
              functor(Fact, Functor, Arity),
              ord_memberchk(Functor/Arity, Stated),
              stored_as(Defined, Fact, Stored)
            ),
            Kept).

option_reply(Module, item(Term, Names, File:Line), [File, Line, Text, Parts]) :-
    term_text(Term, Names, [module(Module), spacing(next_argument)], Text),
    (   Term =.. [Name, Value], ground(Value)
    ->  Parts = [Name, term(Value)]
    ;   functor(Term, Name, _),
        Parts = [Name]
    ).
