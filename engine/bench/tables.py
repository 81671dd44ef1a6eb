"""Measured cells as Markdown tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from statistics import geometric_mean

from measure import Cell

Column = tuple[int, int]


def markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def size_of(elements: int) -> str:
    return f"{elements >> 20}M" if elements >> 20 else f"{elements >> 10}K"


def title_of(column: Column) -> str:
    """The short form, for the chart's legend."""
    elements, threads = column
    return f"{size_of(elements)}, {threads}"


def heading_of(column: Column) -> str:
    elements, threads = column
    return f"{size_of(elements)} elements, {threads} thread{'s' if threads > 1 else ''}"


def columns_of(cells: list[Cell]) -> list[Column]:
    return sorted({(cell.elements, cell.threads) for cell in cells})


def grid(cells: list[Cell], text: Callable[[Cell], str], *footer: list[str]) -> str:
    columns = columns_of(cells)
    rows: dict[str, dict[Column, str]] = {}
    for cell in cells:
        rows.setdefault(cell.op, {})[cell.elements, cell.threads] = text(cell)
    body = [[f"`{op}`", *(row.get(column, "") for column in columns)] for op, row in rows.items()]
    return markdown(["Op", *map(heading_of, columns)], [*body, *footer])


def rate_and_limit(cell: Cell) -> str:
    share = f" ({cell.engine / cell.limit:.0%} of limit)" if cell.limit else ""
    return f"{cell.engine / 1e9:.3g}{share}"


def ratio_and_peer(cell: Cell) -> str:
    fastest = max(cell.peers, key=lambda peer: cell.rates[peer])
    return f"{cell.ratio:.2f} ({fastest})"


def compared(cells: list[Cell]) -> list[Cell]:
    """The chain is a target of its own, and stays out of the means."""
    return [cell for cell in cells if not cell.op.startswith("chain")]


def peer_table(cells: list[Cell]) -> str:
    def means(name: str, chosen: list[Cell]) -> list[str]:
        def mean(column: Column | None) -> str:
            ratios = [c.ratio for c in chosen if column in (None, (c.elements, c.threads))]
            return f"**{geometric_mean(ratios):.2f}**" if ratios else ""

        return [f"{name}: {mean(None)}", *map(mean, columns_of(cells))]

    plain = [cell for cell in compared(cells) if not cell.op.startswith("histogram")]
    ratios = grid(
        [cell for cell in cells if cell.peers],
        ratio_and_peer,
        means("Geometric mean", compared(cells)),
        means("Without histograms", plain),
    )
    caption = "The engine's speed divided by that of the fastest peer, which is named."
    return f"{caption}\n\n{ratios}\n\n{ops_table(cells)}"


def ops_table(cells: list[Cell]) -> str:
    caption = "Billions of elements a second, and that as a share of the streaming limit."
    return f"{caption}\n\n{grid(cells, rate_and_limit)}"


def wide_table(cells: list[Cell]) -> str:
    rows = [
        (cell.engine / rate, cell.op, variation, rate)
        for cell in cells
        for variation, rate in cell.rates.items()
        if variation != "engine"
    ]
    return markdown(
        ["Op", "Variation", "Billions of elements a second", "Times slower than plain"],
        (
            [f"`{op}`", variation, f"{rate / 1e9:.3g}", f"{slowdown:.2f}"]
            for slowdown, op, variation, rate in sorted(rows, reverse=True)
        ),
    )


def fixed_table(cells: list[Cell]) -> str:
    return markdown(
        ["What", "Elements", "Microseconds"],
        (
            [
                cell.op if who == "engine" else f"`{cell.op}`, {who}",
                f"{cell.elements:,}",
                f"{cell.elements / rate * 1e6:.4g}",
            ]
            for cell in cells
            for who, rate in cell.rates.items()
        ),
    )
