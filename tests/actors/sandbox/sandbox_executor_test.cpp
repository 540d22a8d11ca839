#include "tests/actors/sandbox/support.hpp"

#include <fmt/core.h>

namespace reeve::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using kind = call_failure::kind;

#define SANDBOX_TEST(name) TEST_CASE_METHOD(sandbox_fixture, name, "[sandbox]")

SANDBOX_TEST("a command gets its input, and gives its streams and exit code") {
  auto request = command(R"(cat /dev/stdin; printf '\377' >/dev/stdout; echo no >&2; exit 3)");
  request.input = std::string(300'000, 'i');
  const auto ran = run(request);
  CHECK(ran.output == request.input + "\\xFF");
  CHECK(ran.errors == "no\n");
  CHECK(ran.exit_code == 3);
  CHECK(ran.stopped_by.empty());
  CHECK(ran.worked > 0ms);
  CHECK(run("kill -TERM $$").exit_code == 143);
}

SANDBOX_TEST("a command's environment is the usual one and its own") {
  auto request = command("env | sort");
  request.environment = {{"LANG", "C"}, {"OWN", "1"}};
  CHECK(output(request) == "GIT_AUTHOR_EMAIL=reeve@localhost\nGIT_AUTHOR_NAME=Reeve\n"
                           "GIT_COMMITTER_EMAIL=reeve@localhost\nGIT_COMMITTER_NAME=Reeve\n"
                           "HOME=/home/sandbox\nLANG=C\nOWN=1\n"
                           "PATH=/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin\n"
                           "PWD=/work\nUSER=sandbox\n");
}

SANDBOX_TEST("a variable's value stays data, and the supervisor does not get it") {
  const std::string value =
      GENERATE("", "'", "''a'; echo \"$(id)\" `id` \\'\n\n--bind / / \u00e9 '");
  auto request = command(R"(printf %s "$OWN"; ! grep -q OWN /proc/$PPID/environ)");
  request.environment = {{"OWN", value}};
  CHECK(output(request) == value);
}

SANDBOX_TEST("an environment that no process can have is refused with the reason") {
  const auto refusal = [&](std::string name, std::string value) {
    auto request = command("true");
    request.environment = {{std::move(name), std::move(value)}};
    const auto failure = failure_of(start(request));
    CHECK(failure.what == kind::forbidden);
    return failure.message;
  };
  CHECK_THAT(refusal("A;B", ""), Contains("needs a name"));
  CHECK_THAT(refusal("A", std::string(1, '\0')), Contains("NUL"));
  CHECK_THAT(refusal("A", std::string(128'000, 'x')), Contains("as stdin"));
}

SANDBOX_TEST("files last within a directory, across executors, and /tmp does not") {
  output("echo kept >file; echo home >~/file; touch /tmp/file");
  sandbox.reset();
  CHECK(output("cat file ~/file; ls -A /tmp") == "kept\nhome\n");
  CHECK(output(command("ls -A . ~ | grep file || echo none", "other")) == "none\n");
  CHECK(failure_of(start(command("true", ".."))).what == kind::forbidden);
}

SANDBOX_TEST("a command sees a read-only system, and no other file or process") {
  CHECK(output("ls / | grep -v ^lib | xargs") == "bin dev etc home proc run sbin tmp usr work\n");
  CHECK(output("for at in / /usr /etc /dev /run; do touch $at/x 2>&1; done | grep -c Read-only") ==
        "5\n");
  CHECK(output("cat /proc/[0-9]*/comm") == "bwrap\nsh\nsh\n");
  CHECK(output("sh -c 'ls /proc/$PPID/fd/ >/tmp/open'; grep -v 10 /tmp/open") == "0\n1\n2\n");
  CHECK(output("id -un; grep CapEff /proc/self/status") == "sandbox\nCapEff:\t0000000000000000\n");
  CHECK(output("grep -o '[a-z0-9]*:' /proc/net/dev | grep -v -e tun -e sit -e gre") == "lo:\n");
  CHECK(run("unshare --user true").exit_code != 0);
}

SANDBOX_TEST("the server's files are hidden even where they lie within the system") {
  fs::permissions(scratch.path, fs::perms::others_read | fs::perms::others_exec,
                  fs::perm_options::add);
  write_file(scratch.path / "tool", "shown\n");
  write_file(scratch.path / "data" / "owner.key", "key\n");
  write_file(scratch.path / "reeve.yaml", "settings\n");
  options.extra_system = {scratch.path};
  options.hidden = {scratch.path / "data", scratch.path / "reeve.yaml", scratch.path / "absent"};
  const auto ran = run(
      fmt::format("touch own && cd {} && ls -A data; cat tool reeve.yaml", scratch.path.string()));
  CHECK(ran.output == "shown\n");
}

SANDBOX_TEST("a command that passes a limit is stopped, and its neighbour is not") {
  options.limits = {.memory_bytes = 32 * limits::megabyte, .processes = 20, .output_bytes = 1000};
  const sleeper child;
  const auto [script, limit] = GENERATE_REF(table<std::string, std::string>(
      {{"yes", "1000 bytes of output"},
       {"yes >&2", "1000 bytes of output"},
       {"for i in $(seq 30); do " + child.command() + " & done; wait", "20 processes and threads"},
       {"for i in $(seq 99); do " + child.command() + " & done", "20 processes and threads"},
       {"perl -e '$n = 50e6; $x = q(x) x $n; sleep 60'", "32 MB of memory"},
       {"for i in 1 2 3 4; do perl -e '$x = q(x); $x x= 12e6; sleep 60' & done; wait",
        "32 MB of memory"},
       {"head -c 20M /dev/zero | tee /tmp/a >/dev/shm/b", "32 MB of memory"}}));
  CAPTURE(script);
  auto neighbour = start(command("until [ -e done ]; do sleep 0.02; done; echo fine"));
  const auto ran = run(script);
  CHECK(ran.stopped_by == "the limit of " + limit);
  CHECK(ran.output.size() + ran.errors.size() <= 1000);
  CHECK(child.count() == 0);
  output("touch done");
  CHECK(result_of(neighbour).output == "fine\n");
}

SANDBOX_TEST("a command may use all of a limit, and shared memory counts once") {
  options.limits = {.memory_bytes = 32 * limits::megabyte, .processes = 20, .output_bytes = 1000};
  for (const auto* script :
       {"head -c 1000 /dev/zero", "for i in $(seq 19); do sleep 0.2 & done; wait",
        "perl -e '$x = q(x); $x x= 12e6; fork; fork; select $a, $a, $a, 0.2'"}) {
    CAPTURE(script);
    CHECK(run(script).stopped_by.empty());
  }
}

SANDBOX_TEST("a command that fills the disk is stopped") {
  options.limits.free_disk_bytes = std::size_t{1} << 60;
  // It goes on writing, since other programs may free space meanwhile.
  CHECK_THAT(run("for i in $(seq 100); do head -c 20M /dev/zero >$i; sleep 0.05; done").stopped_by,
             Contains("left free on the disk"));
}

SANDBOX_TEST("no process outlives its command, however that ends") {
  const sleeper child;
  const auto script = fmt::format("trap '' TERM; (setsid {0} &); {0} & "
                                  "until [ -e done ]; do sleep 0.02; done",
                                  child.command());
  SECTION("by a time-out") {
    const auto failure = failure_of(start(command(script), 2s));
    CHECK(failure.what == kind::timed_out);
  }
  SECTION("otherwise") {
    auto started = start(command(script));
    REQUIRE(eventually([&] { return child.count() == 2; }));
    SECTION("by itself") {
      output("touch done");
      CHECK(result_of(started).exit_code == 0);
    }
    SECTION("by an abort") {
      sandbox->abort("run");
      CHECK(failure_of(started).what == kind::aborted);
    }
    SECTION("with the executor") {
      sandbox.reset();
      CHECK(failure_of(started).what == kind::aborted);
    }
  }
  CHECK(child.count() == 0);
}

SANDBOX_TEST("commands wait for a free sandbox, and one that never began says so") {
  options.at_once = 1;
  const sleeper child;
  auto first = start(command(child.command(), "first"));
  auto cancelled = start(command("true", "cancelled"));
  auto patient = start(command("echo ran", "patient"));
  const auto late = failure_of(start(command("true", "late"), 50ms));
  CHECK(late.what == kind::not_sent);
  CHECK_THAT(late.message, Contains("waited for a sandbox"));
  sandbox->abort("cancelled");
  CHECK(failure_of(cancelled).what == kind::not_sent);
  CHECK(patient.wait_for(0s) == std::future_status::timeout);
  sandbox->abort("first");
  CHECK(result_of(patient).output == "ran\n");
}

SANDBOX_TEST("discarding a directory stops its command and erases it, but follows no link") {
  write_file(scratch.path / "outside" / "file", "kept");
  const sleeper child;
  auto started = start(command(fmt::format("mkdir -p a/b; ln -s {} a/link; chmod 0 a/b a; {}",
                                           (scratch.path / "outside").string(), child.command())));
  REQUIRE(eventually([&] { return child.count() == 1; }));
  sandbox->discard("run");
  CHECK(failure_of(started).what == kind::aborted);
  const sandbox_folders folders{options.folder};
  CHECK(
      eventually([&] { return fs::is_empty(folders.directories) && fs::is_empty(folders.trash); }));
  CHECK(fs::exists(scratch.path / "outside" / "file"));
  CHECK(output("ls -A").empty());
}

SANDBOX_TEST("a command cannot lock the next one out of its directory") {
  output("echo kept >file; chmod 0 . ~");
  CHECK(output("cat file") == "kept\n");
}

} // namespace
} // namespace reeve::testing
