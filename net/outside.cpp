#include "net/outside.hpp"

#include "actors/sandbox/library_executor.hpp"
#include "actors/sandbox/sandbox_executor.hpp"
#include "net/clients/call_executor.hpp"
#include "net/mcp/mcp_executor.hpp"

namespace reeve {
namespace {

mcp::hidden_paths hidden_from_mcp(const sandbox_options& options) {
  auto hidden = options.hidden;
  hidden.push_back(options.folder);
  return hidden;
}

class outside_executor final : public executor {
public:
  outside_executor(launcher& launches, sandbox_options options, spool_options replies)
      : client_(http_client::make(options.allowed, spool::make(std::move(replies)))),
        web_(make_call_executor(*client_)),
        mcp_(make_mcp_executor(launches, *client_, hidden_from_mcp(options))),
        library_(make_library_executor(options.folder)),
        sandbox_(make_sandbox_executor(launches, std::move(options))) {}

  void execute(std::string group, permit allowed, call_listener listener) override {
    const auto& request = allowed.request();
    auto& chosen = std::holds_alternative<mcp_request>(request)       ? *mcp_
                   : std::holds_alternative<sandbox_request>(request) ? *sandbox_
                   : std::holds_alternative<library_request>(request) ? *library_
                                                                      : *web_;
    chosen.execute(std::move(group), std::move(allowed), std::move(listener));
  }

  void abort(std::string group) override {
    for (auto* one : {mcp_.get(), sandbox_.get(), library_.get(), web_.get()})
      one->abort(group);
  }

  void discard(const std::string& directory) override { sandbox_->discard(directory); }

private:
  std::unique_ptr<http_client> client_;
  std::unique_ptr<executor> web_;
  std::unique_ptr<executor> mcp_;
  std::unique_ptr<executor> library_;
  std::unique_ptr<executor> sandbox_;
};

} // namespace

std::unique_ptr<executor> make_outside_executor(launcher& launches, sandbox_options options,
                                                spool_options replies) {
  return std::make_unique<outside_executor>(launches, std::move(options), std::move(replies));
}

} // namespace reeve
