"""The threads on which the engine runs, and what becomes of them when the interpreter ends."""

import atexit
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeAlias

from rasterproc import _native

Work: TypeAlias = Callable[[], str]
_Inbox: TypeAlias = "queue.SimpleQueue[tuple[Work, _native.Watch, Future[str]]]"

_change = threading.Condition()
_watches: set[_native.Watch] = set()
_has_ended = False
_idle: "queue.SimpleQueue[_Inbox]" = queue.SimpleQueue()


def _forget_threads() -> None:
    global _change, _watches, _idle
    _change, _watches, _idle = threading.Condition(), set(), queue.SimpleQueue()


os.register_at_fork(after_in_child=_forget_threads)


@atexit.register
def _stop_daemons() -> None:
    global _has_ended
    with _change:
        _has_ended = True
        for watch in _watches:
            watch.stop()
        _change.wait_for(lambda: not _watches)


def run_here(work: Work, watch: _native.Watch) -> str:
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


def _serve(inbox: _Inbox) -> None:
    while True:
        work, watch, future = inbox.get()
        try:
            future.set_result(run_here(work, watch))
        except Exception as error:
            future.set_exception(error)
        del work, future  # they hold the caller's arrays
        _idle.put(inbox)


def run_elsewhere(work: Work, watch: _native.Watch) -> Future[str] | None:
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
    future: Future[str] = Future()
    inbox.put((work, watch, future))
    return future
