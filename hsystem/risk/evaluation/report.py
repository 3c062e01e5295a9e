"""One HTML page that needs no other file, runs no script and makes no request."""

import io
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from hsystem.core.resources import VERSION
from hsystem.core.tables.writing import write_csv
from hsystem.risk.evaluation.estimates import Estimate

Cell = str | int | float | Estimate | None

_UNBROKEN = 40  # Characters. A longer cell may wrap.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True, slots=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    name: str = ""  # Of its file.


@dataclass(frozen=True, slots=True)
class Plot:
    svg: str
    caption: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class Listing:
    text: str


Block = str | ReportTable | Plot | Listing  # A string is a paragraph.


@dataclass(frozen=True, slots=True)
class ReportSection:
    title: str
    blocks: Sequence[Block]  # Plots in a row sit side by side.
    prefix: str = ""  # Of its files' names.


def render_report(title: str, sections: Sequence[ReportSection], warnings: Sequence[str] = ()) -> str:
    """All text is escaped. `warnings` stand at the top."""
    links = "".join(f'<a href="#s{index}">{escape(section.title)}</a>' for index, section in enumerate(sections))
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title>",
        f"<style>{files(__package__).joinpath('report.css').read_text('utf-8')}</style>",
        f"<h1>{escape(title)}</h1><nav>{links}</nav>",
        *(f'<p class="warning">{escape(warning)}</p>' for warning in warnings),
    ]
    for index, section in enumerate(sections):
        lines += [
            f'<section id="s{index}"><h2>{escape(section.title)}</h2>',
            *map(_block, section.blocks),
            "</section>",
        ]
    return "\n".join([*lines, f"<footer>hsystem {VERSION}. For research: not validated for care.</footer></html>\n"])


def report_files(sections: Sequence[ReportSection]) -> dict[str, str]:
    """Each figure and table that has a name, for a manuscript."""
    found = {}
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Plot) and block.name:
                found[f"report-figures/{section.prefix}{block.name}.svg"] = block.svg
            elif isinstance(block, ReportTable) and block.name:
                write_csv(file := io.BytesIO(), ([*map(cell_text, row)] for row in (block.header, *block.rows)))
                found[f"report-tables/{section.prefix}{block.name}.csv"] = file.getvalue().decode()
    return found


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return cell.text()
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "–" if cell is None else str(cell)


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _block(block: Block) -> str:
    if isinstance(block, Listing):
        return f"<pre>{escape(block.text)}</pre>"
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    if isinstance(block, Plot):
        source, caption = b64encode(block.svg.encode()).decode(), escape(block.caption)
        image = f'<img alt="{caption}" src="data:image/svg+xml;base64,{source}">'
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
    rows = "\n".join(_row("td", row) for row in block.rows)
    return f'<div class="table"><table><thead>{_row("th", block.header)}</thead><tbody>{rows}</tbody></table></div>'


def _row(tag: str, cells: Sequence[Cell]) -> str:
    texts = [(text, " class=long" * (len(text) > _UNBROKEN and "\n" not in text)) for text in map(cell_text, cells)]
    return "<tr>" + "".join(f"<{tag}{style}>{escape(text)}</{tag}>" for text, style in texts) + "</tr>"
