"""What all agents share: the training loop, seeding, and saving."""

import itertools
import json
import logging
import math
import shutil
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import graphviz
import numpy as np

from relrl_logic import checks, serial
from relrl_logic.agents.migrations import upgraded
from relrl_logic.agents.saving import VERSION, write_agent
from relrl_logic.data.records import Record
from relrl_logic.data.transitions import Transition
from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.features import bias as public
from relrl_logic.files import StrPath
from relrl_logic.interrupts import orderly_interrupts, uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Language
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom, State, indicator
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.logic.viewer import Viewer
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.trees import graphs
from relrl_logic.trees.clauses import counted
from relrl_logic.trees.drawing import LeafLabel, draw, numbered
from relrl_logic.trees.forest import action_heads, by_predicate
from relrl_logic.trees.tree import Tree
from relrl_logic.worlds.protocol import (
    Episode,
    NoActionAtStart,
    Step,
    World,
    as_actions,
    check_is_world,
    episode_seed,
)

Chooser = Callable[[StoredState, Sequence[Atom]], Atom]

_MOST_EMPTY_STARTS = 1000

_log = logging.getLogger(__name__)


class EpisodeReport(NamedTuple):
    steps: int
    total_reward: float
    terminated: bool


@dataclass
class Progress:
    episodes: int = 0
    steps: int = 0
    lowest_reward: float | None = None
    highest_reward: float | None = None
    terminations: int = 0
    cut_off: int = 0
    """The episodes that our step limit ended."""
    left_out: list[str] = field(default_factory=list)
    """The tasks that offered no action at their start."""

    def count(self, step: Transition | Record) -> None:
        self.steps += 1
        self.terminations += step.terminated
        low, high = self.lowest_reward, self.highest_reward
        self.lowest_reward = step.reward if low is None else min(low, step.reward)
        self.highest_reward = step.reward if high is None else max(high, step.reward)

    @property
    def has_signal(self) -> bool:
        """Whether what has happened so far could make one action better than another."""
        return self.lowest_reward != self.highest_reward or bool(
            self.highest_reward and self.terminations
        )

    @property
    def reward_scale(self) -> float:
        return max(abs(self.lowest_reward or 0), abs(self.highest_reward or 0)) or 1.0


