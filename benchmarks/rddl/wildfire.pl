% Put out targets first, then the fire that threatens most cells.
:- dynamic burning/2, 'out-of-fuel'/2, 'NEIGHBOR'/4, 'TARGET'/2.

best_action(_, 'put-out'(X, Y)) :-
    burning(X, Y),
    'TARGET'(X, Y),
    !.
best_action(_, Action) :-
    aggregate_all(max(Count, 'put-out'(X, Y)),
                  ( burning(X, Y), threatens(X, Y, Count) ),
                  max(_, Action)),
    !.
best_action(_, noop).

%!  threatens(+X, +Y, -Count) is det.
%   Count is the number of cells that a fire at X, Y can still spread to.
threatens(X, Y, Count) :-
    aggregate_all(count,
                  ( 'NEIGHBOR'(X2, Y2, X, Y), \+ burning(X2, Y2), \+ 'out-of-fuel'(X2, Y2) ),
                  Count).
