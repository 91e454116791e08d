"""The ground actions of an instance, and the joint action that is filled one choice at a time."""

import math
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, show
from relrl_logic.worlds.rddl import completion
from relrl_logic.worlds.rddl.completion import Conditions
from relrl_logic.worlds.rddl.formulas import Call, Formula, Variable
from relrl_logic.worlds.rddl.naming import Naming, groundings
from relrl_logic.worlds.rddl.preconditions import Precondition

MOST_VALUES = 10_000
_MOST_REMEMBERED = 256


class _Choice(NamedTuple):
    atom: Atom
    fluent: str
    position: int
    variable: Variable


class JointAction:
    def __init__(self, simulator: Any, naming: Naming) -> None:
        self._simulator, self._model = simulator, simulator.rddl
        self.noop: Atom = (naming.noop.name,)
        self._choices: list[_Choice] = []
        ranges = _integer_ranges(simulator)
        arrays = {
            name: _array(list(self._variables_of(name, naming, ranges)), default)
            for name, default in simulator.noop_actions.items()
        }
        self._variables = [variable for array in arrays.values() for variable in array.flat]
        self._preconditions = [
            Precondition(p, simulator, arrays) for p in self._model.preconditions
        ]
        self.most = max(1, min(self._model.max_allowed_actions, len(self._variables)))
        """How many choices a step can take."""
        self._offers: dict[tuple[Conditions, frozenset[int]], dict[Atom, int | None]] = {}
        self._conditions: Conditions = ()
        self._made: list[int] = []
        self.offer: dict[Atom, int | None] = {}
        """The actions that may come next, with the number of the choice that each makes."""

    def begin(self) -> None:
        """Starts a step in the simulator's state."""
        parts = [precondition.conditions() for precondition in self._preconditions]
        self._made = []
        self._conditions = tuple(condition for part in parts for condition in part or ())
        self.offer = {} if None in parts else self._offered()

    def close(self) -> None:
        self._made, self.offer = [], {}

    def choose(self, action: Atom) -> bool:
        """Whether the step is now complete."""
        number = self.offer[action]
        if number is None:
            return True
        self._made.append(number)
        if len(self._made) == self.most:
            return True
        rest = completion.after(self._conditions, self._choices[number].variable, number)
        if rest is None:
            # Only by rounding: a sum of reals met its bound when it was added in another order.
            return True
        self._conditions = rest
        self.offer = self._offered()
        return self.offer.keys() <= {self.noop}

    def chosen(self) -> list[Atom]:
        return [self._choices[number].atom for number in self._made]

    def arrays(self) -> dict[str, Any]:
        """The step's action, as pyRDDLGym takes it."""
        arrays = {name: np.array(value) for name, value in self._simulator.noop_actions.items()}
        for number in self._made:
            _, fluent, position, variable = self._choices[number]
            arrays[fluent].flat[position] = variable.choices[number]
        return arrays

    def _offered(self) -> dict[Atom, int | None]:
        key = self._conditions, frozenset(self._made)
        if key in self._offers:
            return self._offers[key]
        taken = {self._choices[number].variable for number in self._made}
        free = [variable for variable in self._variables if variable not in taken]
        try:
            numbers = completion.viable(self._conditions, free, self.most - len(self._made))
        except completion.TooHard:
            raise RelRLError(
                f"{self._model.preconditions[0].place}: {completion.MOST_TRIES:,} tries were too "
                "few to tell which actions can be combined to meet the preconditions"
            ) from None
        offer: dict[Atom, int | None] = {}
        if not completion.unmet(self._conditions):
            offer[self.noop] = None
        offer |= {self._choices[number].atom: number for number in numbers}
        if len(self._offers) >= _MOST_REMEMBERED:
            self._offers.clear()
        self._offers[key] = offer
        return offer

    def _variables_of(
        self, fluent: str, naming: Naming, ranges: dict[str, list[range]]
    ) -> Iterator[Variable]:
        kind = self._model.variable_ranges[fluent]
        defaults = np.ravel(self._simulator.noop_actions[fluent]).tolist()
        for position, arguments in enumerate(groundings(self._model, fluent)):
            endings: dict[float, tuple[Any, ...]]
            if kind == "bool":
                endings = {False: (), True: ()}
            elif kind == "int":
                endings = {value: (value,) for value in ranges[fluent][position]}
            else:
                endings = {n: (name,) for n, name in enumerate(self._model.type_to_objects[kind])}
            endings.pop(defaults[position], None)
            variable = Variable(defaults[position], dict(enumerate(endings, len(self._choices))))
            for ending in endings.values():
                atom = (naming.actions[fluent].name, *arguments, *ending)
                self._choices.append(_Choice(atom, fluent, position, variable))
            yield variable


def _array(variables: list[Variable], like: Any) -> Any:
    return np.array(variables, object).reshape(np.shape(like))


def _integer_ranges(simulator: Any) -> dict[str, list[range]]:
    """The values of each integer action, from the preconditions that hold in every state."""
    model = simulator.rddl
    fluents = [each for each in model.ast.domain.pvariables if each.name in model.action_ranges]
    fluents = [each for each in fluents if each.range == "int"]
    if not fluents:
        return {}
    arrays = {
        name: _array([Variable(value) for value in np.ravel(default).tolist()], default)
        for name, default in simulator.noop_actions.items()
    }
    lows: dict[Formula, float] = {}
    highs: dict[Formula, float] = {}
    for expression in model.preconditions:
        precondition = Precondition(expression, simulator, arrays)
        for condition in () if precondition.fluents else precondition.conditions() or ():
            if isinstance(condition, Call) and condition.function in (operator.le, operator.lt):
                left, right = condition.arguments
                strict = condition.function is operator.lt
                if isinstance(left, Formula) and not isinstance(right, Formula):
                    high = math.ceil(right) - 1 if strict else math.floor(right)
                    highs[left] = min(high, highs.get(left, math.inf))
                elif isinstance(right, Formula) and not isinstance(left, Formula):
                    low = math.floor(left) + 1 if strict else math.ceil(left)
                    lows[right] = max(low, lows.get(right, -math.inf))
    ranges: dict[str, list[range]] = {}
    for fluent in fluents:
        names = groundings(model, fluent.name)
        for variable, arguments in zip(arrays[fluent.name].flat, names, strict=True):
            least, most = lows.get(variable, -math.inf), highs.get(variable, math.inf)
            if most - least >= MOST_VALUES:
                raise RelRLError(
                    f"{fluent.place}: the integer action {show((fluent.name, *arguments))} may be "
                    f"anything from {least} to {most}. Bound it to {MOST_VALUES:,} values at most, "
                    "by action preconditions that mention no state fluent"
                )
            ranges.setdefault(fluent.name, []).append(range(int(least), int(most) + 1))
    return ranges
