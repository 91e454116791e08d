"""The report as a reader meets it, in Chromium, and the figures that it holds."""

import html
import io
import shutil

import pytest
from experiment_support import CORRIDOR, run
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from relrl_logic import load
from relrl_logic.experiments.report.plots import pictures

LABEL = '_<b>"x" & $y_$</b></script>'

SPEC = f"""
title = '{LABEL}'
seeds = 2
episodes = 30
world = {{ name = "blocks", parameters = {{ blocks = 4 }} }}
agent = [
    {{ name = "fitted", episodes = 12 }},
    {{ name = "tg", label = '{LABEL}', settings = {{ min_samples = 10 }} }},
]
published = {{ metric = "optimal_rate", test = "blocks=5", value = {{ Low = 0, High = 1.5 }} }}
target = {{ metric = "leaves", agent = "fitted", at_least = 100.95, every_seed = true }}
test = {{ episodes = 4, max_steps = 8, vary = {{ blocks = [3, 5] }} }}
"""

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# For each piece of text on view: its size, its contrast with what is behind it, and its right edge.
MEASURE = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((c) => (c / 255 <= 0.04 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : light(colour);
  };
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  return [...document.querySelectorAll("main :not(button)")]
    .filter((e) => e.checkVisibility() && !e.children.length && e.textContent.trim())
    .map((e) => {
      const style = getComputedStyle(e), ratio = light(style.color) / behind(e);
      const right = e.getBoundingClientRect().right;
      return [parseFloat(style.fontSize), Math.max(ratio, 1 / ratio), right];
    });
}"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run(tmp_path_factory.mktemp("report"), SPEC, report=True)


@pytest.fixture(scope="module")
def tab():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield browser.new_page()


@pytest.fixture
def page(tab, results):
    errors, fetched = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda request: fetched.append(request.url.partition(":")[0]))
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.emulate_media(color_scheme="light")
    tab.goto((results.out / "report.html").as_uri())
    yield tab
    assert errors == []
    assert set(fetched) <= {"file", "data"}


def saved(results, kind):
    return load(next(t for t, _ in results.finished if t.job.work.agent.name == kind).agent_path)


def test_it_starts_with_the_verdicts_and_keeps_labels_as_text(page):
    assert page.inner_text("h1") == LABEL
    assert "Published figures are matched in 2 of 4 cases" in page.inner_text(".headline")
    assert "Low 0%, matched; High 150%, not matched" in page.inner_text("#published")
    assert "is missed" in page.inner_text("#targets")
    assert page.locator(".results .who").all_text_contents()[:4] == ["fitted", LABEL] * 2
    assert "with min_samples = 10" in page.text_content(".labels")
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_the_keyboard_steps_through_an_episode_and_the_rule_lights_up(page, results):
    agent = page.locator(".agent").first
    rules = agent.locator(".rules li").all_text_contents()
    assert rules == saved(results, "fitted").rule_texts()
    moves = agent.locator(".frame").count() - 1
    assert moves > 1
    agent.locator(".next").focus()
    for number in range(1, moves + 1):
        frame = agent.locator(".frame:visible")
        said, fired = frame.locator(".said").inner_text(), frame.locator(".fired").text_content()
        assert said.startswith(f"Move {number} of {moves}: move(")
        assert f"rule {rules.index(fired) + 1} is the first" in said
        assert agent.locator(".lit").text_content() == fired
        assert "Q" not in frame.inner_text()
        assert (frame.locator("ins").count() > 0) == (number > 1)
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert "ends in success" in agent.get_by_role("status").text_content()
    assert page.evaluate("document.activeElement.className") == "next"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowLeft")
    assert agent.get_by_role("status").text_content().startswith(f"Move {moves} of")


def test_the_stepper_is_in_step_after_the_browsers_back(page, results):
    agent = page.locator(".agent").first
    agent.locator("input").press("ArrowRight")
    page.goto((results.out / "figures" / "by-world.svg").as_uri())
    page.go_back()
    position = int(agent.locator("input").input_value())
    assert agent.locator(".said:visible").inner_text().startswith(f"Move {position + 1} of")


def test_a_tree_lights_the_leaf_whose_value_decided(page):
    agent = page.locator(".agent").nth(1)
    agent.locator("summary").first.press("Enter")
    best = agent.locator(".frame:visible .offers th").first.inner_text()
    assert f"→ {best.partition(' = ')[2]} " in agent.locator(".lit").inner_text()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_all_text_can_be_read_without_scrolling_sideways(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 640})
    page.emulate_media(color_scheme=scheme)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    first = page.locator(".findings li").first
    assert "%" in first.inner_text()
    assert first.bounding_box()["y"] + first.bounding_box()["height"] < 640
    sizes, contrasts, edges = zip(*page.evaluate(MEASURE), strict=True)
    assert (min(sizes), min(contrasts) >= 4.5, max(edges) <= width) == (
        12 if width < 760 else 13,
        True,
        True,
    )
    page.wait_for_function("[...document.images].every((image) => image.complete)")
    figure = page.locator("figure img").first
    assert figure.bounding_box()["width"] >= figure.evaluate("(image) => image.naturalWidth")


def test_printing_leaves_nothing_out(page, results):
    page.locator(".agent .next").first.click()
    sheets = PdfReader(io.BytesIO(page.pdf(format="A5"))).pages
    printed = "".join("".join(sheet.extract_text() for sheet in sheets).split())
    wanted = [
        ">= 100.95 each seed",
        "High 150%, not matched",
        *saved(results, "fitted").rule_texts(),
    ]
    for text in [*wanted, saved(results, "tg").to_prolog(values=False).split("% Background")[0]]:
        assert "".join(text.split()) in printed.replace("ﬂ", "fl").replace("ﬁ", "fi")
    assert page.locator(".agent[open]").count() == 1


def test_each_figure_is_saved_three_ways(results):
    stem = results.out / "figures" / "by-world"
    assert stem.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert LABEL in html.unescape(stem.with_suffix(".svg").read_text(encoding="utf-8"))


def test_figures_show_the_means_and_the_published_values(tmp_path):
    more = """test = { vary = { length = [9, 3] }, episodes = 1 }
    measure = "own.py:error"
    published = [{ metric = "model_error", value = 0.4 }, { metric = "length", value = 7 }]"""
    made = list(pictures(run(tmp_path, CORRIDOR + more)))
    figures = {picture.name: picture.figure for picture in made}
    drawn = {
        axes.get_ylabel(): [list(line.get_ydata()) for line in axes.lines]
        for axes in figures["Corridor measures"].axes
    }
    assert drawn == {"size of the policy": [[3, 6]], "model error": [[0.5, 0.25], [0.4, 0.4]]}
    by_episode, by_step, by_second = figures["Corridor learning"].axes[:3]
    assert by_episode.lines[0].get_xydata().tolist() == [[2, 1], [4, 1]]
    assert by_step.lines[0].get_xdata().tolist() == [4, 8]
    assert by_second.get_xlabel() == "training CPU seconds"
    (by_size,) = figures["by world"].axes
    assert [tick.get_text() for tick in by_size.get_xticklabels()] == ["3", "9"]
    (beside,) = figures["published"].axes
    assert [line.get_xdata()[0] for line in beside.lines[1:]] == [2, 7]
    assert made[0].caption.endswith("Means of 2 seeds, with 95% bootstrap intervals.")


def test_one_seed_claims_no_interval(tmp_path):
    results = run(tmp_path, CORRIDOR.replace("seeds = 2", "seeds = 1"))
    assert next(pictures(results)).caption.endswith("From one seed.")
    assert "interval" not in str(results)
