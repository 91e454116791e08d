% Three blocks, known by their colours: put the green one on the red one.

parameter(reward, shortest).  % pays for a shortest solution only; goal pays for any
parameter(moves, legal).      % or all: an illegal move is on offer too, and changes nothing
parameter(cut_short, true).   % an episode ends once its reward is out of reach

state(on(block, block)).
state(budget(number)).        % the moves left of a shortest solution, which the agent cannot see
action(move(block, block)).

block(red).
block(green).
block(blue).

% Each of the ten layouts that do not meet the goal is equally likely.
start([budget(Steps)|Layout]) :-
    findall(Each, ( layout(Each), \+ memberchk(on(green, red), Each) ), Repeated),
    sort(Repeated, Layouts),
    random_member(Layout, Layouts),
    distance(Layout, Steps).

layout(Layout) :-
    permutation([red, green, blue], [A, B, C]),
    member(UnderB-UnderC, [(table)-(table), A-(table), A-B]),
    sort([on(A, table), on(B, UnderB), on(C, UnderC)], Layout).

distance(Layout, Steps) :-
    aggregate_all(set(X), ( member(Y, [green, red]), over(Layout, Y, X) ), InTheWay),
    length(InTheWay, Count),
    Steps is Count + 1.

over(Layout, Lower, X) :-
    memberchk(on(Upper, Lower), Layout),
    ( X = Upper ; over(Layout, Upper, X) ).

available(move(X, Y)) :-
    block(X),
    ( block(Y) ; Y = (table) ),
    X \== Y,
    once(( parameter(moves, all) ; legal(X, Y) )).

legal(X, Y) :- \+ on(_, X), ( Y == (table) -> \+ on(X, Y) ; \+ on(_, Y) ).

effect(move(X, Y), [-budget(_), +budget(Left)|Changes]) :-
    budget(Budget),
    Left is Budget - 1,
    ( legal(X, Y) -> Changes = [-on(X, _), +on(X, Y)] ; Changes = [] ).

observe(object(X, block)) :- block(X).
observe(object(table, table)).
observe(attribute(X, colour, X)) :- ( block(X) ; X = (table) ).
observe(relation(on(X, Y), on, X, Y)) :- on(X, Y).

success :- on(green, red).
terminal :- success.
terminal :- parameter(reward, shortest), parameter(cut_short, true), budget(0).

reward(_, 1) :- success, ( parameter(reward, goal) ; budget(0) ).

optimal_steps(Steps) :-
    findall(on(X, Y), on(X, Y), Layout),
    ( success -> Steps = 0 ; distance(Layout, Steps) ).
