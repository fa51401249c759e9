"""Draws docs/pictures/speed.svg from the tables of docs/performance.md that have a Ratio column."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
WIDTH, ROW, TOP, LEFT, LONGEST = 800, 20, 58, 270, 360
TITLE = "Mote’s speed over its peer’s, on the same kind of processor"
AHEAD, BEHIND = "#2a78c8", "#d9822b"


def table_rows(block: str) -> list[dict[str, str]]:
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in block.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def bar(row: dict[str, str], y: int, per_ratio: float) -> list[str]:
    ratio = float(row["Ratio"])
    end, colour = LEFT + ratio * per_ratio, AHEAD if ratio >= 1 else BEHIND
    name = ", ".join(row[key].replace("`", "") for key in ("Workload", "Particles") if key in row)
    return [
        label(LEFT - 8, y + 12, name, "end"),
        f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.1f}" height="{ROW - 5}" fill="{colour}"/>',
        label(max(end, LEFT + per_ratio) + 8, y + 12, f"{row['Ratio']} × {row['Peer'].split(', ')[1]}"),
    ]


def chart(sections: dict[str, list[dict[str, str]]]) -> str:
    per_ratio = LONGEST / max(float(row["Ratio"]) for rows in sections.values() for row in rows)
    even, y = LEFT + per_ratio, TOP
    parts = [
        f'<g font-weight="bold" font-size="15">{label(12, 24, TITLE)}</g>',
        label(even, TOP - 10, "equal", "middle"),
    ]
    for heading, rows in sections.items():
        parts.append(f'<g font-weight="bold">{label(12, y + 14, heading)}</g>')
        for row in rows:
            y += ROW
            parts += bar(row, y, per_ratio)
        y += ROW
    parts.append(f'<path d="M{even:.1f} {TOP - 6}V{y}" stroke="#222" stroke-dasharray="4 3"/>')
    size = f'width="{WIDTH}" height="{y + 12}"'
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#222">'
    )
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def main() -> None:
    sections = {}
    for section in (DOCS / "performance.md").read_text().split("\n## "):
        heading, *blocks = section.split("\n\n")
        tables = (table_rows(block) for block in blocks if block.startswith("|"))
        if rows := [row for table in tables for row in table if row.get("Ratio")]:
            sections[heading] = rows
    (DOCS / "pictures/speed.svg").write_text(chart(sections))


if __name__ == "__main__":
    main()
