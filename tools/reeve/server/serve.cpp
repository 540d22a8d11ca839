#include "tools/reeve/server/serve.hpp"

#include "actors/entropy.hpp"
#include "actors/memory.hpp"
#include "actors/scripts/script_pool.hpp"
#include "net/gateway/sessions.hpp"
#include "net/outside.hpp"
#include "runtime/backup/filling.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/steps/table.hpp"
#include "tools/reeve/backup/retirement.hpp"
#include "tools/reeve/server/addresses.hpp"
#include "tools/reeve/server/data_folder.hpp"
#include "tools/reeve/server/opening.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>

namespace reeve {
namespace {

using namespace std::chrono_literals;

/// Requests and commits that are under way get this long, even past the drain's deadline.
constexpr duration least_time_to_finish = 3s;
constexpr std::string_view first_workspace = "default";
/// Where the packaged service gets its environment from.
constexpr std::string_view service_settings = "/etc/reeve/reeve.env";

/// Whatever keeps the server from starting ends the attempt, with a message for the operator.
template <class T>
T need(result<T> outcome) {
  if (!outcome)
    throw std::runtime_error{outcome.error().message};
  return *std::move(outcome);
}

void refuse_if(const std::optional<fault>& wrong) {
  if (wrong)
    throw std::runtime_error{wrong->message};
}

/// Call this before any thread exists, so that all of them inherit it.
sigset_t prepare_process() {
  // A write that fails should fail, and not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (rlimit descriptors{}; getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGINT);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  return endings;
}

sandbox_options to_sandbox_options(const serve_options& options) {
  sandbox_options sandbox{.folder = files_folder(options), .hidden = {options.data}};
  for (const auto& file : {options.tls_key, options.config, options.cluster_certs.string(),
                           std::string{service_settings}})
    if (!file.empty())
      sandbox.hidden.push_back(std::filesystem::absolute(file));
  for (const auto& host : options.allow_hosts)
    sandbox.allowed.push_back(need(parse_allowed_host(host)));
  return sandbox;
}

spool_options to_spool_options(const serve_options& options) {
  return {options.data, options.memory.call_bodies / 4,
          [limit = options.memory.limit] { return is_near_limit(limit); }};
}

/// The HTTP server leaves a quarter of the descriptors, and each call needs one or two.
memory_shares within_descriptors(memory_shares shares) {
  if (rlimit descriptors{}; getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
    shares.calls = std::min<rlim_t>(shares.calls, descriptors.rlim_cur / 4);
  return shares;
}

/// A new key in the file or the environment replaces the old one, which is how an operator recovers
/// from a lost key. But a node that joins with an empty data folder must not replace the cluster's
/// key.
std::string owner_key_to_install(const serve_options& options, const vault& sealer, bool is_new) {
  const auto file = options.data / "owner.key";
  if (!options.owner_key.empty())
    return options.owner_key;
  if (!options.store.empty() && !is_new && !exists(file))
    return {};
  return need(keep_secret_file(file, [&] {
    // Nodes that start at once on a new store derive the same key, since sealing is deterministic.
    const auto entropy =
        options.store.empty()
            ? random_bytes(token_entropy_bytes)
            : sha256(sealer.seal("first owner key")).substr(0, token_entropy_bytes);
    return make_token(token_kind::api_key,
                      static_cast<std::uint64_t>(first_workspace_named(first_workspace)), entropy);
  }));
}

response store_owner_key(engine& core, workspace_id workspace, const std::string& key) {
  const auto stored = std::make_shared<std::promise<response>>();
  core.send(workspace_message{
      workspace,
      ensure_owner{std::string{first_workspace}, sha256(key)},
      {.reply = [stored](response given) { stored->set_value(std::move(given)); }}});
  return stored->get_future().get();
}

/// Gives a sign-in link if the store is new.
std::string install_owner(engine& core, const serve_options& options) {
  const auto workspace = first_workspace_named(first_workspace);
  const auto known = core.node().workspaces();
  const auto* before = known->find(workspace);
  const auto key = owner_key_to_install(options, core.node().sealer(), before == nullptr);
  if (key.empty() || (before != nullptr && before->record.installed_key_hash == sha256(key)))
    return {};
  auto given = store_owner_key(core, workspace, key);
  // Shards move while nodes start together, and storing the same key again changes nothing.
  for (int tries = 1; given.code == response_code::unavailable && tries < 3; ++tries)
    given = store_owner_key(core, workspace, key);
  if (given.refused())
    throw std::runtime_error{"cannot store the owner's key: " + given.body};
  return before == nullptr ? api::make_sign_in_link(core, key) : "";
}

std::unique_ptr<store> open_for_serving(const serve_options& options, const vault& sealer) {
  if (options.store.empty())
    refuse_if(why_retired(options.data));
  auto rows = need(open_store(options, sealer));
  refuse_if(why_unservable(*rows));
  if (!options.store.empty())
    refuse_if(check_files_folder(options));
  return rows;
}

/// Requests are taken for as long as the node waits for its calls.
void drain(actor_engine& core, http_server& server, duration timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const auto left = [deadline](duration least) {
    return std::max(std::chrono::ceil<duration>(deadline - std::chrono::steady_clock::now()),
                    least);
  };
  core.begin_draining();
  core.hand_over(left(least_time_to_finish));
  core.finish_calls(left({}));
  server.stop(left(least_time_to_finish));
  if (!core.wait_until_idle(left(least_time_to_finish)))
    spdlog::warn("some work did not finish in time; it is taken up as after a crash");
}

int serve_until_signal(const serve_options& options,
                       const std::function<void(const started_server&)>& ready) {
  start_logging(options.logs, {});
  const auto endings = prepare_process();
  const auto listening = need(to_server_options(options));
  const auto launches = need(launcher::start());
  const auto cluster = need(to_cluster_settings(options));
  const auto sandbox = to_sandbox_options(options);
  refuse_if(claim_data_folder(options.data));
  const auto id = need(node_id(options));
  start_logging(options.logs, id);
  const auto server = need(http_server::listen(listening));
  const auto url = local_url(listening, server->port());

  node_context node{need(find_or_make_vault(options)),
                    options.public_url.empty() ? url : need(checked_public_url(options.public_url)),
                    step_kinds(),
                    {.memory = within_descriptors(options.memory)}};
  node.is_safe = options.is_safe;
  if (node.is_safe)
    spdlog::warn("safe mode: no run is resumed, no timer fires, and new work is refused");
  const auto rows = open_for_serving(options, node.sealer());
  gauge_disks(node, options);
  const auto calls = make_outside_executor(*launches, sandbox, to_spool_options(options));
  const auto scripts = make_script_pool(
      *launches, {std::max(std::thread::hardware_concurrency(), 1U), node.memory().limit});
  node.run_scripts_on(*scripts);
  std::atomic<bool> broken{false};
  const auto broke = [&broken](const std::string& why) {
    spdlog::critical("the store failed, so Reeve stops: {}", why);
    broken = true;
    ::kill(::getpid(), SIGTERM);
  };
  const actor_engine::parts parts{*rows, node, *calls, broke, id, url};
  auto core =
      options.store.empty() ? actor_engine::start(parts) : need(join_cluster(parts, cluster));
  const auto sign_in_link = install_owner(*core, options);
  api::gateway gateway{*core, options.min_interval, sandbox.folder};
  server->start([&gateway](exchange_ptr line) { gateway.handle(std::move(line)); });
  ready({url, sign_in_link});

  int received = 0;
  sigwait(&endings, &received);
  // From here on a second Ctrl-C ends the process at once, which is as safe as any crash.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);

  if (broken) {
    core->begin_draining();
    server->stop(1s);
  } else {
    drain(*core, *server, options.drain_timeout);
  }
  gateway.stop();
  core.reset();
  return broken ? 1 : 0;
}

} // namespace

int serve(const serve_options& options, const std::function<void(const started_server&)>& ready) {
  try {
    return serve_until_signal(options, ready);
  } catch (const std::runtime_error& failure) {
    if (options.logs == log_format::json)
      spdlog::critical("{}", failure.what());
    else
      fmt::print(stderr, "reeve: {}\n", failure.what());
    return 1;
  }
}

} // namespace reeve
