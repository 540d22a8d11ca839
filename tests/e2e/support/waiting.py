"""Waiting for conditions, moments and other threads."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

# Seconds after which a test gives up. Only a failing test waits this long.
PATIENCE = 30
DAY = 86_400


def eventually(check, timeout=PATIENCE, what=None):
    """Calls `check` until it gives a true value without a failed assertion, and returns that."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while True:
        try:
            value = check()
            if value:
                return value
            last = f"it last gave {value!r}"
        except AssertionError as failure:
            last = str(failure)
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what or 'a condition'}: {last}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)


def at_once(count, action):
    """Runs `action(index)` on `count` threads that start together. Results keep that order."""
    barrier = threading.Barrier(count)

    def run(index):
        barrier.wait(PATIENCE)
        return action(index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def parse_time(text):
    """Seconds since the epoch of an RFC 3339 time."""
    return datetime.fromisoformat(text).timestamp()


def sleep_until(moment):
    """Sleeps until an RFC 3339 time, or a number of seconds since the epoch, has passed."""
    # The API cuts its times to milliseconds.
    due = parse_time(moment) + 0.001 if isinstance(moment, str) else moment
    while (left := due - time.time()) > 0:
        time.sleep(left)


def keep_clear_of_midnight():
    """Waits out a UTC day's last minute, at whose end caps start anew and schedules fire."""
    now = time.time()
    midnight = (now // DAY + 1) * DAY
    if midnight - now < 60:
        sleep_until(midnight)
