#include "net/gateway/handlers.hpp"
#include "net/gateway/routes.hpp"
#include "runtime/api/outcomes.hpp"
#include "runtime/kernel/operations.hpp"

#include <fmt/core.h>

#include <array>

/// This node's figures, in Prometheus's text format.
namespace reeve::api {
namespace {

/// Every label value is a constant of Reeve's, so none needs escaping.
class exposition {
public:
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP reeve_{0} {1}\n# TYPE reeve_{0} {2}\n", name, help, type);
  }

  template <class Number>
  void add(Number value, std::string_view labels = {}, std::string_view ending = {}) {
    const auto braced = labels.empty() ? "" : fmt::format("{{{}}}", labels);
    text += fmt::format("reeve_{}{}{} {}\n", name_, ending, braced, value);
  }

  template <class Number>
  void single(std::string_view name, Number value, std::string_view help) {
    begin(name, name.ends_with("_total") ? "counter" : "gauge", help);
    add(value);
  }

  std::string text;

private:
  std::string_view name_;
};

double in_seconds(duration span) {
  return std::chrono::duration<double>{span}.count();
}

void add_node(exposition& out, operations& admin) {
  const auto node = admin.own_report();
  const bool is_stalled = admin.find_stall().has_value();
  out.begin("build_info", "gauge", "Names this node's version.");
  out.add(1, "version=\"" REEVE_VERSION "\"");
  out.single("ready", admin.is_ready() && !is_stalled ? 1 : 0, "Whether /readyz is 200.");
  out.single("stalled", is_stalled ? 1 : 0, "Whether the actors or the commits are stalled.");
  out.single("start_time_seconds", in_seconds(node.started_at.time_since_epoch()),
             "When the node started, in Unix time.");
  out.single("memory_bytes", node.memory_bytes, "Resident memory.");
  const auto blobs = admin.stored_blobs();
  out.single("blobs", blobs.count, "Large values in the whole store, as last counted.");
  out.single("blob_bytes", blobs.bytes, "The size of those values.");
  out.single("shards", node.shards, "Shards that this node owns, of 64.");
  out.single("actors", node.actors, "Actors in memory.");
  out.single("mailbox_messages", node.load.mailbox, "Messages that wait for their decision.");
  out.single("calls_in_flight", node.calls, "Calls to models, tools and services that are open.");
  out.single("messages_total", node.load.messages, "Messages decided.");
  out.single("failed_decisions_total", node.failed_decisions, "Decisions that threw.");
  out.single("forwarded_messages_total", node.forwarded, "Messages sent to other nodes.");
  out.single("calls_total", node.calls_started, "Calls started.");
  out.single("commits_total", node.commits, "Synced writes, each of many batches.");
  out.single("committed_batches_total", node.batches, "Batches written.");
  out.single("committed_bytes_total", node.committed_bytes, "Bytes written in batches.");
  out.single("commit_seconds_total", in_seconds(node.commit_time), "Time spent in synced writes.");
  out.single("shards_lost_total", node.shards_lost, "Shards that were lost, not handed over.");
}

void add_heavy_work(exposition& out, const node_context& node) {
  out.single("memory_limit_bytes", node.memory().limit, "What --memory-limit allows.");
  out.begin("heavy_work_waiting", "gauge", "Decisions and requests that wait for a heavy thread.");
  out.add(node.medium_load.waiting.load(), R"(tier="medium")");
  out.add(node.large_load.waiting.load(), R"(tier="large")");
  out.begin("heavy_work_running", "gauge", "Heavy threads that are at work.");
  out.add(node.medium_load.at_work.load(), R"(tier="medium")");
  out.add(node.large_load.at_work.load(), R"(tier="large")");
}

void add_disks(exposition& out, node_context& node) {
  const std::array disks{std::pair{R"(folder="store")", node.store_disk().measure()},
                         std::pair{R"(folder="files")", node.files_disk().measure()}};
  const auto add = [&](std::string_view name, std::string_view help, auto figure_of) {
    out.begin(name, "gauge", help);
    for (const auto& [label, space] : disks)
      if (space.total != 0)
        out.add(figure_of(space), label);
  };
  add("disk_free_bytes", "Free space on the folder's file system.",
      [](const disk_space& space) { return space.free; });
  add("disk_size_bytes", "The size of that file system.",
      [](const disk_space& space) { return space.total; });
  add("disk_floor_bytes", "The free space below which new work or uploads are refused.",
      [](const disk_space& space) { return free_space_kept(space.total, disk_use::new_work); });
  out.single("disk_full", node.store_disk().has_room_for(disk_use::new_work) ? 0 : 1,
             "Whether new work is refused for lack of space.");
}

void add_outcomes(exposition& out, const outcome_counts& counts) {
  out.begin("deliveries_total", "counter", "Entries in delivery logs, ticks and replays included.");
  for (const auto name : names<delivery_outcome>)
    out.add(counts.of(*named<delivery_outcome>(name)), fmt::format(R"(outcome="{}")", name));
  out.begin("runs_total", "counter", "Runs that have ended, without checks and threads' replies.");
  for (const auto status : {run_status::succeeded, run_status::failed, run_status::cancelled})
    out.add(counts.of(status), fmt::format(R"(status="{}")", name_of(status)));
}

void add_latencies(exposition& out, std::string_view labels, const request_series& series) {
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < series.by_latency.size(); ++bucket) {
    const auto bound = bucket < latency_bounds_ms.size()
                           ? fmt::format("{}", latency_bounds_ms.at(bucket) / 1000.0)
                           : "+Inf";
    count += series.by_latency.at(bucket);
    out.add(count, fmt::format(R"({},le="{}")", labels, bound), "_bucket");
  }
  out.add(in_seconds(series.total_time), labels, "_sum");
  out.add(count, labels, "_count");
}

void add_requests(exposition& out, const request_meter& meter) {
  const auto routes = all_routes();
  std::vector<std::pair<std::string, request_series>> used;
  for (std::size_t index = 0; index <= routes.size(); ++index) {
    const auto one = index < routes.size() ? routes[index] : route{"other", "other"};
    if (auto series = meter.read(index); !series.by_status.empty())
      used.emplace_back(fmt::format(R"(method="{}",route="{}")", one.method, one.path),
                        std::move(series));
  }
  out.begin("http_requests_total", "counter", "Requests answered; 499 is a client that left.");
  for (const auto& [labels, series] : used)
    for (const auto& [status, count] : series.by_status)
      out.add(count, fmt::format(R"({},status="{}")", labels, status));
  out.begin("http_request_duration_seconds", "histogram",
            "From a request's last byte to the start of its reply, with any ?wait=.");
  for (const auto& [labels, series] : used)
    add_latencies(out, labels, series);
}

} // namespace

void get_metrics(api_call& call) {
  exposition out;
  add_node(out, call.core().admin());
  out.single("definitions_parsed_total", call.core().node().definitions().parsed(),
             "Stored versions that were parsed, since they were not in memory.");
  out.single("heavy_decisions_total", call.core().node().heavy_decisions.load(),
             "Decisions that were handed to a thread of low priority.");
  add_heavy_work(out, call.core().node());
  add_disks(out, call.core().node());
  add_outcomes(out, call.core().admin().outcomes());
  add_requests(out, call.api->requests);
  call.exchange->reply(
      {.body = std::move(out.text), .content_type = "text/plain; version=0.0.4; charset=utf-8"});
}

} // namespace reeve::api
