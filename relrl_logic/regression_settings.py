from dataclasses import dataclass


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
    variants: int = 150
    """Further problems, made by random walks in the model."""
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
