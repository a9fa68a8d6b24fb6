"""The screen as text, and as an SVG that needs no font or file from anywhere else."""

from html import escape

from rich.cells import cell_len
from textual.strip import Strip

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"

# Lines and blocks are drawn as shapes. As glyphs they leave gaps that depend on the reader's font.
_X, _Y, _W, _H = CELL_WIDTH / 2, CELL_HEIGHT / 2, CELL_WIDTH, CELL_HEIGHT
_STROKES = {
    "─": f"m0 {_Y}h{_W}",
    "│": f"m{_X} 0v{_H}",
    "╭": f"m{_X} {_H}v-{_Y - _X}q0 -{_X} {_X} -{_X}",
    "╮": f"m{_X} {_H}v-{_Y - _X}q0 -{_X} -{_X} -{_X}",
    "╰": f"m{_X} 0v{_Y - _X}q0 {_X} {_X} {_X}",
    "╯": f"m{_X} 0v{_Y - _X}q0 {_X} -{_X} {_X}",
}
_FILLS = {
    "▌": f"h{_X}v{_H}h-{_X}z",
    "━": f"m0 {_Y - 1.5}h{_W}v3h-{_W}z",
    **{
        block: f"m0 {_H}h{_W}v-{_H * eighths / 8}h-{_W}z"
        for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)
    },
}


def screen_lines(app):
    with app._context():
        update = app.screen._compositor.render_update(
            full=True, screen_stack=app._background_screens
        )
    return [Strip.join(line) for line in update.strips]


def colours_of(segment, app):
    """Its foreground and background, as hex."""
    style, theme = segment.style, app.current_theme
    ink = style.color.triplet.hex if style and style.color and style.color.triplet else None
    paper = style.bgcolor.triplet.hex if style and style.bgcolor and style.bgcolor.triplet else None
    pair = (ink or theme.foreground, paper or theme.background)
    return pair[::-1] if style and style.reverse else pair


def picture(app):
    width = app.size.width * CELL_WIDTH + 2 * MARGIN
    height = app.size.height * CELL_HEIGHT + 2 * MARGIN
    background = app.current_theme.background
    papers, texts, strokes, fills = [], [], {}, {}
    for row, line in enumerate(screen_lines(app)):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for segment in line.simplify():
            ink, paper = colours_of(segment, app)
            if paper != background:
                span = segment.cell_length * CELL_WIDTH
                papers.append(f'<path d="M{x} {y}h{span}v{_H}h-{span}z" fill="{paper}"/>')
            letters = []
            for letter in segment.text:
                if letter in _STROKES:
                    strokes.setdefault(ink, []).append(f"M{x} {y}{_STROKES[letter]}")
                elif letter in _FILLS:
                    fills.setdefault(ink, []).append(f"M{x} {y}{_FILLS[letter]}")
                elif letter != " ":
                    letters.append((x, letter))
                x += cell_len(letter) * CELL_WIDTH
            texts += _words(letters, y, ink, segment.style)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="14.95">',
            f'<rect width="{width}" height="{height}" rx="8" fill="{background}"/>',
            '<g shape-rendering="crispEdges">',
            *papers,
            *(f'<path d="{"".join(d)}" fill="{ink}"/>' for ink, d in fills.items()),
            "</g>",
            *(f'<path d="{"".join(d)}" stroke="{ink}" fill="none"/>' for ink, d in strokes.items()),
            *texts,
            "</svg>\n",
        ]
    )


def _words(letters, y, ink, style):
    """Each word is placed by itself, so another font cannot push the columns out of line."""
    words = []
    for x, letter in letters:
        if words and x == words[-1][0] + len(words[-1][1]) * CELL_WIDTH:
            words[-1][1] += letter
        else:
            words.append([x, letter])
    looks = {
        'font-weight="bold"': style and style.bold,
        'font-style="italic"': style and style.italic,
        'text-decoration="underline"': style and style.underline,
    }
    attributes = "".join(f" {look}" for look, applies in looks.items() if applies)
    spans = "".join(f'<tspan x="{x}">{escape(word)}</tspan>' for x, word in words)
    return [f'<text y="{y + 14}" fill="{ink}"{attributes}>{spans}</text>'] if words else []
