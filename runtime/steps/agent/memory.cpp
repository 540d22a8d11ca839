#include "runtime/steps/agent/memory.hpp"

#include "runtime/agent/cost.hpp"
#include "runtime/agent/offers.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/steps/agent/agent.hpp"
#include "runtime/steps/shared/tool_plans.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

/// Each overflow halves the room, so after this many next to nothing is left of any window.
constexpr std::uint32_t most_overflows = 12;

std::string speaker_of(const model_definition& model) {
  return sha256(fmt::format("{} {} {}", static_cast<int>(model.api), model.base_url, model.model))
      .substr(0, 8);
}

/// Masking would break the provider's signature, so a turn that holds a secret is sealed.
std::string verbatim_to_store(run_state& run, const chat_message& masked) {
  const auto& verbatim = masked.verbatim;
  const bool hides =
      has_mask(masked.text) || run.secrets.all().finds(verbatim) ||
      std::ranges::any_of(masked.calls, [](const auto& call) { return has_mask(call.arguments); });
  return hides && !verbatim.empty() ? run.ctx.node.sealer().seal(verbatim) : verbatim;
}

void unseal(run_state& run, std::string& verbatim) {
  if (!verbatim.empty() && verbatim.front() != '{')
    verbatim = open_sealed(verbatim, run.ctx.node.sealer());
}

/// The role of a stored message that holds a whole one, sealed, as its `verbatim`.
constexpr std::string_view sealed_role = "sealed";

chat_message opened(run_state& run, chat_message stored) {
  if (stored.role != sealed_role)
    return stored;
  return decode<chat_message>(open_sealed(stored.verbatim, run.ctx.node.sealer()));
}

/// Keeps the messages in the run's memo, or each turn would read the whole conversation again.
std::vector<chat_message> read_messages(const active_step& step,
                                        const std::vector<std::uint32_t>& numbers) {
  auto& rows = step.run.ctx.rows;
  auto& [first_key, kept] = step.run.memo.conversation;
  if (const auto key = step.key(run_part::conversation, 0); std::exchange(first_key, key) != key)
    kept.clear();
  std::vector<chat_message> messages(numbers.size());
  std::vector<std::size_t> gaps;
  std::vector<std::string> wanted;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (const auto found = kept.find(numbers[index]); found != kept.end()) {
      messages[index] = found->second;
    } else {
      gaps.push_back(index);
      wanted.push_back(step.key(run_part::conversation, numbers[index]));
    }
  }
  auto loaded = load_all_existing<chat_message>(rows, wanted);
  for (std::size_t gap = 0; gap < gaps.size(); ++gap) {
    loaded[gap] = opened(step.run, std::move(loaded[gap]));
    // This decision may yet be dropped, and what it wrote with it.
    if (!rows.batch().rows.contains(wanted[gap])) {
      kept.emplace(numbers[gaps[gap]], loaded[gap]);
      step.run.memo.bytes += loaded[gap].text.size() + loaded[gap].verbatim.size();
    }
    messages[gaps[gap]] = std::move(loaded[gap]);
  }
  return messages;
}

/// If the model has changed, this drops the `verbatim` turns, which only the earlier one can read.
std::vector<chat_message> load_messages(const active_step& step, const model_definition& model) {
  auto& talk = step.at.step.agent.value();
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < talk.messages;
       number = number + 1 == talk.opening ? talk.first_kept : number + 1)
    numbers.push_back(number);
  auto messages = read_messages(step, numbers);
  const auto speaker = speaker_of(model);
  const bool is_new_speaker = std::exchange(talk.speaker, speaker) != speaker;
  if (is_new_speaker)
    talk.counted_messages = 0;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    auto& message = messages[index];
    if (is_new_speaker && !std::exchange(message.verbatim, {}).empty())
      store_message(step, numbers[index], message);
    unseal(step.run, message.verbatim);
  }
  return messages;
}

