#include "actors/cluster/cluster_engine.hpp"

#include "actors/cluster/cluster_operations.hpp"
#include "actors/cluster/forwarder.hpp"
#include "actors/cluster/lease_manager.hpp"
#include "actors/cluster/remote_followers.hpp"
#include "actors/hosted_engine.hpp"

#include <spdlog/spdlog.h>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr std::size_t most_forwarded_at_once = 10'000;
constexpr duration pause_before_resending = 250ms;
/// As long as a node tries to bring an outcome to its run.
constexpr duration patience_to_abort = 2min;
/// Leaves time for requests that were sent here because an earlier `/readyz` reported ready.
constexpr duration least_time_to_leave = 1s;

class cluster_engine final : public hosted_engine {
public:
  cluster_engine(parts given, const std::string& store_url, std::unique_ptr<node_link> link,
                 const cluster_member& self)
      : hosted_engine(std::move(given)), self_(self), link_(std::move(link)), leases_(store_url) {}

  ~cluster_engine() override {
    lease_manager_.stop();
    link_->stop();
    host_.stop();
    try {
      leases_.leave(self_);
    } catch (const store_failure& failure) {
      spdlog::warn("this node's lease is left to run out: {}", failure.what());
    }
  }

  std::optional<fault> join() {
    link_->start({std::bind_front(&switchboard::receive, &others_.board),
                  std::bind_front(&cluster_engine::connection_changed, this)});
    auto wrong = leases_.join(self_);
    if (!wrong)
      lease_manager_.start();
    return wrong;
  }

  [[nodiscard]] bool overloaded() const override {
    return host_.overloaded() || forwarder_.under_way() > most_forwarded_at_once;
  }

  std::shared_ptr<void> watch(const run_id& run, run_follower watcher) override {
    return watches_.add(run, watcher);
  }

  void begin_draining() override {
    host_.begin_stopping();
    lease_manager_.begin_leaving();
  }

  void hand_over(duration patience) override {
    const auto began = clock::now();
    while (clock::now() < began + patience &&
           (!lease_manager_.has_handed_over() ||
            (lease_manager_.has_successors() && clock::now() < began + least_time_to_leave)))
      std::this_thread::sleep_for(5ms);
  }

  [[nodiscard]] bool is_ready() const override {
    return is_current() && !lease_manager_.is_draining();
  }
  [[nodiscard]] bool is_current() const override { return lease_manager_.is_current(); }
  [[nodiscard]] std::optional<stall> find_stall() const override { return host_.find_stall(false); }
  node_report own_report() override { return status().node; }

  void take_survey(std::function<void(survey)> done) override {
    link_->post([this, done = std::move(done)] { survey_cluster(others_, status(), done); });
  }

  void list_actors(std::optional<shard_id> shard, std::size_t limit,
                   std::function<void(std::vector<actor_report>)> done) override {
    link_->post([this, shard, limit, done = std::move(done)] {
      list_cluster_actors(others_, host_, {shard, limit}, done);
    });
  }

  void order(const actor_address& actor, actor_order what,
             std::function<void(actor_inspection)> done) override {
    link_->post([this, actor, what, done = std::move(done)] {
      order_cluster_actor(others_, host_, {actor, what}, done);
    });
  }

  void set_draining(const std::string& node, bool draining,
                    std::function<void(response_code)> done) override {
    lease_manager_.set_draining(node, draining, [this, done = std::move(done)](response_code code) {
      if (code == response_code::ok)
        refresh_all([done] { done(response_code::ok); });
      else
        done(code);
    });
  }

private:
  void forward(message sent) override { forwarder_.forward(std::move(sent)); }

  void try_later(std::function<void()> work) override {
    link_->post_after(pause_before_resending, std::move(work));
  }

  void spread(const write_batch& /*durable*/, std::function<void()> then) override {
    refresh_all(std::move(then));
  }

  void lost(shard_id shard, const std::string& why) override {
    spdlog::warn("shard {} is given up: {}", shard, why);
    lease_manager_.refresh();
  }

  void abort_elsewhere(const run_id& run) override {
    link_->post([this, run] {
      ask_others(others_, wire::abort_calls{run}, clock::now() + patience_to_abort, [] {});
    });
  }

  void show_text_everywhere(const run_id& run, std::string step, std::string text) override {
    link_->post([this, told = wire::run_text{run, std::move(step), std::move(text)}] {
      watches_.serve(self_.process, told);
      for (const auto& other : others_.others())
        others_.board.tell(other.process, told);
    });
  }

