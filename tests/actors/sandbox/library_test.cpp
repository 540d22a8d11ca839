#include "tests/actors/sandbox/support.hpp"

#include <fmt/core.h>

namespace reeve::testing {
namespace {

using kind = folder_error::kind;
using paths = std::vector<std::string>;

struct library_fixture : sandbox_fixture {
  static sandbox_request with_library(library_access mode, std::string script) {
    auto request = command(std::move(script));
    request.library_mode = mode;
    return request;
  }

  [[nodiscard]] paths listed(std::string_view prefix = "", std::string_view after = "",
                             std::size_t limit = 100) const {
    paths found;
    const auto page = *files.list(prefix, after, limit);
    for (const auto& file : page.files)
      found.push_back(file.path);
    if (page.has_more)
      found.emplace_back("and more");
    return found;
  }
};

#define LIBRARY_TEST(name) TEST_CASE_METHOD(library_fixture, name, "[sandbox][library]")

LIBRARY_TEST("a Library file is written, replaced, read and erased") {
  CHECK(files.read("notes/a", 10).error().what == kind::not_found);
  CHECK(listed().empty());
  CHECK(*files.write("notes/a", "first"));
  CHECK_FALSE(*files.write("notes/a", "second"));
  CHECK(*files.read("notes/a", 6) == "second");
  CHECK(files.read("notes/a", 5).error().what == kind::too_large);
  CHECK(shared_folder::library(options.folder, "other").read("notes/a", 10).error().what ==
        kind::not_found);

  CHECK(files.read("notes", 10).error().what == kind::conflict);
  CHECK(files.write("notes", "").error().what == kind::conflict);
  CHECK(files.write("notes/a/b", "").error().what == kind::conflict);
  CHECK(files.erase("notes").value().what == kind::conflict);
  CHECK(fs::is_empty(sandbox_folders{options.folder}.uploads));

  CHECK_FALSE(files.erase("notes/a"));
  CHECK(files.erase("notes/a").value().what == kind::not_found);
  CHECK(*files.write("notes", "a file where the emptied folder was"));
}

LIBRARY_TEST("a Library path cannot leave the Library") {
  const auto path =
      GENERATE(as<std::string>{}, "", "/a", "a/", "a//b", ".", "..", "../other/a", "a/../b", "\xff",
               "\uFFFD", std::string("a\0b", 3), std::string(256, 'a'));
  CAPTURE(path);
  CHECK(files.write(path, "").error().what == kind::bad_path);
  CHECK(files.read(path, 1).error().what == kind::bad_path);
  CHECK(files.erase(path).value().what == kind::bad_path);
}

LIBRARY_TEST("the Library is listed in the order of whole paths, by prefix and in pages") {
  const paths all{"a-b", "a.txt", "a/b/c", "a/c", "a0", "b"};
  for (const auto& path : all)
    REQUIRE(files.write(path, "text"));
  CHECK(listed() == all);
  CHECK(listed("a/") == paths{"a/b/c", "a/c"});
  CHECK(listed("a/b") == paths{"a/b/c"});
  CHECK(listed("", "", 3) == paths{"a-b", "a.txt", "a/b/c", "and more"});
  CHECK(listed("", "a/b/c", 3) == paths{"a/c", "a0", "b"});
  CHECK(files.list("b", "", 1)->files.at(0).size == 4);
}

LIBRARY_TEST("a sandbox has only the access to the Library that it was given") {
  REQUIRE(files.write("in/a", "given"));
  CHECK(run("ls /library").exit_code != 0);
  const auto* script = "cd /library; cat in/a; echo more >>in/a; echo new >in/b";
  const auto refused = run(with_library(library_access::read_only, script));
  CHECK(refused.output == "given");
  CHECK_THAT(refused.errors, Catch::Contains("Read-only"));
  output(with_library(library_access::read_write, script));
  CHECK(*files.read("in/a", 100) == "givenmore\n");
  CHECK(*files.read("in/b", 100) == "new\n");
}

LIBRARY_TEST("the server follows no link that a sandbox made") {
  const auto outside = scratch.path / "outside";
  write_file(outside / "key", "private");
  output(with_library(library_access::read_write,
                      fmt::format("cd /library; ln -s {0} folder; ln -s {0}/key file; mkfifo pipe",
                                  outside.string())));
  CHECK(listed().empty());
  CHECK(listed("folder/").empty());
  for (const auto* path : {"file", "folder/key", "pipe"})
    CHECK(files.read(path, 100).error().what == kind::conflict);
  CHECK(files.write("folder/new", "").error().what == kind::conflict);
  CHECK(files.erase("folder/key").value().what == kind::conflict);
  CHECK(files.write("file", "replaces the link"));
  CHECK_FALSE(files.erase("folder"));
  CHECK(read_proc_file(outside / "key") == "private");
  CHECK_FALSE(fs::exists(outside / "new"));
}

} // namespace
} // namespace reeve::testing
