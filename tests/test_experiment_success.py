from experiment_support import CORRIDOR, run, values

LUCKY = '''
from own import Corridor, Walker

class Door(Corridor):
    """Speaks of success only when there is one."""

    def actions(self):
        return [("miss",), ("hit",)]

    def step(self, action):
        return frozenset(), 0, True, False, {"is_success": True} if action == ("hit",) else {}

class BySeed(Walker):
    def act(self, state, actions):
        return actions[self.seed]
'''


def test_a_world_without_a_goal_has_no_success_rate(tmp_path):
    target = 'target = [{ metric = "success_rate", at_least = 0.9 }]\n'
    results = run(tmp_path, CORRIDOR + target + "test = { max_steps = 1 }", report=True)
    assert values(results.rows, "success_rate") == []
    assert values(results.rows, "cut_off_rate") == [1] * 4
    assert "cut_off_rate" in str(results)
    assert 'its world must give info["is_success"]' in str(results)
    assert "successful episodes" not in (results.out / "report.html").read_text()


def test_a_seed_that_never_succeeds_counts_in_the_mean(tmp_path):
    (tmp_path / "lucky.py").write_text(LUCKY)
    text = CORRIDOR.replace("own.py:Corridor", "lucky.py:Door")
    results = run(tmp_path, text.replace("own.py:Walker", "lucky.py:BySeed"))
    [line] = [line for line in results.summary if line.metric == "success_rate"]
    assert (line.seeds, line.mean) == (2, 0.5)