  /// A node that has not read the store by the end of `trust_time` responds to nothing until it
  /// has. This node reads first, to learn of any node that has just joined.
  void refresh_all(std::function<void()> then) {
    const auto once = [then = std::make_shared<std::function<void()>>(std::move(then))] {
      if (*then)
        std::exchange(*then, {})();
    };
    link_->post_after(trust_time, once);
    lease_manager_.refresh([this, once, deadline = clock::now() + trust_time] {
      link_->post([this, once, deadline] { ask_others(others_, wire::refresh{}, deadline, once); });
    });
  }

  node_status status() {
    return status_of(
        host_, {.id = self_.id,
                .address = self_.address,
                .url = self_.url,
                .version = self_.version,
                .state = lease_manager_.is_draining() ? node_state::draining : node_state::ready,
                .self = true,
                .started_at = self_.started_at,
                .forwarded = forwarder_.forwarded()});
  }

  // The rest runs in the link's actor.

  void learn(const membership& cluster, bool moved) {
    others_.cluster = cluster;
    others_.self.draining = lease_manager_.is_draining();
    std::vector<std::string> to_dial;
    for (const auto& other : others_.others()) {
      if (moved)
        others_.board.tell(other.process, wire::refresh{});
      // Only the younger of two nodes dials, since CAF drops one of two connections between them.
      if (!link_->is_connected(other.process) &&
          std::tie(other.started_at, other.process) < std::tie(self_.started_at, self_.process))
        to_dial.push_back(other.address);
    }
    link_->dial(std::move(to_dial));
    forwarder_.retry_held();
    watches_.follow_owners();
  }

  void connection_changed(const std::string& peer, bool is_connected) {
    const auto& members = others_.cluster.members;
    const auto known = std::ranges::find(members, peer, &cluster_member::process);
    spdlog::info("{} {}", is_connected ? "connected to" : "disconnected from",
                 known == members.end() ? "a node that is joining" : known->id);
    if (!is_connected) {
      others_.board.part_from(peer);
      watches_.part_from(peer);
    }
    watches_.follow_owners();
    lease_manager_.set_reachable(peer, is_connected);
  }

  void serve(const std::string& peer, wire::request asked,
             const switchboard::reply_function& respond) {
    std::visit(
        reeve::overloaded{[&](wire::decide& request) {
                            envelope_of(*request.sent).reply = respond;
                            if (!host_.take(*request.sent))
                              respond(wire::not_here{});
                          },
                          [&](wire::refresh& /*now*/) {
                            lease_manager_.refresh([respond] { respond(wire::done{}); });
                          },
                          [&](wire::give_status& /*now*/) { respond(status()); },
                          [&](wire::list_actors& wanted) {
                            list_own_actors(host_, self_.id, wanted.shard, wanted.limit, respond);
                          },
                          [&](wire::order_actor& wanted) {
                            order_own_actor(host_, self_.id, wanted.actor, wanted.what, respond);
                          },
                          [&](wire::abort_calls& wanted) {
                            parts_.calls.abort(to_bytes(wanted.run));
                            respond(wire::done{});
                          },
                          [&](auto& about_a_watch) {
                            watches_.serve(peer, about_a_watch);
                            respond(wire::done{});
                          }},
        asked);
  }

  const cluster_member self_;
  std::unique_ptr<node_link> link_;
  postgres_leases leases_;
  peers others_{self_, *link_, {*link_, std::bind_front(&cluster_engine::serve, this)}};
  forwarder forwarder_{others_, host_, [this] { lease_manager_.refresh(); }};
  remote_followers watches_{others_, host_.followers()};
  lease_manager lease_manager_{leases_,
                               self_,
                               host_,
                               {parts_.rows, parts_.node},
                               [this](const membership& cluster, bool moved) {
                                 link_->post([this, cluster, moved] { learn(cluster, moved); });
                               }};
};

} // namespace

result<std::unique_ptr<actor_engine>> join_cluster(actor_engine::parts given,
                                                   const cluster_settings& settings) {
  auto link = node_link::open(settings.process, settings.door);
  if (!link)
    return link.error();
  const cluster_member self{
      .id = given.id,
      .process = settings.process,
      .address =
          settings.door ? fmt::format("{}:{}", settings.advertised_host, (*link)->port()) : "",
      .url = given.url,
      .version = REEVE_VERSION,
      .authority = settings.authority,
      .started_at = std::chrono::time_point_cast<duration>(std::chrono::system_clock::now())};
  auto node = std::make_unique<cluster_engine>(std::move(given), settings.store_url,
                                               *std::move(link), self);
  if (auto wrong = node->join())
    return *std::move(wrong);
  return std::unique_ptr<actor_engine>{std::move(node)};
}

} // namespace reeve