void fit_window(const active_step& step, const model_definition& model, model_request& request) {
  auto& talk = step.at.step.agent.value();
  auto& messages = request.messages;
  const auto turns = [&] { return std::span{messages}.subspan(talk.opening); };
  const auto fixed = size_of(std::span{messages}.first(talk.opening)) + size_of(request.tools);
  const auto whole = room_for_input(model, talk.overflows);
  const auto room = std::max(whole - std::min(whole, fixed), whole / 4);
  if (const auto count = static_cast<std::uint32_t>(messages_to_drop(turns(), room)); count > 0) {
    messages.erase(messages.begin() + talk.opening, messages.begin() + talk.opening + count);
    talk.first_kept += count;
    step.run.memo.conversation = {};
    talk.dropped_at = talk.messages;
    talk.counted_messages = 0;
    step.note(entries::trimmed{count});
  }
  if (cut_results(turns(), room)) {
    talk.counted_messages = 0;
    auto number = talk.first_kept;
    for (const auto& message : turns()) {
      if (message.role == "tool")
        store_message(step, number, message);
      ++number;
    }
  }
  auto number = talk.first_kept;
  for (auto& message : turns())
    message.prefix_changed = number++ < talk.dropped_at;
  if (talk.first_kept > talk.opening)
    messages.at(talk.opening - 1).text +=
        "\n\n(Your earliest turns are no longer shown, to save room.)";
}

} // namespace

void store_message(const active_step& step, std::uint32_t number, const chat_message& message) {
  step.run.memo.conversation.messages.erase(number);
  auto key = step.key(run_part::conversation, number);
  if (is_sensitive(step))
    step.run.ctx.rows.put(
        std::move(key), chat_message{.role = std::string{sealed_role},
                                     .verbatim = step.run.ctx.node.sealer().seal(encode(message))});
  else
    step.run.ctx.rows.put(std::move(key), message);
}

void add_message(const active_step& step, chat_message message) {
  message.verbatim = verbatim_to_store(step.run, message);
  store_message(step, step.at.step.agent.value().messages++, message);
  if (message.role != "assistant")
    step.note(entries::prompt{.model = agent_of(step).model,
                              .role = message.role,
                              .text = is_sensitive(step) && step.at.step.agent->turns > 0
                                          ? hidden_credential
                                          : std::string_view{message.text}});
}

bool repeats_mask(const active_step& step, std::string_view words) {
  if (!has_mask(words))
    return false;
  // The results of calls that are still open have their numbers, but no rows yet.
  const auto count = step.at.step.agent.value().messages;
  std::vector<std::string> wanted;
  wanted.reserve(count);
  for (std::uint32_t number = 0; number < count; ++number)
    wanted.push_back(step.key(run_part::conversation, number));
  return std::ranges::any_of(step.run.ctx.rows.get_all(wanted), [&](const auto& bytes) {
    const auto message = bytes ? opened(step.run, decode<chat_message>(*bytes)) : chat_message{};
    return message.role != "assistant" && has_mask(message.text);
  });
}

recalled recall_conversation(const active_step& step, const model_definition& model) {
  const auto& talk = step.at.step.agent.value();
  model_request request{.messages = load_messages(step, model)};
  for (auto& offered :
       load_existing<std::vector<offered_tool>>(step.run.ctx.rows, step.key(run_part::offers)))
    if (!offered.is_withheld)
      request.tools.push_back(std::move(offered.offer));
  if (!request.tools.empty())
    request.tools.push_back(report_failure_tool());
  fit_window(step, model, request);
  auto tokens = most_tokens_in(request.messages, request.tools);
  if (talk.counted_messages > 0)
    tokens = std::min(tokens, static_cast<std::int64_t>(talk.counted_tokens) +
                                  most_tokens_in(std::span{request.messages}.last(
                                      talk.messages - talk.counted_messages)));
  return {std::move(request), tokens};
}

bool shorten_conversation(const active_step& step, const model_definition& model) {
  auto& talk = step.at.step.agent.value();
  const auto size_of_turns = [&] {
    const auto messages = recall_conversation(step, model).request.messages;
    return size_of(std::span{messages}.subspan(talk.opening));
  };
  const auto refused = size_of_turns();
  while (talk.overflows < most_overflows) {
    ++talk.overflows;
    if (size_of_turns() < refused)
      return true;
  }
  return false;
}

} // namespace reeve
