#include "actors/hosted_engine.hpp"
#include "actors/workspace_cache_feed.hpp"

#include <numeric>

namespace reeve {
namespace {

/// Holds every shard for as long as it lives.
class single_node_engine final : public hosted_engine {
public:
  using hosted_engine::hosted_engine;
  ~single_node_engine() override { host_.stop(); }

  void take_every_shard() {
    std::array<shard_id, shard_count> shards{};
    std::iota(shards.begin(), shards.end(), 0);
    const auto taken = parts_.rows.take_shards(shards);
    std::map<shard_id, std::uint64_t> epochs;
    for (const auto shard : shards)
      epochs[shard] = taken.at(shard);
    workspace_cache_feed{parts_.rows, parts_.node}.reload(shards);
    host_.open(epochs, started_at_);
  }

  [[nodiscard]] bool overloaded() const override { return host_.overloaded(); }

  std::shared_ptr<void> watch(const run_id& run, run_follower watcher) override {
    return host_.followers().add(run, std::move(watcher));
  }

  void begin_draining() override {
    draining_ = true;
    host_.begin_stopping();
    for (shard_id shard = 0; shard < shard_count; ++shard)
      host_.drain(shard);
  }

  [[nodiscard]] bool is_ready() const override { return !draining_ && !broken_; }
  [[nodiscard]] bool is_current() const override { return true; }
  node_report own_report() override { return status().node; }

  void take_survey(std::function<void(survey)> done) override {
    auto [node, held] = status();
    survey all{{std::move(node)}};
    for (shard_id shard = 0; shard < shard_count; ++shard)
      all.shards.push_back({shard});
    for (const auto& one : held)
      all.shards.at(one.shard) = one;
    done(std::move(all));
  }

  void list_actors(std::optional<shard_id> shard, std::size_t limit,
                   std::function<void(std::vector<actor_report>)> done) override {
    list_own_actors(host_, parts_.id, shard, limit, std::move(done));
  }

  void order(const actor_address& actor, actor_order what,
             std::function<void(actor_inspection)> done) override {
    order_own_actor(host_, parts_.id, actor, what, std::move(done));
  }

  void set_draining(const std::string& node, bool draining,
                    std::function<void(response_code)> done) override {
    done(node != parts_.id ? response_code::not_found
         : draining        ? response_code::conflict
                           : response_code::ok);
  }

private:
  node_status status() {
    return status_of(host_, {.id = parts_.id,
                             .url = parts_.url,
                             .version = REEVE_VERSION,
                             .state = draining_ ? node_state::draining : node_state::ready,
                             .self = true,
                             .started_at = started_at_});
  }

  void forward(message sent) override {
    if (const auto& reply = envelope_of(sent).reply)
      reply(unavailable());
  }

  void try_later(std::function<void()> work) override {
    host_.tree().run_later(std::chrono::milliseconds{250}, std::move(work));
  }

  /// Its shards never move.
  void abort_elsewhere(const run_id& /*run*/) override {}
  void show_text_everywhere(const run_id& /*run*/, std::string /*step*/,
                            std::string /*text*/) override {}

  void spread(const write_batch& durable, std::function<void()> then) override {
    parts_.node.learn(durable);
    then();
  }

  /// After a failed write the contents of the disk are unknown, so the node must end.
  void lost(shard_id /*shard*/, const std::string& why) override {
    if (broken_.exchange(true))
      return;
    for (shard_id shard = 0; shard < shard_count; ++shard)
      host_.lose(shard, host_.slot(shard).epoch, why);
    parts_.broke(why);
  }

  instant started_at_ = host_.now();
  std::atomic<bool> draining_{false};
  std::atomic<bool> broken_{false};
};

} // namespace

std::unique_ptr<actor_engine> actor_engine::start(parts given) {
  auto started = std::make_unique<single_node_engine>(std::move(given));
  started->take_every_shard();
  return started;
}

} // namespace reeve
