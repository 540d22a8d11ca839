#include "net/clients/call_executor.hpp"

#include "net/models/model_call.hpp"

namespace reeve {
namespace {

http_listener as_response(call_listener listener) {
  auto done = [done = std::move(listener.done)](result<http_response, call_failure> response) {
    if (response)
      done(*std::move(response));
    else
      done(response.error());
  };
  return {.done = std::move(done), .files = std::move(listener.files)};
}

/// A model's reply is put together in memory, where it is small unless its provider ignores the cap
/// on tokens. So when memory runs short, long streams are cut off.
http_listener within_memory(http_listener reader, std::shared_ptr<spool> replies) {
  constexpr std::size_t bytes_between_checks = std::size_t{256} * 1024;
  const auto is_cut = std::make_shared<bool>(false);
  auto done = [is_cut, done = std::move(reader.done)](result<http_response, call_failure> outcome) {
    if (*is_cut)
      outcome = call_failure{call_failure::kind::lost,
                             "the model's reply was cut off, since the server is near its "
                             "`--memory-limit`",
                             true};
    done(with_body(std::move(outcome)));
  };
  auto streamed = [is_cut, replies = std::move(replies), feed = std::move(reader.streamed),
                   unchecked = std::size_t{0}](const http_response& head,
                                               std::string_view bytes) mutable {
    unchecked += bytes.size();
    if (replies && unchecked >= bytes_between_checks) {
      unchecked = 0;
      *is_cut = replies->is_memory_short();
    }
    return !*is_cut && feed(head, bytes);
  };
  return {std::move(done), std::move(streamed)};
}

class call_executor final : public executor {
public:
  explicit call_executor(http_client& client) : client_(client) {}

  void execute(std::string group, permit allowed, call_listener listener) override {
    auto wanted = allowed.take_request();
    if (const auto* model = std::get_if<model_request>(&wanted))
      client_.send(
          std::move(group), models::write_request(*model), allowed.timeout(),
          within_memory(models::read_reply(*model, std::move(listener)), client_.replies()));
    else if (auto* request = std::get_if<http_request>(&wanted))
      client_.send(std::move(group), std::move(*request), allowed.timeout(),
                   as_response(std::move(listener)));
    else
      listener.done(call_failure{call_failure::kind::forbidden,
                                 "this is neither an HTTP call nor a model's", false,
                                 std::nullopt});
  }

  void abort(std::string group) override { client_.abort(std::move(group)); }

private:
  http_client& client_;
};

} // namespace

std::unique_ptr<executor> make_call_executor(http_client& client) {
  return std::make_unique<call_executor>(client);
}

} // namespace reeve
