"""A bar chart in SVG."""

ROW_HEIGHT = 26
LABEL_WIDTH = 280
LONGEST_BAR = 370


def draw_bars(title, values):
    """Draw a bar for each name in `values`. Those of peers are grey."""
    scale = LONGEST_BAR / max(values.values())
    height = ROW_HEIGHT * len(values) + 44
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" width="700"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="12" y="22" font-weight="bold">{title}</text>',
    ]
    for number, (name, value) in enumerate(values.items()):
        top = 36 + number * ROW_HEIGHT
        width = round(value * scale)
        colour = "#9aa4b2" if name.startswith("peer") else "#2563eb"
        lines.append(
            f'<text x="{LABEL_WIDTH - 8}" y="{top + 14}" text-anchor="end">{name}</text>'
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{width}" height="19" fill="{colour}"/>'
            f'<text x="{LABEL_WIDTH + width + 6}" y="{top + 14}">{value}</text>'
        )
    lines.append("</svg>\n")
    return "\n".join(lines)
