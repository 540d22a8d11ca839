#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/model.hpp"

#include <span>

/// Keeps a conversation within a model's window, with every call still beside its result.
namespace reeve {

/// JSON full of ids and links takes more tokens than prose does.
inline constexpr std::int64_t bytes_per_token = 3;

/// A file counts as the text that would take as many tokens.
std::size_t size_of(std::span<const chat_message> messages);
std::size_t size_of(std::span<const tool_offer> tools);

/// In bytes. It is halved for each time that the provider found a conversation too long.
std::size_t room_for_input(const model_definition& model, std::uint32_t overflows = 0);

/// How much of each result the model gets, in a turn with that many calls.
std::size_t room_for_result(std::size_t room, std::size_t calls);

/// The start and the end of `text` in about `bytes`, cut between characters, and saying so.
std::string cut_for_model(std::string_view text, std::size_t bytes);

/// How many of the oldest messages to drop. It drops whole turns, but never the last. It drops more
/// than is needed, so that the provider's cache stays valid for a while.
std::size_t messages_to_drop(std::span<const chat_message> turns, std::size_t room);

/// For a last turn that is too long by itself. False if there was nothing to cut.
bool cut_results(std::span<chat_message> turns, std::size_t room);

} // namespace reeve
