"""Questions being answered, each on its own thread, so that a long one holds up no other."""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.progress import Progress
from tiltyard.web.answers import Answer
from tiltyard.web.shapes import Shape
from tiltyard.web.terms import say

Work = Callable[[Progress], Answer]

MOST_JOBS = 64
MOST_ALIKE = 2  # at once: a duel cannot be stopped, so one that is no longer wanted must not block the next
SECONDS_UNWATCHED = 30  # after which a job is stopped or forgotten: its page has gone
SECONDS_TO_WAIT = 0.25
SECONDS_YOUNG = 2  # a job at work for longer than this gives way to those that may yet be quick


class Status(Shape):
    id: str
    state: Literal["working", "done", "failed", "stopped"]
    done: int = 0
    total: int = 0
    """0 if the job cannot tell. It may grow."""
    answer: Answer | None = None
    error: str | None = None


class Job:
    def __init__(self, others: Callable[[], list["Job"]]) -> None:
        self.status = Status(id=secrets.token_hex(8), state="working")
        self.watched, self.is_stopped = time.monotonic(), False
        self.ended = threading.Event()
        self._others, self._young_until = others, 0.0

    @property
    def is_abandoned(self) -> bool:
        return time.monotonic() - self.watched > SECONDS_UNWATCHED

    @property
    def youth(self) -> float:
        """The seconds for which older jobs will still give way to it."""
        return max(0, self._young_until - time.monotonic())

    def run(self, work: Work, turn: threading.Semaphore) -> None:
        status = self.status
        try:
            while not turn.acquire(timeout=SECONDS_TO_WAIT):
                self._check_wanted()
            try:
                self._check_wanted()
                self._young_until = time.monotonic() + SECONDS_YOUNG
                status.answer, status.state = work(self._progress), "done"
            finally:
                turn.release()
        except KeyboardInterrupt:
            status.state = "stopped"
        except TiltyardError as error:
            status.error, status.state = say(str(error)), "failed"
        except Exception:
            logging.getLogger("tiltyard").exception("A question failed.")
            status.error = "Tiltyard failed at this. The terminal that it runs in has the details."
            status.state = "failed"
        finally:
            self.ended.set()

    def _check_wanted(self) -> None:
        if self.is_stopped or self.is_abandoned:
            raise KeyboardInterrupt  # as Ctrl-C would, so that a tuning keeps its best so far

    def _progress(self, done: int, total: int) -> None:
        self.status.done, self.status.total = done, total
        self._check_wanted()
        if not self.youth:
            for other in self._others():
                if other.youth:
                    other.ended.wait(other.youth)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._kinds = defaultdict[str, threading.Semaphore](lambda: threading.Semaphore(MOST_ALIKE))
        self._lanes = defaultdict[str, threading.Semaphore](threading.Semaphore)
        self._lock = threading.Lock()

    def start(self, work: Work, kind: str, lane: str | None) -> Job:
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not job.is_abandoned}
            if len(self._working()) >= MOST_JOBS:
                raise LimitError(f"{MOST_JOBS} questions are waiting, which is the limit. Try again soon.")
            job, turn = Job(self._working), self._lanes[lane] if lane else self._kinds[kind]
            self._jobs[job.status.id] = job
        threading.Thread(target=job.run, args=(work, turn), daemon=True).start()
        return job

    def find(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def watch(self, job: Job) -> Status:
        """A job's status, once it ends or a moment has passed."""
        job.watched = time.monotonic()
        job.ended.wait(SECONDS_TO_WAIT)
        return job.status.model_copy()

    def stop_all(self) -> None:
        for job in self._working():
            job.is_stopped = True

    def _working(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.ended.is_set()]
