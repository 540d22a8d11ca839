#include "actors/scripts/zone_files.hpp"

#include "actors/processes/descriptor.hpp"
#include "runtime/schedule/zone.hpp"

#include <cctz/zone_info_source.h>
#include <fcntl.h>

#include <functional>
#include <map>

namespace reeve::scripts {
namespace {

using zone_source = std::unique_ptr<cctz::ZoneInfoSource>;

std::map<std::string, std::string>& zone_file_contents() {
  static std::map<std::string, std::string> contents;
  return contents;
}

class zone_in_memory final : public cctz::ZoneInfoSource {
public:
  explicit zone_in_memory(std::string_view content) : rest_(content) {}

  std::size_t Read(void* out, std::size_t size) override {
    const auto count = rest_.copy(static_cast<char*>(out), size);
    rest_.remove_prefix(count);
    return count;
  }

  int Skip(std::size_t size) override {
    rest_.remove_prefix(std::min(size, rest_.size()));
    return 0;
  }

private:
  std::string_view rest_;
};

zone_source open_zone(const std::string& name,
                      const std::function<zone_source(const std::string&)>& /*from_file*/) {
  const auto found = zone_file_contents().find(name);
  return found == zone_file_contents().end() ? nullptr
                                             : std::make_unique<zone_in_memory>(found->second);
}

} // namespace

void preload_zone_files() {
  const char* given = std::getenv("TZDIR");
  const descriptor folder{
      open(given != nullptr ? given : "/usr/share/zoneinfo", O_PATH | O_DIRECTORY | O_CLOEXEC)};
  for (const auto listed : zone_names()) {
    const std::string name{listed};
    const descriptor file{openat(folder.get(), name.c_str(), O_RDONLY | O_CLOEXEC)};
    if (const auto content = read_all(file.get()))
      zone_file_contents().emplace(name, *content);
  }
  cctz_extension::zone_info_source_factory = open_zone;
}

} // namespace reeve::scripts
