"""The report: one page that needs no other file and no script."""

from html import escape
from importlib import resources
from string import Template

from .chart import line_chart
from .history import Row, last_rated

# The title, the scale and the unit of the chart, and the format in the table.
FIGURES = {
    "elo": ("Elo", 1, "", "+.0f"),
    "move_agreement": ("Move agreement", 100, "%", ".1%"),
    "result_agreement": ("Result agreement", 100, "%", ".1%"),
    "value_mse": ("Value MSE", 1, "", ".4f"),
    "policy_loss": ("Policy loss", 1, "", ".3f"),
}


def _figure(row: Row, name: str) -> str:
    return format(row.figures[name].value, FIGURES[name][3]) if name in row.figures else "-"


def _chart(rows: list[Row], name: str) -> str:
    title, scale, unit, _ = FIGURES[name]
    # Held-out self-play and test records are different measures, and do not share a line.
    alike = [row for row in rows if name == "elo" or row.has_test == rows[-1].has_test]
    points = {row.number: row.figures[name] for row in alike if name in row.figures}
    chart = line_chart(points, rows[-1].number, scale, unit) if points else '<p class="note">Not measured.</p>'
    return f'<section id="{name}"><h2>{title}</h2>{chart}</section>'


def _table_row(row: Row) -> str:
    match = "+{} ={} -{}".format(*row.match) if row.match else "-"
    cells = [str(row.number), *(f"{count:,}" for count in (row.games, row.positions, row.samples))]
    cells += [f"{row.seconds / 60:.1f}", match, *(_figure(row, name) for name in FIGURES)]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def report_page(name: str, rows: list[Row]) -> str:
    last = rows[-1]
    headline = {
        "iterations": str(last.number),
        "self-play positions": f"{sum(row.positions for row in rows):,}",
        f"Elo over {last.elo_origin}": _figure(last_rated(rows), "elo"),
        "move agreement": _figure(last, "move_agreement"),
    }
    headings = ["Iteration", "Games", "Positions", "Samples", "Minutes", "Match"]
    headings += [title for title, *_ in FIGURES.values()]
    page = Template(resources.files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.substitute(
        name=escape(name),
        network=escape(last.network),
        headline="".join(f"<div><b>{value}</b>{label}</div>" for label, value in headline.items()),
        charts="\n".join(_chart(rows, figure) for figure in FIGURES),
        source="the test records" if last.has_test else "held-out games of each iteration's own training window",
        headings="".join(f"<th>{heading}</th>" for heading in headings),
        rows="\n".join(map(_table_row, reversed(rows))),
    )
