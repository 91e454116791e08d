"""Every setting of the fitted learner. docs/fitted.md shows what each heuristic is worth."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    """The first five are options of `FittedAgent`."""

    gamma: float = 0.99
    max_q_leaves: int = 48
    beam_width: int = 3
    max_rule_length: int = 6
    merge_renamings: bool = True

    # When to refit.
    first_refit: int = 60
    """In steps."""
    refit_growth: float = 1.6
    """Refits are spaced by this factor in steps, so that their cost is linear in the experience."""

    # Exploration.
    max_detours: int = 40
    """An episode leaves the policy up to this often, drawn log-uniformly."""
    detour_rates: tuple[float, ...] = (0.2, 0.5, 1.0)
    """The chance of a detour at each step: early and far, or now and then along the way."""
    best_known_rate: float = 0.7
    """The chance of the best known action, once the policy's own has been tried."""
    max_route_states: int = 300
    """The abstract states searched for a route to an untried action."""
    retrying: bool = True
    """Under chance, once all actions are tried, routes lead to the least tried."""

    # Values.
    value_rounds: int = 4
    """How often value iteration and the Q tree take turns."""
    max_sweeps: int = 1000
    max_q_examples: int = 20_000
    significance: float = 0.01
    """Of a split in the Q tree."""
    noisy_significance: float = 0.01 / 30
    """The same under chance: among hundreds of tests, some always fit the noise."""
    pessimism: float = 2.0
    """An untried action is worth its leaf's mean less so many standard deviations."""
    shrinkage: bool = True
    """Under chance, a tried action's value is shrunk toward its leaf's mean."""
    exact_q: bool = True
    """Without chance, the Q tree that users see splits on every difference in value."""
    no_op_support: float = 10
    """An action is expected to change nothing if so many like it never did."""

    # Costs.
    doubtful_share: float = 0.1
    """How much a regret counts that noise, or luck with an untried action, could remove."""
    undone_weight: float = 6
    """How many times the regret of a move counts that can only be undone."""
    max_pairs: int = 12_000
    """Rules are fitted to so many of the best known state-action pairs."""

    # Demonstrations.
    teacher_lapse: float = 0.003
    """How likely a teacher is to take an action that it would not accept, against one it would."""
    nats_per_test: float = 1.5
    """The description length of a test in the rules that describe the teacher."""
    repeat_discount: float = 0.3
    """The share of that which is saved on a test of a kind already in use, in the policy too."""
    order_evidence: float = 8
    """The nats that must be saved to believe that a teacher takes the first action it accepts."""
    teacher_error_weights: tuple[float, ...] = (0.7, 2, 4, 12, 40)
    """Those rules are built once for each: the nats that covering an unchosen action costs."""
    steps_per_taught_pair: float = 2
    """Rewards count once there are so many steps for each pair of a demonstrated state..."""
    max_taught_steps: int = 5000
    """...or so many in all."""

    # The objective.
    length_penalty: float = 0.03
    """The share of the remaining regret that each test must remove."""
    regret_floor: float = 0.03
    """Regret below this share of the random policy's is hardly worth a test."""
    disaster_ratio: float = 300
    """That share leaves out any regret over this multiple of the least in a typical state."""
    leniency: float = 4
    """The floor rises by this multiple of the regret that a first list leaves unexplained..."""
    max_leniency: float = 0.2
    """...up to this share of the random policy's."""
    risk_cost: float = 2.0
    """In tests: what a rule costs extra if, on its own, it is no better than random."""
    safe_rules: bool = False
    """Each rule must be right wherever it applies, and not only behind the earlier ones."""
    standard_errors: float = 2.0
    """A longer list must save this much more regret than noise explains."""

    # The search for a list.
    max_rules: int = 30
    error_weights: tuple[float, ...] = (8, 3, 12)
    """A list is built for each. A new rule's regret counts so many times, so safe ones lead."""
    gentle_start: bool = True
    """The first list is built under a lower penalty: among many rules, each removes little."""
    binding_lane: bool = True
    """Two fifths of the beam are kept for tests that bring in a variable."""
    patience: int = 2
    """A rule grows by so many tests beyond its last improvement."""
    finalists: int = 10
    """The rules from each beam search that are judged by the whole objective."""
    polishing: bool = True
    """Rules are replaced and added while that helps."""
    work: float = 1e8
    """A search examines so many test outcomes, about a second's worth..."""
    work_per_pair: float = 1e5
    """...and so many for each pair that was tried..."""
    max_work: float = 1.5e9
    """...up to this. A clock would make runs differ."""

    # The policy check, on the state graph.
    loop_repairs: int = 3
    """How often a list that loops is refitted."""
    loop_weight: float = 6
    """Each time, the regret of the choices in the loop is multiplied by this."""
    tolerated_loss: float = 0.25
    """A list that loses over this share of what random choices do may give way to a long one."""

    # When to say that a log or a set of demonstrations covers too little.
    enough_examples: int = 30
    """Never, if the policy's choice was seen in so many abstract states for each rule."""
    max_untried: float = 0.12
    """The share of a log's abstract states that may lack the policy's choice."""
    max_unseen: float = 0.5
    """The chance that another demonstration would be in a new abstract state."""

    # Trials in a world.
    trial_episodes: int = 50
    trial_steps: int = 2000
    """No further episode begins after so many steps."""
    failures_fed_back: int = 3
    """The shortest failures of each validation that are played again and learned from."""

    def taught(self) -> "Settings":
        """For costs that come from a teacher, who shows too few states to check an order."""
        return replace(self, safe_rules=True, risk_cost=50)

    def quick(self) -> "Settings":
        """For a fit that only has to guide exploration."""
        return replace(
            self,
            value_rounds=2,
            exact_q=False,
            max_pairs=self.max_pairs // 3,
            beam_width=1,
            error_weights=(8, 4),
            work=self.work / 10,
            work_per_pair=self.work_per_pair / 10,
            max_work=self.max_work / 10,
            loop_repairs=min(self.loop_repairs, 1),
            tolerated_loss=float("inf"),
        )


