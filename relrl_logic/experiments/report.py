"""An experiment's figures as files, and its report as one self-contained HTML page.

The page is built as a tree of elements, so users' text cannot become markup.
"""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import matplotlib.style

from relrl_logic.experiments.design import Training
from relrl_logic.experiments.exhibits import Exhibit, Move, exhibit
from relrl_logic.experiments.folder import slug
from relrl_logic.experiments.local import Failure
from relrl_logic.experiments.plots import Picture, pictures
from relrl_logic.experiments.results import Results
from relrl_logic.files import read_text, write_atomically
from relrl_logic.logic.terms import show

_ASSETS = Path(__file__).parent / "assets"
_BANDS = "means over seeds, with 95% bootstrap intervals"
_NUMERIC = ("seeds", "mean", "worst", "95% interval")


def tag(name: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(name, {k.rstrip("_").replace("_", "-"): v for k, v in attributes.items()})
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + item
        else:
            element.text = (element.text or "") + item
    return element


def write_report(results: Results) -> None:
    spec, figures = results.spec, _save_figures(results)
    body = [tag("h1", spec.title), tag("p", spec.description, class_="lead")]
    body += [tag("p", remark, class_="remark") for remark in results.remarks()]
    for grid, description in spec.grids.items():
        body += [tag("h2", grid or "Results"), tag("p", description)]
        body += [*figures.get(grid, []), *_summary(results, grid), *_agents(results, grid)]
    used = {f"{k} {v}": None for _, record in results.finished for k, v in record.versions.items()}
    body += [
        tag("h2", "Settings"),
        tag("p", "; ".join(used), class_="aside"),
        tag("details", tag("summary", spec.path.name), tag("pre", spec.text)),
    ]
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", spec.title),
        tag("style", read_text(_ASSETS / "report.css")),
    )
    script = tag("script", read_text(_ASSETS / "report.js"))
    page = tag("html", head, tag("body", tag("main", *body), script), lang="en")
    text = tostring(page, encoding="unicode", method="html")
    write_atomically(results.out / "report.html", f"<!DOCTYPE html>\n{text}\n")


def _image(svg: str, description: str) -> Element:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=description)


def _save_figures(results: Results) -> dict[str, list[Element]]:
    folder = results.out / "figures"
    folder.mkdir(exist_ok=True)
    found: dict[str, list[Element]] = {}
    names: set[str] = set()
    with matplotlib.style.context(["default", _ASSETS / "paper.mplstyle"]):
        for picture in pictures(results):
            name = slug(f"{picture.grid} {picture.name}")
            name = f"{name}-{len(names) + 1}" if name in names else name
            names.add(name)
            image = _image(_save(picture, folder / name), picture.caption)
            caption = tag("figcaption", f"{picture.caption}: {_BANDS}.")
            found.setdefault(picture.grid, []).append(tag("figure", image, caption))
    return found


def _save(picture: Picture, stem: Path) -> str:
    figure = picture.figure
    figure.savefig(f"{stem}.png")
    figure.set_layout_engine("none")  # Laying out takes most of the time, and once is enough.
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    figure.savefig(f"{stem}.svg", metadata={"Date": None})
    return read_text(f"{stem}.svg")


def _table(cells: list[list[str]]) -> Element:
    heading, *rows = cells

    def line(kind: str, row: list[str]) -> Element:
        made = [
            tag(kind, cell, class_="number" if column in _NUMERIC else f"{column}-cell")
            for column, cell in zip(heading, row, strict=True)
        ]
        return tag("tr", *made, class_=dict(zip(heading, row, strict=True)).get("met", "").lower())

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", heading)), body), class_="scroll")


def _summary(results: Results, grid: str) -> Iterator[Element]:
    main, everything = results.table(grid), results.table(grid, everything=True)
    if len(main) > 1:
        yield _table(main)
    if len(everything) > len(main):
        yield tag("details", tag("summary", "Every metric over the seeds"), _table(everything))
    yield from (tag("p", sentence, class_="aside") for sentence in results.footnotes(grid))


def _agents(results: Results, grid: str) -> Iterator[Element]:
    """The first seed of each world and agent, with the first of them unfolded."""
    seen: set[tuple[str, str, str]] = set()
    for task, _ in results.finished:
        job = task.job
        wanted = job.grid == grid and job.labels not in seen and task.agent_path.exists()
        if not (wanted and isinstance(job.work, Training)):
            continue
        if not seen:
            yield tag("h3", "What was learned")
        try:
            content = _exhibit(exhibit(task, job.work))
        except Exception as error:  # Users' worlds run here, and the rest is still worth having.
            cause = Failure.of(error).message
            content = [tag("p", f"This agent cannot be shown: {cause}", class_="remark")]
        title = tag("summary", f"{job.labels[2]} on {job.labels[1]}, seed {job.seed}")
        yield tag("details", title, *content, class_="agent", **({} if seen else {"open": ""}))
        seen.add(job.labels)


def _exhibit(shown: Exhibit) -> list[Element]:
    clauses = list(dict.fromkeys(move.explanation.clause for move in shown.moves))
    tree = (
        _image(shown.tree_svg, shown.tree_text) if shown.tree_svg else tag("pre", shown.tree_text)
    )
    frames = [
        _frame(number, move, clauses.index(move.explanation.clause))
        for number, move in enumerate(shown.moves, 1)
    ]
    ending = "The episode has ended" if shown.terminated else "The episode is cut off here"
    outcome = tag("p", f"{ending}, with a return of {sum(m.reward for m in shown.moves):.4g}.")
    frames.append(tag("div", tag("pre", shown.last_state), outcome, class_="frame pair"))
    controls = tag(
        "div",
        tag("b", "An episode in the training world"),
        tag("button", "Back", class_="back"),
        tag("input", type="range", max=str(len(shown.moves)), value="0", aria_label="Move"),
        tag("button", "Next", class_="next"),
        class_="controls",
    )
    return [
        tag(
            "div", tag("div", tree, class_="tree"), _program(shown.program, clauses), class_="pair"
        ),
        tag("div", controls, *frames, class_="episode"),
    ]


def _program(text: str, clauses: list[str]) -> Element:
    """Marks the clauses that fire in the episode, for the page's script to light up."""
    pieces = re.split(f"^({'|'.join(map(re.escape, clauses))})$", text, flags=re.MULTILINE)
    marked = [
        tag("span", piece, data_clause=str(clauses.index(piece))) if index % 2 else piece
        for index, piece in enumerate(pieces)
    ]
    return tag("pre", *marked, class_="program")


def _frame(number: int, move: Move, clause: int) -> Element:
    why = move.explanation
    facts = {
        "where": [f"{name} = {show(value)}" for name, value in why.bindings.items()],
        "runners-up:": [f"{show(action)} with Q = {q:.4g}" for action, q in why.runners_up],
    }
    action = tag("code", show(why.action), class_="action")
    reason = tag(
        "div",
        tag("p", f"Move {number}: ", action, f" with Q = {why.value:.4g}; reward {move.reward:zg}"),
        tag("pre", why.clause, class_="fired"),
        *(tag("p", f"{k} {', '.join(v)}", class_="aside") for k, v in facts.items() if v),
    )
    return tag("div", tag("pre", move.state), reason, class_="frame pair", data_fires=str(clause))
