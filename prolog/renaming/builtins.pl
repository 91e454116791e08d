:- module(relrl_renaming_builtins, [rewritten/2, blind/2, reads/3, ignores_order/2]).

/** <module> What Prolog's own predicates see of names

A predicate that is in none of these tables is taken to see every name. In a list of
_flows_, Source-Result says that Result is made of parts of Source when the goal succeeds.
*/

:- use_module(library(occurs), [sub_term/2]).

%!  rewritten(+Goal, -Plain) is semidet.
%
%   Plain sees what Goal sees, and binds no more than it does.

rewritten(once(Goal), (Goal -> true)).
rewritten(ignore(Goal), (Goal -> true ; true)).
rewritten(not(Goal), \+ Goal).
rewritten(forall(Condition, Action), \+ (Condition, \+ Action)).
rewritten(include(Test, List, Kept), Plain) :-
    filter(Test, List, Kept, Plain).
rewritten(exclude(Test, List, Kept), Plain) :-
    filter(Test, List, Kept, Plain).
rewritten(aggregate_all(Spec, Goal, List), Plain) :-
    nonvar(Spec),
    (   Spec = bag(Template), Plain = findall(Template, Goal, List)
    ;   Spec = set(Template), Plain = ( setof(Template, Goal^Goal, List) ; '$flow'([], List) )
    ).

filter(Test, List, Kept,
       ( '$flow'(List, Element), ( call(Test, Element) -> true ; true ), '$flow'(List, Kept) )).

%!  blind(+Goal, -Flows) is semidet.
%
%   Goal only asks whether objects are the same, and its solutions come in a fixed order.

blind(Goal, []) :-
    functor(Goal, Name, Arity),
    memberchk(Name/Arity,
              [ true/0, !/0, (==)/2, (\==)/2, (\=)/2, dif/2, var/1, nonvar/1, ground/1, atom/1,
                atomic/1, compound/1, is_list/1, is_set/1
              ]).
blind(Goal, [[]-Goal]) :-
    functor(Goal, Name, Arity),
    memberchk(Name/Arity,
              [ (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2, number/1, integer/1,
                float/1, succ/2, plus/3, between/3, numlist/3, sum_list/2, sumlist/2
              ]),
    % In arithmetic, [Name] is the code of a letter.
    \+ ( Name \== sum_list, sub_term(Part, Goal), subsumes_term([_], Part) ).
blind(Left = Right, [Left-Right, Right-Left]).
blind(length(_, Length), [[]-Length]).
blind(max_list(List, Most), [List-Most]).
blind(min_list(List, Least), [List-Least]).
blind(member(Element, List), [List-Element]).
blind(memberchk(Element, List), [List-Element]).
blind(last(List, Element), [List-Element]).
blind(nth0(Index, List, Element), [[]-Index, List-Element]).
blind(nth1(Index, List, Element), [[]-Index, List-Element]).
blind(select(Element, List, Rest), [List-Element, List-Rest]).
blind(reverse(List, Reversed), [List-Reversed]).
blind(list_to_set(List, Set), [List-Set]).
blind(subtract(List, _, Rest), [List-Rest]).
blind(intersection(List, _, Common), [List-Common]).
blind(subset(_, _), []).
blind(append(Front, Back, Whole), [[Front, Back]-Whole, Whole-[Front, Back]]).

%!  reads(+Goal, -Read, -Flows) is semidet.
%
%   Goal depends on the names in Read, and makes no new names.

reads(Left @< Right, Left-Right, []).
reads(Left @> Right, Left-Right, []).
reads(Left @=< Right, Left-Right, []).
reads(Left @>= Right, Left-Right, []).
reads(atom_length(Name, Length), Name, [[]-Length]).
reads(atom_number(Name, Number), Name, [[]-Number]).
reads(sort(List, Sorted), List, [List-Sorted]).
reads(msort(List, Sorted), List, [List-Sorted]).
reads(max_member(Most, List), List, [List-Most]).
reads(min_member(Least, List), List, [List-Least]).

%!  ignores_order(+Goal, -List) is semidet.
%
%   The order of List makes no difference to Goal.

ignores_order(length(List, _), List).
ignores_order(sum_list(List, _), List).
ignores_order(sumlist(List, _), List).
ignores_order(max_list(List, _), List).
ignores_order(min_list(List, _), List).
ignores_order(sort(List, _), List).
ignores_order(msort(List, _), List).
ignores_order(List == Empty, List) :- Empty == [].
ignores_order(List \== Empty, List) :- Empty == [].
