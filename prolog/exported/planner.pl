%!  plan(+Facts, -Plan) is det.
%
%   Follows the policy from the state with these facts until every goal is met, changing the state
%   in place. Throws no_plan(Reason, Steps) if it is stuck or comes back to a state.

plan(Facts, Plan) :-
    relrl_in_state(Facts, ( system:trie_new(Seen), relrl_steps(Seen, 0, 0, Plan) )).

relrl_steps(Seen, Hash, Count, Plan) :-
    (   \+ system:trie_insert(Seen, Hash)
    ->  throw(no_plan('the policy goes round in circles', Count))
    ;   relrl_next(Action, Changes)
    ->  Plan = [Action|Rest],
        findall(Fact, ( lists:member(-Fact, Changes), once(retract(Fact)) ), Deleted),
        findall(Fact, ( lists:member(+Fact, Changes), \+ Fact, assertz(Fact) ), Changed, Deleted),
        relrl_changed(Changed, Hash, NewHash),
        Steps is Count + 1,
        relrl_steps(Seen, NewHash, Steps, Rest)
    ;   relrl_unmet
    ->  throw(no_plan('no action applies', Count))
    ;   Plan = []
    ).

% The actions are listed only if no goal rule applies.
relrl_next(Action, Changes) :-
    \+ \+ relrl_unmet,
    (   relrl_proposed(Action), relrl_operator(Action, Changes)
    ->  true
    ;   findall(Offered, ( relrl_operator(Offered, _), ground(Offered) ), Actions),
        best_action(Actions, Action),
        once(relrl_operator(Action, Changes))
    ).

relrl_changed([], Hash, Hash).
relrl_changed([Fact|Facts], Hash0, Hash) :-
    ( relrl_link(Fact) -> abolish_all_tables ; true ),
    system:variant_sha1(Fact, Digits),
    atom_concat('0x', Digits, Text),
    system:atom_number(Text, Number),
    Hash1 is Hash0 xor Number,
    relrl_changed(Facts, Hash1, Hash).

%!  problem_facts(+File, -Facts) is det.
%
%   The start of a PDDL problem whose goal is a conjunction: its facts, goals and types.

problem_facts(File, Facts) :-
    readutil:read_file_to_string(File, Text, [encoding(iso_latin_1), bom(true)]),
    system:string_lower(Text, Lower),
    system:split_string(Lower, "\n", "", Lines),
    findall(Word, ( lists:member(Line, Lines), relrl_word(Line, Word) ), Words),
    (   relrl_forms(Words, Forms, []), lists:member([define, [problem|_]|Parts], Forms)
    ->  findall(Fact, ( relrl_constant(Fact) ; lists:member(Part, Parts), relrl_fact(Part, Fact) ), Facts)
    ;   throw(no_plan('the file holds no PDDL problem', 0))
    ).

relrl_word(Line, Word) :-
    system:split_string(Line, ";", "", [Code|_]),
    system:atomic_list_concat(Opened, '(', Code),
    system:atomic_list_concat(Opened, ' ( ', Half),
    system:atomic_list_concat(Closed, ')', Half),
    system:atomic_list_concat(Closed, ' ) ', Spaced),
    system:split_string(Spaced, " \t\r", "", Strings),
    lists:member(String, Strings),
    String \== "",
    system:atom_string(Word, String).

relrl_forms([Word|Words], [Form|Forms], Rest) :-
    Word \== ')',
    !,
    ( Word == '(' -> relrl_forms(Words, Form, [')'|Later]) ; Form = Word, Later = Words ),
    relrl_forms(Later, Forms, Rest).
relrl_forms(Rest, [], Rest).

relrl_fact([':objects'|Words], Fact) :-
    once(lists:append(Objects, [-, Type|Later], Words)),
    (   lists:member(Object, Objects), relrl_type(Type, Object, Fact)
    ;   relrl_fact([':objects'|Later], Fact)
    ).
relrl_fact([':init'|Atoms], Fact) :-
    lists:member(Atom, Atoms),
    \+ lists:member([_|_], Atom),
    Fact =.. Atom.
relrl_fact([':goal', Goal], Fact) :-
    relrl_goal_fact(Goal, goal_, Fact).

relrl_goal_fact([Name|Parts], Prefix, Fact) :-
    (   Name == and
    ->  lists:member(Part, Parts), relrl_goal_fact(Part, Prefix, Fact)
    ;   Name == not, Parts = [Part], Part \= [and|_], Prefix == goal_
    ->  relrl_goal_fact(Part, goal_not_, Fact)
    ;   atom_concat(Prefix, Name, Marker), Fact =.. [Marker|Parts], relrl_goal(Fact, _)
    ->  true
    ;   throw(no_plan('the goal is of a kind that the policy was not trained on', 0))
    ).

% swipl THIS_FILE PROBLEM prints the plan.
:- initialization(relrl_main).

relrl_main :-
    (   current_prolog_flag(argv, Words), lists:last(Words, File),
        system:downcase_atom(File, Lower), sub_atom(Lower, _, _, 0, pddl)
    ->  catch(( problem_facts(File, Facts), plan(Facts, Plan) ), Error, relrl_give_up(File, Error)),
        findall(_, ( lists:member(Action, Plan),
                     Action =.. Parts,
                     system:atomic_list_concat(Parts, ' ', Line),
                     system:format("(~w)~n", [Line]) ), _),
        halt
    ;   true
    ).

relrl_give_up(File, Error) :-
    (   Error = no_plan(Reason, Steps)
    ->  system:format(user_error, "~w: no plan, after ~D steps: ~w~n", [File, Steps, Reason])
    ;   system:print_message(error, Error)
    ),
    halt(1).
