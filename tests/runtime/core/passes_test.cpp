#include "runtime/base/digest.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/workspace/passes.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace std::chrono_literals;
using std::chrono::days;

namespace {

constexpr instant start{days{20'000}};

pass new_session() {
  return renewed({pass_kind::session, {workspace_id{7}, 1, "print"}, "serial", start}, start);
}

bool opens(const pass& given, instant now) {
  const vault sealer{std::string(32, 'k')};
  return open_pass(seal_pass(given, sealer), pass_kind::session, sealer, now).has_value();
}

} // namespace

TEST_CASE("a session ends seven days after its last renewal") {
  const auto session = new_session();
  CHECK(opens(session, start + days{7} - 1us));
  CHECK_FALSE(opens(session, start + days{7}));
  CHECK(opens(renewed(session, start + days{6}), start + days{12}));
}

TEST_CASE("no renewal takes a session past 30 days") {
  const auto session = renewed(new_session(), start + days{29});
  CHECK(opens(session, start + days{30} - 1us));
  CHECK_FALSE(opens(session, start + days{30}));
}

TEST_CASE("nothing else that the vault seals is a pass") {
  const vault sealer{std::string(32, 'k')};
  const auto text = to_base32(sealer.seal(encode(new_session())));
  CHECK_FALSE(open_pass(text, pass_kind::session, sealer, start));
}
