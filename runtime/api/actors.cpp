#include "runtime/api/actors.hpp"

#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/rows/codec.hpp"

#include "runtime/api/http_status.hpp"
#include <charconv>

namespace reeve {
namespace {

constexpr auto node_states = name_list("ready", "draining", "drained", "unreachable", "safe");
constexpr auto shard_states = name_list("serving", "draining", "unowned", "unreachable");
constexpr auto actor_states = name_list("passive", "idle", "deciding", "reading", "calling");
constexpr std::string_view home_prefix = "hom_";
constexpr std::size_t id_bytes = 8;

template <class Enum>
std::string_view spelled(Enum value, std::span<const std::string_view> spellings) {
  return spellings[static_cast<std::size_t>(value)];
}

object_writer& add_traffic(object_writer& view, const traffic& load) {
  return view.number("mailbox", load.mailbox)
      .number("messages", load.messages)
      .number("messages_per_second", load.per_second);
}

std::string spell(home_id home) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(home));
  return std::string{home_prefix} + to_base32(bytes.substr(id_bytes - sizeof(home)));
}

/// The number in an address such as `wsp_…`. No name has an underscore, so none is taken for one.
template <class Id>
std::optional<Id> unspell(std::string_view prefix, std::string_view text) {
  const auto bytes = text.starts_with(prefix) ? from_base32(text.substr(prefix.size())) : "";
  return bytes && bytes->size() == sizeof(Id) ? std::optional{static_cast<Id>(number_at(*bytes, 0))}
                                              : std::nullopt;
}

std::optional<shard_id> parse_shard(std::string_view text) {
  shard_id shard = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), shard);
  return error == std::errc{} && end == text.end() && shard < shard_count ? std::optional{shard}
                                                                          : std::nullopt;
}

} // namespace

std::string actor_id(const actor_address& actor) {
  return fmt::format("{}:{}", actor_kinds.at(actor.index()),
                     std::visit(overloaded{[](home_id home) { return spell(home); },
                                           [](shard_id shard) { return std::to_string(shard); },
                                           [](ledger_id id) { return to_string(id.workspace); },
                                           [](const auto& id) { return to_string(id); }},
                                actor));
}

std::string view_node(const node_report& node) {
  object_writer view;
  view.text("id", node.id)
      .text_or_null("address", node.address)
      .text_or_null("url", node.url)
      .text_or_null("version", node.version)
      .text("state", spelled(node.state, node_states))
      .boolean("self", node.self)
      .time("started_at", node.started_at == instant{} ? never : node.started_at)
      .number("shards", node.shards)
      .number("actors", node.actors)
      .number("calls", node.calls);
  return add_traffic(view, node.load)
      .number("commits", node.commits)
      .number("memory_bytes", node.memory_bytes)
      .finish();
}

std::string view_shard(const shard_report& shard) {
  object_writer view;
  view.number("shard", shard.shard)
      .text_or_null("node", shard.node)
      .number("epoch", shard.epoch)
      .text("state", spelled(shard.state, shard_states))
      .number("actors", shard.actors)
      .number("calls", shard.calls);
  return add_traffic(view, shard.load).finish();
}

std::string view_traced(const traced_message& decided) {
  return object_writer{}
      .number("number", decided.number)
      .time("time", decided.time)
      .text("message", decided.message)
      .number("status", static_cast<std::uint64_t>(http_status(decided.code)))
      .number("rows", decided.rows)
      .number("bytes", decided.bytes)
      .raw("effects", to_json(json::array(decided.effects.begin(), decided.effects.end())))
      .number("took_us", static_cast<std::uint64_t>(std::max(decided.took, duration{}).count()))
      .finish();
}

