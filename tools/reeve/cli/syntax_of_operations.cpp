#include "runtime/base/text.hpp"
#include "tools/reeve/backup/commands.hpp"
#include "tools/reeve/cli/syntax.hpp"
#include "tools/reeve/console/survey.hpp"
#include "tools/reeve/server/certs.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr const char* an_actor =
    "Its id, a run's id, automation:NAME, watcher:NAME, workspace:NAME or ledger:NAME";
constexpr const char* a_node = "Its id or the beginning of that, its URL or its cluster address";

void add_page_size(command to, admin_filter& into) {
  to.number("-n,--limit", into.limit, 1, most_listed, "How many at most (default 50)");
}

void add_shard_filter(command to, admin_filter& into) {
  to.text("--shard", into.shard, "N", "Only this shard's");
  add_page_size(to, into);
}

void add_overviews(command_line& line, command parent) {
  line.add("top", "Watch the nodes and the busiest actors; q quits", show_top, parent);
  const auto [tree, shown_actors] =
      add_command(line, "tree", "Show nodes, their shards and their actors", show_tree, parent);
  add_page_size(tree, shown_actors);
  line.add("nodes", "List the nodes", list_nodes, parent);
  const auto [shards, of_node] =
      add_command(line, "shards", "List the shards, with their owners", list_shards, parent);
  shards.text("--node", of_node.node, "NODE", "Only this node's");
  const auto [actors, wanted] =
      add_command(line, "actors", "List the live actors, busiest first", list_actors, parent);
  actors.text("--node", wanted.node, "NODE", "Only this node's");
  actors.text("--kind", wanted.kind, "KIND",
              "automation, run, watcher, workspace, ledger or courier");
  add_shard_filter(actors, wanted);
  const auto [timers, due] =
      add_command(line, "timers", "List the timers, soonest first", list_timers, parent);
  add_shard_filter(timers, due);
  const auto [outbox, unsent] = add_command(
      line, "outbox", "List the messages on their way between shards", list_outbox, parent);
  add_shard_filter(outbox, unsent);
}

void add_actor_commands(command_line& line, command parent) {
  add_command_on(line, "inspect", "Show an actor, and what the store holds for it", inspect_actor,
                 "ACTOR", an_actor, parent);
  const auto [trace, traced] = add_command(
      line, "trace", "Print an actor's messages as it decides them", trace_actor, parent);
  trace.required("ACTOR", traced.actor, an_actor);
  trace.text("--for", traced.span, "DURATION", "Stop after this long");
  trace.number("-n,--count", traced.count, 1, 1'000'000'000, "Stop after this many messages");
  add_command_on(line, "passivate", "Unload an idle actor until its next message", passivate_actor,
                 "ACTOR", an_actor, parent);
  add_command_on(line, "restart", "Load an actor afresh from the store", restart_actor, "ACTOR",
                 an_actor, parent);
}

void add_node_commands(command_line& line, command parent) {
  const auto [drain, drained] =
      add_command(line, "drain", "Move a node's shards to the others", drain_node, parent);
  drain.required("NODE", drained.node, a_node);
  const auto wait = drain.flag("--wait", drained.wait, "Return once it has no shard or call");
  drain.text("--timeout", drained.timeout, "DURATION", "How long to wait (default 2m)").needs(wait);
  add_command_on(line, "resume", "Let a drained node take its share again", resume_node, "NODE",
                 a_node, parent);
}

option add_store_options(command_line& line, command to, serve_flags& into,
                         const char* store_help) {
  to.text("--data", line.global().data, "DIR", "The data folder (default: ~/.local/share/reeve)");
  to.text("--config", into.config, "FILE", "The server's, to take these settings from");
  return to.text("--store", into.store, "URL", store_help);
}

void add_backup_commands(command_line& line) {
  add_command_on(line, "backup", "Save the running server's store and files", take_backup, "FILE",
                 "Where to; - for standard output")
      .examples({"backup reeve.backup", "backup - | ssh vault 'cat > reeve.backup'"});

  const auto [restore, restored] =
      add_command(line, "restore", "Fill an empty store from a backup", restore_backup);
  restore.required("FILE", restored.file, "The backup; - for standard input");
  add_store_options(line, restore, restored.where, "PostgreSQL, in place of the embedded store");
  restore.text("--files", restored.where.files, "DIR",
               "Where the files go (default: DATA/sandbox)");
  restore.footer("It needs the backup's master key, as REEVE_MASTER_KEY or in DATA/master.key.\n"
                 "Afterwards the next write of each unfinished run is in doubt.");

  const auto [verify, verified] =
      add_command(line, "verify", "Check a backup, or a store", verify_data);
  const auto file = verify.text("FILE", verified.file, "", "A backup; without one, the store");
  add_store_options(line, verify, verified.where, "PostgreSQL, which may be in use").excludes(file);
  verify.footer("The embedded store must be stopped. The exit code is 0 if all is sound, 1 if\n"
                "something is damaged, and 2 if it could not be checked.");

  const auto [migrate, moved] =
      add_command(line, "migrate", "Move a stopped embedded store into PostgreSQL", migrate_store);
  add_store_options(line, migrate, moved.where, "An empty PostgreSQL database");
  migrate.text("--files", moved.where.files, "DIR", "Where the files go (default: they stay)");
  migrate.examples({"migrate --store postgres://reeve@db/reeve --files /mnt/reeve"});
}

exit_code make_certificates(invocation& cli, const std::string& folder) {
  if (const auto problem = make_cluster_certs(folder))
    return cli.fail({exit_code::failed, problem->message});
  return cli.finish(
      json::object{{"folder", to_valid_utf8(folder)}},
      fmt::format("Made the cluster's certificates in {}.\nCopy the folder to each node, keep it "
                  "private, and name it with --cluster-certs.",
                  folder));
}

} // namespace

void add_console_commands(command_line& line, command parent) {
  add_overviews(line, parent);
  add_actor_commands(line, parent);
  add_node_commands(line, parent);
}

void add_operating_commands(command_line& line) {
  line.begin_group("Operating");
  const auto console = line.add(
      "console", "Look into nodes and actors, interactively or by one command", open_console);
  console.examples({"console", "console top", "console nodes --json",
                    "console trace automation:refund-desk --for 10s"});
  add_console_commands(line, console);
  add_backup_commands(line);
  add_command_on(line, "certs", "Make the certificates that a cluster's nodes share",
                 make_certificates, "DIR", "A new folder");
}

} // namespace reeve::cli
