"""What happened, in order, as a line of JSON for each event. checker.py lists the events."""

import json
import threading
import time


class Recorder:
    def __init__(self, path):
        self._file = path.open("w", buffering=1)
        self._lock = threading.Lock()

    def __call__(self, event, **fields):
        with self._lock:
            self._file.write(json.dumps({"event": event, "time": time.time(), **fields}) + "\n")


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
