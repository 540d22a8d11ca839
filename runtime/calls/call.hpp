#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"
#include "runtime/base/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace reeve {

struct http_request {
  std::string method;
  std::string url;
  header_list headers;
  std::string body;
};

struct http_response {
  int status = 0;
  header_list headers;
  std::string body; ///< Inflated, but otherwise as it came.
  std::string url;  ///< Where the last redirect led.
};

struct chat_message {
  std::string role; ///< `system`, `user` or `assistant`.
  std::string text;

  static auto fields(auto& self) { return std::tie(self.role, self.text); }
};

struct model_request {
  std::string base_url;
  std::string model;
  std::string api_key;
  /// The operator saved `base_url`, so its host may be a private one.
  bool trusted_host = false;
  std::vector<chat_message> messages;
  std::uint32_t max_output_tokens = 0;
  std::optional<json::value> output_schema;
};

/// The four counts do not overlap.
struct token_usage {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cached_input = 0;
  std::int64_t cache_write = 0;
};

struct model_reply {
  enum class ending { complete, out_of_tokens, refused };

  std::string text;
  std::string reasoning;
  ending end = ending::complete;
  std::optional<token_usage> usage; ///< None if the provider did not say.
};

/// A call that gave no reply that a step can use.
struct call_failure {
  enum class kind {
    forbidden,     ///< Never left, and never will: the address guard, or a bad URL.
    not_sent,      ///< Never left, for a reason that may pass.
    lost,          ///< May have arrived: the connection broke.
    timed_out,     ///< May have arrived.
    aborted,       ///< May have arrived: we cut it off.
    unusable,      ///< Arrived, but the reply is too large or leads nowhere we may go.
    provider_auth, ///< This and the rest: the model's provider refused, at no charge.
    provider_limit,
    provider_error,
  };

  kind what = kind::lost;
  std::string message;
  bool passing = false; ///< Another attempt may work.
  std::optional<duration> retry_after;
};

using call = std::variant<http_request, model_request>;
using call_outcome = std::variant<http_response, model_reply, call_failure>;

} // namespace reeve
