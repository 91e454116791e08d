state(ball_at(ball, room)).
state(robot_at(room)).
state(carries(ball)).
state(full).
action(pick(ball)).
action(drop(ball)).
action(go(room)).

rmode(full).
rmode(carries(_)).
rmode(robot_at(#[shed, yard])).
rmode(ball_at(_, #[shed, yard])).
