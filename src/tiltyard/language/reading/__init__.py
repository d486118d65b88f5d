"""From the text of written rules to their syntax tree."""
