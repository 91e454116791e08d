:- use_module(library(plunit)).
:- use_module('../../prolog/bias', [load_bias/4]).
:- use_module('../../prolog/clauses', [clause_text/5]).
:- use_module('../../prolog/evaluate', [compile_pack/6, run_pack/4]).
:- use_module('../../prolog/goals', [without_equalities/4]).
:- use_module('../../prolog/json', [json_text/2]).
:- use_module('../../prolog/refine', [refinements/4]).
:- use_module('../../prolog/store', [carried/4, update/4]).

:- load_bias(sample,
             [ source(sample,
                      "state(on(block, block)). state(clear(block)).
                       type(same(T, T)). same(X, X).
                       type(top(block, block)).
                       top(X, X) :- clear(X), !.
                       top(X, T) :- on(Y, X), top(Y, T).
                       rmode(on(+X, +-Y)).",
                      [])
             ],
             true, _).

:- begin_tests(refine).

test(inputs_and_outputs, Found == [[on('$v'(0), '$v'(0))]-[], [on('$v'(0), '$v'(2))]-[block]]) :-
    refinements(sample, [block, colour], [], Tests),
    findall(Literals-New, member([_, term(Literals), New|_], Tests), Found).

test(a_spent_mode_gives_nothing, Tests == []) :-
    refinements(sample, [block], [0], Tests).

:- end_tests(refine).

:- begin_tests(store).

test(the_id_is_carried_through_meta_calls,
     Goal == (findall(X, 'on@'(Id, X, a), L), \+ 'top@'(a, b, Id), maplist(clear, L))) :-
    carried(sample, Id, (findall(X, on(X, a), L), \+ top(a, b), maplist(clear, L)), Goal).

test(a_pack_gives_a_row_for_each_solution, Rows == [0'f, 0, 0'm, 1, 0'n, 0]) :-
    update(sample, [], [1-[on(a, floor), on(b, floor), clear(b)]], _),
    compile_pack(sample, 2, head([0], p, 1), [[on('$v'(1), '$v'(0))]], [[clear('$v'(1))]], _),
    run_pack(sample, 2, [e(1, p(floor)), e(1, p(a))], bytes(Rows)).

:- end_tests(store).

:- begin_tests(goals).

test(an_equality_moves_into_a_fact, Goals == [on(X, B)]) :-
    without_equalities(sample, [X], [on(A, B), same(X, A)], Goals).

% top/2 has a cut, so binding its output early would change its answer.
test(an_equality_stays_after_a_rule, Goals == [top(X, T), T = a]) :-
    without_equalities(sample, [X], [top(X, T), same(T, a)], Goals).

test(an_implied_literal_is_not_printed, Text == "p(Block) :-\n    on(Block, a).") :-
    clause_text(sample, p('$v'(0)), [[on('$v'(0), '$v'(1))], [on('$v'(0), a)]], [block, block],
                [Text, _]).

:- end_tests(goals).

:- begin_tests(json).

test(terms_and_escapes, Text == "[1,[\"f\",\"a\\\"b\",[\"[]\",2.5]]]") :-
    json_text([1, term(f('a"b', [2.5]))], Text).

:- end_tests(json).
