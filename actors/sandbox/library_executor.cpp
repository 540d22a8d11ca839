#include "actors/sandbox/library_executor.hpp"

#include "actors/sandbox/file_copier.hpp"
#include "actors/sandbox/sandbox.hpp"
#include "actors/sandbox/shared_folder.hpp"

#include <fmt/core.h>

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

namespace reeve {
namespace {

call_failure failure_for(const folder_error& error) {
  return error.what == folder_error::kind::failed ? did_not_run(error.message)
                                                  : never_runs(error.message);
}

call_outcome read_from_library(const shared_folder& library, const std::string& path,
                               const file_copier& copier) {
  const auto file = library.open_file(path);
  if (!file)
    return failure_for(file.error());
  auto stored = copier.to_store(file->get());
  if (!stored)
    return did_not_run(
        fmt::format("cannot read {} in the Library: {}", path, stored.error().message));
  const auto size = stored->contents.size;
  return library_reply{path, size, *std::move(stored)};
}

call_outcome write_to_library(const shared_folder& library, const library_request& request,
                              const file_copier& copier, const call_listener& listener) {
  const auto* text = std::get_if<std::string>(&request.put.value());
  const auto* contents = std::get_if<file_contents>(&request.put.value());
  const std::uint64_t size = text != nullptr ? text->size() : contents->size;
  std::shared_ptr<void> room;
  try {
    room = listener.claim_library_room(size);
  } catch (const std::exception& lack) {
    return did_not_run(lack.what());
  }
  bool is_filled = false;
  const auto written = library.write(request.path, [&](int file) -> std::optional<fault> {
    if (auto failure = contents != nullptr ? copier.to_disk(*contents, file) : std::nullopt)
      return failure;
    if (text != nullptr && !write_all(file, *text))
      return fault{last_error()};
    is_filled = true;
    return std::nullopt;
  });
  if (written)
    return library_reply{request.path, size};
  // The disk may have failed after the rename.
  if (is_filled && written.error().what == folder_error::kind::failed)
    return call_failure{call_failure::kind::lost, written.error().message, true};
  return failure_for(written.error());
}

class library_executor final : public executor {
public:
  explicit library_executor(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void execute(std::string group, permit allowed, call_listener listener) override {
    const std::scoped_lock lock{mutex_};
    copies_.remove_if([](const copy& one) { return one.has_finished.load(); });
    auto& started = copies_.emplace_back();
    started.group = std::move(group);
    started.thread =
        std::jthread{[this, &started, allowed = std::move(allowed),
                      listener = std::move(listener)](const std::stop_token& stop) mutable {
          const auto timeout = allowed.timeout();
          auto outcome =
              carry_out(std::get<library_request>(allowed.take_request()), timeout, listener, stop);
          std::exchange(listener, {}).done(std::move(outcome));
          started.has_finished = true;
        }};
  }

  void abort(std::string group) override {
    const std::scoped_lock lock{mutex_};
    for (auto& one : copies_)
      if (one.group == group)
        one.thread.request_stop();
  }

private:
  struct copy {
    std::string group;
    std::atomic<bool> has_finished = false;
    std::jthread thread;
  };

  [[nodiscard]] call_outcome carry_out(const library_request& request, duration timeout,
                                       const call_listener& listener,
                                       const std::stop_token& stop) const {
    const auto began = std::chrono::steady_clock::now();
    const auto interruption = [&]() -> std::optional<fault> {
      if (stop.stop_requested())
        return fault{"it was cancelled"};
      if (std::chrono::ceil<duration>(std::chrono::steady_clock::now() - began) > timeout)
        return fault{"it timed out after " + format_duration(timeout)};
      return std::nullopt;
    };
    const file_copier copier{listener.files, request.secrecy, interruption};
    const auto library = shared_folder::library(folder_, request.library);
    return request.put ? write_to_library(library, request, copier, listener)
                       : read_from_library(library, request.path, copier);
  }

  const std::filesystem::path folder_;
  std::mutex mutex_;
  std::list<copy> copies_;
};

} // namespace

std::unique_ptr<executor> make_library_executor(std::filesystem::path folder) {
  return std::make_unique<library_executor>(std::move(folder));
}

} // namespace reeve
