#include "runtime/agent/window.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t least_result_bytes = 200;
constexpr std::size_t most_result_bytes = 60'000;

std::size_t character_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() &&
         (static_cast<unsigned char>(text[offset]) & 0xc0U) == 0x80U)
    --offset;
  return offset;
}

} // namespace

std::size_t size_of(std::span<const chat_message> messages) {
  std::size_t total = 0;
  for (const auto& message : messages) {
    auto bytes = message.text.size() + message.call_id.size();
    for (const auto& call : message.calls)
      bytes += call.id.size() + call.name.size() + call.arguments.size();
    for (const auto& attached : message.files)
      bytes += attached.tokens * bytes_per_token;
    total += std::max(bytes, message.verbatim.size());
  }
  return total;
}

std::size_t size_of(std::span<const tool_offer> tools) {
  std::size_t total = 0;
  for (const auto& tool : tools)
    total += tool.name.size() + tool.description.size() + tool.schema.size();
  return total;
}

std::size_t room_for_input(const model_definition& model, std::uint32_t overflows) {
  const auto tokens =
      model.context_tokens - std::min(model.max_output_tokens, model.context_tokens / 2);
  return static_cast<std::size_t>(tokens * bytes_per_token) >> overflows;
}

std::size_t room_for_result(std::size_t room, std::size_t calls) {
  return std::clamp(room / 3 / std::max<std::size_t>(calls, 1), least_result_bytes,
                    most_result_bytes);
}

std::string cut_for_model(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes)
    return std::string{text};
  const auto head = character_start(text, bytes - bytes / 4);
  const auto tail = character_start(text, text.size() - bytes / 4);
  return fmt::format("{}\n[… {} bytes were cut here to fit …]\n{}", text.substr(0, head),
                     tail - head, text.substr(tail));
}

std::size_t messages_to_drop(std::span<const chat_message> turns, std::size_t room) {
  auto left = size_of(turns);
  if (left <= room)
    return 0;
  std::size_t dropped = 0;
  for (std::size_t next = 1; next < turns.size() && left > room * 2 / 3; ++next) {
    if (turns[next].role != "assistant")
      continue;
    left -= size_of(turns.subspan(dropped, next - dropped));
    dropped = next;
  }
  return dropped;
}

bool cut_results(std::span<chat_message> turns, std::size_t room) {
  if (size_of(turns) <= room)
    return false;
  const auto share = room_for_result(room, turns.size() - 1);
  bool any = false;
  for (auto& message : turns) {
    if (message.role == "tool" && message.text.size() > 2 * share) {
      message.text = cut_for_model(message.text, share);
      any = true;
    }
  }
  return any;
}

} // namespace reeve
