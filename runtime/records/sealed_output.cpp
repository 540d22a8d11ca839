#include "runtime/records/sealed_output.hpp"

#include "runtime/records/keys.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

/// After this byte, each element follows its length.
constexpr char list_mark = '\x02';
constexpr std::size_t length_bytes = 8;

} // namespace

large_text list_of_sealed(std::span<const large_text> elements) {
  std::vector<large_text> parts{std::string{list_mark}};
  for (const auto& element : elements) {
    std::string length;
    append_number(length, std::uint64_t{element.size()});
    parts.emplace_back(std::move(length));
    parts.push_back(element);
  }
  return large_text::join(parts);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as loops nest.
std::string open_output(std::string_view sealed, const vault& sealer) {
  if (!sealed.starts_with(list_mark))
    return open_sealed(sealed, sealer);
  std::string list = "[";
  for (auto rest = sealed.substr(1); !rest.empty();) {
    if (rest.size() < length_bytes || number_at(rest, 0) > rest.size() - length_bytes)
      throw unreadable_row{"a sealed list is cut short"};
    const auto element = rest.substr(length_bytes, number_at(rest, 0));
    rest.remove_prefix(length_bytes + element.size());
    if (is_sealed(element) || element.starts_with(list_mark))
      list += open_output(element, sealer);
    else
      list += element;
    list += rest.empty() ? "" : ",";
  }
  return list + "]";
}

} // namespace reeve
