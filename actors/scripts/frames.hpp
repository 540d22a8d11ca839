#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

/// What the server and a worker send each other. Both are the same binary, so nothing is versioned.
namespace reeve::scripts {

enum class frame_kind : std::uint16_t {
  // From the server.
  text,   ///< An input's JSON, under `number`. It lasts one turn, unless `detail` is 1.
  forget, ///< The text `number`.
  job,
  start, ///< A turn, with the jobs that were sent.
  // From the worker.
  log,      ///< One line, of the result that follows.
  result,   ///< `detail` is its ending, and `number` its line.
  job_end,  ///< `detail` is a `turn_ending`.
  turn_end, ///< Jobs without an end were not begun. `number` is its footprint in kilobytes.
  stuck,    ///< The next task is out of time and cannot be interrupted, so the worker exits.
  starved,  ///< The next task is out of memory, which may leave the worker unsound, so it exits.
  refusal,  ///< Why the worker cannot run scripts.
};

struct frame_header {
  frame_kind kind{};
  std::uint16_t detail = 0;
  std::uint32_t number = 0;
  std::uint64_t size = 0; ///< Of the payload that follows.
};

void append_header(std::string& out, const frame_header& header);
void append_frame(std::string& out, frame_header header, std::string_view payload = {});

/// Cuts a stream into frames.
class frame_reader {
public:
  using handler = std::function<bool(const frame_header&, std::string payload)>;

  explicit frame_reader(std::size_t largest_payload) : largest_payload_(largest_payload) {}

  /// False if a frame is too large, or `take` gives false.
  [[nodiscard]] bool feed(std::string_view bytes, const handler& take);

private:
  std::size_t largest_payload_;
  frame_header header_;
  std::size_t header_bytes_ = 0;
  std::string payload_;
};

} // namespace reeve::scripts
