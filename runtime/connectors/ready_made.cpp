#include "runtime/connectors/ready_made.hpp"

#include <map>

namespace reeve {

std::string_view ready_made_yaml(std::string_view type) {
  static const std::map<std::string_view, std::string_view> texts{
#include <ready_made.inc>
  };
  const auto found = texts.find(type);
  return found == texts.end() ? "" : found->second;
}

} // namespace reeve
