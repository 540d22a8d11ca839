#include "runtime/expression/replacement.hpp"

namespace reeve {

void replace_in(json::value& whole, const replacement& change) {
  // What is found is a part of `whole`, which may be changed.
  if (const auto* found = find_first(change.place, value_scope{whole}))
    *const_cast<json::value*>(found) = copy_of(change.value); // NOLINT(*-const-cast)
}

} // namespace reeve
