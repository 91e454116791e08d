state(todo(chore)).
state(after(chore, chore)).
action(do(chore)).

rmode(after(+Chore, _)).
rmode(after(_, +Chore)).
rmode((after(+Chore, Other), todo(Other))).
rmode((after(Other, +Chore), todo(Other))).
