#include "runtime/records/sealed_payload.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/model/credential.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

#include <algorithm>
#include <array>

namespace reeve {
namespace {

/// The version follows this byte, with which no sealed value begins.
constexpr char version_mark = '\x03';
constexpr std::size_t marked_version_bytes = 9;

/// A URL's parameters are where senders put their keys, under any of the usual names.
bool hide_secret_parameters(json::value& query) {
  bool any = false;
  for (auto& parameter : query.as_object()) {
    if (looks_secret(parameter.key()) || parameter.key() == "key") {
      parameter.value() = hidden_credential;
      any = true;
    }
  }
  return any;
}

} // namespace

bool holds_any(row_source& rows, const payload_record& came, const json::value& value,
               const masker& secrets) {
  // The bytes may hold more than the value does, such as a file, or a key that is given twice.
  const auto has_secret = [&secrets](std::string_view bytes) { return secrets.finds(bytes); };
  return !secrets.empty() && (came.body.bytes.with_text(rows, has_secret) ||
                              secrets.finds_in(value) || secrets.finds(came.headers) ||
                              (!came.query.empty() && secrets.finds_in(stored_json(came.query))));
}

std::optional<masked_payload> seal_payload(row_source& rows, const payload_record& came,
                                           const json::value& value, std::uint32_t version,
                                           masker secrets, const vault& sealer) {
  if (!came.sealed.empty())
    return std::nullopt;
  auto query = came.query.empty() ? json::value{} : stored_json(came.query);
  std::vector<std::string> found;
  bool hides = find_credentials(value, found);
  hides |= find_credentials(json::value(came.headers), found);
  hides |= find_credentials(query, found);
  hides |= query.is_object() && hide_secret_parameters(query);
  if (!hides && !holds_any(rows, came, value, secrets))
    return std::nullopt;

  for (const auto& credential : found)
    secrets.add(credential);
  const auto masked = [&secrets](json::value part) {
    hide_credentials(part, secrets);
    return to_json(part);
  };
  // What is sealed must not name a blob, which would hold the secret in the clear.
  true_payload whole{version, came};
  if (came.body.bytes.has_blobs())
    whole.record.body.bytes = came.body.bytes.read(rows);
  auto sealed = sealer.seal(encode(whole));
  auto shown = std::make_shared<json::value>(copy_of(value));
  hide_credentials(*shown, secrets);
  return masked_payload{{.body = {"application/json", {}, to_json(*shown)},
                         .headers = masked(stored_json(came.headers)),
                         .query = came.query.empty() ? "" : masked(query),
                         .sealed = std::move(sealed),
                         .files = came.files},
                        shown};
}

large_text with_version(const large_text& sealed, std::uint32_t version) {
  std::string mark{version_mark};
  append_number(mark, std::uint64_t{version});
  return large_text::join(std::array{large_text{std::move(mark)}, sealed});
}

std::string_view without_version(std::string_view sealed) {
  return sealed.starts_with(version_mark)
             ? sealed.substr(std::min(marked_version_bytes, sealed.size()))
             : sealed;
}

json::value parse_stored(row_source& rows, const stored_body& body) {
  auto value = decode_body(
      {body.content_type, body.content_encoding, body.bytes.read(rows), body.always_lists});
  if (!value)
    throw unreadable_row{"a stored payload cannot be read: " + value.error().message};
  return *std::move(value);
}

std::shared_ptr<const json::value> decode_stored(row_source& rows, const stored_body& body) {
  return std::make_shared<json::value>(parse_stored(rows, body));
}

true_payload open_payload(row_source& rows, const payload_record& stored, const vault& sealer) {
  const auto sealed = stored.sealed.read(rows);
  auto opened = decode<true_payload>(open_sealed(without_version(sealed), sealer));
  if (sealed.starts_with(version_mark))
    opened.version = static_cast<std::uint32_t>(number_at(sealed, 1));
  return opened;
}

} // namespace reeve
