#pragma once

#include "tools/reeve/cli/locate.hpp"
#include "tools/reeve/cli/terminal.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace reeve::cli {

struct reply {
  long status = 0;
  json::value body;
  std::string etag; ///< Empty if the server sent none.
};

/// `/v1/COLLECTION/NAME`, with the name escaped.
std::string resource_path(std::string_view collection, std::string_view name);
/// Adds `name=value` to the query of `path`, unless the value is empty.
std::string with_query(const std::string& path, std::string_view name, std::string_view value);

/// Talks to the API. It looks for the server at the first request, so a command that makes none
/// needs none. Any status from 300 up is a failure.
class client {
public:
  explicit client(global_options options);

  /// `precondition` is a whole header line, such as `If-Match: "7"`, or empty.
  attempt<reply> send(const char* method, const std::string& path, const json::value* body,
                      const std::string& precondition = {});
  attempt<json::value> get(const std::string& path);
  attempt<json::value> post(const std::string& path, const json::value& body = json::object{});
  /// Reads pages until there are `limit` items, or all of them for 0. Gives `{items, next_cursor}`.
  attempt<json::value> list(const std::string& path, std::size_t limit = 0);

  /// For a file's bytes.
  attempt<json::value> upload(const std::string& path, std::string bytes);
  /// Sends a local file as it reads it, and gives the file's value.
  attempt<json::value> upload_file(const std::filesystem::path& file);
  attempt<std::string> download(const std::string& path);
  /// Hands the bytes over as they come, and passes on what `receive` throws.
  std::optional<failure> download(const std::string& path,
                                  const std::function<void(std::string_view)>& receive);

  /// Hands over the bytes of an event stream as they come, until the server closes it.
  std::optional<failure> stream(const std::string& path, const std::string& last_event_id,
                                const std::function<void(std::string_view)>& receive);

  /// If set, it is asked at least once a second, and true makes the request fail.
  std::function<bool()> gives_up;

private:
  struct transfer;

  std::optional<failure> execute(transfer& call);
  attempt<reply> perform_for_json(transfer& call);
  void configure(transfer& call, const server_address& server);

  global_options options_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

} // namespace reeve::cli
