#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"
#include "runtime/base/time.hpp"
#include "runtime/model/file.hpp"
#include "runtime/model/spooled_bytes.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace reeve {

/// A file that is sent as a part of a body.
struct file_in_body {
  std::size_t offset = 0; ///< It comes before that byte of the rest.
  json::value value;
  file_contents contents; ///< From `attach_files`.
};

/// Which successful replies past `limits::body_bytes` become files. The others fail.
enum class large_replies : std::uint8_t { none, binary, all };

struct http_request {
  std::string method;
  std::string url;
  header_list headers;
  std::string body;
  /// The operator saved this origin, so its host may be a private one.
  bool trusted_host = false;
  std::vector<file_in_body> files; ///< In order.
  large_replies as_file = large_replies::none;
  file_secrecy secrecy;
};

struct http_response {
  int status = 0;
  header_list headers;
  std::string body;                  ///< Inflated, but otherwise as it came.
  std::string url;                   ///< Of the request.
  spooled_ptr spooled;               ///< If set, it takes the place of `body`. See `unspooled`.
  std::optional<file_contents> file; ///< Takes the place of a body that is too large for memory.
  blob_pin pin;                      ///< Of that file.
};

// Models.

enum class model_api : std::uint8_t { openai_chat, openai_responses, anthropic };

struct tool_call {
  std::string id;        ///< Never empty, and unique in its conversation.
  std::string name;      ///< As it was offered, if the model got that right.
  std::string arguments; ///< As the model wrote them, so perhaps not JSON.

  static auto fields(auto& self) { return std::tie(self.id, self.name, self.arguments); }
};

/// A file that a message shows to the model.
struct attached_file {
  enum class kind : std::uint8_t { text, image, pdf };

  stored_file file;
  kind what = kind::text;
  std::string media_type;   ///< Of an image or a PDF: as its bytes say, whatever its label does.
  std::uint64_t tokens = 0; ///< About how much of the window it takes.
  std::string content;      ///< The text, or else base64. Not stored: only a request has it.

  static auto fields(auto& self) {
    return std::tie(self.file, self.what, self.media_type, self.tokens);
  }
};

struct chat_message {
  std::string role; ///< `system`, `user`, `assistant` or `tool`.
  std::string text;
  std::vector<tool_call> calls; ///< Of an assistant's turn.
  /// An assistant's message in its API's own JSON, with whatever must go back untouched. If it is
  /// empty, the message is sent as `text` and `calls`.
  std::string verbatim;
  std::string call_id; ///< Of a tool's result. All results of a turn follow it, in order.
  bool is_error = false;
  /// Not stored. Earlier messages were dropped after this turn was made.
  bool prefix_changed = false;
  std::vector<attached_file> files; ///< Of a user's message. They come before its text.

  static auto fields(auto& self) {
    return std::tie(self.role, self.text, self.calls, self.verbatim, self.call_id, self.is_error,
                    self.files);
  }
};

struct tool_offer {
  std::string name; ///< Legal in every API.
  std::string description;
  std::string schema; ///< JSON, as its author wrote it.

  static auto fields(auto& self) { return std::tie(self.name, self.description, self.schema); }
};

struct model_request {
  model_api api = model_api::openai_chat;
  std::string base_url;
  std::string model;
  std::string api_key;
  /// The operator saved `base_url`, so its host may be a private one.
  bool trusted_host = false;
  std::vector<chat_message> messages;
  std::vector<tool_offer> tools;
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
  enum class ending {
    complete,
    out_of_tokens,
    refused,
    paused,      ///< Send the conversation again with this turn added, and it goes on.
    window_full, ///< The turn is useless; a shorter conversation may work.
    discarded,   ///< The provider withdrew this turn; asking again may work.
  };

  std::string text;
  std::string reasoning;
  ending end = ending::complete;
  std::optional<token_usage> usage; ///< None if the provider did not say.
  std::vector<tool_call> calls;     ///< Empty unless the ending is `complete`.
  std::string verbatim;             ///< For `chat_message`.
};

// MCP servers.

/// Equal endpoints share one process or session. A changed one replaces that of the same `name`.
struct mcp_endpoint {
  std::string name;                 ///< Tells connectors apart, across workspaces too.
  std::vector<std::string> command; ///< For stdio; otherwise `url` holds.
  header_list environment;
  std::string url;
  header_list headers;
  bool trusted_host = false;
  bool unconfined = false; ///< As in `connector_definition`.

