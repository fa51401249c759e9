"""Draws docs/pictures/speed.svg from the tables of docs/performance.md that have a Ratio column."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
WIDTH, ROW, TOP, LEFT, LONGEST = 760, 24, 58, 230, 360
TITLE = "Mote’s speed over its peer’s, on the same kind of GPU"
AHEAD, BEHIND = "#2a78c8", "#d9822b"


def table_rows(block: str) -> list[dict[str, str]]:
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in block.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def chart(rows: list[dict[str, str]]) -> str:
    per_ratio = LONGEST / max(float(row["Ratio"]) for row in rows)
    height = TOP + ROW * len(rows) + 12
    even = LEFT + per_ratio
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        f'<g font-weight="bold" font-size="15">{label(12, 24, TITLE)}</g>',
        label(even, TOP - 10, "equal", "middle"),
    ]
    for index, row in enumerate(rows):
        y, ratio = TOP + ROW * index, float(row["Ratio"])
        end, colour = LEFT + ratio * per_ratio, AHEAD if ratio >= 1 else BEHIND
        parts += [
            label(LEFT - 8, y + 14, f"{row['Workload'].replace('`', '')}, {row['Particles']}", "end"),
            f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.1f}" height="{ROW - 6}" fill="{colour}"/>',
            label(max(end, even) + 8, y + 14, f"{row['Ratio']} × {row['Peer'].split(', ')[1]}"),
        ]
    parts.append(f'<path d="M{even:.1f} {TOP - 6}V{height - 12}" stroke="#222" stroke-dasharray="4 3"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    tables = [part for part in (DOCS / "performance.md").read_text().split("\n\n") if part.startswith("|")]
    rows = [row for table in tables for row in table_rows(table) if row.get("Ratio")]
    (DOCS / "pictures/speed.svg").write_text(chart(rows))


if __name__ == "__main__":
    main()
