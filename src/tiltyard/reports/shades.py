"""The colors of heat maps and series, which readers with any common color blindness can tell apart."""

from tiltyard.reports.model import Table, number_of

Rgb = tuple[int, int, int]

# Okabe and Ito's palette.
SERIES = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7b00", "#666666"]
LOW: Rgb = (179, 88, 6)
EVEN: Rgb = (247, 247, 247)
HIGH: Rgb = (8, 81, 156)


class Shades:
    """A heat map's scale: pale to blue, or orange through pale to blue if the chart has a middle."""

    def __init__(self, table: Table) -> None:
        values = [
            v for row in table.rows for column in table.drawn if (v := number_of(row[column])) is not None
        ]
        middle = table.chart.middle if table.chart else None
        self.even = min(values, default=0) if middle is None else middle
        self.reach = max((abs(value - self.even) for value in values), default=0) or 1

    def of(self, value: float | None) -> tuple[str, str]:
        """A value's background, and a color for text that is legible on it."""
        share = 0 if value is None else (value - self.even) / self.reach
        far = HIGH if share >= 0 else LOW
        red, green, blue = (
            round(pale + (deep - pale) * abs(share)) for pale, deep in zip(EVEN, far, strict=True)
        )
        is_dark = 0.299 * red + 0.587 * green + 0.114 * blue < 125
        return f"#{red:02x}{green:02x}{blue:02x}", "#ffffff" if is_dark else "#111111"