  bool operator==(const mcp_endpoint&) const = default;
};

struct mcp_request {
  mcp_endpoint endpoint;
  std::string tool; ///< Empty to list the tools.
  json::object arguments;
};

struct mcp_reply {
  /// Of a call: structured content, else the text. Of a listing: every tool's definition, in a
  /// list.
  json::value value;
  bool is_structured = false;
  bool is_error = false; ///< The tool, or the server, refused the call; `value` says why.
  std::string warning;   ///< Such as that a listing was cut short.
  spooled_ptr spooled;   ///< If set, it takes the place of `value`, as JSON. See `unspooled`.
  /// The result had binary content. `value` is then `{value, files}`, where each of `files` has
  /// `filename`, `content_type`, and `data` in base64.
  bool has_files = false;
};

// The sandbox.

enum class library_access : std::uint8_t { none, read_only, read_write };

/// What is cloned into a working directory before its first command.
struct repository {
  std::string url;
  std::string ref;   ///< Empty for the default branch.
  std::string token; ///< No command of a user or a model may be able to read it.
  bool trusted_host = false;
  /// Who commits are credited to; both empty for nobody.
  std::string credited_name;
  std::string credited_email;
};

struct placed_file {
  std::string path;
  file_contents contents;
};

struct collected_file {
  std::string path;
  written_contents written;
};

struct sandbox_request {
  std::string directory; ///< Names the working directory, which outlives commands and restarts.
  std::string library;   ///< Names the workspace's Library. Both are safe as file names.
  library_access library_mode = library_access::none;
  std::vector<std::string> network;     ///< `host`, `host:port`, `*.host` or `*`.
  std::vector<std::string> closed_urls; ///< Their hosts stay out of reach, whatever `network` says.
  std::optional<repository> repo;
  std::string command; ///< A script for `sh`.
  header_list environment;
  std::string input;
  /// If not empty, nothing is run: the clone's commits are pushed to this branch, never by force.
  /// The result's `output` is then the name of the branch that was cloned.
  std::string push_to;
  std::optional<file_contents> input_file; ///< Takes the place of `input`.
  std::vector<placed_file> files;          ///< Go into the working directory before the command.
  std::optional<std::vector<std::string>>
      collect; ///< Come back from there, if the command succeeds.
  bool output_may_be_file = false;
  file_secrecy secrecy;
};

struct command_result {
  int exit_code = 0;
  std::string output; ///< In both, bytes that are not UTF-8 are escaped.
  std::string errors;
  std::string stopped_by; ///< Which limit ended the command, in words; empty if none did.
  duration worked{};      ///< Cloning counts, and waiting for a free sandbox does not.
  std::optional<written_contents> output_file;      ///< Takes the place of `output`.
  std::optional<std::vector<collected_file>> files; ///< None unless they were collected.
  std::string unkept; ///< Why a file could not be brought back; empty if all were.
};

/// Reads or replaces one file of a workspace's Library.
struct library_request {
  std::string library; ///< As in `sandbox_request`.
  std::string path;
  std::optional<std::variant<std::string, file_contents>> put; ///< None to read.
  file_secrecy secrecy;
};

struct library_reply {
  std::string path;
  std::uint64_t size = 0;
  std::optional<written_contents> read; ///< None after a write.
};

/// A call that gave no reply that a step can use.
struct call_failure {
  enum class kind {
    forbidden,     ///< Not sent, and never will be: a blocked address or a bad URL.
    not_sent,      ///< Not sent, for a reason that may be temporary.
    lost,          ///< May have arrived: the connection broke.
    timed_out,     ///< May have arrived.
    aborted,       ///< May have arrived: we cut it off.
    unusable,      ///< Arrived, but the reply is too large, or makes no sense.
    provider_auth, ///< This and the rest: the model's provider refused, at no charge.
    provider_limit,
    provider_error,
    context_overflow,
  };

  kind what = kind::lost;
  std::string message;
  bool passing = false; ///< Another attempt may work.
  std::optional<duration> retry_after;
  /// Of a model's call that broke off: what it has used, erring upward.
  std::optional<token_usage> used;
};

using call =
    std::variant<http_request, model_request, mcp_request, sandbox_request, library_request>;
using call_outcome = std::variant<http_response, model_reply, mcp_reply, command_result,
                                  call_failure, library_reply>;

} // namespace reeve
