import html
import json
import os
import re
import shutil
import subprocess

import pytest
from experiment_support import CORRIDOR, run

from relrl_logic.experiments.plots import pictures

LABEL = '_<b>"x" & $y_$</b></script>'

SPEC = f"""
title = '{LABEL}'
seeds = 2
episodes = [15, 30]
world = {{ name = "blocks", parameters = {{ blocks = 4 }} }}
agent = {{ name = "tg", label = '{LABEL}', settings = {{ min_samples = 10 }} }}
target = {{ metric = "leaves", at_least = 1000, published = "about a dozen" }}
test = [
    {{ episodes = 4, max_steps = 6, parameters = {{ blocks = 3 }} }},
    {{ episodes = 4, max_steps = 6, parameters = {{ blocks = 5 }}, at = "end" }},
]
"""

# What a reader does: look at the page, then press Next to the end, and Back once.
READER = """<script>
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) =>
    all(selector).filter((element) => element.checkVisibility()).map((e) => e.textContent);
  const look = () => ({ frames: texts(".frame"), fired: texts(".fired"), lit: texts(".lit") });
  const views = [look()];
  while (!all(".next")[0].disabled) { all(".next")[0].click(); views.push(look()); }
  all(".back")[0].click();
  const seen = {
    views, back: look(), heading: texts("h1"), missed: texts("tr.missed"),
    widths: all("img").map((image) => image.naturalWidth),
    fetched: performance.getEntriesByType("resource").length,
  };
  document.body.textContent = JSON.stringify(seen);
});
</script>"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run(tmp_path_factory.mktemp("report"), SPEC, report=True).out


def test_each_figure_is_saved_three_ways(out):
    for name in ("blocks-learning", "blocks-measures", "by-world"):
        stem = out / "figures" / name
        assert stem.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert LABEL in html.unescape(stem.with_suffix(".svg").read_text(encoding="utf-8"))


def test_figures_show_the_means_of_the_results(tmp_path):
    tests = 'test = { vary = { length = [9, 3] }, episodes = 1 }\nmeasure = "own.py:error"'
    figures = {p.name: p.figure for p in pictures(run(tmp_path, CORRIDOR + tests))}
    drawn = {
        a.get_ylabel(): a.lines[0].get_xydata().tolist() for a in figures["Corridor measures"].axes
    }
    assert drawn == {"leaves in the tree": [[2, 3], [4, 6]], "model error": [[2, 0.5], [4, 0.25]]}
    by_episode, by_step, by_second = figures["Corridor learning"].axes[:3]
    assert by_episode.lines[0].get_xydata().tolist() == [[2, 1], [4, 1]]
    assert by_step.lines[0].get_xdata().tolist() == [4, 8]
    assert by_second.get_xlabel() == "training CPU seconds"
    (by_size,) = figures["by world"].axes
    assert [tick.get_text() for tick in by_size.get_xticklabels()] == ["3", "9"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_reader_steps_through_an_episode_in_chromium(out, tmp_path):
    page = tmp_path / "alone.html"
    page.write_text((out / "report.html").read_text(encoding="utf-8") + READER, encoding="utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--dump-dom",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (seen["heading"], seen["fetched"]) == ([LABEL], 0)
    assert len(seen["widths"]) == 3 + bool(shutil.which("dot"))
    assert min(seen["widths"]) > 0
    assert "about a dozen" in seen["missed"][0]
    *moves, end = seen["views"]
    assert len(moves) > 1
    for number, view in enumerate(moves, 1):
        (frame,) = view["frames"]
        assert f"Move {number}: move(" in frame
        assert view["lit"] == view["fired"] != []
    assert "with a return of" in end["frames"][0]
    assert seen["back"] == moves[-1]


def test_without_graphviz_the_report_has_the_text_tree(out, monkeypatch):
    folder = out.parent / "again"
    shutil.copytree(out, folder)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("relrl_logic.experiments.report.pictures", lambda results: [])
    run(out.parent, SPEC, "again", report=True)
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert '<div class="tree"><pre>move(' in page