std::string actor_reader::view(const actor_report& actor) {
  object_writer view;
  view.text("id", actor_id(actor.address))
      .text("kind", actor_kinds.at(actor.address.index()))
      .text("name", name(actor.address))
      .text_or_null("node", actor.node)
      .number("shard", shard_of(actor.address))
      .text("state", spelled(actor.state, actor_states));
  return add_traffic(view, actor.load)
      .time("since", actor.since == instant{} ? never : actor.since)
      .finish();
}

std::optional<actor_address> actor_reader::find(std::string_view id) {
  const auto colon = id.find(':');
  const auto actor = colon == std::string_view::npos
                         ? parse("run", id)
                         : parse(id.substr(0, colon), id.substr(colon + 1));
  return actor && !view_stored(*actor).empty() ? actor : std::nullopt;
}

std::optional<actor_address> actor_reader::parse(std::string_view kind, std::string_view address) {
  if (kind == "run")
    return parse_run_id(address);
  if (kind == "courier")
    return parse_shard(address);
  if (kind == "workspace" || kind == "ledger") {
    const auto named = first_workspace_named(address);
    const auto id =
        workspace_name(named) == address ? named : unspell<workspace_id>("wsp_", address);
    if (id && kind == "ledger")
      return ledger_id{*id};
    return id;
  }
  if (kind == "automation") {
    const auto named = automation_named(address);
    return named ? home_of(named->id) : unspell<home_id>(home_prefix, address);
  }
  if (kind == "watcher") {
    const auto named = automation_named(address);
    return named ? named->id : unspell<automation_id>("aut_", address);
  }
  return std::nullopt;
}

std::optional<automation_record> actor_reader::automation_named(std::string_view name) {
  if (name.find('_') != std::string_view::npos)
    return std::nullopt;
  const auto dot = name.find('.');
  return dot == std::string_view::npos
             ? find_automation(*rows_, reader_->workspace, name)
             : find_automation(*rows_, first_workspace_named(name.substr(0, dot)),
                               name.substr(dot + 1));
}

/// The latest automation made at that home. A deleted one stays until its runs are erased.
std::optional<automation_record> actor_reader::automation_at(home_id home) {
  const key_range made_there{
      keys::automation(nth_automation_at(home, 0)),
      keys::automation(nth_automation_at(home, std::numeric_limits<std::uint32_t>::max()))};
  const auto latest = rows_->scan({made_there, 1, true});
  return latest.empty() ? std::nullopt
                        : std::optional{decode<automation_record>(latest.front().value)};
}

std::string actor_reader::workspace_name(workspace_id id) const {
  const auto* workspace = workspaces_->find(id);
  return workspace != nullptr ? workspace->record.name : to_string(id);
}

std::string actor_reader::qualified(workspace_id workspace, std::string_view name) const {
  const std::string own{name.empty() ? "(thread)" : name};
  return workspace == reader_->workspace ? own : workspace_name(workspace) + "." + own;
}

const std::string& actor_reader::name(const actor_address& actor) {
  const auto [entry, is_new] = names_.try_emplace(actor_id(actor));
  if (is_new)
    entry->second = read_name(actor);
  return entry->second;
}

std::string actor_reader::read_name(const actor_address& actor) {
  const auto name_of_automation = [&](const std::optional<automation_record>& automation) {
    return automation ? qualified(automation->workspace, automation->name) : "(unknown)";
  };
  const auto name_of_owner = [&](automation_id id) {
    return name_of_automation(load<automation_record>(*rows_, keys::automation(id)));
  };
  return std::visit(
      overloaded{[&](home_id home) { return name_of_automation(automation_at(home)); },
                 [&](const run_id& id) {
                   const auto run = find_run(*rows_, *reader_, id);
                   return run && !run->title.empty() ? run->title : name_of_owner(id.owner());
                 },
                 [&](workspace_id id) { return workspace_name(id); }, name_of_owner,
                 [&](ledger_id id) { return workspace_name(id.workspace); },
                 [](shard_id shard) { return fmt::format("shard {}", shard); }},
      actor);
}

} // namespace reeve
