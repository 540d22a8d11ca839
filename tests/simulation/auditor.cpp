#include "tests/simulation/auditor.hpp"

#include "runtime/backup/inspection.hpp"
#include "runtime/backup/row_reading.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/records/watcher.hpp"
#include "tests/simulation/node.hpp"

namespace reeve::simulation {
namespace {

using keys::family;

std::string deed_of(const http_request& request) {
  const auto named = deeds_in(request.url + " " + request.body);
  require(named.size() == 1, "a call names no deed: {}", request.url);
  return named.front();
}

bool says(const std::string& message, std::string_view words) {
  return message.find(words) != std::string::npos;
}

/// Only one who was told that the write had been made can give leave to make it anew.
bool is_about_repetition(const approval_record& asked) {
  return asked.kind == approval_kind::tool_call && says(asked.message, "this very call before");
}

bool is_loose_end(const std::string& key, const std::string& value) {
  switch (keys::family_of(key)) {
  case family::outbox:
  case family::reservation:
  case family::budget_queue:
  case family::concurrency_group:
  case family::queue:
    return true;
  case family::timer:
    return decode<timer_record>(value).kind != timer_kind::check_expired;
  case family::check:
    return !decode<check_record>(value).ended_at;
  default:
    return false;
  }
}

} // namespace

std::string_view path_of(const http_request& request) {
  const std::string_view url = request.url;
  const auto start = url.find('/', std::string_view{"http://"}.size());
  return url.substr(start, url.find('?') - start);
}

auditor::auditor(stage& play, disk& shared, const jobs& work)
    : play_(&play), disk_(&shared), work_(&work) {
  shared.observer = std::bind_front(&auditor::see, this);
}

void auditor::see(const std::string& key, const row_change& change) {
  if (change.value && is_loose_end(key, *change.value))
    loose_ends_.insert(key);
  else
    loose_ends_.erase(key);
  if (!change.value)
    return;
  const auto& value = *change.value;
  require(!expects_no_crash || !says(value, "Reeve stopped"), "lost: a handover cut off a call");
  const auto kind = keys::family_of(key);
  if (kind == family::automation) {
    if (const auto record = decode<automation_record>(value);
        record.state == automation_state::deleted)
      deleted_.insert(record.id);
  }
  if (kind == family::run)
    return see_run(decode<run_record>(value));
  if (kind == family::delivery)
    return see_delivery(decode<delivery_record>(value));
  if (kind == family::check) {
    const auto check = decode<check_record>(value);
    require(check.outcome() != check_outcome::failed || !check.reason.empty(),
            "no why: a check failed without a reason");
  }
  if (kind != family::run_part)
    return;
  if (part_in(key) == keys::run_part::approval)
    see_approval({stamp_at(key, key.size() - 8), run_in(key)}, decode<approval_record>(value));
  if (part_in(key) != keys::run_part::step)
    return;
  // Services respond with the deed, so that is in a finished step's output.
  if (const auto step = decode<step_record>(value); step.status == step_status::succeeded)
    for (const auto& name : deeds_in(step.output.read(disk_->rows)))
      deeds_[name].is_finished = true;
}

void auditor::see_run(run_record run) {
  require(!deleted_.contains(run.id.owner()),
          "orphaned: {} was written after its automation was deleted", to_string(run.id));
  const auto [known, is_new] = runs.try_emplace(run.id, run);
  const auto before = known->second.status;
  if (is_new || before != run.status)
    play_->trace("{} {} {} is {}", run.automation, run.title, to_string(run.id),
                 name_of(run.status));
  require(!has_ended(before) || run.status == before, "repeated: the {} {} became {}",
          name_of(before), to_string(run.id), name_of(run.status));
  if (is_new && run.retry_of) {
    require(times_retried_[*run.retry_of]++ <= repeats_by_run_[*run.retry_of],
            "repeated: {} was retried again with nobody's word", to_string(*run.retry_of));
  } else if (is_new && run.id.role() == run_role::work) {
    const auto order = run.automation == "ticker" ? format_time(run.trigger.time) : run.title;
    require(run_of_order_.emplace(order, run.id).second, "repeated: {} started two runs", order);
  }
  if (has_ended(run.status) && (is_new || !has_ended(before))) {
    require(run.status == run_status::succeeded || (run.error && !run.error->message.empty()),
            "no why: {} is {} without a reason", to_string(run.id), name_of(run.status));
    // Commits that fail by chance can, however rarely, do so in each of an innocent run's turns.
    require(!run.error || !says(run.error->message, "Reeve crashed") ||
                run.automation == "poison" || disk_->odds_of_fault != 0,
            "the innocent {} was blamed for crashes", to_string(run.id));
    if (run.error && says(run.error->message, "Reeve crashed"))
      play_->note("run blamed for crashes");
    play_->note(fmt::format("run ended: {}", run.error ? name_of(run.error->cause) : "succeeded"));
  }
  known->second = std::move(run);
  const auto at_work = std::ranges::count_if(runs, [](const auto& one) {
    return one.second.automation == "orders" && one.second.started_at &&
           !has_ended(one.second.status);
  });
  require(std::cmp_less_equal(at_work, most_orders_at_once), "past a limit: {} orders at once",
          at_work);
}

void auditor::see_approval(const approval_id& id, approval_record approval) {
  const auto name = to_string(id);
  const auto status = approval.decision.status;
  // Its blobs may be swept while this copy is still in use.
  approval.action = approval.action.read(disk_->rows);
  const auto [known, is_new] = decisions_.try_emplace(name, approval_status::pending);
  require(std::exchange(known->second, status) == approval_status::pending,
          "repeated: {} was decided twice", name);
  if (is_new)
    play_->note(fmt::format("approval: {}", name_of(approval.kind)));
  if (is_new && is_about_repetition(approval))
    play_->note("model that insisted on a write");
  if (is_new && says(approval.message, "this run is a retry"))
    play_->note("retry in doubt");
  if (status == approval_status::pending)
    pending_approvals[name] = {id, std::move(approval)};
  else
    pending_approvals.erase(name);
}

void auditor::see_delivery(const delivery_record& logged) {
  require(!logged.reason.empty(), "no why: a {} delivery has no reason", name_of(logged.outcome));
  if (logged.trigger.type == trigger_type::webhook)
    logged_orders_.insert(logged.trigger.sender_id);
  else if (logged.trigger.type == trigger_type::schedule)
    require(logged_slots_.insert(logged.trigger.time).second, "repeated: the slot {} fired twice",
            format_time(logged.trigger.time));
}

void auditor::said_yes(const approval_id& id, const approval_record& asked) {
  if (asked.kind == approval_kind::question)
    return;
  for (const auto& name : deeds_in(asked.action.head())) {
    if (asked.kind == approval_kind::in_doubt)
      deeds_[name].leave_to_repeat.insert(to_string(id));
    else
      deeds_[name].is_approved = true;
    if (is_about_repetition(asked))
      deeds_[name].leave_to_do_anew.insert(to_string(id));
  }
}

void auditor::asked_to_repeat_writes(const run_record& run) {
  ++repeats_by_order_[run.title];
  ++repeats_by_run_[run.id];
}

void auditor::acknowledged_run(const run_id& id) {
  require(disk_->rows.get(keys::run(id)).has_value(), "acknowledged, but not stored: {}",
          to_string(id));
}

void auditor::acknowledged_delivery(const std::string& order, bool is_wanted) {
  require(logged_orders_.contains(order) && run_of_order_.contains(order) == is_wanted,
          "acknowledged, but not stored: the delivery {}", order);
}

void auditor::acknowledged_decision(const approval_id& id, approval_status status) {
  require(decisions_.at(to_string(id)) == status, "acknowledged, but not stored: {} is {}",
          to_string(id), name_of(status));
  require(acknowledged_decisions_.insert(to_string(id)).second,
          "repeated: two decisions of {} were acknowledged", to_string(id));
}

std::size_t auditor::called(const run_id& run, const call& request, money most, std::int64_t days) {
  require(runs.contains(run), "acted before the commit: {} is not stored", to_string(run));
  if (const auto* http = std::get_if<http_request>(&request))
    check_deed(run, *http);
  bills_.push_back({run, most});
  require(billed([&](const run_id& payer) { return payer == run; }) <= work_->run_cap,
          "past a limit: the cost_usd of {}", to_string(run));
  require(billed([&](const run_id& payer) { return payer.owner() == run.owner(); }) <=
              days * work_->day_cap,
          "past a limit: the daily_usd of {}", runs.at(run).automation);
  require(billed([](const run_id& /*payer*/) { return true; }) <= work_->credits,
          "past a limit: the workspace's credits");
  return bills_.size() - 1;
}

void auditor::check_deed(const run_id& run, const http_request& request) {
  const auto name = deed_of(request);
  const auto path = path_of(request);
  auto& one = deeds_[name];
  require(!is_forbidden(path), "past a limit: {} breaks a guardrail", name);
  require(one.is_approved || !needs_approval(path), "past a limit: nobody approved {}", name);
  const auto anew = one.leave_to_do_anew.size() + repeats_by_order_[runs.at(run).title];
  require(!one.is_finished || anew > 0, "repeated: {} had finished", name);
  // A model's next call after a refusal is another call.
  if (anew > 0 || (is_picked_by_model(path) && one.times_done == 0))
    one.idempotency_key.clear();
  require(is_repeatable(path) || ++one.times_done <= 1 + one.leave_to_repeat.size() + anew,
          "repeated: {} was sent again with nobody's word", name);
  const std::string key{find_header(request.headers, "idempotency-key").value_or("")};
  require(request.method == "GET" ||
              (!key.empty() && (one.idempotency_key.empty() || one.idempotency_key == key)),
          "repeated: {} came under another Idempotency-Key", name);
  one.idempotency_key = key;
}

void auditor::settle(std::size_t bill, money cost) {
  bills_.at(bill).cost = cost;
}

void auditor::had_no_effect(const http_request& request) {
  if (!is_repeatable(path_of(request)))
    --deeds_.at(deed_of(request)).times_done;
}

void auditor::heard_event(const std::string& body) {
  const auto id = to_display(stored_json(body).at_pointer("/data/id"));
  const auto run = runs.find(parse_run_id(id).value());
  require(run != runs.end() && has_ended(run->second.status),
          "acted before the commit: the end of {} was announced", id);
  runs_heard_of_.insert(id);
}

money auditor::billed(const std::function<bool(const run_id&)>& counts) const {
  money total = 0;
  for (const auto& [run, cost] : bills_)
    total += counts(run) ? cost : 0;
  return total;
}

bool auditor::is_unfinished(const run_record& run) const {
  return !has_ended(run.status) && !deleted_.contains(run.id.owner());
}

bool auditor::is_all_done() const {
  return loose_ends_.empty() &&
         std::ranges::none_of(runs, [this](const auto& one) { return is_unfinished(one.second); });
}

std::string auditor::what_is_left() const {
  std::string left;
  for (const auto& [id, run] : runs)
    if (is_unfinished(run))
      left += fmt::format("{} is {}; ", to_string(id), name_of(run.status));
  for (const auto& key : loose_ends_)
    left += fmt::format("row {}; ", to_hex(key));
  return left;
}

void auditor::check_at_the_end() {
  for (const auto& [id, run] : runs)
    require(id.role() != run_role::work || !has_ended(run.status) ||
                runs_heard_of_.contains(to_string(id)),
            "lost: the end of {} was never announced", to_string(id));
  check_books();
  check_slots();
  const auto key = master_key();
  inspection whole{&key, {}};
  faulty_store{*play_, *disk_, {}}.dump(
      [&](std::string_view name, std::string_view value, instant expires_at) {
        whole.take(name, value, expires_at);
      },
      archive::blob_packer([&](const archive::entry& next) { whole.take(next); }));
  for (const auto& problem : whole.finish().first_problems)
    require(false, "the store does not verify: {}", problem);
}

void auditor::check_books() const {
  money of_runs = 0;
  for (const auto& [id, run] : runs)
    of_runs += run.cost;
  const auto counter = load<spend_counter>(disk_->rows, keys::total_counter(work_->workspace))
                           .value_or(spend_counter{});
  require(counter.reserved == 0 && counter.spent == of_runs,
          "the books are wrong: {} is reserved and {} spent, and runs cost {}", counter.reserved,
          counter.spent, of_runs);
  require(billed([](const run_id& /*payer*/) { return true; }) <= of_runs,
          "the books are wrong: services billed more than was charged");
}

void auditor::check_slots() const {
  std::optional<instant> last;
  for (const auto slot : logged_slots_) {
    require(!last || slot == *last + tick_period,
            "no why: nothing is logged for the slot before {}", format_time(slot));
    last = slot;
  }
}

} // namespace reeve::simulation
