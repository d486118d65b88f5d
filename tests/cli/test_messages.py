"""Python, the terminal and the page each word the same remedy."""

import pickle

import pytest

import tiltyard
from tiltyard.cli import main
from tiltyard.cli.terms import TERMINAL
from tiltyard.cli.terms import say as in_terminal
from tiltyard.games.game import from_text
from tiltyard.messages import PYTHON
from tiltyard.web.terms import REMEDIES
from tiltyard.web.terms import say as on_page


def test_a_remedy_survives_wrapping_and_pickling():
    with pytest.raises(tiltyard.TiltyardError) as raised:
        from_text('format = 1\nsystem = "homebrew"', "mine.toml")
    error = pickle.loads(pickle.dumps(raised.value))
    assert [term.kind for term in error.terms] == ["line", "own_system"]
    assert str(error).startswith("mine.toml, line 2: system: ")
    assert str(error).endswith('needs load(game, rules="FILE.py").')
    assert in_terminal(str(error)).endswith("needs --rules FILE.py.")
    assert on_page(str(error)).startswith("mine.toml: system: ")
    assert "rules=" not in on_page(str(error))


def test_the_terminal_gives_a_command_that_can_be_pasted(capsys):
    assert main(["show", "my weapons.xlsx"]) == 2
    assert "tiltyard import SYSTEM all 'my weapons.xlsx' -o my-game.toml" in capsys.readouterr().err


def test_the_fronts_word_only_remedies_that_python_does():
    assert {*TERMINAL, *REMEDIES} <= set(PYTHON)
