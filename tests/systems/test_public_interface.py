"""The stock systems import nothing of Tiltyard's that a designer's own system could not."""

import ast
from pathlib import Path

import pytest

from tiltyard import rules, systems

FOLDER = Path(systems.__file__).parent
NOT_RULES = ("registry.py", "conversion.py")  # these load systems, and turn games into written rules
FILES = sorted(each for each in FOLDER.rglob("*.py") if each.name not in NOT_RULES)
PUBLIC = {"tiltyard.rules", *(f"tiltyard.rules.{name}" for name in rules.__all__)}


def private_imports(source):
    imported = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported += [module + each.name for each in node.names]
    own = [name for name in imported if name.startswith("tiltyard") and name not in PUBLIC]
    return [name for name in own if not name.startswith("tiltyard.systems.") or "registry" in name]


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(FOLDER)))
def test_a_stock_system_uses_only_the_public_interface(path):
    assert private_imports(path.read_text(encoding="utf-8")) == []


def test_a_private_import_is_noticed():
    source = "from tiltyard import names, rules\nfrom tiltyard.rules import phases, step"
    assert private_imports(source) == ["tiltyard.names", "tiltyard.rules.phases"]
