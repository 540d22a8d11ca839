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

std::vector<std::string> deeds_of(const http_request& request) {
  auto named = deeds_in(request.url + " " + request.body);
  require(!named.empty(), "a call names no deed: {}", request.url);
  return named;
}

std::string idempotency_key_of(const http_request& request) {
  return std::string{find_header(request.headers, "idempotency-key").value_or("")};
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
    : posts(play), play_(&play), disk_(&shared), work_(&work) {
  shared.observer = std::bind_front(&auditor::see, this);
}

void auditor::see(const std::string& key, const row_change& change) {
  if (change.value && is_loose_end(key, *change.value))
    loose_ends_.insert(key);
  else
    loose_ends_.erase(key);
  if (keys::family_of(key) == family::once_key)
    return key_holders_.see(key, change);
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
  if (part_in(key) == keys::run_part::step)
    see_step(key, decode<step_record>(value));
}

void auditor::see_step(const std::string& key, const step_record& step) {
  if (step.status != step_status::succeeded)
    return;
  if (step.left_out > 0)
    play_->note("loop that left items out");
  const auto output = step.output.read(disk_->rows);
  // Services respond with the deed, so that is in a finished step's output.
  for (const auto& name : deeds_in(output))
    deeds_[name].is_finished = true;
  const auto& run = runs.at(run_in(key));
  counters_.see_step(run, key.substr(keys::part(run.id, keys::run_part::step).size()), output,
                     repeats_by_order_[order_in(run.title)]);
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
  known->second = std::move(run);
  if (is_new)
    see_new_run(known->second);
  if (has_ended(known->second.status) && (is_new || !has_ended(before)))
    see_ended_run(known->second);
  const auto at_work = std::ranges::count_if(runs, [](const auto& one) {
    return one.second.automation == "orders" && one.second.started_at &&
           !has_ended(one.second.status);
  });
  require(std::cmp_less_equal(at_work, most_orders_at_once), "past a limit: {} orders at once",
          at_work);
}

void auditor::see_new_run(const run_record& run) {
  if (run.parent)
    families_.see_new_child(run, fresh_starts_by_order_[order_in(run.title)]);
  if (run.automation == "feed" && run.id.role() == run_role::work) {
    posts.see_run(run);
  } else if (run.retry_of) {
    require(times_retried_[*run.retry_of]++ <= repeats_by_run_[*run.retry_of],
            "repeated: {} was retried again with nobody's word", to_string(*run.retry_of));
  } else if (run.id.role() == run_role::work && !run.parent) {
    const auto order = run.automation == "ticker" ? format_time(run.trigger.time) : run.title;
    require(run_of_order_.emplace(order, run.id).second, "repeated: {} started two runs", order);
  }
}

void auditor::see_ended_run(const run_record& run) {
  require(run.status == run_status::succeeded || (run.error && !run.error->message.empty()),
          "no why: {} is {} without a reason", to_string(run.id), name_of(run.status));
  if (run.error)
    play_->trace("because of {}: {}", run.error->step, run.error->message);
  const bool is_blamed = run.error && says(run.error->message, "Reeve crashed");
  // Commits that fail by chance can, however rarely, do so in each of an innocent run's turns.
  require(!is_blamed || run.automation == "poison" || disk_->odds_of_fault != 0,
          "the innocent {} was blamed for crashes", to_string(run.id));
  if (is_blamed)
    play_->note("run blamed for crashes");
  families_.see_ended(run, is_blamed);
  play_->note(fmt::format("run ended: {}", run.error ? name_of(run.error->cause) : "succeeded"));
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
  for (const auto& vote : approval.votes)
    stored_votes_.emplace(name, vote.member);
  if (status == approval_status::approved && approval.revision > 0)
    play_->note("approval that was changed and then given");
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

void auditor::said_to_go_on_without(const approval_record& in_doubt) {
  for (const auto& name : deeds_in(in_doubt.action.head()))
    deeds_[name].is_given_up = true;
}

void auditor::agreed_to(const run_id& run, std::uint64_t member, charges meant) {
  consents_.give(run, member, std::move(meant));
}

void auditor::asked_to_start_afresh(const run_record& run) {
  ++fresh_starts_by_order_[order_in(run.title)];
}

void auditor::asked_to_repeat_writes(const run_record& run) {
  ++repeats_by_order_[order_in(run.title)];
  ++repeats_by_run_[run.id];
  // It may be a second retry of that run, which knows nothing of the children of the first.
  asked_to_start_afresh(run);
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

void auditor::acknowledged_vote(const approval_id& id, std::uint64_t member) {
  require(stored_votes_.contains({to_string(id), member}),
          "acknowledged, but not stored: a vote for {}", to_string(id));
}

std::size_t auditor::called(const run_id& run, const call& request, money most, std::int64_t days) {
  require(runs.contains(run), "acted before the commit: {} is not stored", to_string(run));
  if (const auto* http = std::get_if<http_request>(&request);
      http != nullptr && run.role() != run_role::poll)
    check_request(runs.at(run), *http);
  bills_.push_back({families_.payers_for(run), most});
  for (const auto& id : bills_.back().payers) {
    const auto& automation = runs.at(id).automation;
    const auto& own = work_->caps_by_automation.at(automation);
    require(billed([&](const run_id& payer) { return payer == id; }) <= own.run,
            "past a limit: the cost_usd of {}", to_string(id));
    require(billed([&](const run_id& payer) { return payer.owner() == id.owner(); }) <=
                days * own.day,
            "past a limit: the daily_usd of {}", automation);
  }
  require(billed([](const run_id& /*payer*/) { return true; }) <= work_->credits,
          "past a limit: the workspace's credits");
  return bills_.size() - 1;
}

void auditor::check_request(const run_record& run, const http_request& request) {
  const auto path = path_of(request);
  const auto names = deeds_of(request);
  for (const auto& name : names)
    check_deed(run, name, request);
  // Two retries of one run, which take `repeat_writes`, both keep the keys of its unfinished steps.
  if (const auto key = idempotency_key_of(request);
      !key.empty() && !is_picked_by_model(path) && repeats_by_order_[order_in(run.title)] == 0)
    require(deeds_by_key_.try_emplace(key, names).first->second == names,
            "lost: {} came under the Idempotency-Key of another write", names.front());
  for (const auto& file : request.files) {
    const auto bytes = file_store{&disk_->rows}.read(file.contents);
    require(bytes.ends_with("-label") && to_hex(sha256(bytes)) == text_member(file.value, "sha256"),
            "altered: a file of {} has other bytes", to_string(run.id));
    play_->note("file that a child sent on");
  }
  if (path == "/charge") {
    const auto body = stored_json(request.body);
    const auto cents = body.at("cents").to_number<std::int64_t>();
    consents_.require_for(run.id, body.at("id").to_number<std::int64_t>(), cents);
    if (cents % 100 != 0)
      play_->note("charge that an approver had edited");
  }
  if (path == "/undo") {
    require(run.failure.has_value(), "{} cleaned up without having failed", to_string(run.id));
    families_.require_children_ended(run.id);
    play_->note("write of on_failure");
  }
}

void auditor::check_deed(const run_record& run, const std::string& name,
                         const http_request& request) {
  const auto path = path_of(request);
  auto& one = deeds_[name];
  require(!is_forbidden(path), "past a limit: {} breaks a guardrail", name);
  require(one.is_approved || !needs_approval(path), "past a limit: nobody approved {}", name);
  const auto anew = one.leave_to_do_anew.size() + repeats_by_order_[order_in(run.title)];
  require(!one.is_finished || anew > 0, "repeated: {} had finished", name);
  if (has_once_key(path))
    key_holders_.require_held(name, run.id);
  require(is_picked_by_model(path) ||
              one.bodies.try_emplace(run.id, request.body).first->second == request.body,
          "silently wrong: {} was sent again with another body", name);
  if (anew > 0 || (may_change_hands(path) && one.times_done == 0))
    one.idempotency_key.clear();
  require(is_repeatable(path) || ++one.times_done <= 1 + one.leave_to_repeat.size() + anew,
          "repeated: {} was sent again with nobody's word", name);
  const auto key = idempotency_key_of(request);
  require(request.method == "GET" ||
              (!key.empty() && (one.idempotency_key.empty() || one.idempotency_key == key)),
          "repeated: {} came under another Idempotency-Key", name);
  one.idempotency_key = key;
}

void auditor::settle(std::size_t bill, money cost) {
  bills_.at(bill).cost = cost;
}

void auditor::had_no_effect(const http_request& request) {
  if (is_repeatable(path_of(request)))
    return;
  for (const auto& name : deeds_of(request))
    if (--deeds_.at(name).times_done == 0)
      deeds_by_key_.erase(idempotency_key_of(request));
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
  for (const auto& [payers, cost] : bills_)
    total += std::ranges::any_of(payers, counts) ? cost : 0;
  return total;
}

bool auditor::is_unfinished(const run_record& run) const {
  return !has_ended(run.status) && !deleted_.contains(run.id.owner());
}

bool auditor::is_all_done() const {
  return loose_ends_.empty() && posts.is_drained() &&
         std::ranges::none_of(runs, [this](const auto& one) { return is_unfinished(one.second); });
}

std::string auditor::what_is_left() const {
  auto left = posts.what_is_left();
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
  counters_.check_at_the_end();
  key_holders_.check_at_the_end([this](const std::string& name) {
    return deeds_[name].is_finished || deeds_[name].is_given_up;
  });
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
  const auto of_runs = families_.total_cost();
  const auto counter = load<spend_counter>(disk_->rows, keys::total_counter(work_->workspace))
                           .value_or(spend_counter{});
  require(counter.reserved == 0 &&
              (counter.spent == of_runs ||
               (work_->has_flow && families_.has_blamed_caller() && counter.spent > of_runs)),
          "the books are wrong: {} is reserved and {} spent, and runs cost {}", counter.reserved,
          counter.spent, of_runs);
  require(billed([](const run_id& /*payer*/) { return true; }) <= counter.spent,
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
