#include "runtime/agent/pdf_pages.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"
#include "runtime/formats/inflater.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <tuple>

namespace reeve {
namespace {

std::size_t count_page_objects(std::string_view bytes) {
  static const RE2 page{R"(/Type\s*/Page\b)", RE2::Latin1};
  spend_work(2 * bytes.size());
  std::size_t count = 0;
  for (re2::StringPiece rest{bytes.data(), bytes.size()}; RE2::FindAndConsume(&rest, page);)
    ++count;
  return count;
}

/// Removes all up to the end of `mark`, and gives what came before it.
std::string_view take_through(std::string_view& rest, std::string_view mark) {
  const auto before = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(rest.size(), before.size() + mark.size()));
  return before;
}

} // namespace

std::size_t count_pdf_pages(std::string_view bytes) {
  constexpr std::uint64_t work_for_stream = 5000;
  // Since PDF 1.5 the objects may be packed into compressed streams.
  std::string packed;
  auto rest = bytes;
  for (take_through(rest, "/ObjStm"); !rest.empty() && packed.size() < limits::body_bytes;
       take_through(rest, "/ObjStm")) {
    spend_work(work_for_stream);
    take_through(rest, "stream");
    take_through(rest, "\n");
    // The line break after the data is a fault too, so faults say nothing here.
    std::ignore =
        inflater{}.feed(take_through(rest, "endstream"), [&packed](std::string_view piece) {
          spend_work(4 * piece.size());
          return packed.append(piece).size() < limits::body_bytes;
        });
  }
  return count_page_objects(bytes) + count_page_objects(packed);
}

} // namespace reeve
