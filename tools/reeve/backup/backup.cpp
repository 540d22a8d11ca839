#include "actors/processes/descriptor.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "tools/reeve/backup/access.hpp"
#include "tools/reeve/console/interruption.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

/// A pipe or a device is written as it is. A file gets its name only once it is whole and synced.
class destination {
public:
  explicit destination(const std::string& file) : name_(file) {
    if (file == "-" || (fs::exists(file) && !fs::is_regular_file(file))) {
      out_ =
          descriptor{file == "-" ? dup(STDOUT_FILENO) : open(file.c_str(), O_WRONLY | O_CLOEXEC)};
    } else {
      expect_replaceable();
      place_ = fs::weakly_canonical(fs::absolute(file));
      draft_ = place_.string() + ".partial-XXXXXX";
      out_ = descriptor{mkostemp(draft_.data(), O_CLOEXEC)};
    }
    check(static_cast<bool>(out_), exit_code::usage);
    if (isatty(out_.get()) != 0)
      throw failure{exit_code::usage, "a backup is not for a terminal; name a file, or a pipe"};
  }

  destination(const destination&) = delete;
  ~destination() {
    if (!draft_.empty())
      unlink(draft_.c_str());
  }

  /// If the backup goes to standard output, nothing else may be printed there.
  [[nodiscard]] bool is_standard_output() const { return name_ == "-" || name_ == "/dev/stdout"; }
  void write(std::string_view bytes) const { check(write_all(out_.get(), bytes)); }

  void finish() {
    if (draft_.empty())
      return;
    check(fsync(out_.get()) == 0 && rename(draft_.c_str(), place_.c_str()) == 0);
    const descriptor folder{open(place_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
    check(!folder || fsync(folder.get()) == 0);
  }

private:
  void expect_replaceable() const {
    const descriptor old{open(name_.c_str(), O_RDONLY | O_CLOEXEC)};
    check(old || errno == ENOENT, exit_code::usage);
    const auto start = old ? read_all(old.get(), archive::magic.size()) : "";
    if (start != "" && start != archive::magic)
      throw failure{exit_code::usage,
                    fmt::format("{} exists, and is not a backup; choose another name", name_)};
  }

  void check(bool worked, exit_code code = exit_code::failed) const {
    if (!worked)
      throw failure{code, fmt::format("cannot write {}: {}", name_, last_error())};
  }

  std::string name_;
  fs::path place_;
  std::string draft_;
  descriptor out_;
};

exit_code report_archive(const invocation& cli, const std::string& file,
                         const archive::tally& counted, std::uint64_t bytes,
                         bool on_standard_error) {
  warn_of_left_out(counted);
  const auto key_name = to_hex(counted.about.key_name);
  auto view = to_view(counted);
  view.insert({{"file", to_valid_utf8(file)},
               {"bytes", bytes},
               {"taken_at", format_time(counted.about.taken_at)},
               {"master_key_name", key_name}});
  const auto sentence = fmt::format(
      "Backed up {} to {} ({}).\n"
      "The master key is not in it. Restoring needs the one named {}: keep the\n"
      "server's master.key, or its REEVE_MASTER_KEY, in a safe place of its own.",
      describe(counted), file == "-" ? "standard output" : file, rough_size(bytes), key_name);
  if (!on_standard_error)
    return cli.finish(view, sentence);
  note(cli.options.json ? to_json(view) : sentence);
  return exit_code::ok;
}

} // namespace

exit_code take_backup(invocation& cli, const std::string& file) {
  return guarded(cli, "what the server sent", [&] {
    const interruption ctrl_c{cli.api};
    destination out{file};
    archive::tally counted;
    archive::reader reader{[&](const archive::entry& next) { counted.count(next); }};
    std::uint64_t size = 0;
    auto problem = cli.api.download("/v1/admin/backup", [&](std::string_view bytes) {
      reader.feed(bytes);
      out.write(bytes);
      size += bytes.size();
    });
    if (problem && size > 0 && !interruption::came())
      problem->message = "the backup broke off, and the server's log says why: " + problem->message;
    if (problem)
      return cli.fail(*problem);
    reader.finish();
    out.finish();
    return report_archive(cli, file, counted, size, out.is_standard_output());
  });
}

} // namespace reeve::cli
