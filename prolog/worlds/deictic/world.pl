% The deictic blocks world: pick up the green block, seeing only what is in focus.

parameter(distractors, 0).    % blue blocks, on the two stacks that do not hold the green one

state(at(block, number, number)).     % a block, its column, and its height; the table's is 0
state(focused(block)).
state(marked(block)).
state(held(block)).
state(refused).                       % the last action was invalid
action(move_focus(direction)).
action(focus_on(colour)).
action(pick_up).
action(put_down).
action(marker_to_focus(marker)).
action(focus_to_marker(marker)).

colour(red, red).
colour(green, green).
colour(blue(_), blue).
colour(table(_), table).

start([focused(Focus), marked(Marked)|Layout]) :-
    random_select(Column, [1, 2, 3], Others),
    findall(at(table(C), C, 0), between(1, 3, C), Table),
    parameter(distractors, Count),
    findall(blue(N), between(1, Count, N), Blues),
    foldl(dropped(Others), Blues, [at(red, Column, 2), at(green, Column, 1)|Table], Layout),
    random_member(at(Focus, _, _), Layout),
    random_member(at(Marked, _, _), Layout).

dropped(Columns, Block, Layout, [at(Block, Column, Height)|Layout]) :-
    random_member(Column, Columns),
    aggregate_all(count, member(at(_, Column, _), Layout), Height).

available(move_focus(Direction)) :- member(Direction, [up, down, left, right]).
available(focus_on(Colour)) :- member(Colour, [red, green, blue, table]).
available(pick_up).
available(put_down).
available(marker_to_focus(marker)).
available(focus_to_marker(marker)).

% Each valid outcome of an action is equally likely.
effect(Action, 1, Changes) :-
    ( outcome(Action, Valid) *-> Changes = [-refused|Valid] ; Changes = [+refused] ).

outcome(move_focus(Direction), [-focused(_), +focused(To)]) :-
    focused(From),
    (   next_to(Direction, From, Next)
    ->  To = Next
    ;   offset(Direction, Across, 0),
        at(From, Column0, _),
        Column is Column0 + Across,
        top(Column, To, _)
    ).
outcome(focus_on(Colour), [-focused(_), +focused(To)]) :-
    at(To, _, _),
    colour(To, Colour).
outcome(pick_up, [-at(Block, _, _), +held(Block), -focused(_), +focused(Below)|Marker]) :-
    \+ held(_),
    focused(Block),
    \+ next_to(up, Block, _),
    next_to(down, Block, Below),
    ( marked(Block) -> Marker = [-marked(_), +marked(Below)] ; Marker = [] ).
outcome(put_down, [-held(_), +at(Block, Column, Height)]) :-
    held(Block),
    focused(Focus),
    at(Focus, Column, _),
    top(Column, _, Top),
    Height is Top + 1.
outcome(marker_to_focus(_), [-marked(_), +marked(Block)]) :- focused(Block).
outcome(focus_to_marker(_), [-focused(_), +focused(Block)]) :- marked(Block).

offset(up, 0, 1).
offset(down, 0, -1).
offset(left, -1, 0).
offset(right, 1, 0).

next_to(Direction, From, To) :-
    at(From, Column0, Height0),
    offset(Direction, Across, Up),
    Column is Column0 + Across,
    Height is Height0 + Up,
    at(To, Column, Height).

top(Column, Block, Height) :-
    at(Block, Column, Height),
    \+ next_to(up, Block, _),
    !.

% An attributed graph. The block in focus is always called `this`, which hides its identity.

observe(focus(this)).
observe(object(this, block)).
observe(attribute(this, colour, Colour)) :- focused(Block), colour(Block, Colour).
observe(object(hand, hand)).
observe(attribute(hand, holding, Answer)) :- ( held(_) -> Answer = yes ; Answer = no ).
observe(Fact) :-
    focused(Focus),
    marked(Marked),
    ( Focus == Marked -> Direction = here ; next_to(Direction, Focus, Marked) ),
    link(Direction, Type, From, To),
    member(Fact, [object(marker, marker), relation(link, Type, From, To)]).

link(here, at, marker, this).
link(up, on, marker, this).
link(down, on, this, marker).
link(left, left_of, marker, this).
link(right, left_of, this, marker).

success :- held(green).
terminal :- success.

reward(_, Reward) :- ( success -> Reward = 10 ; refused -> Reward = -0.2 ; Reward = -0.1 ).

% For one who sees everything, and only from a start layout: focus on red unless it is in focus,
% pick it up, move aside, put it down, focus on green and pick it up.
optimal_steps(Steps) :-
    \+ held(_),
    next_to(up, green, red),
    \+ next_to(up, red, _),
    ( focused(red) -> Steps = 5 ; Steps = 6 ).
