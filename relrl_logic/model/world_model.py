"""The learned model, as users see it."""

import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from relrl_logic import checks, serial
from relrl_logic.data.transitions import Transition
from relrl_logic.errors import RelRLError
from relrl_logic.interrupts import orderly_interrupts
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Language
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom, State, atom_text, indicator, show
from relrl_logic.logic.theory import Theory
from relrl_logic.model import export
from relrl_logic.model.network import ActionModel, Forecast, Network
from relrl_logic.model.relations import Query
from relrl_logic.model.scores import Scores, add_scores, blank_scores
from relrl_logic.trees.clauses import ProgramText, counted
from relrl_logic.trees.drawing import draw
from relrl_logic.trees.forest import by_predicate
from relrl_logic.worlds.protocol import as_actions

_BATCH = 25
_UNKNOWN = {
    "offer": "the model cannot say which actions are on offer, since its transitions did not: "
    "give each a sixth field, actions",
    "termination": "the model cannot say when an episode ends, since its transitions did not: "
    "give each a fifth field, terminated",
}


class Logged(NamedTuple):
    """One transition to learn from. It need not say whether it ended, or what was on offer."""

    state: State
    action: Atom
    reward: float
    next_state: State
    terminated: bool | None = None
    actions: Sequence[Atom] = ()


