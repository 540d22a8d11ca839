#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/formats/body.hpp"
#include "runtime/model/automation.hpp"

#include <optional>
#include <string>
#include <variant>

namespace reeve {

/// The signature or the body is bad.
struct refused_delivery {
  bool bad_signature = false;
  response_code code = response_code::malformed;
  std::string reason;
};

/// The sender is only checking the URL. It gets this response, and nothing starts.
struct handshake {
  std::string reason;
  std::string body; ///< JSON.
  header_list headers;
  bool is_text = false; ///< The body is plain text after all.
};

/// What a form's or a chat's page adds to a delivery, whose id stands for its token and its values.
struct submission_facts {
  std::string serial; ///< Of the page's token.
  /// These two are as in `trigger_facts`.
  std::string visitor;
  std::string member;
};

struct accepted_delivery {
  json::value payload;
  std::string event;    ///< Such as `pull_request.opened`; empty if it has no name.
  json::object headers; ///< Without credentials, cookies or signatures.
  /// The id by which a repeated delivery is recognised, and where it was found, such as
  /// `X-Event-Id`.
  std::string id;
  std::string id_source;
  bool id_is_body_hash = false;
  /// Why `events` or `filter` does not select it; none if they do.
  std::optional<std::string> filtered;
  std::string query;       ///< As in `payload_record`.
  std::uint32_t depth = 0; ///< As in `trigger_facts`.
  std::optional<submission_facts> submission;
  std::string method; ///< Likewise.
};

struct request_line {
  std::string_view method = "POST";
  std::string_view url; ///< As the sender called it.
};

using inspected_delivery = std::variant<refused_delivery, handshake, accepted_delivery>;

/// What steps may see of a request's headers: no credentials, cookies or signatures.
json::object public_headers(const header_list& headers);

/// Everything about a delivery that needs no stored state: verifies, decodes, names and filters it.
/// `signing_secret` is the secret's text, or none if the automation has none. `query` is decoded.
inspected_delivery inspect_delivery(const webhook_stimulus& hook,
                                    const std::optional<std::string>& signing_secret,
                                    const header_list& headers, const raw_body& body, instant now,
                                    const header_list& query = {}, file_sink* files = nullptr,
                                    const request_line& line = {});

/// All but the payload, which may be large.
accepted_delivery without_payload(const accepted_delivery& accepted);

/// Applies one listener's `dedupe_by`, `events` and `filter` to a connector's event, which was
/// inspected with nothing but its `sender`. The result has no payload.
accepted_delivery for_listener(const accepted_delivery& event, std::string_view sender,
                               const webhook_stimulus& listener);

} // namespace reeve
