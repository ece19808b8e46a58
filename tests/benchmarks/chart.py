"""A bar chart in SVG."""

ROW, LEFT, WIDTH = 26, 280, 370


def bars(values):
    scale, height = WIDTH / max(values.values()), ROW * len(values) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" width="700"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="22" font-weight="bold">Bare Python starts, at 1,000 lessons</text>',
    ]
    for number, (name, value) in enumerate(values.items()):
        y, colour = 36 + number * ROW, "#9aa4b2" if name.startswith("peer") else "#2563eb"
        parts.append(
            f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{name}</text>'
            f'<rect x="{LEFT}" y="{y}" width="{value * scale:.0f}" height="19" fill="{colour}"/>'
            f'<text x="{LEFT + value * scale + 6:.0f}" y="{y + 14}">{value:g}</text>'
        )
    return "\n".join([*parts, "</svg>\n"])
