"""Writing files, so that nothing is lost."""

import pytest

import tiltyard
from tiltyard import TiltyardError, files
from tiltyard.cli import main
from tiltyard.games.game import output_for


@pytest.fixture
def path(tmp_path):
    tiltyard.new("pool", tmp_path / "game.toml")
    return tmp_path / "game.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_keeps_a_files_line_endings(path, encoding, newline):
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", newline).encode(encoding))
    game = tiltyard.load(path).set({"options.range": 3})
    game.save(path, force=True)
    assert path.read_bytes() == game.to_toml().replace("\n", newline).encode()


def test_a_read_only_file_is_not_replaced(path):
    before = path.read_bytes()
    path.chmod(0o444)
    with pytest.raises(TiltyardError, match="it is read-only"):
        tiltyard.load("stagger").save(path, force=True)
    assert path.read_bytes() == before


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.open", refuse)  # an administrator may write in any folder
    with pytest.raises(TiltyardError, match="permission denied"):
        files.Output(tmp_path / "game.toml")


@pytest.mark.parametrize("name", ["game.toml", "other.toml"])
def test_a_file_that_changes_or_appears_during_the_work_is_kept(path, name):
    output = output_for(tiltyard.load(path), target := path.with_name(name), force=True)
    target.write_text("# theirs")
    with pytest.raises(TiltyardError, match="has changed on disk"):
        output.write("# ours")
    assert target.read_text() == "# theirs"
    assert {each.name for each in path.parent.iterdir()} == {"game.toml", name}


def test_a_game_file_that_changed_since_it_was_opened_is_kept(path):
    game = tiltyard.load(path)
    path.write_text("# theirs")
    with pytest.raises(TiltyardError, match="has changed on disk"):
        output_for(game, path, force=True)


def test_a_report_is_not_saved_over_a_file_that_changed_while_it_was_worked_out(
    tmp_path, monkeypatch, capsys
):
    odds, report = tiltyard.odds, tmp_path / "odds.md"

    def slowly(*arguments, **named):
        report.write_text("mine")
        return odds(*arguments, **named)

    monkeypatch.setattr(tiltyard, "odds", slowly)
    assert main(["odds", "2d6", "--save", str(report), "--force"]) == 2
    assert "has changed on disk" in capsys.readouterr().err
    assert report.read_text() == "mine"
