"""Questions being answered, each on its own thread, so that a long one holds up no other."""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.results import Progress
from tiltyard.web.answers import Answer
from tiltyard.web.shapes import Shape
from tiltyard.web.wording import plainly

MOST_JOBS = 64
MOST_ALIKE = 2  # at once: a duel cannot be stopped, so one that is no longer wanted must not block the next
SECONDS_UNWATCHED = 30  # after which a job is stopped or forgotten: its page has gone
SECONDS_TO_WAIT = 0.25


class Status(Shape):
    id: str
    state: Literal["working", "done", "failed", "stopped"]
    done: int = 0
    total: int = 0
    """0 if the job cannot tell. It may grow."""
    answer: Answer | None = None
    error: str | None = None


class Job:
    def __init__(self, work: Callable[[Progress], Answer], turn: threading.Semaphore) -> None:
        self.status = Status(id=secrets.token_hex(8), state="working")
        self.watched, self.is_stopped = time.monotonic(), False
        self.ended = threading.Event()
        threading.Thread(target=self._run, args=(work, turn), daemon=True).start()

    @property
    def is_abandoned(self) -> bool:
        return time.monotonic() - self.watched > SECONDS_UNWATCHED

    def _progress(self, done: int, total: int) -> None:
        self.status.done, self.status.total = done, total
        if self.is_stopped or self.is_abandoned:
            raise KeyboardInterrupt  # as Ctrl-C would, so that a tuning keeps its best so far

    def _run(self, work: Callable[[Progress], Answer], turn: threading.Semaphore) -> None:
        status = self.status
        try:
            while not turn.acquire(timeout=SECONDS_TO_WAIT):
                self._progress(0, 0)
            try:
                self._progress(0, 0)
                status.answer, status.state = work(self._progress), "done"
            finally:
                turn.release()
        except KeyboardInterrupt:
            status.state = "stopped"
        except TiltyardError as error:
            status.error, status.state = plainly(str(error)), "failed"
        except Exception:
            logging.getLogger("tiltyard").exception("A question failed.")
            status.error = "Tiltyard failed at this. The terminal that it runs in has the details."
            status.state = "failed"
        finally:
            self.ended.set()


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._kinds = defaultdict[str, threading.Semaphore](lambda: threading.Semaphore(MOST_ALIKE))
        self._lanes = defaultdict[str, threading.Semaphore](threading.Semaphore)
        self._lock = threading.Lock()

    def start(self, work: Callable[[Progress], Answer], kind: str, lane: str | None) -> Job:
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not job.is_abandoned}
            if sum(not job.ended.is_set() for job in self._jobs.values()) >= MOST_JOBS:
                raise LimitError(f"{MOST_JOBS} questions are waiting, which is the limit. Try again soon.")
            job = Job(work, self._lanes[lane] if lane else self._kinds[kind])
            self._jobs[job.status.id] = job
        return job

    def find(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def watch(self, job: Job) -> Status:
        """A job's status, once it ends or a moment has passed."""
        job.watched = time.monotonic()
        job.ended.wait(SECONDS_TO_WAIT)
        return job.status.model_copy()

    def stop_all(self) -> None:
        for job in list(self._jobs.values()):
            job.is_stopped = True
