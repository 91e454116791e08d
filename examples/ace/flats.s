load(models).
tilde_mode(regression).
predict(rent(-number)).

rmode(balcony).
rmode(#(1*3*Least: member(Least, [10, 20, 30]), (room(Room, Area), Area > Least))).
