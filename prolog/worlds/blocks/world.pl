% The blocks world.

parameter(blocks, [5]).       % each episode draws one of these sizes
parameter(goal, on).          % stack, unstack, on or tower
parameter(moves, legal).      % or all: every ground move, and an illegal one changes nothing
parameter(starts, []).        % start states, as lists of towers, bottom first; [] is uniform
parameter(pair, []).          % [A, B] fixes the goal on(A, B); [] draws it for each episode
parameter(step_cost, 0).
parameter(slip, 0).           % the chance that a block on its way to another falls to the floor

state(on(block, block)).
state(clear(block)).
state(goal_on(block, block)).
action(move(block, block)).

% Start states. One that already meets the goal is drawn again.

start(Facts) :-
    between(1, 1000, _),
    start_towers(Towers),
    goal_facts(Towers, Goal),
    \+ solved(Towers, Goal),
    !,
    findall(Fact, ( member(Tower, Towers), tower_fact([floor|Tower], Fact) ), Facts, Goal).

start_towers(Towers) :-
    parameter(starts, Starts),
    (   Starts == []
    ->  parameter(blocks, Sizes),
        random_member(Size, Sizes),
        numlist(1, Size, Numbers),
        maplist(block_name, Numbers, Blocks),
        uniform_towers(Blocks, Towers)
    ;   random_member(Towers, Starts)
    ).

% Draws the number of towers in proportion to the states that have it, then
% cuts a shuffled row of blocks into that many.
uniform_towers(Blocks, Towers) :-
    length(Blocks, Size),
    numlist(1, Size, Numbers),
    foldl([N, P0, P]>>(P is P0 * N), Numbers, 1, Factorial),
    tower_counts(Size, 1, Factorial, Counts),
    sum_list(Counts, States),
    Point is random(States),
    bucket(Counts, Point, 0, CutCount),
    Gaps is Size - 1,
    randset(CutCount, Gaps, Cuts),
    random_permutation(Blocks, Row),
    cut_row(Cuts, 0, Row, Towers).

% The Lah numbers: how many states of Size blocks have K, K + 1, ... towers.
tower_counts(Size, Size, Count, [Count]) :- !.
tower_counts(Size, K, Count, [Count|Counts]) :-
    Next is K + 1,
    NextCount is Count * (Size - K) // (K * Next),
    tower_counts(Size, Next, NextCount, Counts).

bucket([Count|Counts], Point, Index0, Index) :-
    (   Point < Count
    ->  Index = Index0
    ;   Left is Point - Count,
        Index1 is Index0 + 1,
        bucket(Counts, Left, Index1, Index)
    ).

cut_row([], _, Row, [Row]).
cut_row([Cut|Cuts], Done, Row, [Tower|Towers]) :-
    Height is Cut - Done,
    length(Tower, Height),
    append(Tower, Rest, Row),
    cut_row(Cuts, Cut, Rest, Towers).

block_name(Number, Name) :-
    (   Number =< 26
    ->  Code is 0'a + Number - 1,
        char_code(Name, Code)
    ;   atom_concat(b, Number, Name)
    ).

tower_fact([Top], clear(Top)).
tower_fact([Lower, Upper|_], on(Upper, Lower)).
tower_fact([_, Next|Rest], Fact) :- tower_fact([Next|Rest], Fact).

goal_facts(Towers, [goal_on(A, B)]) :-
    parameter(goal, on),
    !,
    (   parameter(pair, [A, B])
    ->  true
    ;   append(Towers, Blocks),
        random_select(A, Blocks, Others),
        random_member(B, Others)
    ).
goal_facts(Towers, Goal) :-
    parameter(goal, tower),
    !,
    append(Towers, Blocks),
    uniform_towers(Blocks, Target),
    findall(goal_on(X, Y), ( member(Tower, Target), nextto(Y, X, [floor|Tower]) ), Goal).
goal_facts(_, []).

solved([_], _) :- parameter(goal, stack).
solved(Towers, _) :- parameter(goal, unstack), \+ member([_, _|_], Towers).
solved(Towers, [First|Rest]) :-
    forall(member(goal_on(A, B), [First|Rest]),
           ( member(Tower, Towers), nextto(B, A, [floor|Tower]) )).

% Moves.

available(move(X, Y)) :-
    (   parameter(moves, all)
    ->  place(X),
        place(Y)
    ;   legal(X, Y)
    ).

place(X) :- on(X, _).
place(floor).

legal(X, Y) :- clear(X), ( clear(Y), X \== Y ; Y = floor, \+ on(X, floor) ).

effect(move(X, Y), Weight, Changes) :-
    once(legal(X, Y)),
    parameter(slip, Slip),
    ( Weight is 1 - Slip, To = Y ; Slip > 0, Weight = Slip, To = floor ),
    on(X, From),
    findall(Change, change(X, From, To, Change), Changes).

change(X, From, _, -on(X, From)).
change(X, _, To, +on(X, To)).
change(_, From, _, +clear(From)) :- From \== floor.
change(_, _, To, -clear(To)).

% Goals.

success :- parameter(goal, Goal), reached(Goal).

reached(on) :- goal_on(A, B), on(A, B).
reached(tower) :- \+ ( goal_on(A, B), \+ on(A, B) ).
reached(stack) :- aggregate_all(count, on(_, floor), 1).
reached(unstack) :- \+ ( on(_, Y), Y \== floor ).

terminal :- success.

reward(_, Reward) :-
    parameter(step_cost, Cost),
    ( success -> Reward is 1 - Cost ; Reward is 0 - Cost ).

% The fewest moves to the goal, if no block slips. For whole towers that is NP-hard, and not given.

optimal_steps(Steps) :-
    parameter(goal, Goal),
    ( reached(Goal) -> Steps = 0 ; distance(Goal, Steps) ).

distance(on, Steps) :-
    goal_on(A, B),
    aggregate_all(set(X), ( over(A, X) ; over(B, X) ), InTheWay),
    length(InTheWay, Count),
    Steps is Count + 1.
distance(unstack, Steps) :-
    aggregate_all(count, ( on(_, Y), Y \== floor ), Steps).
distance(stack, Steps) :-
    aggregate_all(count, on(_, _), Blocks),
    aggregate_all(max(N), ( on(Base, floor), aggregate_all(count, over(Base, _), N) ), Most),
    Steps is Blocks - Most - 1.

over(Lower, X) :- on(Upper, Lower), ( X = Upper ; over(Upper, X) ).
