#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/model/automation.hpp"

/// The token in a page. It is sealed, so any node can check it, and only its use is stored.
namespace reeve::pages {

inline constexpr std::size_t serial_bytes = 16;

struct page_token {
  automation_id automation{};
  std::string holder; ///< The member or visitor who was given it. Empty on a public form.
  std::string serial; ///< Random bytes.
  instant issued_at;
  std::string fields_digest; ///< Of the inputs that the page showed.

  static auto fields(auto& self) {
    return std::tie(self.automation, self.holder, self.serial, self.issued_at, self.fields_digest);
  }
};

std::string digest_of_fields(const std::vector<input_rule>& inputs);

std::string seal_token(const page_token& token, const vault& sealer);
/// None unless this server made it.
std::optional<page_token> open_token(std::string_view text, const vault& sealer);

/// A token ends before the record of its use does.
bool has_expired(const page_token& token, instant now);

/// The same for a page that is sent twice with the same values, and tells nothing about those.
std::string submission_id(const page_token& token, const json::value& values, const vault& sealer);

/// Who holds that cookie, on this automation's page alone.
std::string visitor_with(std::string_view cookie, automation_id automation);

} // namespace reeve::pages
