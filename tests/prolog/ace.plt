:- use_module('../../prolog/ace/models').
:- use_module('../../prolog/ace/modes').
:- use_module('../../prolog/ace/target').

:- op(200, fy, #).

items(Terms, Items) :-
    findall(item(Term, [], f:Line), nth1(Line, Terms, Term), Items).

:- begin_tests(ace).

test(unmarked_variables_come_into_scope_once, Mode =@= rmode(3:(p(+A, -B), q(B, -_)))) :-
    bias_declaration(rmode(3:(p(+A, B), q(B, _))), Mode).

test(negated_variables_stay_local, Mode == rmode(\+ p(+A, B))) :-
    bias_declaration(rmode(not(p(+A, B))), Mode).

test(a_lookahead_shares_variables, Mode == lookahead(p(A), q(A, -B))) :-
    bias_declaration(lookahead(p(A), q(A, B)), Mode).

test(sample_sizes_are_dropped, Mode == rmode(#(C:member(C, [1]), p(C)))) :-
    bias_declaration(rmode(#(5*1*C:member(C, [1]), p(C))), Mode).

test(thresholds_come_from_the_data, Mode == rmode(+X < (#))) :-
    bias_declaration(rmode(#(1*9*C:threshold(p(Y), [Y], C), +X < C)), Mode).

test(models_are_apart_from_background, Models-Rest == [model(m, f:2, [b])]-[item(a, [], f:1)]) :-
    items([a, begin(model(m)), b, end(model(m))], Items),
    models(Items, Models, Rest).

test(keyed_facts_are_one_model, Models == [model(all, keys, [p(1), p(2)])]) :-
    items([p(1), (q :- p(_)), p(2)], Items),
    models(Items, Models, [_]).

test(a_mismatched_end_is_refused, throws(relrl(f:2, _))) :-
    items([begin(model(m)), end(model(n))], Items),
    models(Items, _, _).

test(predict_beats_classes, Shape == [p, [value, key, other], [mol]]) :-
    items([classes([a, b]), predict(p(-class, +mol, x))], Items),
    target(f, Items, _, Shape, _).

:- end_tests(ace).
