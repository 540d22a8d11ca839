#include "net/clients/event_stream.hpp"

#include <catch2/catch.hpp>

using namespace reeve;

TEST_CASE("events are the same wherever their bytes are split") {
  const std::string_view bytes = "\xEF\xBB\xBF"
                                 "data: a\r\ndata:  b\r\n\r\n: comment\n\n"
                                 "event: named\rid: 7\rdata:c\r\r"
                                 "retry: 250\nunknown: x\n\n"
                                 "data: never ended\n";
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    event_stream stream;
    std::vector<std::string> seen;
    std::optional<duration> retry;
    for (std::size_t start = 0; start < bytes.size(); start += size)
      REQUIRE(stream.feed(bytes.substr(start, size), [&](const sse_event& event) {
        seen.push_back(event.type + '|' + event.id + '|' + event.data);
        retry = event.retry;
      }));
    CHECK(seen == std::vector<std::string>{"message||a\n b", "named|7|c", "message|7|"});
    CHECK(retry == std::chrono::milliseconds{250});
  }
}

TEST_CASE("one event is bounded, and a stream of them is not") {
  event_stream stream{20};
  int count = 0;
  const auto on_event = [&count](const sse_event&) { ++count; };
  for (int index = 0; index < 10; ++index)
    CHECK(stream.feed("data: 0123456789\n\n", on_event));
  CHECK(!stream.feed("data: 0123456789\ndata: 0123456789\n\n", on_event));
  CHECK(!stream.feed("\ndata: a\n\n", on_event));
  CHECK(count == 10);
}
