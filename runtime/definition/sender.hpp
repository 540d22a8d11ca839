#pragma once

#include "runtime/definition/data_files.hpp"
#include "runtime/definition/field.hpp"
#include "runtime/model/sender.hpp"

#include <span>
#include <string_view>

namespace reeve {

result<sender_profile> read_sender(const data_file& file);

/// The senders in the binary, in the order of their names. They are read once, on first use.
std::span<const sender_profile> senders();
std::span<const std::string_view> sender_names();
/// Null if there is none of that name.
const sender_profile* find_sender(std::string_view name);
/// `sender` may be empty.
const reply_habits& reply_habits_of(std::string_view sender);

/// Reads the keys beside `sender` in a definition.
sender_settings read_sender_settings(reading::object_reader& keys, std::string_view sender);

} // namespace reeve
