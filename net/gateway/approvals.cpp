#include "runtime/api/approvals.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/uploaded_bodies.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/text.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

constexpr std::size_t longest_comment = 10'000;

approval_id approval_in_path(const api_call& call) {
  const auto id = parse_approval_id(call.names.front());
  if (!id)
    refuse_unknown("approval", call.names.front());
  return *id;
}

std::optional<json::object> read_object(const reading::field& source, std::string_view expected) {
  if (source && source.value().is_object())
    return source.value().get_object();
  if (source)
    source.refuse_type(expected);
  return std::nullopt;
}

void read_changes(reading::object_reader& body, decide_approval& command) {
  constexpr auto any_number = std::numeric_limits<std::int32_t>::max();
  command.edits = read_object(body.get("edits"),
                              R"(an object of paths and values, such as {"[3].cents": 1900})")
                      .value_or(json::object{});
  for (const auto& index : body.get("drop").elements())
    command.drop.push_back(index.count(0, any_number).value_or(0));
  command.inputs = read_object(body.get("inputs"), "an object of names and values");
  command.revision = body.get("revision").count(0, any_number);
}

void decide(const api_call& call, bool approve, std::vector<stored_file> files = {}) {
  const auto id = approval_in_path(call);
  decide_approval command{id.stamp, approve};
  read_fields(call, [&](reading::object_reader& body) {
    const auto comment = body.get("comment");
    command.comment = comment.text().value_or("");
    if (count_characters(command.comment) > longest_comment)
      comment.refuse(fmt::format("a comment has at most {} characters", longest_comment));
    command.skip = approve && body.get("skip").flag().value_or(false);
    if (approve)
      read_changes(body, command);
    command.stop = !approve && body.get("stop").flag().value_or(false);
  });
  command.files = std::move(files);
  call.core().send(run_message{id.run, std::move(command), call.envelope()});
}

} // namespace

void get_approvals(api_call& call) {
  const auto status = query_choice<approval_status>(call, "status");
  const auto within = query_scope(call);
  const auto run_name = query_text(call, "run");
  const auto workspace = call.home();
  const auto wanted = query_page(call);
  if (!run_name)
    return send_page(call, [=](row_source& rows) {
      return list_approvals(rows, workspace->settings, within, status, wanted);
    });
  const auto run = call.run_named(*run_name);
  if (within.automation.value_or(run.id.owner()) != run.id.owner())
    return call.reply(list_page{});
  send_page(call, [=](row_source& rows) {
    return list_approvals(rows, workspace->settings, run, status, wanted);
  });
}

void get_approval(api_call& call) {
  const auto id = approval_in_path(call);
  send_made(call, [call, id, run = find_run(call.rows(), *call.caller, id.run)](row_source& rows) {
    const auto approval = run ? load<approval_record>(rows, keys::approval(id)) : std::nullopt;
    if (!approval)
      refuse_unknown("approval", call.names.front());
    return view_approval_under(rows, call.home()->settings, id, *approval, *run);
  });
}

void approve(api_call& call) {
  with_given_files(
      call, [](api_call& again, body_files given) { decide(again, true, std::move(given.files)); });
}

void reject(api_call& call) {
  decide(call, false);
}

} // namespace reeve::api
