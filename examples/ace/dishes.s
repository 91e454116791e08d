predict(diet(+dish, -diet)).

typed_language(yes).
type(contains(dish, food)).
type(meat(food)).
type(from_animal(food)).

rmode(contains(+Dish, -Food)).
rmode(meat(+Food)).
rmode(from_animal(+Food)).

talking(2).
