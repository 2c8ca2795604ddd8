"""A bar chart as SVG."""

from collections.abc import Mapping

WIDTH, LABELS, BARS, LINE = 720, 130, 520, 20


def bar_chart(title: str, groups: Mapping[str, Mapping[str, float]]) -> str:
    """Draws the seconds for each case and program, all on one scale."""
    longest = max(seconds for group in groups.values() for seconds in group.values())
    parts = [f'<text x="10" y="22" font-size="15" font-weight="bold">{title}</text>']
    y = 34
    for case, group in groups.items():
        y += LINE
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{case}</text>')
        for program, seconds in group.items():
            y += LINE
            length = BARS * seconds / longest
            colour = "#0b6fa4" if program == "rasterproc" else "#a9b1b8"
            parts.append(
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{program}</text>'
                f'<rect x="{LABELS}" y="{y - 12}" width="{length:.1f}" height="15" '
                f'fill="{colour}"/>'
                f'<text x="{LABELS + length + 6:.1f}" y="{y}">{seconds:.1f} s</text>'
            )
        y += LINE // 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 6}" '
        'font-family="sans-serif" font-size="13" fill="#222">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
