#include "tests/simulation/outside.hpp"

#include "runtime/agent/check_decision.hpp"

namespace reeve::simulation {
namespace {

using kind = call_failure::kind;

money price_of(const token_usage& usage) {
  return usage.input * input_token_price + usage.output * output_token_price;
}

} // namespace

void outside::execute(std::string group, permit allowed, call_listener listener) {
  const auto& request = allowed.request();
  const auto* http = std::get_if<http_request>(&request);
  if (!group.empty())
    play_->trace("call {}", http != nullptr ? http->url + " " + http->body : "the model");
  auto outcome = group.empty() ? take_event(*http)
                 : http != nullptr
                     ? serve(run_id_from_bytes(group), *http)
                     : serve(run_id_from_bytes(group), std::get<model_request>(request));
  open_[++calls_] = {std::move(group), std::move(listener.done)};
  end(calls_, play_->up_to(play_->one_in(4) ? 10s : 200ms), std::move(outcome));
}

void outside::abort(std::string group) {
  for (const auto& [number, one] : open_)
    if (one.group == group)
      end(number, play_->up_to(1ms), call_failure{kind::aborted, "the call was cut off"});
}

void outside::end(std::uint64_t number, duration pause, call_outcome outcome) {
  play_->after(
      pause,
      [this, number, outcome = std::move(outcome)]() mutable {
        if (const auto ended = open_.extract(number))
          ended.mapped().done(std::move(outcome));
      },
      within_);
}

call_outcome outside::take_event(const http_request& request) {
  if (play_->strikes("event refused", 10))
    return http_response{503};
  audit_->heard_event(request.body);
  return http_response{200};
}

call_outcome outside::serve(const run_id& run, const http_request& request) {
  const auto bill =
      audit_->called(run, request, simulation::price_of(path_of(request)), days_shown_());
  if (run.role() == run_role::poll)
    return audit_->posts.serve(request);
  if (play_->strikes("reply of a service lost", 12))
    return call_failure{play_->one_in(2) ? kind::lost : kind::timed_out, "no reply", true};
  static constexpr std::array failures{408, 500, 502, 504};
  if (play_->strikes("call made, and answered with an error", 12))
    return http_response{play_->any_of(failures), {}, "", request.url};
  if (play_->strikes("call refused", 12)) {
    audit_->settle(bill, 0);
    audit_->had_no_effect(request);
    if (play_->one_in(3))
      return call_failure{kind::not_sent, "no connection", true};
    if (play_->one_in(3))
      return http_response{play_->one_in(2) ? 429 : 503, {{"retry-after", "5"}}, "", request.url};
    return http_response{play_->one_in(2) ? 429 : 400, {}, "", request.url};
  }
  std::string done;
  for (const auto& name : deeds_in(request.url + " " + request.body))
    done += done.empty() ? name : " " + name;
  return http_response{200, {}, std::move(done), request.url};
}

call_outcome outside::serve(const run_id& run, const model_request& request) {
  token_usage usage{.output = request.max_output_tokens};
  for (const auto& message : request.messages)
    usage.input += static_cast<std::int64_t>(message.text.size() / 4);
  const auto bill = audit_->called(run, request, price_of(usage), days_shown_());
  if (play_->strikes("reply of the model lost", 12))
    return call_failure{kind::lost, "no reply", true};
  if (play_->strikes("model refused", 12)) {
    audit_->settle(bill, 0);
    return call_failure{kind::provider_limit, "slow down", true};
  }
  usage.output -= static_cast<std::int64_t>(play_->below(request.max_output_tokens));
  audit_->settle(bill, price_of(usage));
  return model_reply{.text = "done", .usage = usage, .calls = pick_calls(run, request)};
}

std::vector<tool_call> outside::pick_calls(const run_id& run, const model_request& request) {
  const auto fresh_name = [this] { return fmt::format("m{}", play_->below(SIZE_MAX)); };
  if (run.role() == run_role::check) {
    static constexpr std::array decisions{"quiet", "act", "ask"};
    return {{fresh_name(), std::string{finish_check_name},
             fmt::format(R"({{"decision":"{}","summary":"{}","question":"Order more?"}})",
                         play_->any_of(decisions), fresh_name())}};
  }
  static constexpr std::array tools{"look", "buy", "buy", "refund", "wipe"};
  std::vector<tool_call> calls;
  for (auto left = request.messages.size() < 12 ? play_->below(4) : 0; left > 0; --left) {
    const std::string_view tool = play_->any_of(tools);
    // Half of its writes are the ones that it always wants for this order, so it picks them again:
    // within a turn, in later turns and in a retry.
    const auto name = tool == "look" || play_->one_in(2)
                          ? fresh_name()
                          : fmt::format("{}-{}", audit_->runs.at(run).title, tool);
    calls.push_back({fresh_name(), fmt::format("shop__{}", tool),
                     play_->one_in(2) ? fmt::format(R"({{"what":"deed-{}","count":1}})", name)
                                      : fmt::format(R"({{"count":1,"what":"deed-{}"}})", name)});
  }
  return calls;
}

} // namespace reeve::simulation
