#include "actors/scripts/confinement.hpp"

#include "actors/processes/descriptor.hpp"
#include "actors/processes/process_table.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

namespace reeve::scripts {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

constexpr std::array harmless_calls{
    SCMP_SYS(brk),           SCMP_SYS(munmap),       SCMP_SYS(mremap),
    SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday), SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),  SCMP_SYS(sigaltstack),  SCMP_SYS(restart_syscall),
    SCMP_SYS(sched_yield),   SCMP_SYS(nanosleep),    SCMP_SYS(clock_nanosleep),
    SCMP_SYS(exit),          SCMP_SYS(exit_group)};

bool write_setting(const char* path, std::string_view value) {
  const descriptor file{open(path, O_WRONLY | O_CLOEXEC)};
  return file && write(file.get(), value.data(), value.size()) > 0;
}

bool limit_resources(std::size_t more_memory) {
  // A sanitizer holds freed memory back.
  more_memory += is_sanitized ? std::size_t{2} << 30 : 0;
  const auto mapped = proc_field(read_proc_file("/proc/self/status"), "VmSize") * 1024;
  const auto lower = [](auto resource, rlim_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(most, limit.rlim_max);
    return setrlimit(resource, &limit) == 0;
  };
  return mapped > 0 && lower(RLIMIT_AS, mapped + more_memory) && lower(RLIMIT_CORE, 0) &&
         lower(RLIMIT_FSIZE, 0) && lower(RLIMIT_NOFILE, is_sanitized ? 3 : 0) &&
         lower(RLIMIT_NPROC, 0) && lower(RLIMIT_MEMLOCK, 0);
}

/// Zero, or minus `errno`. Other calls fail instead of killing, since libraries look for files that
/// they can do without.
int load_call_filter() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter{
      seccomp_init(SCMP_ACT_ERRNO(EPERM)), &seccomp_release};
  if (!filter)
    return -ENOSYS;
  int status = seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1);
  const auto allow = [&](int call, std::initializer_list<scmp_arg_cmp> conditions) {
    if (status == 0)
      status = seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call,
                                      static_cast<unsigned>(conditions.size()), conditions.begin());
  };
  for (const int call : harmless_calls)
    allow(call, {});
  for (const int call : {SCMP_SYS(read), SCMP_SYS(write)})
    allow(call, {{0, SCMP_CMP_EQ, worker_channel, 0}});
  const scmp_arg_cmp not_executable{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0};
  allow(SCMP_SYS(mmap), {not_executable, {3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, MAP_ANONYMOUS}});
  allow(SCMP_SYS(mprotect), {not_executable});
  for (const scmp_datum_t advice : {MADV_DONTNEED, MADV_FREE})
    allow(SCMP_SYS(madvise), {{2, SCMP_CMP_EQ, advice, 0}});
  // The C library wakes whoever waits for a one-time set-up, even with no other thread.
  allow(SCMP_SYS(futex), {{1, SCMP_CMP_EQ, FUTEX_WAKE_PRIVATE, 0}});
  if (is_sanitized) {
    // UBSan learns whether an address can be read by writing it to a new pipe.
    allow(SCMP_SYS(pipe2), {});
    allow(SCMP_SYS(close), {});
    allow(SCMP_SYS(write), {{0, SCMP_CMP_EQ, 2, 0}});
  }
  return status == 0 ? seccomp_load(filter.get()) : status;
}

} // namespace

void lower_standing(bool is_background) {
  write_setting("/proc/self/oom_score_adj", "1000");
  if (!is_background)
    return;
  setpriority(PRIO_PROCESS, 0, 5);
  // Some kernels share cores between sessions first, and each worker has a session of its own.
  // They take one such change in 100 ms.
  for (int tries = 0; tries < 5 && !write_setting("/proc/self/autogroup", "10") && errno == EAGAIN;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
}

std::optional<fault> confine_process(std::size_t more_memory) {
  if (!limit_resources(more_memory) || prctl(PR_SET_DUMPABLE, 0) != 0 ||
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    return fault{"it cannot limit itself: " + last_error()};
  clearenv();
  closefrom(worker_channel + 1);
  if (const int status = load_call_filter(); status != 0)
    return fault{"it cannot install its seccomp filter: " +
                 std::generic_category().message(-status)};
  return std::nullopt;
}

} // namespace reeve::scripts
