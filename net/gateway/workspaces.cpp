#include "runtime/api/workspaces.hpp"
#include "actors/entropy.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/people.hpp"
#include "net/gateway/saving.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/rows/read_together.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

using std::chrono::days;

constexpr days usual_usage_span{31};
constexpr days longest_usage_span{366};
constexpr reading::resource_kind workspace_kind{"workspace", "-"};

workspace_id workspace_in_path(const api_call& call) {
  if (call.names.empty())
    return call.workspace();
  const auto id = first_workspace_named(call.names.front());
  const auto all = call.core().node().workspaces();
  if (const auto* found = all->find(id);
      found == nullptr || found->record.name != call.names.front())
    refuse_unknown("workspace", call.names.front());
  return id;
}

std::optional<instant> query_day(const api_call& call, std::string_view name) {
  const auto text = query_text(call, name);
  if (!text)
    return std::nullopt;
  const auto time = parse_time(*text);
  if (!time || *time < instant{})
    refuse(400, fmt::format("`{}` in the query: give a day, such as 2027-01-04", name));
  return std::chrono::floor<days>(*time);
}

} // namespace

void get_workspaces(api_call& call) {
  const auto all = call.core().node().workspaces();
  const auto workspaces = all->all();
  std::vector<dated_view> views(workspaces.size());
  read_together(call.rows(), views.size(), [&](row_source& rows, std::size_t index) {
    const auto& one = *workspaces[index];
    auto view = view_workspace(rows, one.id, one.record, call.core().now());
    views[index] = {one.record.created_at, one.record.name, std::move(view)};
  });
  call.reply(list_views(views, query_page(call)));
}

void post_workspace(api_call& call) {
  create_workspace command{.entropy = random_bytes(token_entropy_bytes)};
  read_fields(call, [&](reading::object_reader& body) {
    const auto name = body.require("name");
    if (const auto text = name.text(); text && check_name(name, workspace_kind, *text))
      command.name = *text;
    reading::object_reader owner{body.get("owner")};
    command.owner_name = read_label(owner.get("name")).value_or("Owner");
    command.owner_email = read_email(owner.get("email")).value_or("owner@localhost");
    owner.finish();
    for (const auto key : setting_names)
      if (const auto setting = body.get(key))
        command.settings[key] = setting.value();
  });
  respond_once(call, [command](api_call& again, std::function<void(response)> done) {
    // The new workspace stores the key too, or a repeat that came before the response was stored
    // would find the name taken. It uses a row of its own, since both may be in one shard.
    auto envelope = again.envelope(std::move(done));
    if (envelope.claim)
      envelope.claim->digest += 'w';
    again.core().send(
        workspace_message{first_workspace_named(command.name), command, std::move(envelope)});
  });
}

void get_workspace(api_call& call) {
  call.core().send(workspace_message{workspace_in_path(call), change_settings{}, call.envelope()});
}

void patch_workspace(api_call& call) {
  run_metered(call, [id = workspace_in_path(call)](api_call& same, row_source& /*rows*/) {
    auto changes = read_document(same).value;
    if (!changes.is_object())
      refuse(422, "The body is not valid.", {{"", "send an object with the settings to change"}});
    change_settings command{std::move(changes.get_object()),
                            std::string{same.incoming().header("if-match")}};
    return [id, command = std::move(command)](api_call& again) mutable {
      again.core().send(workspace_message{id, std::move(command), again.envelope()});
    };
  });
}

void get_usage(api_call& call) {
  const auto last = query_day(call, "to").value_or(std::chrono::floor<days>(call.core().now()));
  const auto first =
      query_day(call, "from").value_or(std::max(last - usual_usage_span + days{1}, instant{}));
  if (first > last || last - first >= longest_usage_span)
    refuse(400,
           fmt::format("`from` and `to` in the query: give 1 to {} days, the earlier one first",
                       longest_usage_span.count()));
  // Through the ledger's actor, so that it counts every bill that is already on its way there.
  tell_workspace(call,
                 show_usage{first, last, std::string{query_text(call, "automation").value_or("")}});
}

void get_audit(api_call& call) {
  call.reply(list_audit(call.rows(), call.workspace(), query_page(call)));
}

} // namespace reeve::api
