#include "runtime/steps/shared/carried_files.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/body.hpp"
#include "runtime/run/run_files.hpp"

#include <fmt/core.h>

namespace reeve {

result<stored_file> file_to_send(const active_step& step, const json::value& value,
                                 std::string_view what) {
  auto file = find_file(step.run, value, what);
  if (file && file->contents.is_sealed)
    step.record().sensitive = true;
  return file;
}

std::optional<fault> attach_files(const active_step& step, http_request& request,
                                  bool must_be_seen) {
  request.secrecy = secrecy_of(step);
  for (auto& place : request.files) {
    auto file = file_to_send(step, place.value, "the body");
    if (!file)
      return file.error();
    place.contents = std::move(file->contents);
  }
  if (!must_be_seen || request.files.size() != 1 || !request.body.empty())
    return std::nullopt;
  const auto files = files_of(step.run.ctx);
  const auto& whole = request.files.front().contents;
  if (whole.size <= limits::body_bytes) {
    request.body = files.read(whole);
    request.files.clear();
  } else if (const auto start = files.read_piece(whole, 0);
             trim(start).empty() || opens_like_json(start)) {
    return fault{fmt::format("the body is a file of JSON, and the rules for this call cannot be "
                             "tested on more than {} MB of that",
                             limits::body_bytes / limits::megabyte)};
  }
  return std::nullopt;
}

file_secrecy secrecy_of(const active_step& step) {
  file_secrecy secrecy{is_sensitive(step)};
  if (!step.run.secrets.all().empty())
    secrecy.holds_secret = [secrets = step.run.secrets.snapshot()](std::string_view bytes) {
      return secrets->finds(bytes);
    };
  return secrecy;
}

json::value hold_brought_file(const active_step& step, std::string_view path,
                              const written_contents& written) {
  return hold_new_file(step.run, std::string{path.substr(path.rfind('/') + 1)}, {},
                       written.contents);
}

} // namespace reeve
