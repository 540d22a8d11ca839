#include "runtime/base/text.hpp"
#include "runtime/definition/document.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/sources.hpp"
#include "tools/server/serve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

/// Values by the name of their flag. Hosts are joined by commas.
using settings = std::map<std::string, std::string, std::less<>>;

constexpr std::array<std::string_view, 7> setting_names{
    "data", "listen", "public-url", "tls-cert", "tls-key", "allow-host", "min-interval"};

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

attempt<settings> read_config(const fs::path& file) {
  const auto refuse = [&](const finding& found) {
    return failure{exit_code::usage, describe_finding(file.string(), found)};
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
    if (!value->empty() && (name == "data" || name.starts_with("tls-")))
      *value = (file.parent_path() / *value).string();
    if (!values.emplace(name, std::move(*value)).second)
      return refuse({key, "is given twice", config.line_of(key)});
  }
  return values;
}

attempt<serve_options> resolve(const serve_flags& flags, const std::string& data_flag) {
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

  std::string flagged_hosts;
  for (const auto& host : flags.allow_hosts)
    flagged_hosts += host + ',';
  const auto hosts = choose(flagged_hosts, "allow-host");
  for (const auto host : split(hosts, ','))
    if (!trim(host).empty())
      options.allow_hosts.emplace_back(trim(host));

  if (const auto text = choose(flags.min_interval, "min-interval"); !text.empty()) {
    const auto interval = parse_duration(text);
    if (!interval)
      return failure{exit_code::usage, "min-interval: " + interval.error().message};
    options.min_interval = *interval;
  }
  return options;
}

void greet(const context& cli, const serve_options& options, const std::string& url) {
  if (const auto problem = announce_server(options.data, url))
    note(fmt::format("reeve: {}\nCommands will need --url and --key.", problem->message));
  if (cli.options.json) {
    print(to_json(json::object{{"url", url}, {"data", to_valid_utf8(options.data.string())}}));
    return;
  }
  print(fmt::format("Reeve is listening on {}\n  Data:    {}\n  API key: {}\n\n"
                    "Next, in another terminal:\n  {} init",
                    url, options.data.string(),
                    options.owner_key.empty() ? (options.data / "owner.key").string()
                                              : "the one in REEVE_OWNER_KEY",
                    program_name()));
}

} // namespace

exit_code start_server(context& cli, const serve_flags& flags) {
  const auto options = resolve(flags, cli.options.data);
  if (!options)
    return cli.fail(options.error());
  return static_cast<exit_code>(
      serve(*options, [&](const std::string& url) { greet(cli, *options, url); }));
}

} // namespace reeve::cli
