#include "runtime/steps/shared/carried_files.hpp"

#include "runtime/base/work.hpp"
#include "runtime/run/run_files.hpp"

namespace reeve {

result<stored_file> file_to_send(const active_step& step, const json::value& value,
                                 std::string_view what) {
  auto file = find_file(step.run, value, what);
  if (file && file->contents.is_sealed)
    step.record().sensitive = true;
  return file;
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
  // The call's pin ends with this decision, and only a heavy one pins blobs until its commit.
  leave_light_tier();
  step.run.record.stored_bytes += written.contents.size;
  return hold_new_file(step.run, std::string{path.substr(path.rfind('/') + 1)}, {},
                       written.contents);
}

} // namespace reeve
