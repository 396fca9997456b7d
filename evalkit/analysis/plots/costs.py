"""Draws what `analysis/costs.py` works out."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evalkit.analysis.costs import cost_points
from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note

_COLUMNS = 4


def cost(results: Results, title: str = "vLLM's CPU time for a streamed request, by size") -> Figure:
    """A panel for each thing that grows, and a line for each server."""
    points = cost_points(results.trials)
    parts, servers = (list(dict.fromkeys(points[column])) for column in ("part", "server"))
    note = f"{backend_note(results.trials)} Dotted: growth in step with the size. A steeper line grows too fast."
    rows = math.ceil(len(parts) / _COLUMNS)
    with figure(title, note, (10, 1.3 + 2.3 * rows)) as drawing:
        handles = {}
        for number, part in enumerate(parts, start=1):
            axis, own = drawing.add_subplot(rows, min(len(parts), _COLUMNS), number), points[points["part"] == part]
            for server, line in own.sort_values("size").groupby("server", sort=False):
                colour = f"C{servers.index(server)}"
                (handles[str(server)],) = axis.loglog(line["size"], line["cpu_seconds"], "o-", color=colour)
            sizes = sorted(set(own["size"]))
            least = own.loc[own["size"] == sizes[-1], "cpu_seconds"].min()
            axis.plot(sizes[-2:], [least * size / sizes[-1] for size in sizes[-2:]], ":", color="#555555")
            axis.set(title=part.replace("-", " "), ylabel="CPU seconds" * (number % _COLUMNS == 1))
            axis.set_ylim(min(points["cpu_seconds"].min() / 2, 0.008), points["cpu_seconds"].max() * 2)
            axis.set_xticks(sizes, [f"{size:,}" for size in sizes])
            axis.minorticks_off()
            axis.yaxis.set_major_formatter("{x:g}")
            axis.grid(axis="y")
        drawing.legend(handles.values(), handles.keys(), loc="outside right center")
    return drawing


def prefix_reuse(results: Results, title: str = "How much of the last prompt each turn keeps") -> Figure:
    """A panel for each conversation, and a line for each server."""
    turns = results.reuse()
    cases, servers = (list(dict.fromkeys(turns[column])) for column in ("case", "server"))
    note = f"{backend_note(results.trials)} In tokens. What a turn does not keep, the GPU computes again."
    rows = math.ceil(len(cases) / (_COLUMNS - 1))
    with figure(title, note, (10, 1.3 + 2.1 * rows)) as drawing:
        handles = {}
        for number, case in enumerate(cases, start=1):
            axis, own = drawing.add_subplot(rows, min(len(cases), _COLUMNS - 1), number), turns[turns["case"] == case]
            for server, line in own.groupby("server", sort=False):
                index = servers.index(server)  # lines often lie on each other, so each is thinner than the last
                style = {"color": f"C{index}", "linewidth": 3.5 / (index + 1), "markersize": 8 / (index + 1) ** 0.7}
                (handles[str(server)],) = axis.plot(line["turn"], line["share"], "o-", **style)
            axis.set(
                title=case,
                xlabel="turn",
                ylim=(-0.06, 1.06),
                xticks=sorted(set(own["turn"]))[:: 1 + len(set(own["turn"])) // 10],
            )
            axis.yaxis.set_major_formatter(PercentFormatter(1))
            axis.grid(axis="y")
        drawing.legend(handles.values(), handles.keys(), loc="outside right center")
    return drawing
