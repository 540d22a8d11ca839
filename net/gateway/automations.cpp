#include "actors/entropy.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/saving.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/access/admin_rights.hpp"
#include "runtime/base/number.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/definition/scripts.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/kernel/script_runner.hpp"
#include "runtime/steps/table.hpp"

#include <future>

namespace reeve::api {
namespace {

std::string entropy_for_tokens() {
  return random_bytes(2 * token_entropy_bytes);
}

void tell(const api_call& call, automation_command command) {
  tell_automation(call, std::move(command), call.envelope());
}

/// Sends a command that may enable the automation, and meanwhile reserves its place under the
/// workspace's limit.
template <class Command>
void tell_with_seat(const api_call& call, Command command) {
  if (!call.home()->settings.max_enabled_automations)
    return tell(call, std::move(command));
  const auto tell_seats = [call](bool release, std::function<void(response)> then) {
    call.core().send(
        workspace_message{call.workspace(),
                          claim_seat{home_of(call.workspace(), call.names.front()), release},
                          {.reply = std::move(then)}});
  };
  tell_seats(false, [call, tell_seats, command = std::move(command),
                     envelope = call.envelope()](const response& seat) mutable {
    command.has_seat = !seat.refused();
    if (command.has_seat)
      envelope.reply = [tell_seats, reply = std::move(envelope.reply)](response given) {
        tell_seats(true, {});
        reply(std::move(given));
      };
    tell_automation(call, std::move(command), std::move(envelope));
  });
}

void check_syntax(const api_call& call, const std::vector<written_script>& scripts) {
  if (scripts.empty())
    return;
  leave_light_tier();
  const auto done = std::make_shared<std::promise<script_results>>();
  auto coming = done->get_future();
  call.core().node().scripts().run(
      {}, {call.workspace(), {}}, job_to_check(scripts),
      [done](script_results results) { done->set_value(std::move(results)); });
  const auto results = coming.get();
  if (!results)
    refuse(503, "The server is stopping, so it cannot check JavaScript. Try again shortly.");
  if (const auto faults = syntax_faults(scripts, *results); !faults.empty())
    refuse_definition(call, faults);
}

/// A client that sends a YAML file as JSON says where its code began, so that errors name that
/// line.
document with_code_lines(document source) {
  constexpr std::int64_t last_line = 10'000'000;
  if (const auto* given = member(source.value, "x-code-lines");
      given != nullptr && given->is_object())
    for (const auto& entry : given->get_object())
      if (const auto line = to_integer(entry.value()).value_or(0); line > 0 && line <= last_line)
        source.code_lines[entry.key()] = static_cast<int>(line);
  return source;
}

checked_automation read_valid(const api_call& call, const document& source) {
  const pattern_tally patterns{pattern_tally::source::being_saved};
  auto read = read_automation(
      source,
      {call.names.front(), call.home()->settings.min_interval.value_or(call.api->min_interval)});
  if (!read)
    refuse_definition(call, read.error());
  check_syntax(call, read->scripts);
  return *std::move(read);
}

save_automation command_to_save(const api_call& call, checked_automation read) {
  const auto workspace = call.home();
  const auto& definition = read.definition;
  auto save = to_save_request(call, read);
  add_warnings(save, doubts_about(*workspace, definition));
  add_warnings(save, forbidden_calls(*workspace, definition, save.name, true));
  save.needs_admin = granted_by_admin(*workspace, definition, read.references);
  std::ranges::move(read.admin_only, std::back_inserter(save.needs_admin));
  if (!save.needs_admin.empty() || !loosened_autonomy(definition.autonomy).empty() ||
      std::ranges::any_of(read.references, &reference::by_step))
    save.rests_on = save_request::authority::admin;
  return {std::move(save), std::make_shared<automation_definition>(std::move(read.definition)),
          entropy_for_tokens()};
}

} // namespace

void get_automations(api_call& call) {
  call.reply(list_automations(call.rows(), call.core().node().definitions(), call.workspace(),
                              call.core().now(), query_page(call)));
}

void put_automation(api_call& call) {
  run_metered(call, [](api_call& same, row_source& /*rows*/) {
    return
        [command = command_to_save(same, read_valid(same, with_code_lines(read_document(same))))](
            api_call& again) mutable {
          if (command.definition->enabled)
            tell_with_seat(again, std::move(command));
          else
            tell(again, std::move(command));
        };
  });
}

void get_automation(api_call& call) {
  tell(call, show_automation{call.names.front()});
}

void erase_automation(api_call& call) {
  tell(call,
       delete_automation{call.names.front(), std::string{call.incoming().header("if-match")}});
}

void pause_automation(api_call& call) {
  tell(call, set_paused{call.names.front(), true});
}

void resume_automation(api_call& call) {
  tell_with_seat(call, set_paused{call.names.front(), false});
}

void get_versions(api_call& call) {
  send_page(call, [id = call.automation_named(call.names.front()).id, wanted = query_page(call)](
                      row_source& rows) { return list_versions(rows, id, wanted); });
}

void restore_version(api_call& call) {
  const auto automation = call.automation_named(call.names.front());
  const auto number = whole_number(call.names.at(1));
  if (!number || *number == 0 || *number > automation.version)
    refuse_unknown("version", call.names.at(1));
  run_metered(call, [id = automation.id, version = static_cast<std::uint32_t>(*number)](
                        api_call& same, row_source& rows) {
    const auto source =
        stored_document(load_existing<saved_definition>(rows, keys::version(id, version)),
                        same.core().node().sealer());
    auto command = command_to_save(same, read_valid(same, source));
    command.save.credentials = source.kept;
    command.save.restores = {id, version};
    return [command = std::move(command)](api_call& again) mutable {
      tell(again, std::move(command));
    };
  });
}

void get_trust(api_call& call) {
  tell(call, show_trust{call.names.front()});
}

void get_webhook(api_call& call) {
  tell(call, show_webhook{call.names.front()});
}

void rotate_webhook(api_call& call) {
  tell(call, show_webhook{call.names.front(), entropy_for_tokens()});
}

void get_page_address(api_call& call) {
  tell(call, show_webhook{.name = call.names.front(), .for_page = true});
}

void rotate_page_address(api_call& call) {
  tell(call, show_webhook{call.names.front(), entropy_for_tokens(), true});
}

} // namespace reeve::api
