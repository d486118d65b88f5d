"""Hit, wound and save on handfuls of d6: the family of most miniatures games."""

from tiltyard.systems import stock

system = stock.stock_system("wargame")
