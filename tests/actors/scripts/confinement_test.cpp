#include "actors/processes/process_table.hpp"
#include "actors/scripts/frames.hpp"
#include "actors/scripts/job_part.hpp"
#include "actors/scripts/worker.hpp"
#include "tests/actors/scripts/probed_worker.hpp"
#include "tests/actors/scripts/support.hpp"
#include "tests/support/launcher.hpp"

#include <catch2/catch.hpp>
#include <fcntl.h>
#include <grp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

namespace reeve::testing {
namespace {

using Catch::Contains;
using scripts::frame_kind;

constexpr uid_t nobody = 65534;
int own_pid = 0;

void say(std::string_view text) {
  write_all(0, text);
}

void report(const char* name, long outcome) {
  const bool is_refused = outcome == -1 && errno == EPERM;
  say(name);
  say(is_refused ? " refused\n" : " ALLOWED\n");
}

/// Runs inside the confined worker, as a script that had escaped the engine would. Each call is
/// harmless, and would succeed or give another error if it were allowed.
void probe(int /*signal*/) {
#ifdef SYS_open
  report("open", syscall(SYS_open, "/dev/null", O_RDONLY));
#else
  report("open", open("/dev/null", O_RDONLY));
#endif
  report("openat", syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY));
  report("socket", syscall(SYS_socket, AF_UNIX, SOCK_STREAM, 0));
  report("connect", syscall(SYS_connect, 0, nullptr, 0));
  report("execve", syscall(SYS_execve, "/no/such/program", nullptr, nullptr));
  const auto child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0)
    syscall(SYS_exit_group, 0);
  report("fork", child);
  report("kill", syscall(SYS_kill, own_pid, 0));
  report("ptrace", syscall(SYS_ptrace, PTRACE_CONT, own_pid, 0, 0));
  report("write", syscall(SYS_write, 1, "", 0));
  report("mmap", syscall(SYS_mmap, 0, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  say(environ == nullptr || *environ == nullptr ? "no environment\n" : "AN ENVIRONMENT\n");
  syscall(SYS_exit_group, 0);
}

/// As on a kernel that lacks these.
bool remove_calls(const std::vector<int>& calls) {
  auto* filter = seccomp_init(SCMP_ACT_ALLOW);
  for (const int call : calls)
    seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0, nullptr);
  for (const auto& [call, condition] :
       {std::pair{SCMP_SYS(clone),
                  scmp_arg_cmp{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}},
        std::pair{SCMP_SYS(prctl), scmp_arg_cmp{0, SCMP_CMP_EQ, PR_SET_SECCOMP, 0}}})
    seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(ENOSYS), call, 1, &condition);
  return seccomp_load(filter) == 0;
}

struct started_worker {
  explicit started_worker(const std::string& way) {
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    channel = descriptor{ends[0]};
    const descriptor theirs{ends[1]};
    auto pipe = make_pipe();
    stray = std::move(pipe.ours);
    // A pool gives it neither of these; it must drop them all the same.
    auto launched = shared_launcher().launch(
        {.command = {"/proc/self/exe", way},
         .environment = {{"KEY", "secret"}},
         .descriptors = {theirs.get(), pipe.theirs.get(), pipe.theirs.get(), pipe.theirs.get()}},
        {});
    REQUIRE(launched);
    process = std::move(*launched);
  }

  /// The payloads that it sends, up to a frame of that kind or its end.
  [[nodiscard]] std::string read_until(frame_kind last) const {
    std::string payloads;
    scripts::frame_reader frames{4096};
    const auto take = [&](const scripts::frame_header& header, const std::string& payload) {
      payloads += payload;
      return header.kind != last;
    };
    for (char byte = 0; read(channel.get(), &byte, 1) == 1 && frames.feed({&byte, 1}, take);) {
    }
    return payloads;
  }

  descriptor channel;
  descriptor stray;
  std::unique_ptr<process_tree> process;
};

TEST_CASE("a worker can reach nothing, with no privilege and no user namespace",
          "[scripts][launcher]") {
  const started_worker worker{"--be-a-probed-worker"};
  const auto job = job_of({task_of("=6 * 7")});
  const std::vector<script_result> earlier;
  std::string frames;
  scripts::append_frame(frames, {frame_kind::job},
                        scripts::encode_part({&job, &earlier, 1, "seed", {}}, {}));
  scripts::append_frame(frames, {frame_kind::start});
  REQUIRE(send(worker.channel.get(), frames.data(), frames.size(), MSG_NOSIGNAL) > 0);
  REQUIRE(worker.read_until(frame_kind::turn_end) == "42");

  const auto folder = fmt::format("/proc/{}/", worker.process->pid());
  const auto status = read_proc_file(folder + "status");
  CHECK(proc_field(status, "Uid") != 0);
  CHECK(proc_field(status, "NoNewPrivs") == 1);
  CHECK(proc_field(status, "Seccomp") == 2);
  CHECK(read_all(worker.stray.get()) == "");
  // It is not dumpable, so only root may look at its descriptors.
  std::error_code refusal;
  std::vector<std::string> open_files;
  for (const auto& entry : std::filesystem::directory_iterator{folder + "fd", refusal})
    open_files.push_back(entry.path().filename());
  if (geteuid() == 0)
    CHECK(open_files == std::vector<std::string>{"0"});
  else
    CHECK(refusal == std::errc::permission_denied);

  REQUIRE(kill(worker.process->pid(), SIGUSR1) == 0);
  CHECK(read_all(worker.channel.get()).value_or("") ==
        "open refused\nopenat refused\nsocket refused\nconnect refused\nexecve refused\n"
        "fork refused\nkill refused\nptrace refused\nwrite refused\nmmap refused\n"
        "no environment\n");
}

TEST_CASE("a worker that cannot confine itself says so and exits", "[scripts][launcher]") {
  const started_worker worker{"--be-a-worker-without-seccomp"};
  CHECK_THAT(worker.read_until(frame_kind::refusal), Contains("seccomp"));
  CHECK(read_all(worker.channel.get()) == "");
}

} // namespace

void be_probed_worker_if_asked(int count, char** arguments) {
  const std::string_view way = count == 2 ? arguments[1] : "";
  std::vector<int> missing{SCMP_SYS(unshare), SCMP_SYS(setns), SCMP_SYS(clone3)};
  if (way == "--be-a-worker-without-seccomp")
    missing.push_back(SCMP_SYS(seccomp));
  else if (way != "--be-a-probed-worker")
    return;
  if (geteuid() == 0 && (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0))
    _exit(2);
  // Changing the user has switched this off, which is for the worker to do.
  prctl(PR_SET_DUMPABLE, 1);
  own_pid = getpid();
  std::signal(SIGUSR1, probe); // NOLINT(bugprone-signal-handler): it never returns.
  auto command = script_worker_command(std::size_t{16} << 20, false);
  std::vector<char*> words;
  words.reserve(command.size());
  for (auto& word : command)
    words.push_back(word.data());
  if (remove_calls(missing))
    be_script_worker_if_asked(static_cast<int>(words.size()), words.data());
  _exit(2);
}

} // namespace reeve::testing
