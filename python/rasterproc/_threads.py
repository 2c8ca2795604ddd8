"""The threads on which the engine runs, and what becomes of them when the interpreter ends."""

import atexit
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from rasterproc import _native

Result = TypeVar("Result")
_Inbox: TypeAlias = "queue.SimpleQueue[Task[Any]]"

_change = threading.Condition()
_watches: set[_native.Watch] = set()
_has_ended = False
_idle: "queue.SimpleQueue[_Inbox]" = queue.SimpleQueue()


def _forget_threads() -> None:
    global _change, _watches, _idle
    _change, _watches, _idle = threading.Condition(), set(), queue.SimpleQueue()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_threads)


@atexit.register
def _stop_daemons() -> None:
    global _has_ended
    with _change:
        _has_ended = True
        for watch in _watches:
            watch.stop()
        _change.wait_for(lambda: not _watches)


def run_here(work: Callable[[], Result], watch: _native.Watch) -> Result:
    """Runs the work on this thread. At exit, a daemon thread's job is stopped and it blocks.

    A thread that came back from the engine after the interpreter had gone would abort the process.
    """
    if not threading.current_thread().daemon:
        return work()
    with _change:
        _change.wait_for(lambda: not _has_ended)
        _watches.add(watch)
    try:
        return work()
    finally:
        with _change:
            _watches.remove(watch)
            _change.notify_all()
            _change.wait_for(lambda: not _has_ended)


class Task(Generic[Result]):
    """Work for another thread. Waiting for a Future would add a tenth to a small job's time."""

    def __init__(self, work: Callable[[], Result], watch: _native.Watch) -> None:
        self._work, self._watch = work, watch
        self._error: Exception | None = None
        self._is_done = False
        self._running = threading.Lock()
        self._running.acquire()

    def run(self, then: Callable[[], object]) -> None:
        """`then` is called before anyone who waits is woken."""
        try:
            self._result = run_here(self._work, self._watch)
        except Exception as error:
            self._error = error
        del self._work  # it holds the caller's arrays
        then()
        self._is_done = True
        self._running.release()

    def wait(self, seconds: float = -1) -> bool:
        return self._is_done or self._running.acquire(timeout=seconds)

    def result(self) -> Result:
        if self._error is not None:
            raise self._error
        return self._result


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get().run(lambda: _idle.put(inbox))


def run_elsewhere(work: Callable[[], Result], watch: _native.Watch) -> Task[Result] | None:
    """Starts the work on a daemon thread, or returns None if the interpreter is exiting.

    A ThreadPoolExecutor would make an exit wait for the job.
    """
    if _has_ended:
        return None
    try:
        inbox = _idle.get_nowait()
    except queue.Empty:
        inbox = queue.SimpleQueue()
        try:
            threading.Thread(target=_serve, args=[inbox], name="rasterproc", daemon=True).start()
        except RuntimeError:
            return None
    task = Task(work, watch)
    inbox.put(task)
    return task
