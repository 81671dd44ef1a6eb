"""The ratios to the fastest peer as an SVG dot plot: a line for each op, a dot for each column."""

from __future__ import annotations

from html import escape
from math import log2

from measure import Cell
from tables import columns_of, title_of

COLOURS = ("#cc79a7", "#56b4e9", "#0072b2", "#e69f00", "#d55e00")
LEFT, TOP, LINE, OCTAVE = 200, 56, 20, 80


def chart(cells: list[Cell]) -> str:
    cells = [cell for cell in cells if cell.peers]
    ops = list(dict.fromkeys(cell.op for cell in cells))
    columns = columns_of(cells)
    lowest = min(-1, *(int(log2(cell.ratio) // 1) for cell in cells))
    highest = max(5, *(int(log2(cell.ratio) // 1) + 1 for cell in cells))
    right, bottom = LEFT + OCTAVE * (highest - lowest), TOP + LINE * len(ops)
    shapes = ['<rect width="100%" height="100%" fill="white"/>']

    def text(x: float, y: float, words: str, anchor: str) -> None:
        shapes.append(f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>')

    def dot(x: float, y: float, column: int) -> None:
        shapes.append(f'<circle cx="{x:.1f}" cy="{y}" r="4" fill="{COLOURS[column]}"/>')

    text(LEFT, 14, "The engine's speed over the fastest peer's, by elements and threads", "start")
    for i, column in enumerate(columns):
        dot(LEFT + 4 + 90 * i, 34, i)
        text(LEFT + 12 + 90 * i, 34, title_of(column), "start")
    for octave in range(lowest, highest + 1):
        x = LEFT + OCTAVE * (octave - lowest)
        colour = "#333" if octave == 0 else "#ddd"
        shapes.append(f'<path d="M{x} {TOP - 8}V{bottom}" stroke="{colour}"/>')
        text(x, bottom + 10, f"{2.0**octave:g}x", "middle")
    for i, op in enumerate(ops):
        shapes.append(f'<path d="M{LEFT} {TOP + LINE * i}H{right}" stroke="#eee"/>')
        text(LEFT - 8, TOP + LINE * i, op, "end")
    for cell in cells:
        x_of_ratio = LEFT + OCTAVE * (log2(cell.ratio) - lowest)
        dot(
            x_of_ratio,
            TOP + LINE * ops.index(cell.op),
            columns.index((cell.elements, cell.threads)),
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 24}" height="{bottom + 24}" '
        f'font-family="sans-serif" font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
