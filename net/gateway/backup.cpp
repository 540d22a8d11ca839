#include "actors/sandbox/packing.hpp"
#include "net/gateway/handlers.hpp"
#include "runtime/backup/blob_entries.hpp"
#include "runtime/kernel/operations.hpp"
#include "runtime/rows/store_version.hpp"

#include <spdlog/spdlog.h>

#include <future>

namespace reeve::api {
namespace {

using namespace std::chrono_literals;

/// The store keeps old rows for as long as a backup lasts, so a stalled one must end.
constexpr duration longest_stall = 60s;

struct broken_off : std::exception {};

/// Lets the next block be prepared while the previous one is sent, and buffers no more than that.
class paced_stream {
public:
  explicit paced_stream(exchange_ptr exchange) : exchange_(std::move(exchange)) {
    exchange_->open_stream("application/octet-stream");
    exchange_->hold(duration::max(), [stopping = stopping_](bool /*early*/) { *stopping = true; });
  }

  void send(std::string bytes) {
    wait_for_last();
    const auto written = std::make_shared<std::promise<void>>();
    last_ = written->get_future();
    exchange_->write(std::move(bytes), [written] { written->set_value(); });
  }

private:
  void wait_for_last() {
    constexpr duration glance = 100ms;
    for (duration waited{}; last_.valid(); waited += glance) {
      if (*stopping_ || waited > longest_stall)
        throw broken_off{};
      try {
        if (last_.wait_for(glance) == std::future_status::ready)
          last_.get();
      } catch (const std::future_error&) {
        throw broken_off{};
      }
    }
  }

  exchange_ptr exchange_;
  std::shared_ptr<std::atomic<bool>> stopping_ = std::make_shared<std::atomic<bool>>(false);
  std::future<void> last_;
};

/// Rows go first, so that the files are no older than the runs that made them.
void write_archive(const api_call& call, archive::writer& out) {
  auto& core = call.core();
  out.add(archive::head{store_version, core.node().sealer().key_name(), core.now(), REEVE_VERSION});
  const auto add = [&](const archive::entry& next) { out.add(next); };
  core.admin().dump(
      [&](std::string_view key, std::string_view value, instant expires_at) {
        out.add(archive::stored_row{std::string{key}, std::string{value}, expires_at});
      },
      archive::blob_packer(add));
  pack_files(call.api->sandbox_folder, add);
  out.add(archive::end{});
}

void send_backup(api_call& call) {
  // A second backup would occupy the last worker for large bodies.
  static std::mutex one_at_a_time;
  std::unique_lock lock{one_at_a_time, std::try_to_lock};
  if (!lock)
    refuse(409, "This node is already sending a backup. Try again when that has ended.");
  paced_stream stream{call.exchange};
  archive::writer out{[&](std::string bytes) { stream.send(std::move(bytes)); }};
  try {
    write_archive(call, out);
  } catch (const broken_off&) {
    spdlog::warn("a backup was broken off: its reader left or stalled, or the server is stopping");
    refuse(503, "The backup was broken off.");
  }
  lock.unlock();
  call.exchange->close_stream();
}

} // namespace

void get_backup(api_call& call) {
  call.later(send_backup, call.api->backups);
}

} // namespace reeve::api
