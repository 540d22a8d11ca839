#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/run.hpp"

/// A payload that holds a secret is stored masked, with a sealed copy of the original beside it.
namespace reeve {

/// Reads a body that was accepted before it was stored.
std::shared_ptr<const json::value> decode_stored(row_source& rows, const stored_body& body);
json::value parse_stored(row_source& rows, const stored_body& body);

/// What `payload_record::sealed` opens to.
struct true_payload {
  std::uint32_t version = 0; ///< Of the automation, when the payload came.
  payload_record record;

  static auto fields(auto& self) { return std::tie(self.version, self.record); }
};

struct masked_payload {
  payload_record stored;
  std::shared_ptr<const json::value> shown; ///< What the body of `stored` reads as.
};

/// What to store in place of `came`, whose body reads as `value`. None if it hides nothing.
std::optional<masked_payload> seal_payload(row_source& rows, const payload_record& came,
                                           const json::value& value, std::uint32_t version,
                                           masker secrets, const vault& sealer);
/// Whether any part of a payload holds one of the secrets.
bool holds_any(row_source& rows, const payload_record& came, const json::value& value,
               const masker& secrets);

/// Puts a version before `payload_record::sealed`, which then counts in place of the one within.
/// So automations of different versions can share one sealed blob.
large_text with_version(const large_text& sealed, std::uint32_t version);
std::string_view without_version(std::string_view sealed);

/// `stored.sealed` must not be empty.
true_payload open_payload(row_source& rows, const payload_record& stored, const vault& sealer);

} // namespace reeve
