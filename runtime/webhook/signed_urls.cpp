#include "runtime/webhook/signed_urls.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/form.hpp"
#include "runtime/formats/url.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace reeve {
namespace {

constexpr std::size_t most_signed_fields = 1000;

/// None if no signature could cover the body.
std::optional<std::string> signed_fields(std::string_view url, std::string_view content_type,
                                         std::string_view body) {
  for (const auto& [name, value] : query_parameters(url)) {
    if (name != "bodySHA256")
      continue;
    if (to_lower(value) != to_hex(sha256(body)))
      return std::nullopt;
    return std::string{};
  }
  if (!body.empty() && media_type::parse(content_type).name != "application/x-www-form-urlencoded")
    return std::nullopt;
  const auto fields = split_form(body, most_signed_fields);
  if (!fields)
    return std::nullopt;
  std::string text;
  for (const auto& [name, value] : std::set(fields->begin(), fields->end()))
    text.append(name).append(value);
  return text;
}

} // namespace

std::vector<std::string> signed_url_texts(std::string_view url, std::string_view content_type,
                                          std::string_view body) {
  const auto fields = signed_fields(url, content_type, body);
  if (!fields)
    return {};
  // Twilio signs some of its requests with the port spelled out, and others without any.
  const auto with_port = origin_of(url);
  const auto rest =
      std::string{url.substr(std::min(url.find('/', url.find("//") + 2), url.size()))} + *fields;
  return std::vector{with_port + rest, with_port.substr(0, with_port.rfind(':')) + rest};
}

} // namespace reeve
