"""Random sessions on the page, against a model: each edit is kept, or given up by answering a question.

The model is the value of each cell that the designer should see, and of each on disk. No answer may be shown
as current unless it is to those values.
"""

import random
import tomllib
from functools import partial
from itertools import count

import pytest
from cases import slow
from driving import (
    DROP,
    WAYS,
    answered,
    ask,
    carried,
    cell,
    from_file_menu,
    held,
    look_at_disk,
    press,
    question,
    settled,
    type_in,
)
from playwright.sync_api import expect

import tiltyard

ROWS = ["Jack", "Mail", "Hide"]
MOST_TABS = 3
GOAL = {"table": "armor", "column": "defense", "at_most": 9}  # for a tuning to meet
JOBS = ["card", "grid", "duel", "tactics", "battle", "worth", "diff", "verdicts", "check", "price", "play"]
JOBS += ["matters", "encounters", "builds"]
CURRENT = (
    """() => [...document.querySelectorAll("#answers [data-state=done]")].map(({ panel }) => panel.shown)"""
)


def merge(before, after, now):
    """The cells after a change from `before` to `after`, and whether it overwrites another change."""
    changed = {row: after[row] for row in ROWS if after[row] != before[row]}
    return now | changed, any(now[row] not in (before[row], value) for row, value in changed.items())


def defenses(game):
    return {row: tomllib.loads(game)["armor"][row]["defense"] for row in ROWS}


