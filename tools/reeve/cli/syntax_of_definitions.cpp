#include "tools/reeve/cli/completion.hpp"
#include "tools/reeve/cli/manual.hpp"
#include "tools/reeve/cli/syntax.hpp"

namespace reeve::cli {
namespace {

void add_sources(command to, apply_options& into) {
  to.repeatable("-f,--file", into.sources, "PATH", "A file, a folder, or - for standard input");
  to.rest("PATH", into.more_sources, "The same as -f");
}

void add_secret_commands(command_line& line) {
  line.add("secrets", "List the names of secrets", list_secrets);
  const auto secret = line.add("secret", "Save a secret: secret set NAME", list_secrets);
  const auto [set, given] = add_command(
      line, "set", "Save a secret, with its value from standard input", set_secret, secret);
  set.required("NAME", given.name, "The secret");
  set.yes_or_no("shared", given.shared,
                "Let any member's steps use it; no value keeps the old one");
  set.examples({"secret set SHOP_KEY < key.txt", "secret set SHOP_KEY --shared"});
}

void add_variable_commands(command_line& line) {
  line.add("variables", "List variables with their values", list_variables);
  const auto variable =
      line.add("variable", "Save a variable: variable set NAME VALUE", list_variables);
  const auto [set, given] = add_command(line, "set", "Save a variable", set_variable, variable);
  set.required("NAME", given.name, "Steps read it as vars.NAME");
  set.required("VALUE", given.value, "JSON, or else text");
  set.examples({"variable set UNIT_PRICE 0.35", "variable set SHOP_URL https://shop.example"});
}

void add_state_commands(command_line& line) {
  const auto state = line.add_family("state", "Show or change what an automation remembers");
  const auto add = [&](const char* name, const char* summary, auto* act) {
    const auto added = add_command(line, name, summary, act, state);
    added.first.required("NAME", added.second.automation, "The automation");
    if (act != list_state)
      added.first.required("KEY", added.second.key, "The key");
    return added;
  };
  add("ls", "List the keys with their values", list_state);
  add("get", "Print one value, as JSON", get_state);
  const auto [set, given] = add("set", "Set a key", set_state);
  set.required("VALUE", given.value, "JSON, or else text");
  set.text("--ttl", given.ttl, "DURATION", "Forget it after this long");
  add("rm", "Delete a key", delete_state);

  const auto once = line.add_family("once-keys", "List or free the keys of an each's once_by");
  const auto [list, listed] = add_command(line, "ls", "List the keys", list_once_keys, once);
  list.required("NAME", listed.automation, "The automation");
  list.text("--step", listed.step, "STEP", "Only this step's");
  list.text("-s,--status", listed.status, "STATUS", "held, finished or unfinished");
  const auto [release, freed] =
      add_command(line, "free", "Let an item be done again", free_once_key, once);
  release.required("NAME", freed.automation, "The automation");
  release.required("STEP", freed.step, "The each");
  release.required("KEY", freed.key, "The key, or the id that --json lists for it");
}

} // namespace

void add_server_commands(command_line& line) {
  line.begin_group("Server");
  const auto [serve, flags] = add_command(line, "serve", "Start the server", start_server);
  serve.text("--data", line.global().data, "DIR", "Default: ~/.local/share/reeve");
  serve.text("--listen", flags.listen, "HOST:PORT", "Default: 127.0.0.1:7338");
  serve.text("--public-url", flags.public_url, "URL", "The address that senders reach");
  serve.text("--tls-cert", flags.tls_cert, "FILE", "A PEM certificate chain, for HTTPS");
  serve.text("--tls-key", flags.tls_key, "FILE", "Its private key");
  serve.repeatable("--allow-host", flags.allow_hosts, "HOST[:PORT]",
                   "A private address that steps may call");
  serve.text("--min-interval", flags.min_interval, "DURATION",
             "The shortest period of a schedule (default 1m)");
  serve.text("--memory-limit", flags.memory_limit, "SIZE",
             "Such as 2GB (default: three quarters of what there is)");
  serve.text("--drain-timeout", flags.drain_timeout, "DURATION",
             "How long calls may go on after SIGTERM (default 30s)");
  serve.flag("--safe", flags.safe, "Resume no run, fire no timer, and take no new work");
  serve.text("--store", flags.store, "URL", "postgres://..., in place of the embedded store");
  serve.text("--files", flags.files, "DIR", "The Library and working directories; nodes share it");
  serve.text("--cluster-listen", flags.cluster_listen, "HOST:PORT",
             "Where other nodes reach this one");
  serve.text("--cluster-certs", flags.cluster_certs, "DIR", "What `reeve certs` made");
  serve.text("--log-format", flags.log_format, "FORMAT", "text (default) or json");
  serve.text("--config", flags.config, "FILE", "YAML or JSON with these flags as keys");
  serve.footer("Each flag is also a variable: --public-url is REEVE_PUBLIC_URL. A flag beats a\n"
               "variable, which beats the file. REEVE_OWNER_KEY supplies the owner's API key,\n"
               "and REEVE_MASTER_KEY the key that seals secrets: 32 bytes in base64.");
  line.add("login", "Print a link that signs you in to the web app, once", make_sign_in_link);
}

void add_definition_commands(command_line& line) {
  line.begin_group("Definitions");
  const auto [init, file] = add_command(line, "init", "Write an example automation", write_example);
  file = "hello.yaml";
  init.text("FILE", file, "", "Default: hello.yaml");

  const auto [validate, checked] =
      add_command(line, "validate", "Check definitions, without a server", validate_files);
  add_sources(validate, checked);

  const auto [apply, applied] =
      add_command(line, "apply", "Check and save automations, and what they use", apply_files);
  add_sources(apply, applied);
  apply.flag("--dry-run", applied.dry_run, "Say what would change, and save nothing");
  apply.examples({"apply -f hello.yaml", "apply automations/ --dry-run"});
}

void add_resource_commands(command_line& line) {
  line.begin_group("What is saved");
  line.add("automations", "List automations with their next and last run", list_automations);
  line.add("models", "List models", list_models);
  line.add("connectors", "List connectors", list_connectors);
  add_command_on(line, "tools", "List a connector's tools with their classes", list_tools, "NAME",
                 "The connector")
      .examples({"tools github", "tools github --json    # with each tool's schema"});
  line.add("subscriptions", "List where events are sent", list_subscriptions);
  add_secret_commands(line);
  add_variable_commands(line);
  add_state_commands(line);

  const auto [get, wanted] = add_command(line, "get", "Print something as JSON", get_resource);
  get.required("KIND", wanted.kind,
               "automation, model, connector, subscription, secret, variable, thread, run, "
               "approval or delivery");
  get.required("NAME", wanted.name, "Its name or id");
  const auto [erase, erased] = add_command(
      line, "delete", "Delete something; an automation goes with its runs", delete_resource);
  erase.required("KIND", erased.kind,
                 "automation, model, connector, subscription, secret, variable or thread");
  erase.required("NAME", erased.name, "Its name or id");

  add_command_on(line, "pause", "Stop an automation from starting runs", pause_automation, "NAME",
                 "The automation");
  add_command_on(line, "resume", "Let it start runs again", resume_automation, "NAME",
                 "The automation");
  const auto [poll, polled] = add_command(line, "poll", "Poll now, and show what is new", poll_now);
  poll.required("NAME", polled.automation, "The automation");
  poll.flag("--last", polled.only_shows, "Only show what the last poll found");
  add_command_on(line, "trust", "Show what an automation may do unasked, and its record",
                 show_trust, "NAME", "The automation")
      .examples({"trust refund-desk"});
  const auto [versions, listed] =
      add_command(line, "versions", "List an automation's versions", list_versions);
  versions.required("NAME", listed.automation, "The automation");
  add_limit(versions, listed.limit);
}

void add_shell_commands(command_line& line) {
  line.begin_group("Shell");
  const auto completion =
      line.add_family("completion", "Print a script that completes commands: bash, zsh or fish");
  const auto add = [&](const char* shell, const char* summary, auto* script) {
    const auto action = [&line, script](invocation& /*cli*/) {
      print(script(line.outline()));
      return exit_code::ok;
    };
    line.add(shell, summary, action, completion);
  };
  add("bash", "In ~/.bashrc: source <(reeve completion bash)", bash_completion);
  add("zsh", "In ~/.zshrc, after compinit: source <(reeve completion zsh)", zsh_completion);
  add("fish", "In config.fish: reeve completion fish | source", fish_completion);
  line.add("manual", "Print the manual page: reeve manual | man -l -",
           [&line](invocation& /*cli*/) {
             print(manual_page(line.outline()));
             return exit_code::ok;
           });
}

} // namespace reeve::cli