@dataclass(frozen=True)
class RegressionSettings:
    """For goal rules. Work is counted in rules tried on new states, some 20,000 a second."""

    # The survey.
    max_tasks: int = 100
    """So many of a world's tasks are used, evenly spaced by size."""
    max_facts: int = 3000
    """No task is begun that is larger than the first with so many facts."""
    min_walks: int = 48
    walk_steps: int = 40
    min_tries: int = 20
    """While an action has had an effect less often than this..."""
    extra_walks: int = 40
    """...up to so many more walks set out from where rare actions were taken."""
    min_accuracy: float = 0.9
    """A model that explains a smaller share of the changes seen is not planned with."""

    # The search for a list.
    work: float = 1_500_000
    """A clock would make runs differ."""
    seed_problems: int = 24
    """The problems in which goals are planned for before any list is run."""
    variants: tuple[int, int] = (120, 400)
    """The fewest and the most further problems that are made by random walks in the model..."""
    variant_facts: int = 20_000
    """...with about so many facts in all. Tiny problems show few cases, and so get more."""
    other_goals: float = 0.5
    """The share of them that get other goals too."""
    panel: int = 16
    """The problems on which a change is tried first."""
    max_given_up: int = 6
    """Repairs stop after so many problems for which none was found."""
    least_gain: float = 0.003
    """The share of all steps that another order must save."""
    least_gain_for_rule: float = 0.01
    """The share that one more rule must save..."""
    standard_errors: float = 3.0
    """...beyond so many standard errors."""
    merging: bool = True
    """Two rules give way to their generalisation, if that does as well."""

    # The check in the world.
    check_episodes: int = 24
    check_failures: int = 4
    """A check ends early after so many."""
    max_fits: int = 3
    min_solved: float = 0.98
    """Training goes on with induction unless the rules solve this share in the model too."""

    # Induction beside goal rules.
    shared_steps: int = 1000
    """So many steps of the walks in small tasks go into the experience of induction as well."""
    patience: int = 20
    """It stops after so many failures at one task..."""
    max_outcomes: float = 5e6
    """...or when its state-action pairs times the bias's modes come to this."""
