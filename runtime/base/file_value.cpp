#include "runtime/base/file_value.hpp"

#include "runtime/base/work.hpp"

namespace reeve {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void collect_files(const json::value& value, std::vector<const json::value*>& into) {
  constexpr std::uint64_t work_for_member = 10;
  if (is_file(value)) {
    into.push_back(&value);
  } else if (const auto* items = value.if_array()) {
    spend_work(work_for_member * items->size());
    for (const auto& item : *items)
      collect_files(item, into);
  } else if (const auto* members = value.if_object()) {
    spend_work(work_for_member * members->size());
    for (const auto& entry : *members)
      collect_files(entry.value(), into);
  }
}

} // namespace

bool is_file(const json::value& value) {
  // Other services' objects have a `file_id` too, such as Telegram's and OpenAI's.
  return text_member(value, "file_id").starts_with(file_id_prefix) &&
         member(value, "sha256") != nullptr && member(value, "size") != nullptr;
}

std::vector<const json::value*> files_in(const json::value& value) {
  std::vector<const json::value*> found;
  collect_files(value, found);
  return found;
}

} // namespace reeve
