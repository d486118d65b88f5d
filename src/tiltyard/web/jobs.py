"""Questions being answered, each on its own thread, so that a long one holds up no other."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from typing import Literal

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.progress import COMPILING, SECONDS_BETWEEN_CALLS, compiling, findings, reporting_to
from tiltyard.web.answers import Answer
from tiltyard.web.shapes import Shape
from tiltyard.web.terms import say

Work = Callable[[], Answer]

MOST_JOBS = 64
MOST_ALIKE = 2  # at work at once, to bound memory; a canceled job does not count
SECONDS_UNWATCHED = 30  # after which a job is stopped or forgotten: its page has gone
SECONDS_TO_WAIT = 0.25
SECONDS_YOUNG = 2  # older jobs pause for a job this new, so that quick answers stay quick


class Status(Shape):
    id: str
    state: Literal["working", "done", "failed", "stopped"]
    done: int = 0
    total: int = 0
    """0 if the job cannot tell. It may grow."""
    waiting_for: str | None = None
    """Why it cannot count yet, if there is more to say."""
    findings: tuple[str, ...] = ()
    """What is known so far."""
    answer: Answer | None = None
    error: str | None = None


class Job:
    def __init__(self, queue: str, others: Callable[[], list["Job"]]) -> None:
        self.status = Status(id=secrets.token_hex(8), state="working")
        self.queue, self.watched, self.is_stopped = queue, time.monotonic(), False
        self.ended = threading.Event()
        self._others, self._young_until, self._was_interrupted = others, 0.0, False

    @property
    def is_abandoned(self) -> bool:
        return time.monotonic() - self.watched > SECONDS_UNWATCHED

    @property
    def is_wanted(self) -> bool:
        return not (self.is_stopped or self.is_abandoned or self.ended.is_set())

    @property
    def is_young(self) -> bool:
        return self.is_wanted and time.monotonic() < self._young_until

    def run(self, work: Work, ahead: list["Job"], at_once: int) -> None:
        status = self.status
        try:
            while len(ahead := [job for job in ahead if job.is_wanted]) >= at_once:
                self._wait_for(ahead[-1])
            self._check_wanted()
            self._young_until = time.monotonic() + SECONDS_YOUNG
            with reporting_to(self._progress):
                status.answer, status.state = work(), "done"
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
        """Interrupt as Ctrl-C would, and only once, so that a tuning can still report its best so far."""
        if self.is_abandoned or (self.is_stopped and not self._was_interrupted):
            self._was_interrupted = True
            raise KeyboardInterrupt

    def _wait_for(self, other: "Job") -> None:
        other.ended.wait(SECONDS_BETWEEN_CALLS)
        self._check_wanted()

    def _progress(self, done: int, total: int) -> None:
        self.status.done, self.status.total, self.status.findings = done, total, findings()
        self._check_wanted()
        for other in [] if self.is_young else self._others():
            while other.is_young:
                self._wait_for(other)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, work: Work, kind: str, lane: str | None) -> Job:
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not job.is_abandoned}
            if sum(job.is_wanted for job in self._working()) >= MOST_JOBS:
                raise LimitError(f"{MOST_JOBS} questions are waiting, which is the limit. Try again soon.")
            job = Job(lane or kind, self._working)
            ahead = [each for each in self._working() if each.queue == job.queue]
            self._jobs[job.status.id] = job
        threading.Thread(target=job.run, args=(work, ahead, 1 if lane else MOST_ALIKE), daemon=True).start()
        return job

    def find(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def watch(self, job: Job) -> Status:
        """A job's status, once it ends or a moment has passed."""
        job.watched = time.monotonic()
        job.ended.wait(SECONDS_TO_WAIT)
        return job.status.model_copy(update={"waiting_for": COMPILING if compiling.is_set() else None})

    def stop_all(self) -> None:
        for job in self._working():
            job.is_stopped = True

    def _working(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.ended.is_set()]
