#pragma once

#include "runtime/documents/element.hpp"

#include <functional>
#include <set>
#include <span>

namespace reeve::documents {

/// Must come before the process is confined.
void load_xml_library();

/// Reads XML with libxml2. Entities that the document defines are expanded, and one that names a
/// file or an address is refused. The reader must outlive the trees that it gives.
class xml_reader {
public:
  /// Fills the buffer, and gives how much it has put there; zero at the end.
  using source = std::function<std::size_t(std::span<char>)>;
  /// Gets each element once it is complete. If it gives true, the element is left out of the tree.
  using taker = std::function<bool(const element&)>;

  /// For UTF-8, whatever its declaration says.
  element read_text(std::string_view text);
  element read(const source& more, const taker& take = {}, bool is_utf8 = false);

private:
  std::set<std::string, std::less<>> spaces_;
};

} // namespace reeve::documents