class WorldModel:
    """Probability trees for what actions do, pay and end, and for when they apply.

    A model can be pickled. It refuses a question that its transitions did not answer: `actions`
    needs the actions on offer, `end_probability` needs `terminated`, and any question about an
    action needs a transition that took an action of that predicate.

    A refitted tree has 64 leaves at most, and keeps its latest 5,000 to 10,000 examples. A leaf may
    leave an atom's arguments open: learning and search pass over one that covers more than 5,000
    atoms, and `probabilities`, `sample` and `score` refuse more than 250,000.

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
        """Learns from more transitions, in their order. A log with a fault teaches nothing.

        A transition is (state, action, reward, next_state), then optionally `terminated` and the
        actions that were on offer.
        """
        with orderly_interrupts():
            for steps, endings in self._batches(transitions):
                random = np.random.default_rng([self._seed, self.transitions, 2])
                self.network.learn(self.network.foresee(steps), steps, random, endings)
            self.network.catch_up()
        return self

    def score(self, transitions: Iterable[Logged | tuple[Any, ...]]) -> Scores:
        """False positives, false negatives and log loss on these, by predicate. Learns nothing."""
        scores = blank_scores(self.bias.states)
        for steps, _ in self._batches(transitions):
            forecasts = self.network.foresee(steps, exact=True)
            for forecast, step in zip(forecasts, steps, strict=True):
                add_scores(scores, step.state.facts, forecast.changes(), step.next_state.facts)
        return scores

    def _batches(
        self, transitions: Iterable[Any]
    ) -> Iterator[tuple[list[Transition], list[bool | None]]]:
        if not isinstance(transitions, Iterable):
            raise RelRLError(f"expected a list of transitions, not {reprlib.repr(transitions)}")
        steps, endings = [], []
        for number, given in enumerate(transitions):
            try:
                step, ended = self._checked(given)
            except RelRLError as error:
                raise type(error)(f"transitions[{number}]: {error}") from None
            steps.append(step)
            endings.append(ended)
        if set(endings) == {True, None}:  # A log may mark its last steps only.
            endings = list(map(bool, endings))
        for start in range(0, len(steps), _BATCH):
            yield steps[start : start + _BATCH], endings[start : start + _BATCH]

    def _checked(self, given: Any) -> tuple[Transition, bool | None]:
        if all(hasattr(given, field) for field in Logged._fields):
            given = [getattr(given, field) for field in Logged._fields]
        if not isinstance(given, tuple | list) or not 4 <= len(given) <= len(Logged._fields):
            raise RelRLError(
                "a transition is (state, action, reward, next_state), and then perhaps "
                f"terminated and the actions on offer, not {reprlib.repr(given)}"
            )
        state, action, reward, following, ended, actions = Logged(*given)
        reward = checks.quantity("a reward", reward)
        if not isinstance(ended, bool | np.bool_ | None):
            raise RelRLError(f"terminated must be True or False, not {reprlib.repr(ended)}")
        offered, store = as_actions(actions), self._theory.store
        by_predicate([action, *offered], self.network.parts)
        if offered and action not in offered:
            raise RelRLError(f"{show(action)} was taken, but is not among the actions on offer")
        step = Transition(store(state), offered, action, reward, store(following), [], bool(ended))
        return step, None if ended is None else bool(ended)

    def _part(self, action: Atom) -> ActionModel:
        """A new model expects no change. One that has learned does not guess."""
        [(part, _)] = by_predicate([action], self.network.parts)
        if self.transitions and not part.endings:
            name = indicator(part.signature.predicate)
            raise RelRLError(f"the model cannot say what {name} does: no transition took it")
        return part

    def _forecast(self, state: State, action: Atom) -> Forecast:
        self._part(action)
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
        if not self._part(action).knows_endings:
            raise RelRLError(_UNKNOWN["termination"])
        return self._payoff(state, action, next_state)[1]

    def _payoff(self, state: State, action: Atom, following: State) -> tuple[float, float]:
        self._part(action)
        frame = self._theory.store(state), self._theory.store(following)
        return self.network.payoffs([frame], [action])[0]

    def change_probability(self, state: State, action: Atom) -> float:
        """The chance that the action changes the state or ends the episode."""
        self._part(action)
        return float(self.network.preconditions(self._theory.store(state), [action])[0].value)

    def actions(self, state: State) -> list[Atom]:
        """The actions that are more likely than not to be on offer."""
        if not self.network.knows_offers:
            raise RelRLError(_UNKNOWN["offer"])
        scene = self.network.scene(self._theory.store(state), [])
        return self.network.offers([scene], exact=True)[0]

    def trees(self, name: str | None = None, action: str | None = None) -> list[export.Named]:
        """The trees that `draw` shows, each with its name and its action."""
        trees = list(export.named_trees(self.network))
        if name is not None:
            name = _full_name("tree", name, [named.name for named in trees])
            trees = [named for named in trees if named.name == name]
        if action is not None:
            action = _full_name("action", action, list(map(indicator, self.network.parts)))
            trees = [named for named in trees if indicator(named.action.predicate) == action]
        known = list(filter(self._has_evidence, trees))
        if not known:
            raise RelRLError(_UNKNOWN.get(name or "", f"no transition took {action}"))
        return known

    def _has_evidence(self, named: export.Named) -> bool:
        part = self.network.parts[named.action.predicate]
        if named.name == "offer":
            return self.network.knows_offers
        if named.name == "termination":
            return part.knows_endings
        return bool(part.endings) or not self.transitions

    def draw(self, name: str | None = None, action: str | None = None) -> str:
        """The trees as text: all, or those with a `name` or for an `action`.

        A name is a state predicate's, "precondition", "offer", "reward" or "termination".
        """
        return "\n".join(
            f"{named.predicate} of {draw([named.tree])}" for named in self.trees(name, action)
        )

    def to_prolog(self, name: str | None = None, action: str | None = None) -> str:
        """A standalone program, of all trees or of those chosen as for `draw`.

        Assert a state's facts, and for the last three those of the next as `next_fact(Fact)`:

        - `next_probability(+Fact, +Action, -P)` answers as `probabilities` does.
        - `effect_probability(+Fact, +Action, -P)` is the fact's own tree.
        - `change_probability(+Action, -P)` is the precondition tree.
        - `offer_probability(+Action, -P)` is the chance that the action is on offer.
        - `expected_reward(+Action, -Reward)` is the reward tree.
        - `end_probability(+Action, -P)` is the termination tree.
        - `dependent_probability(+Fact, +Action, -P)` is an uncertain fact's chance, given those
          that were decided before it.
        """
        trees = self.trees(name, action)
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
        learned = serial.dump(self.network)
        return rebuilt, (self.bias.program, self.bias.trusted, options, learned)

    def __repr__(self) -> str:
        return f"<WorldModel: {counted(self.transitions, 'transition')}>"


def rebuilt(program: Program, trusted: bool, options: dict[str, Any], learned: Any) -> WorldModel:
    model = WorldModel(Bias(program, trusted=trusted), **options)
    serial.restore(model.network, learned, model.network.theory)
    return model


def _full_name(kind: str, name: str, known: list[str]) -> str:
    """The arity may be left out where the name is enough."""
    known = list(dict.fromkeys(known))
    fitting = [full for full in known if full.rpartition("/")[0].strip("'") == name]
    return (
        fitting[0] if len(fitting) == 1 and name not in known else checks.one_of(kind, name, known)
    )
