#pragma once

#include <fmt/core.h>

#include <stdexcept>

/// Readers and writers of documents stop at the first thing that they cannot do right.
namespace reeve::documents {

/// The message is for the user, and names the key that settles the matter if there is one.
class document_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw document_error{fmt::format(format, std::forward<Values>(values)...)};
}

/// Throws `resource_limit` if a result of this size is more than a step may give.
void check_result_size(std::size_t bytes);

} // namespace reeve::documents
