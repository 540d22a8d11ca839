#include "runtime/expression/replacement.hpp"

namespace reeve {

void replace_in(json::value& whole, const replacement& change, bool is_masked) {
  // What is found is a part of `whole`, which may be changed.
  if (const auto* found = find_first(change.place, value_scope{whole}))
    // NOLINTNEXTLINE(*-const-cast)
    *const_cast<json::value*>(found) =
        copy_of(is_masked && change.masked ? *change.masked : change.value);
}

} // namespace reeve
