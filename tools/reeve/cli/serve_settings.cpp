#include "tools/reeve/cli/serve_settings.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/document.hpp"
#include "tools/reeve/cli/sources.hpp"
#include "tools/reeve/server/memory_limit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <thread>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

/// Values by the name of their flag. Hosts are joined by commas.
using settings = std::map<std::string, std::string, std::less<>>;

constexpr auto setting_names = std::to_array<std::string_view>({
    "allow-host",
    "cluster-certs",
    "cluster-listen",
    "data",
    "drain-timeout",
    "files",
    "listen",
    "log-format",
    "memory-limit",
    "min-interval",
    "public-url",
    "safe",
    "store",
    "tls-cert",
    "tls-key",
});

std::string respell(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

result<std::string> setting_text(std::string_view name, const json::value& value) {
  if (std::find(setting_names.begin(), setting_names.end(), name) == setting_names.end()) {
    const auto guess = closest_word(name, setting_names);
    return fault{guess ? fmt::format("unknown key; did you mean \"{}\"?", *guess)
                       : "unknown key; the keys are the flags of `reeve serve`"};
  }
  if (value.is_null())
    return "";
  if (!value.is_structured())
    return to_display(value);
  if (name != "allow-host" || !value.is_array())
    return fault{fmt::format("must be text, not {}", describe_type(value))};
  std::string hosts;
  for (const auto& host : value.get_array()) {
    if (!is_text(host))
      return fault{fmt::format("each host must be text, not {}", describe_type(host))};
    hosts += to_display(host) + ',';
  }
  return hosts;
}

/// No shell has seen a path in a file, so `~/` is still to be expanded.
fs::path path_from(const fs::path& file, const std::string& written) {
  const fs::path home = flag_or_variable({}, "HOME");
  return written.starts_with("~/") && !home.empty() ? home / written.substr(2)
                                                    : file.parent_path() / written;
}

attempt<settings> read_config(const fs::path& file) {
  const auto refuse = [&](const diagnostic& found) {
    return failure{exit_code::usage, describe_diagnostic(file.string(), found)};
  };
  const auto text = read_input(file);
  if (!text)
    return text.error();
  const auto documents = read_documents(*text);
  if (!documents)
    return refuse(documents.error().front());
  settings values;
  if (documents->empty())
    return values;
  const auto& config = documents->front();
  if (documents->size() > 1 || !config.value.is_object())
    return refuse({.message = "must be one document of keys and values"});
  for (const auto& entry : config.value.get_object()) {
    const std::string key{entry.key()};
    const auto name = respell(key, '_', '-');
    auto value = setting_text(name, entry.value());
    if (!value)
      return refuse({key, value.error().message, config.line_of(key)});
    if (!value->empty() &&
        (name == "data" || name == "files" || name == "cluster-certs" || name.starts_with("tls-")))
      *value = path_from(file, *value).string();
    if (!values.emplace(name, std::move(*value)).second)
      return refuse({key, "is given twice", config.line_of(key)});
  }
  return values;
}

} // namespace

attempt<serve_options> resolve_serve_options(const serve_flags& flags,
                                             const std::string& data_flag) {
  const auto config_file = flag_or_variable(flags.config, "REEVE_CONFIG");
  auto config = config_file.empty() ? attempt<settings>{settings{}} : read_config(config_file);
  if (!config)
    return config.error();
  const auto choose = [&](const std::string& flag, const std::string& name) {
    auto value = flag_or_variable(flag, ("REEVE_" + respell(to_upper(name), '-', '_')).c_str());
    return value.empty() ? (*config)[name] : value;
  };

  serve_options options{.config = config_file};
  const fs::path data = choose(data_flag, "data");
  options.data = data.empty() ? default_data_folder() : fs::absolute(data);
  if (options.data.empty())
    return failure{exit_code::usage, "HOME is not set, so name a data folder with --data"};
  if (auto listen = choose(flags.listen, "listen"); !listen.empty())
    options.listen = std::move(listen);
  options.public_url = choose(flags.public_url, "public-url");
  options.tls_cert = choose(flags.tls_cert, "tls-cert");
  options.tls_key = choose(flags.tls_key, "tls-key");
  options.owner_key = trim(flag_or_variable({}, "REEVE_OWNER_KEY"));
  options.master_key = trim(flag_or_variable({}, "REEVE_MASTER_KEY"));
  options.store = trim(choose(flags.store, "store"));
  if (!options.store.empty() && !options.store.starts_with("postgres://") &&
      !options.store.starts_with("postgresql://"))
    return failure{exit_code::usage, "--store takes a URL such as postgres://reeve@db/reeve; "
                                     "without it the store is in the folder that --data names"};
  options.cluster_listen = choose(flags.cluster_listen, "cluster-listen");
  options.cluster_certs = choose(flags.cluster_certs, "cluster-certs");
  if (const auto files = choose(flags.files, "files"); !files.empty())
    options.files = fs::absolute(files);
  const auto logs = choose(flags.log_format, "log-format");
  if (!logs.empty() && logs != "text" && logs != "json")
    return failure{exit_code::usage, fmt::format("--log-format is text or json, not \"{}\"", logs)};
  options.logs = logs == "json" ? log_format::json : log_format::text;

  const auto safe = choose(flags.safe ? "true" : "", "safe");
  options.is_safe = safe == "true" || safe == "1";
  if (!options.is_safe && !safe.empty() && safe != "false" && safe != "0")
    return failure{exit_code::usage, fmt::format("safe is true or false, not \"{}\"", safe)};

  std::string flagged_hosts;
  for (const auto& host : flags.allow_hosts)
    flagged_hosts += host + ',';
  const auto hosts = choose(flagged_hosts, "allow-host");
  for (const auto host : split(hosts, ','))
    if (!trim(host).empty())
      options.allow_hosts.emplace_back(trim(host));

  const auto memory = choose(flags.memory_limit, "memory-limit");
  const auto limit = memory.empty() ? default_memory_limit() : parse_memory_limit(memory);
  if (!limit)
    return failure{exit_code::usage, "memory-limit: " + limit.error().message};
  options.memory = shares_of(*limit, std::max(std::thread::hardware_concurrency(), 1U));

  if (const auto text = choose(flags.drain_timeout, "drain-timeout"); !text.empty()) {
    const auto timeout = parse_duration(text);
    if (!timeout)
      return failure{exit_code::usage, "drain-timeout: " + timeout.error().message};
    options.drain_timeout = *timeout;
  }
  if (const auto text = choose(flags.min_interval, "min-interval"); !text.empty()) {
    const auto interval = parse_duration(text);
    if (!interval)
      return failure{exit_code::usage, "min-interval: " + interval.error().message};
    options.min_interval = *interval;
  }
  return options;
}

} // namespace reeve::cli
