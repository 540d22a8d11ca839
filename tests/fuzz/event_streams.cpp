#include "net/clients/event_stream.hpp"
#include "runtime/base/text.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

#include <fmt/core.h>

using namespace reeve;
using namespace reeve::fuzz;

namespace {

/// The events that were read, written as a stream again.
struct reading {
  std::string events;
  bool fits = true;

  bool operator==(const reading&) const = default;
};

std::string spell(const sse_event& event) {
  auto text = fmt::format("event: {}\nid: {}\n", event.type, event.id);
  if (event.retry)
    text += fmt::format("retry: {}\n", *event.retry / std::chrono::milliseconds{1});
  for (const auto line : split(event.data, '\n'))
    text += fmt::format("data: {}\n", line);
  return text + '\n';
}

reading read_in_pieces(std::string_view bytes, std::size_t piece, std::size_t limit) {
  event_stream stream{limit};
  reading read;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    const bool fits = stream.feed(bytes.substr(at, piece), [&](const sse_event& event) {
      require(event.data.size() <= limit, "no event is larger than the limit");
      read.events += spell(event);
    });
    require(read.fits || !fits, "a stream that was too large stays so");
    read.fits = fits;
  }
  return read;
}

} // namespace

int fuzz_event_streams(const std::uint8_t* data, std::size_t size) {
  auto input = as_text(data, size);
  const auto limit = static_cast<std::size_t>(number_or(take_line(input), limits::body_bytes));
  const auto whole = read_in_pieces(input, input.size(), limit);
  for (const std::size_t piece : {1, 2, 3, 7})
    require(read_in_pieces(input, piece, limit) == whole,
            "a stream gives the same events however it is split");
  require(read_in_pieces(whole.events, whole.events.size(), limits::body_bytes).events ==
              whole.events,
          "events are the same once written and read");
  return 0;
}
