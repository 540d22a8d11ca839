#include "tools/server/serve.hpp"

#include "actors/actor_engine.hpp"
#include "net/entropy.hpp"
#include "net/gateway/gateway.hpp"
#include "net/http/server.hpp"
#include "net/outside.hpp"
#include "runtime/base/digest.hpp"
#include "storage/rocksdb_store.hpp"
#include "tools/server/data_folder.hpp"

#include <boost/url/parse.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <future>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr duration drain_time = 30s;
constexpr std::size_t master_key_bytes = 32;
constexpr std::string_view first_workspace = "default";

/// Whatever keeps the server from starting ends the attempt, with a message for the operator.
template <class T>
T need(result<T> outcome) {
  if (!outcome)
    throw std::runtime_error{outcome.error().message};
  return *std::move(outcome);
}

/// Call this before any thread exists, so that all of them inherit it.
sigset_t prepare_process() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("reeve"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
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

result<server_options> to_server_options(const serve_options& options) {
  if (options.tls_cert.empty() != options.tls_key.empty())
    return fault{"--tls-cert and --tls-key must be given together"};
  const auto address = boost::urls::parse_authority(options.listen);
  if (!address || address->has_userinfo() || address->port().empty() ||
      (address->port_number() == 0 && address->port() != "0"))
    return fault{fmt::format("--listen takes HOST:PORT, such as 127.0.0.1:7338, and not \"{}\"",
                             options.listen)};
  const auto host = address->host();
  return server_options{.host = host.empty() ? "0.0.0.0" : host,
                        .port = address->port_number(),
                        .tls_cert = options.tls_cert,
                        .tls_key = options.tls_key};
}

sandbox_options to_sandbox_options(const serve_options& options) {
  sandbox_options sandbox{.folder = options.data / "sandbox", .hidden = {options.data}};
  for (const auto& file : {options.tls_key, options.config})
    if (!file.empty())
      sandbox.hidden.push_back(std::filesystem::absolute(file));
  for (const auto& host : options.allow_hosts)
    sandbox.allowed.push_back(need(parse_allowed_host(host)));
  return sandbox;
}

std::string local_url(const server_options& options, std::uint16_t port) {
  const auto host = options.host == "0.0.0.0" ? "127.0.0.1"
                    : options.host == "[::]"  ? "[::1]"
                                              : options.host;
  return fmt::format("{}://{}:{}", options.tls_cert.empty() ? "http" : "https", host, port);
}

result<std::string> checked_public_url(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  const auto parsed = boost::urls::parse_absolute_uri(url);
  if (!parsed || (parsed->scheme() != "http" && parsed->scheme() != "https") ||
      parsed->encoded_host().empty() || parsed->has_query() || url.find('\'') != std::string::npos)
    return fault{fmt::format("--public-url takes a URL such as https://reeve.example.com, and not "
                             "\"{}\"",
                             url)};
  return url;
}

result<vault> open_vault(const std::filesystem::path& data) {
  const auto file = data / "master.key";
  if (!exists(file) && exists(data / "store"))
    return fault{fmt::format("{} is missing, and the store's secrets cannot be read without it; "
                             "put it back",
                             file.string())};
  const auto key = from_base64(
      need(keep_secret_file(file, [] { return to_base64(random_bytes(master_key_bytes)); })));
  if (!key || key->size() != master_key_bytes)
    return fault{fmt::format("{} must hold 32 bytes in base64", file.string())};
  return vault{*key};
}

/// A new key in the file or the environment replaces the old one, which is how a lost one is
/// mended.
void install_owner(engine& core, const serve_options& options) {
  const auto workspace = first_workspace_named(first_workspace);
  const auto make_key = [workspace] {
    return make_token(token_kind::api_key, static_cast<std::uint64_t>(workspace),
                      random_bytes(token_entropy_bytes));
  };
  const auto key = options.owner_key.empty()
                       ? need(keep_secret_file(options.data / "owner.key", make_key))
                       : options.owner_key;
  const auto stored = std::make_shared<std::promise<answer>>();
  core.send(workspace_message{
      workspace,
      ensure_owner{std::string{first_workspace}, sha256(key)},
      {.reply = [stored](answer given) { stored->set_value(std::move(given)); }}});
  if (const auto given = stored->get_future().get(); given.refused())
    throw std::runtime_error{given.body};
}

int serve_until_signal(const serve_options& options,
                       const std::function<void(const std::string&)>& ready) {
  const auto endings = prepare_process();
  const auto listening = need(to_server_options(options));
  const auto launches = need(launcher::start());
  const auto sandbox = to_sandbox_options(options);
  if (const auto taken = claim_data_folder(options.data))
    throw std::runtime_error{taken->message};
  const auto server = need(http_server::listen(listening));
  const auto url = local_url(listening, server->port());

  node_context node{need(open_vault(options.data)),
                    options.public_url.empty() ? url
                                               : need(checked_public_url(options.public_url))};
  const auto rows = need(open_rocksdb_store(options.data / "store", node.sealer().key_name()));
  const auto calls = make_outside_performer(*launches, sandbox);
  std::atomic<bool> broken{false};
  auto core = actor_engine::start({*rows, node, *calls, [&broken](const std::string& why) {
                                     spdlog::critical("the store failed, so Reeve stops: {}", why);
                                     broken = true;
                                     ::kill(::getpid(), SIGTERM);
                                   }});
  install_owner(*core, options);
  api::gateway gateway{*core, options.min_interval, sandbox.folder};
  server->start([&gateway](exchange_ptr line) { gateway.handle(std::move(line)); });
  ready(url);

  int received = 0;
  sigwait(&endings, &received);
  // From here on a second Ctrl-C ends the process at once, which is as safe as any crash.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);

  const auto deadline = core->now() + (broken ? 1s : drain_time);
  core->begin_draining();
  server->stop(deadline - core->now());
  if (!core->wait_until_idle(deadline - core->now()) && !broken)
    spdlog::warn("some calls did not finish in time; the next start deals with them");
  gateway.stop();
  core.reset();
  return broken ? 1 : 0;
}

} // namespace

int serve(const serve_options& options, const std::function<void(const std::string&)>& ready) {
  try {
    return serve_until_signal(options, ready);
  } catch (const std::runtime_error& failure) {
    fmt::print(stderr, "reeve: {}\n", failure.what());
    return 1;
  }
}

} // namespace reeve
