% Reboot the machine that is down and has most neighbours running, less those that are down.
:- dynamic running/1, 'CONNECTED'/2.

best_action(Actions, reboot(Machine)) :-
    aggregate_all(max(Support, Down),
                  ( member(reboot(Down), Actions), \+ running(Down), support(Down, Support) ),
                  max(_, Machine)),
    !.
best_action(_, noop).

%!  support(+Machine, -Support) is det.
%   Support is the number of Machine's links to running machines, less its other links.
support(Machine, Support) :-
    aggregate_all(count, ( linked(Machine, Other), running(Other) ), Up),
    aggregate_all(count, ( linked(Machine, Other), \+ running(Other) ), Down),
    Support is Up - Down.

%!  linked(+Machine, -Other) is nondet.
%   True for each link between the two, in either direction.
linked(Machine, Other) :- 'CONNECTED'(Machine, Other).
linked(Machine, Other) :- 'CONNECTED'(Other, Machine).
