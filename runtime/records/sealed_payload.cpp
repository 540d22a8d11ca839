#include "runtime/records/sealed_payload.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/model/credential.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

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

std::optional<payload_record> seal_payload(row_source& rows, const payload_record& came,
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
  // The bytes may hold more than the value does, such as a file, or a key that is given twice.
  const auto has_secret = [&secrets](std::string_view bytes) { return secrets.finds(bytes); };
  if (!hides && (secrets.empty() || !came.body.bytes.with_text(rows, has_secret)) &&
      !secrets.finds_in(value) && !secrets.finds(came.headers) && !secrets.finds_in(query))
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
  return payload_record{.body = {"application/json", {}, masked(copy_of(value))},
                        .headers = masked(stored_json(came.headers)),
                        .query = came.query.empty() ? "" : masked(query),
                        .sealed = sealer.seal(encode(whole))};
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
  return decode<true_payload>(open_sealed(stored.sealed.read(rows), sealer));
}

} // namespace reeve