class Agent(ABC, serial.Stateful):
    kind: ClassVar[str]
    """The agent's name in saved files and on the command line."""

    def __init__(self, bias: Bias, seed: int, gamma: float, **options: Any) -> None:
        self.theory = Theory(bias)
        self.language = Language(self.theory)
        self.bias = bias
        self.heads = action_heads(bias)
        self.seed = checks.whole("seed", seed)
        self.gamma = checks.number("gamma", gamma, 0, 1)
        self.options = {"seed": self.seed, "gamma": self.gamma, **options}
        """The keyword arguments that make an agent like this one."""
        self.progress = Progress()
        self._viewer = Viewer(self.theory)
        self._declared = {head.predicate: head for head in self.heads}

    def learn(
        self,
        world: World,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        max_steps: int | None = None,
        callback: Callable[[EpisodeReport], object] | None = None,
    ) -> Self:
        """Trains for a number of `episodes` or of `steps`; a second call carries on.

        An episode is cut off after `max_steps`: by default the world's own limit, or one that
        follows its size. `callback` is called after each.
        """
        check_is_world(world)
        if max_steps is not None:
            checks.whole("max_steps", max_steps, 1)
        if (episodes is None) == (steps is None):
            raise RelRLError("give learn either episodes= or steps=")
        episodes_left = math.inf if episodes is None else checks.whole("episodes", episodes)
        last_step = self.progress.steps + (
            math.inf if steps is None else checks.whole("steps", steps)
        )
        with orderly_interrupts():
            while episodes_left > 0 and self.progress.steps < last_step and not self._is_done:
                report = self._run_episode(world, max_steps, last_step - self.progress.steps)
                episodes_left -= 1
                if callback is not None:
                    callback(report)
            self._finish_learning()
        return self

    @property
    def _is_done(self) -> bool:
        """Whether more training would bring nothing, so that `learn` may stop early."""
        return False

    def _run_episode(self, world: World, max_steps: int | None, budget: float) -> EpisodeReport:
        random = np.random.default_rng([self.seed, self.progress.episodes, 1])
        episode = self._start(world, max_steps, random)
        limit = episode.steps_left
        episode.steps_left = int(min(limit, budget, self._most_steps))
        self._checked(episode.state, episode.actions)
        self.progress.episodes += 1
        self._begin_episode(random)
        report, last = self._play(episode, partial(self._explore, random=random))
        # The end of the budget is not a limit that anyone should raise.
        self.progress.cut_off += last.cut_off and report.steps == limit
        _log.debug("episode %d: %s", self.progress.episodes, report)
        self._note_ending(report, last)
        self._end_episode(random)
        return report

    def _start(self, world: World, max_steps: int | None, random: np.random.Generator) -> Episode:
        """A start that offers no action is left out, and another is drawn."""
        seed = episode_seed(self.seed, self.progress.episodes)
        empty: dict[str, NoActionAtStart] = {}
        for attempts in itertools.count(1):
            task = self._choose_task(world, random)
            try:
                episode = Episode(world, seed, max_steps, task, learning=True)
                break
            except NoActionAtStart as error:
                if attempts == _MOST_EMPTY_STARTS:
                    raise
                empty["a start" if error.task is None else str(error.task)] = error
            self._skip_task()
            seed = episode_seed(seed, 0)
        for name, cause in empty.items():
            if name not in self.progress.left_out:
                self.progress.left_out.append(name)
                warnings.warn(f"{cause}; training goes on without it", RelRLWarning, stacklevel=4)
        return episode

    def _play(self, episode: Episode, choose: Chooser) -> tuple[EpisodeReport, Step]:
        """Plays an episode and records each step. Returns the last one too."""
        state, steps, total = self._checked(episode.state, episode.actions), 0, 0.0
        while True:
            step = episode.step(choose(state, episode.actions))
            following = self._checked(step.next_state, step.next_actions)
            transition = Transition(
                state,
                step.actions,
                step.action,
                step.reward,
                following,
                step.next_actions,
                step.terminated,
            )
            with uninterrupted:
                self.progress.count(transition)
                self._record(transition)
            state, steps, total = following, steps + 1, total + step.reward
            if episode.over:
                return EpisodeReport(steps, total, step.terminated), step

    def _checked(self, state: State, actions: Sequence[Atom]) -> StoredState:
        by_predicate(actions, self._declared)
        return self.theory.store(state)

    def _offered(self, actions: Sequence[Atom]) -> list[Atom]:
        listed = as_actions(actions)
        if not listed:
            raise RelRLError("there is no action to choose from")
        return listed

    def _offer(self, state: State, actions: Sequence[Atom]) -> tuple[StoredState, list[Atom]]:
        return self.theory.store(state), self._offered(actions)

    def _choose_task(self, world: World, random: np.random.Generator) -> object:
        """One of the world's `tasks()`, or None to leave the choice to the world."""
        return None

    @property
    def _most_steps(self) -> float:
        """For the episode in the task just chosen, if the learner wants it short."""
        return math.inf

    def _skip_task(self) -> None:
        """The task just chosen cannot be played."""

    @abstractmethod
    def _begin_episode(self, random: np.random.Generator) -> None:
        """Drops whatever an interrupted episode left behind."""

    @abstractmethod
    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        """The action to take while learning."""

    @abstractmethod
    def _record(self, step: Transition) -> None:
        """Ctrl-C waits for this, so it must be quick."""

    def _note_ending(self, report: EpisodeReport, last: Step) -> None:
        """Must be quick."""

    @abstractmethod
    def _end_episode(self, random: np.random.Generator) -> None:
        """May be slow, and must leave the agent usable wherever it is interrupted."""

    def _finish_learning(self) -> None:
        """Runs at the end of `learn`. It must not change what later training does."""

    @abstractmethod
    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        """The greedy action; among equals, the first. Learns nothing."""

    def reset(self) -> None:
        """Starts an episode for `act`. Only an agent with memory has anything to clear."""

    @property
    def memoryless(self) -> bool:
        """Whether the same state and offer always give the same choice."""
        return type(self).reset is Agent.reset

    @abstractmethod
    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        """The clause behind `act`'s choice, with its bindings, and the runners-up."""

    @abstractmethod
    def to_prolog(self, *, values: bool = True) -> str:
        """A standalone program. Without `values`, only what `best_action` needs."""

    @abstractmethod
    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        """The trees that choose actions, or with `values` the Q trees, and how to name a leaf."""

    def _leading_rules(self) -> list[str]:
        """Clauses that are tried before the trees."""
        return []

    def decision_list(self) -> list[str] | None:
        """The policy's clauses in the order in which they are tried, or None if trees choose."""
        policy = getattr(self, "policy", None)
        if not isinstance(policy, DecisionList):
            return None
        return [*self._leading_rules(), *policy.rule_texts()]

    def draw(self, *, values: bool = False) -> str:
        """The numbered rules or the trees that choose, as text. With `values`, the Q trees."""
        rules = None if values else self.decision_list()
        return draw(*self.trees(values)) if rules is None else "\n".join(numbered(rules))

    def _graph(self, values: bool) -> graphviz.Digraph:
        rules = None if values else self.decision_list()
        return graphs.tree_graph(*self.trees(values)) if rules is None else graphs.list_graph(rules)

    def to_dot(self, *, values: bool = False) -> str:
        """What `draw` shows, in Graphviz's language."""
        return str(self._graph(values).source)

    def to_svg(self, *, values: bool = False) -> str:
        """What `draw` shows, as a picture. This needs Graphviz's `dot`."""
        return graphs.svg_of(self._graph(values))

    def _repr_svg_(self) -> str | None:
        """For notebooks, which fall back on `repr` where there is no `dot`."""
        return self.to_svg() if shutil.which("dot") else None

    def _repr_html_(self) -> str | None:
        """Notebooks shrink a bare picture to fit, until a large tree cannot be read."""
        svg = self._repr_svg_()
        return svg and f'<div style="overflow:auto" tabindex="0">{svg[svg.index("<svg") :]}</div>'

    @property
    def leaf_count(self) -> int:
        """The size of the trees that choose actions."""
        sizes, rules = [len(tree.leaves) for tree in self.trees()[0]], self._leading_rules()
        return len(rules) + (0 if rules and set(sizes) == {1} else sum(sizes))

    @property
    @abstractmethod
    def _tells_actions_apart(self) -> bool: ...

    def diagnosis(self) -> str | None:
        """What is wrong with the result of training, or None if nothing is known to be."""
        progress = self.progress
        if self._tells_actions_apart:
            return None
        if not progress.steps:
            return "the agent has not been trained"
        spent = counted(progress.steps, "step")
        if not progress.has_signal:
            seen = (
                f"the reward was {progress.highest_reward:g} in all {spent}, and no episode ended"
                if progress.highest_reward
                else f"no reward was seen in {spent}"
            )
            if progress.cut_off:
                seen += f", with {counted(progress.cut_off, 'episode')} cut off"
            return f"{seen}: train on a smaller world, for longer, or with a higher max_steps"
        return f"no test separates the values after {spent}: train for longer, {self._more_tests()}"

    def _more_tests(self) -> str:
        ignored = ", ".join(map(indicator, sorted(self.theory.ignored)))
        return "or add rmodes that tell good actions from bad (`relrl check` lists the tests)" + (
            f". The bias does not declare {ignored}" if ignored else ""
        )

    def _sources(self) -> str:
        progress = self.progress
        return f"in {counted(progress.episodes, 'episode')} ({counted(progress.steps, 'step')})"

    def _header(self) -> str:
        lines = [
            f"Learned by relrl-logic's {type(self).__name__} {self._sources()}.",
            "Assert the facts of a state, then ask.",
        ]
        if cause := self.diagnosis():
            lines.append(f"{'Beware' if self._tells_actions_apart else self._lack()}: {cause}.")
        return "\n".join(lines)

    def _lack(self) -> str:
        """An agent with a model has learned that from its steps, whatever their rewards."""
        if self.progress.steps and hasattr(self, "model"):
            return "A model of the world was learned, but no policy"
        return "Nothing was learned"

    def save(self, path: StrPath) -> None:
        """Writes the whole agent, atomically. `relrl_logic.load` reads it."""
        write_agent(path, self.to_json())

    def to_json(self) -> Any:
        return {
            "kind": self.kind,
            "bias": self.bias.program.to_json(),
            "options": self.options,
            "progress": asdict(self.progress),
            "learned": serial.dump(self),
        }

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        agent = cls(public.Bias(Program.from_json(data["bias"]), trusted=trust), **data["options"])
        agent.progress = Progress(**data["progress"])
        serial.restore(agent, data["learned"], agent.theory)
        return agent

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies, and agents sent to other processes, get a Prolog module of their own."""
        return _rebuilt, (type(self), self.to_json(), self.bias.trusted, VERSION)

    def __repr__(self) -> str:
        trained = counted(self.progress.episodes, "episode")
        return f"<{type(self).__name__}: {trained}, {self.leaf_count} leaves>"


def _rebuilt(cls: type[Agent], data: Any, trust: bool | None, version: int = 1) -> Agent:
    return cls.from_json(upgraded(json.loads(json.dumps(data)), version), trust=trust)
