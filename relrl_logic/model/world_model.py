"""The learned model, as users see it."""

import itertools
import json
import math
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.data.transitions import Transition
from relrl_logic.errors import RelRLError
from relrl_logic.interrupts import orderly_interrupts
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Language
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom, State, atom_text, indicator
from relrl_logic.logic.theory import Theory
from relrl_logic.model import export
from relrl_logic.model.network import Forecast, Network
from relrl_logic.model.relations import Query
from relrl_logic.model.scores import Scores, add_scores, blank_scores
from relrl_logic.trees.clauses import ProgramText, counted
from relrl_logic.trees.drawing import draw
from relrl_logic.trees.forest import by_predicate
from relrl_logic.worlds.protocol import as_actions

_BATCH = 25


class Logged(NamedTuple):
    """One transition to learn from. Without `actions`, it says nothing of what was on offer."""

    state: State
    action: Atom
    reward: float
    next_state: State
    terminated: bool = False
    actions: Sequence[Atom] = ()


class WorldModel:
    """Probability trees for what actions do, pay and end, and for when they apply.

    Args:
        refit: Keeps examples and regrows the trees. Otherwise they are grown by TG.
        dependencies: Lets the atoms of a next state depend on each other.
        language: An agent's, so that it and its model store each state once.
    """

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        refit: bool = True,
        dependencies: bool = True,
        language: Language | None = None,
    ) -> None:
        self.bias = bias
        self._seed = checks.whole("seed", seed)
        self._flags = {
            "refit": checks.flag("refit", refit),
            "dependencies": checks.flag("dependencies", dependencies),
        }
        self.network = Network(language or Language(Theory(bias)), **self._flags)
        export.check_names(bias)
        self._theory = self.network.theory
        self._random = np.random.default_rng([self._seed, 3])

    @property
    def scores(self) -> Scores:
        """The errors on all transitions so far, each scored before it was learned from."""
        return self.network.scores

    @property
    def transitions(self) -> int:
        return max((score.transitions for score in self.scores.values()), default=0)

    def fit(self, transitions: Iterable[Logged | tuple[Any, ...]]) -> Self:
        """Learns from more transitions, in their order."""
        with orderly_interrupts():
            for steps in self._batches(transitions):
                random = np.random.default_rng([self._seed, self.transitions, 2])
                self.network.learn(self.network.foresee(steps), steps, random)
            self.network.catch_up()
        return self

    def score(self, transitions: Iterable[Logged | tuple[Any, ...]]) -> Scores:
        """The errors on these transitions. Learns nothing."""
        scores = blank_scores(self.bias.states)
        for steps in self._batches(transitions):
            for forecast, step in zip(self.network.foresee(steps), steps, strict=True):
                add_scores(scores, step.state.facts, forecast.changes(), step.next_state.facts)
        return scores

    def _batches(self, transitions: Iterable[Any]) -> Iterator[list[Transition]]:
        if not isinstance(transitions, Iterable):
            raise RelRLError(f"expected a list of transitions, not {reprlib.repr(transitions)}")
        steps = map(self._checked, transitions)
        while batch := list(itertools.islice(steps, _BATCH)):
            yield batch

    def _checked(self, given: Any) -> Transition:
        if all(hasattr(given, field) for field in Logged._fields):
            given = [getattr(given, field) for field in Logged._fields]
        if not isinstance(given, tuple | list) or not 4 <= len(given) <= len(Logged._fields):
            raise RelRLError(
                "a transition is (state, action, reward, next_state), and then perhaps "
                f"terminated and the actions on offer, not {reprlib.repr(given)}"
            )
        state, action, reward, following, ended, actions = Logged(*given)
        if not (isinstance(reward, Real) and math.isfinite(reward)):
            raise RelRLError(f"a reward must be a finite number, not {reprlib.repr(reward)}")
        if not isinstance(ended, bool | np.bool_):
            raise RelRLError(f"terminated must be True or False, not {reprlib.repr(ended)}")
        offered, store = as_actions(actions), self._theory.store
        by_predicate([action, *offered], self.network.parts)
        return Transition(
            store(state), offered, action, float(reward), store(following), [], bool(ended)
        )

    def _forecast(self, state: State, action: Atom) -> Forecast:
        by_predicate([action], self.network.parts)
        scene = self.network.scene(self._theory.store(state), [action])
        return self.network.forecasts([Query(scene, action)], exact=True)[0]

    def probabilities(self, state: State, action: Atom) -> dict[Atom, float]:
        """Each atom's marginal probability of holding next. An atom left out has none."""
        forecast = self._forecast(state, action)
        chances = dict.fromkeys(forecast.query.scene.facts, 1.0) | forecast.changes()
        return {atom: chances[atom] for atom in sorted(chances, key=atom_text) if chances[atom]}

    def sample(self, state: State, action: Atom, seed: int | None = None) -> State:
        """A next state. Without a `seed`, calls draw from one stream, which the model's starts."""
        random = self._random if seed is None else np.random.default_rng(checks.whole("seed", seed))
        return next(iter(self.network.successors(self._forecast(state, action), 1, random)))

    def reward(self, state: State, action: Atom, next_state: State) -> float:
        return self._payoff(state, action, next_state)[0]

    def end_probability(self, state: State, action: Atom, next_state: State) -> float:
        return self._payoff(state, action, next_state)[1]

    def _payoff(self, state: State, action: Atom, following: State) -> tuple[float, float]:
        frame = self._theory.store(state), self._theory.store(following)
        return self.network.payoffs([frame], [action])[0]

    def change_probability(self, state: State, action: Atom) -> float:
        """The chance that the action changes the state or ends the episode."""
        return float(self.network.preconditions(self._theory.store(state), [action])[0].value)

    def actions(self, state: State) -> list[Atom]:
        """The actions that are more likely than not to be on offer."""
        scene = self.network.scene(self._theory.store(state), [])
        return self.network.offers([scene], exact=True)[0]

    def _trees(self, name: str | None, action: str | None) -> list[export.Named]:
        trees = list(export.named_trees(self.network))
        if name is not None:
            name = _full_name("tree", name, [named.name for named in trees])
            trees = [named for named in trees if named.name == name]
        if action is not None:
            action = _full_name("action", action, list(map(indicator, self.network.parts)))
            trees = [named for named in trees if indicator(named.action.predicate) == action]
        return trees

    def draw(self, name: str | None = None, action: str | None = None) -> str:
        """The trees as text: all, or those with a `name` or for an `action`.

        A name is a state predicate's, "precondition", "offer", "reward" or "termination".
        """
        return "\n".join(
            f"{named.predicate} of {draw([named.tree])}" for named in self._trees(name, action)
        )

    def to_prolog(self, name: str | None = None, action: str | None = None) -> str:
        """A standalone program, of all trees or of those chosen as for `draw`."""
        trees = self._trees(name, action)
        header = (
            f"A model learned by relrl-logic from {counted(self.transitions, 'transition')}.\n"
            "Assert the facts of a state, then ask."
        )
        program = ProgramText(self._theory, header, export.paths_of(trees))
        if name is None:
            export.add_next_probability(program, self.network)
        export.add_trees(program, trees)
        if any(len(named.tree.head.offsets) > 1 for named in trees):
            export.add_afterwards(program, self.network)
        return str(program)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies get a Prolog module of their own."""
        options = {"seed": self._seed, **self._flags}
        content = json.dumps([self.bias.program.to_json(), options, self.network.to_json()])
        return _rebuilt, (content, self.bias.trusted)

    def __repr__(self) -> str:
        return f"<WorldModel: {counted(self.transitions, 'transition')}>"


def _rebuilt(content: str, trusted: bool) -> WorldModel:
    program, options, learned = json.loads(content)
    model = WorldModel(Bias(Program.from_json(program), trusted=trusted), **options)
    model.network.restore(learned)
    return model


def _full_name(kind: str, name: str, known: list[str]) -> str:
    """The arity may be left out where the name is enough."""
    known = list(dict.fromkeys(known))
    fitting = [full for full in known if full.rpartition("/")[0].strip("'") == name]
    return (
        fitting[0] if len(fitting) == 1 and name not in known else checks.one_of(kind, name, known)
    )
