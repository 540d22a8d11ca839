#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>

/// Trying a filter or a schedule out before it is saved.
namespace reeve::api {
namespace {

constexpr std::uint32_t usual_times = 5;
constexpr std::uint32_t most_times = 100;

/// The count of work is too low for a pattern whose states do not fit its cache.
constexpr std::chrono::seconds longest_trial{5};

/// `result_of` gives the reply's body.
void run_trial(api_call& call, std::string (*result_of)(const api_call&)) {
  run_metered(call, [result_of](api_call& same, row_source& /*rows*/) {
    interrupt_work_after(longest_trial);
    try {
      return [body = result_of(same)](api_call& again) {
        respond_once(again, [body](api_call& /*call*/, const auto& done) { done({.body = body}); });
      };
    } catch (const work_interrupted&) {
      throw resource_limit{
          fmt::format("a trial may take {} seconds; test fewer patterns, or a smaller payload",
                      longest_trial.count())};
    }
  });
}

std::string filter_result(const api_call& call) {
  std::optional<filter> tried;
  json::value payload = json::object{};
  read_fields(call, [&](reading::object_reader& body) {
    const auto source = body.require("filter");
    if (const auto text = source.text())
      tried = source.accept(filter::parse(*text));
    if (const auto given = body.get_even_null("payload"))
      payload = copy_of(given.value());
  });
  diagnostics warnings;
  for (auto& warning : tried->payload_warnings())
    warnings.push_back({"filter", std::move(warning)});
  const value_scope data{payload};
  const auto outcome = tried->decide(data);
  return object_writer{}
      .boolean("matches", outcome && *outcome)
      .boolean("decided", static_cast<bool>(outcome))
      .text("reason", tried->explain(data))
      .raw("warnings", view_diagnostics(warnings))
      .finish();
}

std::string schedule_result(const api_call& call) {
  std::optional<cron_schedule> schedule;
  auto slot = call.core().now();
  auto count = usual_times;
  read_fields(call, [&](reading::object_reader& body) {
    const auto cron = body.require("cron");
    const auto timezone = body.get("timezone");
    const auto zone = timezone.accept(canonical_zone(timezone.text().value_or("UTC")));
    if (const auto text = cron.text())
      schedule = cron.accept(cron_schedule::parse(*text, zone.value_or("UTC")));
    const auto after = body.get("after");
    if (const auto text = after.text())
      slot = after.accept(parse_time(*text)).value_or(slot);
    count = body.get("count").count(1, most_times).value_or(count);
  });
  json::array times;
  while (times.size() < count && (slot = schedule->next_after(slot)) != never)
    times.emplace_back(format_time(slot));
  return object_writer{}
      .raw("times", to_json(times))
      .text("description", schedule->describe())
      .finish();
}

} // namespace

void test_filter(api_call& call) {
  run_trial(call, filter_result);
}

void preview_schedule(api_call& call) {
  run_trial(call, schedule_result);
}

void get_presets(api_call& call) {
  list_page page;
  for (const auto& [name, cron] : schedule_presets())
    page.items.push_back(object_writer{}
                             .text("name", name)
                             .text("cron", cron)
                             .text("description", cron_schedule::parse(cron, "UTC")->describe())
                             .finish());
  call.reply(page);
}

} // namespace reeve::api
