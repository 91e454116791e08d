% Reboot the machine that is down and has most neighbours up, less those that are down.
:- dynamic link/2, up/1, down/1.

best_action(Actions, reboot(Machine)) :-
    order_by([desc(Support)],
             ( member(reboot(Machine), Actions),
               down(Machine),
               aggregate_all(count, ( link(Machine, Other), up(Other) ), Up),
               aggregate_all(count, ( link(Machine, Other), down(Other) ), Down),
               Support is Up - Down
             )),
    !.
best_action(_, wait).
