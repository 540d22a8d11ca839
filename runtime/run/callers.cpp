#include "runtime/run/callers.hpp"

#include "runtime/api/run_values.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/withheld_values.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

void add_output(run_state& run, child_report& report, bool may_have_hidden_output) {
  const auto& address = run.record.output_address;
  auto source = (address.empty() ? std::nullopt : run.find_step(address)).value_or(step_record{});
  auto& rows = run.ctx.rows;
  report.lacks_output = run.record.lacks_output;
  if (source.output.empty())
    return;
  if (source.sealed_output.empty())
    source.output = show_output(rows, source.output).value;
  else if (!may_have_hidden_output)
    source.sealed_output = std::string{withheld_seal};
  if (run.record.files > 0)
    report.files = held_files_in(run, !source.sealed_output.empty() &&
                                              !is_withheld(source.sealed_output.head())
                                          ? run.secrets.open_output(source.sealed_output)
                                          : stored_json(rows, source.output));
  if (!may_have_hidden_output)
    drop_sealed(report.files);
  // A message names blobs as its row does, so that both stay small.
  report.output = rows.to_blobs(source.output);
  report.sealed_output = rows.to_blobs(source.sealed_output);
}

std::string digest_of_news(const child_report& report) {
  auto text = fmt::format("{} {} {} {}", name_of(report.status), report.is_clock_running,
                          report.cost, report.wrote);
  for (const auto& hold : report.holds)
    text += fmt::format(" {}", hold.number);
  return keys::digest_of_key(text);
}

} // namespace

lineage_record lineage_of(run_state& run) {
  if (!run.record.parent)
    return {};
  return load_existing<lineage_record>(run.ctx.rows,
                                       keys::part(run.record.id, keys::run_part::lineage));
}

child_report report_on(run_state& run, bool may_have_hidden_output) {
  const auto& record = run.record;
  child_report report{
      .child = record.id,
      .status = record.status,
      // Two runs may each be queued behind the other's caller, which only a clock ends.
      .is_clock_running = record.wall_clock.since || record.status == run_status::queued,
      .cost = record.cost,
      .wrote = record.may_have_written};
  for (const auto& hold : record.holds)
    if (hold.ledger != money_hold::ledger_state::wanted)
      report.holds.push_back({hold.number, hold.least, hold.amount});
  if (!has_ended(record.status))
    return report;
  report.error = record.error;
  report.warnings = record.warnings;
  report.has_passed_failure = record.has_passed_failure;
  report.has_left_mark = record.has_left_mark;
  if (record.status == run_status::succeeded)
    add_output(run, report, may_have_hidden_output);
  return report;
}

void tell_caller(run_state& run) {
  auto& link = run.record.caller;
  if (!link)
    return;
  auto report = report_on(run, link->may_have_hidden_output);
  auto news = digest_of_news(report);
  if (news == link->last_told)
    return;
  link->last_told = std::move(news);
  report.caller = run.record.parent.value();
  report.call = link->call;
  run.ctx.send(child_reported{.about = next_correlation(run),
                              .report = std::make_shared<child_report>(std::move(report))});
}

} // namespace reeve
