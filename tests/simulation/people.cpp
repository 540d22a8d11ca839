#include "tests/simulation/people.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/cache/definition_cache.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/support/commands.hpp"

namespace reeve::simulation {
namespace {

constexpr duration patience = 8s;

} // namespace

void people::ask(const message& sent, listener heard) {
  ++unanswered_;
  keep_asking(sent, std::make_shared<listener>([this, heard = std::move(heard)](const auto& given) {
                --unanswered_;
                if (heard)
                  heard(given);
              }));
}

void people::keep_asking(const message& sent, const std::shared_ptr<listener>& heard) {
  if (!*heard)
    return;
  auto copy = sent;
  envelope_of(copy).reply = [heard](const response& given) {
    require(given.code != response_code::internal_error, "a decision failed: {}", given.body);
    if (!is_server_error(given.code) && *heard)
      std::exchange(*heard, {})(given);
  };
  nodes_->send(std::move(copy));
  const auto pause = play_->strikes("doubled request", 10) ? 2ms : patience;
  play_->after(play_->up_to(pause), [this, sent, heard] { keep_asking(sent, heard); });
}

void people::ask_and_wait(const message& sent) {
  ask(sent, [](const response& given) {
    require(!given.refused(), "setting up failed: {}", given.body);
  });
  while (are_waiting() || !nodes_->is_idle())
    play_->play_next();
}

message people::to_automation(const std::string& name, automation_command command,
                              const std::string& key) const {
  message_envelope envelope{owner_};
  if (!key.empty())
    envelope.claim = {sha256(key), "the same request"};
  return automation_message{home_of(work_->workspace, name), std::move(command),
                            std::move(envelope)};
}

void people::add_admin(const std::string& email) {
  ask_and_wait(workspace_message{
      work_->workspace,
      save_member{.email = email, .role = member_role::admin, .entropy = sha256(email)},
      {owner_}});
  members_.push_back(std::make_shared<member_record>(load_existing<member_record>(
      disk_->rows, keys::member(work_->workspace, members_.size() + 1))));
}

void people::set_up() {
  while (!nodes_->is_idle())
    play_->play_next();
  ask_and_wait(workspace_message{work_->workspace, ensure_owner{"default", sha256("a key")}});
  owner_ = std::make_shared<member_record>(
      load_existing<member_record>(disk_->rows, keys::member(work_->workspace, 1)));
  members_ = {owner_};
  if (work_->has_flow)
    for (const auto* email : {"ana@example.com", "bo@example.com"})
      add_admin(email);
  for (const auto& command : work_->resources)
    ask_and_wait(workspace_message{work_->workspace, command, {owner_}});
  for (const auto& [name, save] : work_->automations) {
    // These make work by themselves, so most plays are spared some.
    if ((name == "ticker" || name == "watch" || name == "feed") && play_->one_in(2))
      continue;
    if (name == "feed")
      audit_->posts.begin([this] { return nodes_->now(); });
    ask_and_wait(to_automation(name, save));
    automations_[name] = find_automation(disk_->rows, work_->workspace, name).value().id;
  }
  if (automations_.contains("feed"))
    plan_polling();
  play_->after(play_->up_to(1min), [this] { delete_busy_automation(); });
}

void people::do_something() {
  const auto choice = play_->below(10);
  if (work_->has_flow && choice < 6)
    start_side_by_side();
  else if (choice < 3)
    deliver();
  else if (choice < 6)
    start(choice < 5 ? "batches" : "shopper");
  else if (choice == 6 && automations_.contains("watch"))
    ask(watcher_message{automations_.at("watch"), check_now{}, {owner_}});
  else if (!audit_->runs.empty())
    meddle();
}

void people::deliver() {
  const auto order = fmt::format("o{}", ++orders_);
  const bool is_wanted = !play_->one_in(5);
  const auto body =
      test::json_body(fmt::format(R"({{"order":"{}","wanted":{}}})", order, is_wanted));
  const auto& hook =
      std::get<webhook_stimulus>(work_->automations.at("orders").definition->stimulus);
  const auto id = automations_.at("orders");
  auto inspected = inspect_delivery(hook, {}, {{"x-event-id", order}}, body, nodes_->now());
  ask(automation_message{home_of(id), take_delivery{id, std::move(inspected), body}},
      [this, order, is_wanted](const response& given) {
        require(!given.refused(), "a delivery was refused: {}", given.body);
        audit_->acknowledged_delivery(order, is_wanted);
      });
}

void people::start_side_by_side() {
  static constexpr std::array names{"dispatch", "dispatch", "billing", "mailing"};
  const std::string name = play_->any_of(names);
  for (auto left = 1 + play_->below(name == "dispatch" ? 2 : 3); left > 0; --left)
    start(name);
}

void people::start(const std::string& name) {
  const auto order = fmt::format("o{}", ++orders_);
  // Orders that follow each other have most of their customers in common.
  const auto first = orders_ + play_->below(3);
  const json::object body{{"order", order},
                          {"tidy", play_->one_in(5)},
                          {"cleans", play_->one_in(3)},
                          {"customers", json::array{first, first + 1, first + 2}}};
  ask(to_automation(name, test::starting(name, to_json(body)), order),
      [this](const response& given) {
        require(given.run.has_value(), "a run was refused: {}", given.body);
        audit_->acknowledged_run(*given.run);
        // Second thoughts, which are apt to come during a write.
        if (play_->one_in(4))
          play_->after(play_->up_to(2s), [this, id = *given.run] { cancel(id); });
      });
}

void people::delete_busy_automation() {
  for (int count = 0; count < 3; ++count) {
    const auto order = fmt::format("o{}", ++orders_);
    const auto body = fmt::format(R"({{"order":"{}"}})", order);
    const auto* name = work_->has_flow && count > 0 ? "visitor" : "fleeting";
    ask(to_automation(name, test::starting(name, body), order));
  }
  play_->after(play_->up_to(work_->has_flow && play_->one_in(2) ? 1s : 60ms),
               [this] { ask(to_automation("fleeting", delete_automation{"fleeting"})); });
}

void people::meddle() {
  const auto& [id, run] = play_->any_of(audit_->runs);
  if (run.automation == "batches" && !has_ended(run.status) && play_->one_in(2))
    return ask(run_message{id, feed_event{"arrived", json::object{}}, {owner_}});
  if (!has_ended(run.status) && id.role() == run_role::work)
    return cancel(id);
  retry(id);
}

void people::cancel(const run_id& id) {
  ask(run_message{id, cancel_run{}, {owner_}}, [this, id](const response& given) {
    const auto status = audit_->runs.at(id).status;
    require(given.refused() || has_ended(status) || status == run_status::pending_cancel,
            "acknowledged, but not stored: the cancelling of {}", to_string(id));
  });
}

void people::retry(const run_id& id) {
  const auto& run = audit_->runs.at(id);
  // The deeds of the first two are not named after an order, and the next two have none. A
  // retry of the last would kill nodes anew.
  if (run.automation == "ticker" || run.automation == "watch" || run.automation == "fleeting" ||
      run.automation == "feed" || run.automation == "poison")
    return;
  const bool repeats_writes = play_->one_in(8);
  if (repeats_writes)
    audit_->asked_to_repeat_writes(run);
  // Once `on_failure` has written, only this is accepted.
  const bool names_step = work_->has_flow && !run.parent && run.automation != "visitor" &&
                          play_->one_in(run.failure ? 3 : 6);
  if (names_step)
    audit_->asked_to_start_afresh(run);
  ask(to_automation(run.automation, retry_run{id, names_step ? "all" : "", repeats_writes},
                    fmt::format("retry {}", ++retries_)),
      [this](const response& given) {
        if (given.run)
          audit_->acknowledged_run(*given.run);
        else if (given.body.find("already been retried") != std::string::npos)
          play_->note("second retry refused");
      });
}

void people::look_at_failures() {
  for (const auto& [id, run] : audit_->runs) {
    const bool went_wrong = has_ended(run.status) && run.status != run_status::succeeded;
    if (!went_wrong || !failures_seen_.insert(id).second || play_->one_in(2))
      continue;
    // Most people leave a child to its caller, and soon give up on a deleted automation.
    if ((run.caller || run.automation == "visitor") && !play_->one_in(4))
      continue;
    retry(id);
    // A colleague has the same idea, at once or later.
    if (play_->one_in(3))
      play_->after(play_->up_to(play_->one_in(2) ? 1ms : 30s), [this, id = id] { retry(id); });
  }
}

void people::go_home() {
  for (const auto* name : {"ticker", "watch"})
    if (automations_.contains(name))
      ask(to_automation(name, set_paused{name, true}));
  if (automations_.contains("feed"))
    pause_drained_feed();
}

} // namespace reeve::simulation
