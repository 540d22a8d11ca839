"""Gives the binary another date. libfaketime cannot: it deadlocks with jemalloc."""

import subprocess
import time

from .waiting import parse_time

SOURCE = """
#include <chrono>
#include <cstdlib>
#include <ctime>

auto std::chrono::system_clock::now() noexcept -> time_point {
  static const seconds shift{std::atoll(std::getenv("CLOCK_SHIFT"))};
  timespec real{};
  clock_gettime(CLOCK_REALTIME, &real);
  return time_point{seconds{real.tv_sec} + nanoseconds{real.tv_nsec} + shift};
}
"""


class Clock:
    def __init__(self, folder):
        self._library = folder / "clock.so"
        command = ["g++", "-shared", "-fPIC", "-o", self._library, "-x", "c++", "-"]
        subprocess.run(command, input=SOURCE, text=True, check=True)

    def set_to(self, moment):
        """Variables under which it is now that RFC 3339 time, and the clock runs on."""
        return {"LD_PRELOAD": self._library, "CLOCK_SHIFT": round(parse_time(moment) - time.time())}
