#include "runtime/base/text.hpp"
#include "tools/cli/commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <exception>

namespace reeve::cli {
namespace {

/// Where the parser puts what it reads. Only one command runs, so commands share these.
struct arguments {
  global_options global;
  serve_flags serve;
  apply_options apply;
  run_options run;
  list_options list;
  retry_options retry;
  run_selection cancel;
  event_options event;
  decision_options decision;
  schedule_options schedule;
  std::vector<std::string> files;
  std::string example_file = "hello.yaml";
  std::string kind;
  std::string name;
  std::string payload;
  bool follow = false;
  bool no_wait = false;
  bool rotate = false;
  bool shared = false;
  bool not_shared = false;
};

/// Maps the command line onto the functions of commands.hpp.
class command_line {
public:
  command_line() {
    app_.set_version_flag("--version", "reeve " REEVE_VERSION);
    app_.require_subcommand(0, 1);
    app_.fallthrough();
    add_global_options();
    add_server_commands();
    add_definition_commands();
    add_run_commands();
    add_control_commands();
    add_approval_commands();
    add_resource_commands();
    add_trigger_commands();
    app_.footer("Exit codes: 0 ok, 1 the request or run failed, 2 wrong usage or definition,\n"
                "3 server unreachable or key refused.");
  }

  exit_code run(std::vector<std::string> words) {
    if (!words.empty() && words.front() == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    try {
      app_.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return exit_code::ok;
    } catch (const CLI::ParseError& error) {
      given_.global.json = std::find(words.begin(), words.end(), "--json") != words.end();
      return context{given_.global}.fail({exit_code::usage, explain(error)});
    }
    const auto action = actions_.find(chosen_command());
    if (action == actions_.end()) {
      note(trim(app_.help()));
      return exit_code::usage;
    }
    context cli{given_.global};
    if (given_.global.data.find_first_of("{[@") == 0 || given_.global.data == "-")
      return cli.fail({exit_code::usage, "--data names the server's folder; a payload goes in -d"});
    return action->second(cli);
  }

private:
  using action_function = std::function<exit_code(context&)>;

  CLI::App& command(const char* name, const char* summary, action_function action,
                    CLI::App* parent = nullptr) {
    auto* added = (parent != nullptr ? parent : &app_)->add_subcommand(name, summary);
    added->group(group_);
    added->footer("Also --json, --url, --key, --data and --ca-cert; see `reeve --help`.");
    actions_[added] = std::move(action);
    return *added;
  }

  /// An unset shell variable must not turn `approve "$id"` into "approve whatever is pending".
  static CLI::Option* text(CLI::App& to, const char* name, std::string& into, const char* type,
                           const char* help) {
    return to.add_option(name, into, help)->type_name(type)->check([](const std::string& value) {
      return std::string{value.empty() ? "must not be empty" : ""};
    });
  }

  static void required(CLI::App& to, const char* name, std::string& into, const char* help) {
    text(to, name, into, "", help)->required();
  }

  static void repeatable(CLI::App& to, const char* name, std::vector<std::string>& into,
                         const char* type, const char* help) {
    to.add_option(name, into, help)->type_name(type)->allow_extra_args(false);
  }

  static CLI::Option* add_payload(CLI::App& to, std::string& into) {
    return text(to, "-d,--payload", into, "JSON", "JSON, @FILE, or - for standard input");
  }

  void add_limit(CLI::App& to) {
    to.add_option("-n,--limit", given_.list.limit, "How many, newest first; 0 for all (default 20)")
        ->check(CLI::Range(0, 1'000'000).description(""));
  }

  void add_watch_flags(CLI::App& to) {
    auto* follow = to.add_flag("-f,--follow", given_.follow, "Print the transcript until it ends");
    to.add_flag("--no-wait", given_.no_wait, "Print the run's id and return")->excludes(follow);
  }

  [[nodiscard]] watch_mode watch() const {
    if (given_.no_wait)
      return watch_mode::leave;
    return given_.follow ? watch_mode::follow : watch_mode::wait;
  }

  void add_sources(CLI::App& to) {
    repeatable(to, "-f,--file", given_.apply.sources, "PATH",
               "A file, a folder, or - for standard input");
    to.add_option("PATH", given_.files, "The same as -f")->type_name("");
  }

  [[nodiscard]] apply_options sources() const {
    auto all = given_.apply;
    all.sources.insert(all.sources.end(), given_.files.begin(), given_.files.end());
    return all;
  }

  static CLI::Option* add_selection(CLI::App& to, run_selection& into, const char* status_help) {
    auto* one = text(to, "RUN", into.run, "", "A run's id");
    text(to, "-a,--automation", into.automation, "NAME", "Many runs of this automation")
        ->excludes(one);
    text(to, "-s,--status", into.status, "STATUS", status_help)->excludes(one);
    return one;
  }

  void add_global_options() {
    auto& global = given_.global;
    app_.add_flag("--json", global.json, "Print JSON, for scripts");
    text(app_, "--url", global.url, "URL", "The server, if not the local one (REEVE_URL)");
    text(app_, "--key", global.key, "KEY", "The API key (REEVE_KEY)");
    text(app_, "--data", global.data, "DIR", "The local server's data folder (REEVE_DATA)");
    text(app_, "--ca-cert", global.ca_cert, "FILE", "A certificate to trust (REEVE_CA_CERT)");
  }

  void add_server_commands() {
    group_ = "Server";
    auto& flags = given_.serve;
    auto& serve = command("serve", "Start the server",
                          [this](context& cli) { return start_server(cli, given_.serve); });
    text(serve, "--data", given_.global.data, "DIR", "Default: ~/.local/share/reeve");
    text(serve, "--listen", flags.listen, "HOST:PORT", "Default: 127.0.0.1:7338");
    text(serve, "--public-url", flags.public_url, "URL", "The address that senders reach");
    text(serve, "--tls-cert", flags.tls_cert, "FILE", "A PEM certificate chain, for HTTPS");
    text(serve, "--tls-key", flags.tls_key, "FILE", "Its private key");
    repeatable(serve, "--allow-host", flags.allow_hosts, "HOST[:PORT]",
               "A private address that steps may call");
    text(serve, "--min-interval", flags.min_interval, "DURATION",
         "The shortest period of a schedule (default 1m)");
    text(serve, "--config", flags.config, "FILE", "YAML or JSON with these flags as keys");
    serve.footer("Each flag is also a variable: --public-url is REEVE_PUBLIC_URL. A flag beats a\n"
                 "variable, which beats the file. REEVE_OWNER_KEY supplies the owner's API key.");
  }

  void add_definition_commands() {
    group_ = "Definitions";
    auto& init = command("init", "Write an example automation",
                         [this](context& cli) { return write_example(cli, given_.example_file); });
    text(init, "FILE", given_.example_file, "", "Default: hello.yaml");
    add_sources(command("validate", "Check definitions, without a server",
                        [this](context& cli) { return validate_files(cli, sources()); }));
    auto& apply = command("apply", "Check and save automations, models and secrets",
                          [this](context& cli) { return apply_files(cli, sources()); });
    add_sources(apply);
    apply.add_flag("--dry-run", given_.apply.dry_run, "Say what would change, and save nothing");
  }

  void add_run_commands() {
    group_ = "Runs";
    auto& run = command("run", "Run an automation and show the outcome", [this](context& cli) {
      given_.run.watch = watch();
      return start_run(cli, given_.run);
    });
    required(run, "NAME", given_.run.automation, "The automation");
    add_payload(run, given_.run.payload);
    repeatable(run, "-i,--input", given_.run.inputs, "NAME=VALUE", "One field of the payload");
    add_watch_flags(run);

    auto& runs =
        command("runs", "List runs", [this](context& cli) { return list_runs(cli, given_.list); });
    text(runs, "AUTOMATION,-a,--automation", given_.list.automation, "NAME",
         "Only this automation's");
    text(runs, "-s,--status", given_.list.status, "STATUS", "Only those with this status");
    add_limit(runs);

    required(command("show", "Show a run and its steps",
                     [this](context& cli) { return show_run(cli, given_.name); }),
             "RUN", given_.name, "A run's id");

    auto& logs = command("logs", "Print a run's transcript", [this](context& cli) {
      return show_logs(cli, given_.name, given_.follow);
    });
    required(logs, "RUN", given_.name, "A run's id");
    logs.add_flag("-f,--follow", given_.follow, "Keep printing until the run ends");
  }

  void add_control_commands() {
    add_selection(command("cancel", "Cancel a run, or many",
                          [this](context& cli) { return cancel_runs(cli, given_.cancel); }),
                  given_.cancel, "Those with this status (default: all unfinished)");

    auto& retry =
        command("retry", "Retry a run from where it stopped, or many", [this](context& cli) {
          given_.retry.watch = watch();
          return retry_runs(cli, given_.retry);
        });
    auto* one = add_selection(retry, given_.retry.runs, "Those with this status (default failed)");
    text(retry, "--from-step", given_.retry.from_step, "STEP", "Run again from this step")
        ->needs(one);
    retry
        .add_flag("--repeat-writes", given_.retry.repeat_writes, "Allow finished writes to repeat")
        ->needs(one);
    add_watch_flags(retry);

    auto& event = command("event", "Send an event to a run's wait step",
                          [this](context& cli) { return send_event(cli, given_.event); });
    required(event, "RUN", given_.event.run, "A run's id");
    required(event, "NAME", given_.event.name, "The event");
    add_payload(event, given_.event.payload);
  }

  void add_approval_commands() {
    group_ = "Approvals";
    auto& list = command("approvals", "List pending approvals",
                         [this](context& cli) { return list_approvals(cli, given_.list); });
    text(list, "-a,--automation", given_.list.automation, "NAME", "Only this automation's");
    text(list, "--run", given_.list.run, "RUN", "Only this run's");
    text(list, "-s,--status", given_.list.status, "STATUS", "Another status than pending, or all");
    add_limit(list);

    auto& yes = command("approve", "Let a run go on",
                        [this](context& cli) { return approve(cli, given_.decision); });
    auto& no = command("reject", "Refuse, which ends the run",
                       [this](context& cli) { return reject(cli, given_.decision); });
    for (auto* decide : {&yes, &no}) {
      text(*decide, "ID", given_.decision.target, "",
           "An approval or its run; not needed if just one is pending");
      decide->add_option("-m,--comment", given_.decision.comment, "Kept with the decision");
    }
    yes.add_flag("--skip", given_.decision.skip,
                 "Go on without repeating a write that is in doubt");
  }

  void add_resource_commands() {
    group_ = "Saved automations, models and secrets";
    command("automations", "List automations with their next and last run", list_automations);
    command("models", "List models", list_models);
    command("secrets", "List the names of secrets", list_secrets);

    auto& secret = command("secret", "Save a secret: secret set NAME", list_secrets);
    auto& set = command(
        "set", "Save a secret, with its value from standard input",
        [this](context& cli) {
          const bool chosen = given_.shared || given_.not_shared;
          return set_secret(cli, given_.name, chosen ? std::optional{given_.shared} : std::nullopt);
        },
        &secret);
    required(set, "NAME", given_.name, "The secret");
    auto* shared = set.add_flag("--shared", given_.shared, "Let any member's steps use it");
    set.add_flag("--no-shared", given_.not_shared, "Take that back")->excludes(shared);

    auto& get = command("get", "Print something as JSON", [this](context& cli) {
      return get_resource(cli, given_.kind, given_.name);
    });
    required(get, "KIND", given_.kind, "automation, model, secret, run, approval or delivery");
    required(get, "NAME", given_.name, "Its name or id");

    auto& erase =
        command("delete", "Delete an automation with its runs, a model or a secret",
                [this](context& cli) { return delete_resource(cli, given_.kind, given_.name); });
    required(erase, "KIND", given_.kind, "automation, model or secret");
    required(erase, "NAME", given_.name, "Its name");

    required(command("pause", "Stop an automation from starting runs",
                     [this](context& cli) { return pause_automation(cli, given_.name); }),
             "NAME", given_.name, "The automation");
    required(command("resume", "Let it start runs again",
                     [this](context& cli) { return resume_automation(cli, given_.name); }),
             "NAME", given_.name, "The automation");

    auto& versions = command("versions", "List an automation's versions",
                             [this](context& cli) { return list_versions(cli, given_.list); });
    required(versions, "NAME", given_.list.automation, "The automation");
    add_limit(versions);
  }

  void add_trigger_commands() {
    group_ = "Triggers";
    auto& webhook = command("webhook", "Show a webhook's token and URL", [this](context& cli) {
      return show_webhook(cli, given_.name, given_.rotate);
    });
    required(webhook, "NAME", given_.name, "The automation");
    webhook.add_flag("--rotate", given_.rotate, "Replace both; the old ones stop working");

    auto& deliveries = command("deliveries", "List deliveries and ticks, and what came of each",
                               [this](context& cli) { return list_deliveries(cli, given_.list); });
    required(deliveries, "NAME", given_.list.automation, "The automation");
    text(deliveries, "--outcome", given_.list.status, "OUTCOME", "Such as filtered or duplicate");
    add_limit(deliveries);

    auto& replay = command("replay", "Start a run from a past delivery", [this](context& cli) {
      return replay_delivery(cli, given_.name, watch());
    });
    required(replay, "DELIVERY", given_.name, "A delivery's id");
    add_watch_flags(replay);

    auto& schedule = command("schedule", "Describe a schedule and list its next times",
                             [this](context& cli) { return show_schedule(cli, given_.schedule); });
    required(schedule, "CRON", given_.schedule.subject,
             "A cron expression in quotes, or an automation's name");
    text(schedule, "-z,--timezone", given_.schedule.timezone, "ZONE", "Such as Europe/Dublin");
    schedule.add_option("-n,--count", given_.schedule.count, "How many times (default 5)")
        ->check(CLI::Range(1, 100).description(""));

    auto& filter = command("filter", "Try a filter on a payload", [this](context& cli) {
      return test_filter(cli, given_.name, given_.payload);
    });
    required(filter, "FILTER", given_.name, "Such as 'action == \"opened\"'");
    add_payload(filter, given_.payload)->required();
  }

  [[nodiscard]] const CLI::App* chosen_command() const {
    const auto* chosen = &app_;
    while (!chosen->get_subcommands().empty())
      chosen = chosen->get_subcommands().front();
    return chosen;
  }

  [[nodiscard]] std::string explain(const CLI::ParseError& error) const {
    const auto* chosen = chosen_command();
    std::string words;
    for (const auto* level = chosen; level != &app_; level = level->get_parent())
      words.insert(0, ' ' + level->get_name());
    const auto extras = app_.remaining(true);
    return fmt::format("{}\nSee: {}{} --help",
                       extras.empty() ? error.what() : explain_extra(*chosen, extras.front()),
                       program_name(), words);
  }

  [[nodiscard]] std::string explain_extra(const CLI::App& chosen, const std::string& extra) const {
    const bool is_option = extra.starts_with('-');
    std::vector<std::string> known;
    if (is_option) {
      for (const auto* level : {&chosen, &app_})
        for (const auto* option : level->get_options())
          for (const auto& name : option->get_lnames())
            known.push_back("--" + name);
    } else {
      for (const auto* sub : chosen.get_subcommands([](const CLI::App*) { return true; }))
        known.push_back(sub->get_name());
    }
    // The word is not repeated: after `secret set NAME` it would be the secret.
    if (known.empty())
      return chosen.get_name() == "set"
                 ? "the value goes on standard input, not in an argument"
                 : "too many arguments; put quotes around one that has spaces";
    const auto word = extra.substr(0, extra.find('='));
    const std::vector<std::string_view> candidates(known.begin(), known.end());
    const auto guess = closest_word(word, candidates);
    return fmt::format("unknown {} \"{}\"{}", is_option ? "option" : "command", word,
                       guess ? fmt::format("; did you mean \"{}\"?", *guess) : "");
  }

  CLI::App app_{"Reeve runs automations unattended, and keeps people in charge of them.", "reeve"};
  arguments given_;
  std::string group_; ///< The heading in the help for the commands that are added next.
  std::map<const CLI::App*, action_function> actions_;
};

} // namespace
} // namespace reeve::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(reeve::cli::command_line{}.run({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reeve: %s\n", error.what());
    return static_cast<int>(reeve::cli::exit_code::failed);
  }
}