class Session:
    def __init__(self, seed, page, serve, path):
        self.random, self.context, self.serve, self.path = random.Random(seed), page.context, serve, path
        self.values = iter(range(11, 1000))  # no two edits are alike
        self.bonuses = iter(range(2, 7))  # to import, since a higher one would be read as a total
        self.shown = self.base = self.disk = dict.fromkeys(ROWS, 1)
        self.visits = count()  # going to the same address would be no reload
        self.added = 0  # rows, which would show an edit that is made twice
        changes = {f"armor.{row}": {"defense": 1} for row in ROWS}
        changes |= {"goals.1": GOAL, "balance.ranges": {"armor.*.defense": [1, 99]}}
        changes["fighters.guard.armor"] = None  # or the guard would soon be too hard to hit to have a price
        tiltyard.load(path).set(changes).save(path, force=True)
        self.served, self.ports, self.undos = serve(path), [], {}
        self.visit(page)

    def play(self, rounds, jobs):
        """Each round has every kind of action, in a random order."""
        actions = [self.edit, self.import_, self.undo, self.save, self.change_on_disk]
        actions += [self.second_tab, self.restart, self.move, self.discard, self.type_ahead, self.tune]
        actions += [partial(self.edit_during, kind) for kind in self.random.sample(JOBS, jobs)]
        for _ in range(rounds):
            for action in self.random.sample(actions, len(actions)):
                self.step(action)

    def step(self, action):
        self.tab = self.random.choice(list(self.undos))
        print(action, self.shown, self.base, self.disk)
        action()
        for tab in self.undos:
            settled(tab)
            for row, value in self.shown.items():
                expect(cell(tab, f"{row}: defense")).to_have_value(str(value))
            expect(tab.locator("[data-part=weapons] tbody tr")).to_have_count(1 + self.added)
            if self.shown != self.base:
                expect(tab.locator(".state")).to_have_text("Not saved")
        assert defenses(self.path.read_text()) == self.disk

    def any_change(self):
        return self.random.choice(ROWS), next(self.values)

    def become(self, cells):
        if cells != self.shown:
            self.undos[self.tab].append((self.shown, cells))
        self.shown = cells

    def visit(self, tab):
        self.tab, self.undos[tab] = tab, []
        tab.goto(f"{self.served.address}/?{next(self.visits)}#overview")
        expect(cell(tab, "Jack: defense")).to_be_visible()
        self.take_up_file()

    def take_up_file(self):
        """Answer whatever the page asks on seeing the file. Gives whether there was no need."""
        settled(self.tab)
        merged, is_clash = merge(self.base, self.shown, self.disk)
        self.shown, self.base = merged, self.disk
        if not is_clash:
            expect(self.tab.locator("#notices")).to_be_empty()
        elif self.random.random() < 0.5:
            press(self.tab, "Merge, keeping my values")
        else:
            press(self.tab, "Load the file")
            self.become(self.disk)
            self.forget_rows()
        return not is_clash

    def forget_rows(self):
        """The added rows are given up too. The model cannot undo that, so the tab reloads."""
        if self.added != (saved := len(tiltyard.load(self.path).weapons) - 1):
            self.added = saved
            settled(self.tab)
            self.visit(self.tab)

    def edit(self):
        row, value = self.any_change()
        type_in(self.tab, f"{row}: defense", str(value))
        self.become(self.shown | {row: value})

    def type_ahead(self):
        """Edit every row, by the keyboard alone, before the server has heard of the first."""
        with held(self.tab, "draft"):
            cell(self.tab, f"{ROWS[0]}: defense").focus()
            for row in ROWS:
                self.tab.keyboard.insert_text(str(value := next(self.values)))
                self.tab.keyboard.press("Enter")
                self.become(self.shown | {row: value})
            assert self.tab.evaluate(CURRENT) == []

    def edit_during(self, kind):
        tab = self.tab
        with held(tab, "jobs"):
            ask(tab, kind)
            self.edit()
            settled(tab)
            assert tab.evaluate(CURRENT) == []
        if len(WAYS[kind]) > 1:  # it is asked only with a button
            press(tab, "Try again")
        answered(tab)
        assert kind in [each["question"]["kind"] for each in tab.evaluate(CURRENT)]
        for each in tab.evaluate(CURRENT):
            assert defenses(each["question"]["game"]) == self.shown
            assert each["answer"]["report"] == self.served.ask(**each["question"])["answer"]["report"]
        ask(tab, "grid")

    def tune(self):
        """Change a cell during a tuning, apply the tuning over it, and undo the tuning."""
        for row, value in zip(ROWS, (7, 8, 10), strict=True):  # the last is one edit from the goal
            type_in(self.tab, f"{row}: defense", str(value))
            self.become(self.shown | {row: value})
        tab = self.tab
        before = self.shown
        with held(tab, "jobs"):
            ask(tab, "tune")
            settled(tab)
            type_in(tab, f"{row}: defense", str(value := next(self.values)))
            self.become(own := before | {row: value})
        press(tab, "Make its edits anyway")
        press(question(tab), "Make it anyway")
        tuned = tab.locator(".panel:has(.edits)").evaluate("({ panel }) => panel.shown.answer.game")
        self.become(merge(before, defenses(tuned), own)[0])
        assert self.shown != own
        expect(cell(tab, f"{row}: defense")).to_have_value(str(self.shown[row]))
        press(tab, "Undo the tuning")
        self.become(own)
        ask(tab, "grid")

    def interfere(self):
        """Change the game from another tab, or else on disk."""
        tab = self.tab
        settled(tab)
        if others := [each for each in self.undos if each is not tab]:
            self.tab = self.random.choice(others)
            self.edit()
            settled(self.tab)
        else:
            self.change_on_disk([row for row in ROWS if self.shown[row] == self.base[row]])
            if not merge(self.base, self.shown, self.disk)[1]:  # a question would be behind an open dialog
                self.come_back()
        self.tab = tab
        for row, value in self.shown.items():
            expect(cell(tab, f"{row}: defense")).to_have_value(str(value))

    def import_(self):
        row, value, tab = self.random.choice(ROWS), next(self.bonuses), self.tab
        tab.locator("[data-part=armor]").evaluate(DROP, ["armor.csv", f"Name,Defense\n{row},{value}\n"])
        importing = tab.get_by_role("dialog").get_by_role("button", name="Import")
        expect(importing).to_be_enabled()
        self.interfere()
        importing.click()
        expect(tab.get_by_role("dialog")).to_have_count(0)
        self.become(self.shown | {row: value})

    def undo(self):
        if not self.undos[self.tab]:
            self.edit()
        self.interfere()
        if not self.undos[self.tab]:
            return
        before, after = self.undos[self.tab].pop()
        undone, is_clash = merge(after, before, self.shown)
        press(self.tab, "Undo")
        is_made = not is_clash or self.random.random() < 0.5
        if is_clash:
            press(question(self.tab), "Make it anyway" if is_made else "Give it up")
        self.shown = undone if is_made else self.shown

    def save(self):
        press(self.tab, "Save")
        if self.take_up_file():
            self.base = self.disk = self.shown
            expect(self.tab.locator(".state")).to_have_text("Saved")

    def change_on_disk(self, rows=ROWS):
        row, value = self.random.choice(rows or ROWS), next(self.values)
        tiltyard.load(self.path).set({f"armor.{row}.defense": value}).save(self.path, force=True)
        self.disk = self.disk | {row: value}

    def come_back(self):
        look_at_disk(self.tab)
        self.take_up_file()

    def discard(self):
        self.come_back()
        settled(self.tab)
        if self.shown != self.base:
            from_file_menu(self.tab, "Discard my edits")
            press(question(self.tab), "Discard them")
            self.become(self.base)
            self.forget_rows()

    def second_tab(self):
        if len(self.undos) == MOST_TABS:
            self.close(self.tab)
        self.visit(self.context.new_page())

    def close(self, tab):
        del self.undos[tab]
        tab.close()

    def edit_while_stopped(self):
        self.served.stop()
        for tab in self.undos:
            self.tab = tab
            self.edit()
        press(self.tab.locator("[data-part=weapons]"), "Add")
        self.added += 1
        expect(self.tab.locator(".state")).to_have_text("Not saved")

    def restart(self):
        self.edit_while_stopped()
        self.served = self.serve(self.path, port=self.served.port)
        if self.random.random() < 0.5:  # or the tabs reload with their edits still waiting
            for tab in self.undos:
                settled(tab)
        for tab in list(self.undos):
            self.visit(tab)

    def move(self):
        """Restart on another port, which may have been used before."""
        self.edit_while_stopped()
        self.ports.append(self.served.port)
        self.served = self.serve(self.path, port=self.random.choice([0, *self.ports[:-1]]))
        carried(self.tab)
        tabs, fresh = list(self.undos), self.context.new_page()
        for tab in tabs:
            self.close(tab)
        self.visit(fresh)


@pytest.mark.parametrize(("seed", "rounds", "jobs"), [(1, 1, 2), slow(2, 2, len(JOBS))])
def test_every_edit_is_kept_or_given_up_knowingly(page, serve, game_file, seed, rounds, jobs):
    session = Session(seed, page, serve, game_file)
    session.play(rounds, jobs)
    session.come_back()
    session.save()
    assert {row: each.defense for row, each in tiltyard.load(game_file).armor.items()} == session.shown
