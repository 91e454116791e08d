"""Every setting of the fitted learner. docs/results/ablation.md has what each is worth."""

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

    is_quick: bool = False
    """The fit only has to guide exploration."""

    # Exploration.
    max_detours: int = 40
    """An episode leaves the policy up to this often, drawn log-uniformly."""
    endless_detours: float = 2
    """Under chance, if no episode terminates: up to so many for each step, drawn uniformly."""
    detour_rate: float = 0.8
    """The chance of a detour at each step, until they are spent."""
    chance_detour_rates: tuple[float, ...] = (0.2, 0.5, 1.0)
    """Under chance each episode draws its own: early and far, or now and then along the way."""
    best_known_rate: float = 0.7
    """Under chance: how often the best known action is taken, once the policy's own was tried."""
    preferring_rate: float = 0.75
    """The chance that a rule's preferences are followed. Else any action that passes it will do."""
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
    pessimism: float = 2.0
    """An untried action is worth its leaf's mean less so many standard deviations."""
    doubting_guesses: bool = True
    """Without chance, an untried action may yet be the best, so its regret is never sure."""
    untimed_endings: bool = True
    """A final reward that is linear in the episode's length is spread over its steps."""
    no_op_support: float = 10
    """An action is expected to change nothing if so many like it never did."""

    # Values under chance: a linear model with random effects.
    max_features: int = 200
    """Tests on newly bound variables join the model while there are fewer in all."""
    max_terms: int = 60
    term_evidence: float = 9
    """The squared t statistic that a term needs."""
    product_handicap: float = 0.3
    """Each further factor multiplies a term's gain by this, so that simple ones are tried first."""
    crossed_factors: int = 8
    """So many factors of the advantage are multiplied in pairs, significant or not."""
    lasting_terms: bool = True
    """A term of the advantage stays once chosen: over a short horizon, less noise hides it."""
    basis_rounds: int = 6
    """How often the choice of terms and value iteration take turns."""
    least_effects: tuple[float, float] = (1, 0.3)
    """The least variance in the effects of states and of pairs that recur, over that of noise."""
    horizon: tuple[int, int] = (40, 300)
    """Values and the policy check look as far ahead as the longest episode, within these bounds."""
    max_noisy_pairs: int = 200_000
    """Beyond so many in the graph, the older half of the steps is forgotten..."""
    max_noisy_outcomes: float = 7e6
    """...and so it is once the pairs times the bias's modes come to this, which bounds a refit."""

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
    first_action: bool = True
    """Where no rule applies, the first action's regret is charged if it is over the mean."""
    length_penalty: float = 0.03
    """The share of the remaining regret that each test must remove."""
    regret_floor: float = 0.03
    """Regret below this share of the random policy's is hardly worth a test."""
    disaster_ratio: float = 300
    """That share leaves out any regret over this multiple of the least in a typical state."""
    risk_cost: float = 2.0
    """In tests: what a rule costs extra if, on its own, it is no better than random."""
    safe_rules: bool = False
    """Each rule must be right wherever it applies, and not only behind the earlier ones."""
    default_rule_penalty: float = 0.1
    """For one last rule: the share of the regret where no other applies that a test must remove."""
    standard_errors: float = 2.0
    """A longer list must save this much more regret than noise explains."""

    # The search for a list.
    max_rules: int = 30
    error_weights: tuple[float, ...] = (8, 3, 12)
    """A list is built for each. A new rule's regret counts so many times, so safe ones lead."""
    binding_lane: bool = True
    """Two fifths of the beam are kept for tests that bring in a variable."""
    patience: int = 2
    """A rule grows by so many tests beyond its last improvement."""
    finalists: int = 10
    """The rules from each beam search that are judged by the whole objective."""
    max_preferences: int = 4
    """Among the actions that pass its tests, a rule may prefer by so many quantities in turn."""
    preferring_rules: int = 3
    """At each length, preferences are sought for so many rules of the beam."""
    exceptions: int = 0
    """Polishing seeks a rule of its own for each of so many states with most regret."""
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

    # A longer list, for the sake of return.
    tolerated_loss: float = 0.02
    """One is sought if the short list gives up over this share of what random choices do."""
    sizes_need_trial: bool = True
    """Under chance, if episodes differ in size, it is taken only if a trial shows its gain."""
    reweightings: int = 5
    """How often it is refitted to the states that it meets."""
    off_policy_share: float = 0.1
    """The weight of all other states, against those."""

    # Growing a bias that allows it.
    min_confusions: int = 20
    """New tests are sought if one rule surely errs in so many abstract states..."""
    confused_share: float = 0.1
    """...and in this share of those that it gets right."""
    max_confusions: int = 100
    """So many of each are used."""

    # When to say that a log or a set of demonstrations covers too little.
    enough_examples: int = 30
    """Never, if the policy's choice was seen in so many abstract states for each rule."""
    max_untried: float = 0.12
    """The share of a log's abstract states that may lack the policy's choice."""
    max_unseen: float = 0.5
    """The chance that another demonstration would be in a new abstract state."""

    # Trials in a world.
    trial_episodes: int = 50
    contest_episodes: int = 400
    """In place of that, between rival lists under chance. Few episodes would choose by luck."""
    trial_steps: int = 2000
    """No further episode begins after so many steps."""
    failures_fed_back: int = 3
    """The shortest failures of each validation that are played again and learned from."""

    def taught(self) -> "Settings":
        """For costs that come from a teacher, who shows too few states to check an order."""
        return replace(self, safe_rules=True, risk_cost=50)

    def faithful(self) -> "Settings":
        """For a list that follows the values closely."""
        return replace(
            self,
            length_penalty=self.length_penalty / 10,
            regret_floor=3 * self.regret_floor,
            risk_cost=0,
            standard_errors=self.standard_errors / 4,
            error_weights=self.error_weights[:2],
            exceptions=5,
        )

    def quick(self) -> "Settings":
        """For a fit that only has to guide exploration."""
        return replace(
            self,
            value_rounds=2,
            is_quick=True,
            max_pairs=self.max_pairs // 3,
            beam_width=1,
            error_weights=(8, 4),
            work=self.work / 10,
            work_per_pair=self.work_per_pair / 10,
            max_work=self.max_work / 10,
            loop_repairs=min(self.loop_repairs, 1),
            reweightings=min(self.reweightings, 2),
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
