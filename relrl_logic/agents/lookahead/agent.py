"""Model-assisted relational RL (Croonenborghs, Ramon, Blockeel and Bruynooghe, 2006).

These departures from the paper hold for `preset="paper"` too:

- There is a tree for each state predicate and action, not one for each predicate, and its first
  test is always whether the atom holds now.
- Termination and the actions on offer are learned. A step that is sure to end the episode is worth
  its predicted reward.
- The paper leaves open how atoms are sampled, how it explores and how TG is set. Here samples are
  weighted, exploration is Boltzmann, and pruned actions are still tried now and then. A model tree
  splits after about 4 exceptions on a test that is plain or leaves none, and on others after 20.
- An episode's Q targets all come from the trees as they were when it began. Where the largest
  rewards are close together, the Q trees restart as TGAgent's do.
- Repeated states are merged, and a search has a budget.
- Q(s, a) is learned beside Q(s, a, s'), for depth 0.
- The paper does not print its blocks bias, so ours differs. Its logistics bias has only the state
  predicates, and ours adds two background predicates.

The default also refits as FittedAgent does, on the actions that are not pruned. Half of its
episodes follow the lookahead, and half explore as FittedAgent does.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.distilling import DistillingAgent
from relrl_logic.agents.lookahead.explaining import explained
from relrl_logic.agents.lookahead.fitted_values import FittedValues
from relrl_logic.agents.lookahead.incremental_values import IncrementalValues
from relrl_logic.agents.lookahead.no_ops import NoOpPruning
from relrl_logic.agents.lookahead.planning import Plan, Planner, fits_the_state
from relrl_logic.agents.lookahead.returns import Pay
from relrl_logic.agents.lookahead.sampler import ModelSampler
from relrl_logic.agents.lookahead.search import Search
from relrl_logic.agents.lookahead.settings import PRESETS, Settings
from relrl_logic.agents.lookahead.trust import Trust, errors_of
from relrl_logic.agents.lookahead.values import ActionSet, AgentHooks, ValueLearner
from relrl_logic.arrays import Floats
from relrl_logic.data.transitions import Transition
from relrl_logic.errors import RelRLError
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.model import export
from relrl_logic.model.network import Network
from relrl_logic.model.relations import MOST_IMAGINED_ATOMS
from relrl_logic.model.world_model import WorldModel
from relrl_logic.policy import qvalues
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.twins import worth_finding
from relrl_logic.serial import Added, Kept, Stateful
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.drawing import LeafLabel, value_label
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tg import OnlineForest
from relrl_logic.trees.tree import Node, Tree
from relrl_logic.values.offsets import Restarts

_FIRST_PROBING, _LAST_PROBING = 0.5, 0.05
_PROBING_STEPS = {True: 300, False: 3000}
"""Probing halves after so many steps, for a model that is refitted and for one that is not."""
_DISTILLED = (
    "\nThe agent looks ahead. best_action/2 does not: it is distilled from that, and may differ."
)


class LookaheadAgent(DistillingAgent, Stateful):
    """Learns a `model` of its world as it acts, and searches it. Options default to the preset's.

    An option that is given overrides the preset's. All of the switches, from `refit` to `rollouts`,
    are on by default. The preset "paper" turns them off and `always_plan` on, and has a `gamma` of
    0.9 in place of 0.95.

    Args:
        preset: "default", or "paper" for the algorithm of Croonenborghs et al.
        depth: The most steps that `plan` looks ahead: 2 by default, and never over 200.
            At 0, `action_values` gives Q(s, a).
        width: The most next states imagined for each action: 4, or 2 in the paper's preset.
        budget: The most states imagined in one search: 1,000 by default, and up to a million.
        explore_depth: The most steps looked ahead while learning: 1 by default.
        temperature: Of Boltzmann exploration, as a share of the largest reward seen: 0.03, or
            0.1 in the paper's preset.
        refit: Keeps experience and regrows all trees. Otherwise they are grown by TG, and cannot
            count, undo a split, or name objects that the bias does not.
        dependencies: Lets the atoms of a next state depend on each other.
        adaptive: Looks less far ahead while the model makes errors that matter.
        selective: Below the root, searches on only from a state's three best actions.
        cautious: `plan` leaves the distilled policy only for an action that is clearly better.
        rollouts: `plan` values the end of a line by following the policy. Otherwise by a Q tree.
        always_plan: `act` looks ahead as `plan` does. Otherwise it follows the distilled policy.
    """

    kind = "lookahead"
    trust: Kept[Trust]
    _values: Kept[ValueLearner]
    _network: Kept[Network]
    _no_ops: Kept[NoOpPruning]
    _restarts: Kept[Restarts]
    _highest_ongoing: Added[float | None]
    """The highest reward of a step that did not end its episode."""

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        gamma: float | None = None,
        preset: str = "default",
        depth: int | None = None,
        width: int | None = None,
        budget: int | None = None,
        explore_depth: int | None = None,
        temperature: float | None = None,
        refit: bool | None = None,
        dependencies: bool | None = None,
        adaptive: bool | None = None,
        selective: bool | None = None,
        cautious: bool | None = None,
        rollouts: bool | None = None,
        always_plan: bool | None = None,
    ) -> None:
        self.settings = settings = Settings.from_preset(PRESETS, locals())
        super().__init__(bias, seed, preset=preset, **settings.model_dump())
        self.model = WorldModel(
            bias,
            seed=seed,
            refit=settings.refit,
            dependencies=settings.dependencies,
            language=self.language,
        )
        self.trust, self._restarts = Trust(), Restarts()
        self._highest_ongoing = None
        self._network = self.model.network
        self._no_ops = NoOpPruning(self._network, self.gamma)
        hooks = AgentHooks(
            self._action_set,
            self._look_ahead,
            lambda: settings.temperature * self.progress.reward_scale,
            self._no_ops.conditions,
        )
        learner = FittedValues if settings.refit else IncrementalValues
        self._values = learner(self.language, self.gamma, hooks)
        self._episode: list[Transition] = []
        self._action_sets: dict[StoredState, tuple[ActionSet, dict[Node, list[Atom]]]] = {}

    @property
    def depth(self) -> int:
        """How far `plan` looks ahead now."""
        most = self.settings.depth
        return self.trust.depth(most) if self.settings.adaptive else most

    @property
    def policy(self) -> DecisionList:
        return self._values.distilled().policy

    @property
    def q(self) -> Forest:
        return self._values.distilled().q

    def _action_set(self, state: StoredState, actions: Sequence[Atom]) -> ActionSet:
        """The model changes only between episodes, so answers are kept until then."""
        if state not in self._action_sets or self._action_sets[state][0].offer != actions:
            unpruned, pruned = self._no_ops.sorted_out(state, actions)
            self._action_sets[state] = ActionSet(state, actions, unpruned), pruned
        return self._action_sets[state][0]

    def _look_ahead(self, choices: ActionSet, random: np.random.Generator) -> Floats:
        if not (self.progress.lowest_reward or self.progress.highest_reward):
            return np.zeros(len(choices.unpruned))  # There is nothing to search for yet.
        depth = min(self.settings.explore_depth, self.depth)
        direct, triple = self._values.guide
        sampler = ModelSampler(self._network, triple, random)
        return Search(sampler, self._no_ops, direct, self.settings).run(*choices, depth).q

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._episode, self._action_sets = [], {}
        self._values.begin_episode(random)

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        """Pruned actions are still tried now and then, or a wrong precondition would stay."""
        action = self._values.choose(self._action_set(state, actions), random)
        choices, pruned = self._action_sets[state]
        rate = _FIRST_PROBING / (1 + self.progress.steps / _PROBING_STEPS[self.settings.refit])
        if pruned and random.random() < max(rate, _LAST_PROBING):
            return self._no_ops.probe(choices, pruned, random)
        return action

    def _record(self, step: Transition) -> None:
        self._episode.append(step)
        self._values.record(step)
        if not step.terminated:
            known = self._highest_ongoing
            self._highest_ongoing = step.reward if known is None else max(known, step.reward)

    def _end_episode(self, random: np.random.Generator) -> None:
        steps, self._episode = self._episode, []
        forecasts = self._network.foresee(steps)
        sampler = ModelSampler(self._network, self._values.guide.triple, random)
        errors = errors_of(sampler, forecasts, steps, self.progress.reward_scale)
        self._values.end_episode(steps, random)
        direct, triple = self._values.guide
        if isinstance(direct, OnlineForest) and isinstance(triple, OnlineForest):
            shift = self._restarts.after(steps, direct, self.gamma)
            if shift is not None:
                direct.restart(shift)
                triple.restart(shift)
        with uninterrupted:
            self._action_sets = {}
            self.trust.add(errors)
            for step in steps:
                self._no_ops.observe(step)
        self._network.learn(forecasts, steps, random)

    def _finish_learning(self) -> None:
        self._values.finish()

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        """The policy's choice among the unpruned actions; with `always_plan`, `plan`'s."""
        if self.settings.always_plan:
            return self.plan(state, actions)
        stored, offered = self._offer(state, actions)
        some: Sequence[Atom] = offered
        if worth_finding(stored.facts, offered):
            some = self._no_ops.narrowed(stored, offered, self._paths)
        choice = some[self.policy.choose(stored, some)]
        if self._no_ops.is_no_op(stored, choice):
            some = self._no_ops.unpruned(stored, some)
            choice = some[self.policy.choose(stored, some)]
        return choice

    def plan(self, state: State, actions: Sequence[Atom], depth: int | None = None) -> Atom:
        """The best action by lookahead. Learns nothing.

        A `depth` given here is used however good the model is.
        """
        return self._planned(state, actions, depth).action

    def action_values(
        self, state: State, actions: Sequence[Atom], depth: int | None = None
    ) -> dict[Atom, float]:
        """What the search behind `plan` makes of each action that is not pruned."""
        return self._planned(state, actions, depth, every_action=True).values

    def explain(
        self,
        state: State,
        actions: Sequence[Atom],
        method: str = "act",
        depth: int | None = None,
    ) -> Explanation:
        """Why `act` chooses as it does, or with the method "plan" why `plan` does at a `depth`.

        An explanation of `plan` has its `reason`, the `line` of actions that it expects, and
        whether that line `ends` the episode.
        """
        if checks.one_of("method", method, ("act", "plan")) == "plan" or self.settings.always_plan:
            return explained(self._planned(state, actions, depth))
        if depth is not None:
            raise RelRLError('act does not look ahead: a depth needs method="plan"')
        stored, offered = self._offer(state, actions)
        return self.policy.explain(stored, self._no_ops.unpruned(stored, offered), self.q)

    def _planned(
        self,
        state: State,
        actions: Sequence[Atom],
        depth: int | None,
        *,
        every_action: bool = False,
    ) -> Plan:
        stored, offered = self._offer(state, actions)
        is_given = depth is not None
        depth = self.depth if depth is None else checks.whole("depth", depth)
        some = offered if every_action else self._no_ops.narrowed(stored, offered, self._paths)
        choices = ActionSet(stored, offered, self._no_ops.unpruned(stored, some))
        if not is_given and self.settings.adaptive and self.settings.rollouts:
            depth *= fits_the_state(self._network, choices)
        if len(offered) > MOST_IMAGINED_ATOMS:
            choices = choices._replace(offer=some)  # No imagined offer is as large.
        lowest, highest = self.progress.lowest_reward or 0.0, self.progress.highest_reward or 0.0
        ongoing = lowest if self._highest_ongoing is None else self._highest_ongoing
        pay = Pay(lowest, highest, ongoing)
        planner = Planner(self._network, self._no_ops, self._values, self.settings, pay, self.seed)
        return Plan(planner, choices, depth)

    def _paths(self) -> list[Path]:
        """All that a choice may depend on."""
        paths = export.paths_of(list(export.named_trees(self._network)))
        paths += [path for forest in self._values.latest for path in qvalues.paths_of(forest)]
        return paths + (self.policy.paths if self._asks_policy else [])

    @property
    def _asks_policy(self) -> bool:
        settings = self.settings
        return settings.cautious or settings.rollouts or not settings.always_plan

    def decision_list(self) -> list[str] | None:
        return super().decision_list() if self._asks_policy else None

    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        if values or self._asks_policy:
            return super().trees(values)
        return list(self._values.latest.triple.trees.values()), value_label

    @property
    def _tells_actions_apart(self) -> bool:
        if self._asks_policy:
            return super()._tells_actions_apart
        rewards = Forest(part.reward.tree for part in self._network.parts.values())
        return any(map(qvalues.has_distinct_values, (rewards, self._values.latest.triple)))

    def _header(self) -> str:
        return super()._header() + (_DISTILLED if self.settings.always_plan else "")

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        """An agent that was saved before there were these options goes on choosing as it did."""
        options = {"rollouts": False, "always_plan": False} | data["options"]
        return super().from_json(data | {"options": options}, trust=trust)

    def to_prolog(self, *, values: bool = True) -> str:
        """A standalone program with the policy, `q_value/2` and the model: see `WorldModel`.

        It does not search. With `always_plan`, `best_action/2` is a list distilled from the
        lookahead on 200 recent states, so it may choose otherwise than `act`.
        """
        prunes = self._no_ops.prunes
        trees = [
            named
            for named in export.named_trees(self._network)
            if values or (prunes and named.predicate == "change_probability")
        ]
        paths = self.policy.paths + export.paths_of(trees)
        program = ProgramText(
            self.theory, self._header(), paths + (qvalues.paths_of(self.q) if values else [])
        )
        if prunes:
            self._no_ops.add_pruning(program)
        self.policy.add_to(program)
        if values:
            if prunes:
                self._no_ops.add_value(program)
            qvalues.add_q_value(program, self.q)
            export.add_next_probability(program, self._network)
        export.add_trees(program, trees)
        if values:
            export.add_afterwards(program, self._network)
        return str(program)
