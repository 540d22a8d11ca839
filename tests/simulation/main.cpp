// Plays seeds, and prints each one that breaks a promise. docs/testing.md has the method.

#include "tests/simulation/play.hpp"

#include <CLI/CLI.hpp>
#include <spdlog/spdlog.h>

namespace reeve::simulation {
namespace {

/// These seeds are also played with a crash at each of their commits, before and after its sync.
constexpr std::uint64_t seeds_between_sweeps = 2'000;
/// A seed with more commits is crashed at evenly spaced ones, since the cost grows as their square.
constexpr std::uint64_t most_commits_in_sweep = 200;
constexpr std::uint64_t most_failures = 10;

class season {
public:
  std::uint64_t execute(const script& wanted) {
    const auto result = play(wanted, seen_);
    elapsed_ += result.elapsed;
    commits_ += result.commits;
    const auto crash = wanted.crash ? fmt::format(" --crash-at {}{}", wanted.crash->commit,
                                                  wanted.crash->is_synced ? " --synced" : "")
                                    : "";
    count(!result.broken,
          fmt::format("--seed {}{}: {}", wanted.seed, crash, result.broken.value_or("")));
    return result.commits;
  }

  void sweep(std::uint64_t seed) {
    const auto commits = execute({seed, planned_crash{}});
    const auto stride = 1 + commits / most_commits_in_sweep;
    for (std::uint64_t commit = 1; commit <= commits && !has_failed_often(); commit += stride)
      for (const bool is_synced : {false, true})
        execute({seed, planned_crash{commit, is_synced}});
  }

  /// A pass means nothing unless seeds repeat, and the checks can fail.
  void check_itself() {
    count(play({1}, seen_).fingerprint == play({1}, seen_).fingerprint,
          "a seed played differently twice");
    for (const auto flaw : {defect::no_sync, defect::no_fencing, defect::no_check_of_blobs}) {
      bool is_caught = false;
      for (std::uint64_t seed = 1; seed <= 500 && !is_caught; ++seed)
        is_caught = play({.seed = seed, .flaw = flaw}, seen_).broken.has_value();
      count(is_caught, "a store that does not sync, fence or check for blobs went unnoticed");
    }
    seen_.clear();
  }

  void check_coverage() {
    for (const auto* expected : {"crash before the sync",
                                 "crash after the sync",
                                 "unknown outcome, written late",
                                 "fenced commit",
                                 "doubled message",
                                 "clock step",
                                 "handover",
                                 "approval: in_doubt",
                                 "approval: tool_call",
                                 "approval: question",
                                 "run ended: succeeded",
                                 "run ended: cost_cap",
                                 "run ended: credits_exhausted",
                                 "run ended: guardrail",
                                 "run ended: approval_expired",
                                 "call made, and answered with an error",
                                 "swept blob",
                                 "blob that the sweep spared",
                                 "second retry refused",
                                 "retry in doubt",
                                 "model that insisted on a write",
                                 "run blamed for crashes",
                                 "call that outlasts its shard's handover",
                                 "stop that cuts a call",
                                 "script job aborted",
                                 "script job that died with its node",
                                 "work ahead cut short",
                                 "child of a child",
                                 "child that nobody waits for",
                                 "child that was retried with its caller",
                                 "child that a person retried",
                                 "child ended: cost_cap",
                                 "child ended: guardrail",
                                 "child ended: cancelled",
                                 "child that outlived its caller's automation",
                                 "caller that outlived its child's automation",
                                 "change of state",
                                 "key: finished",
                                 "key: unfinished",
                                 "key: freed",
                                 "key that a retry resumed",
                                 "loop that left items out",
                                 "charge that an approver had edited",
                                 "write of on_failure",
                                 "file that a child sent on",
                                 "run of a polled item",
                                 "list that shifts between pages",
                                 "edit of a poll"})
      count(seen_.contains(expected), fmt::format("no seed had a {}", expected));
  }

  [[nodiscard]] bool has_failed_often() const { return failed_ >= most_failures; }

  int report(std::uint64_t seeds) const {
    for (const auto& [what, times] : seen_)
      fmt::print("{:>12} {}\n", times, what);
    const std::chrono::duration<double, std::chrono::days::period> days = elapsed_;
    fmt::print("{} seeds, {} commits under faults, {:.1f} simulated days\n{} passed, {} failed\n",
               seeds, commits_, days.count(), passed_, failed_);
    return failed_ == 0 ? 0 : 1;
  }

private:
  void count(bool holds, const std::string& why_not) {
    ++(holds ? passed_ : failed_);
    if (!holds) {
      fmt::print("FAILED {}\n", why_not);
      std::fflush(stdout);
    }
  }

  tally seen_;
  duration elapsed_{};
  std::uint64_t commits_ = 0;
  std::uint64_t passed_ = 0;
  std::uint64_t failed_ = 0;
};

} // namespace
} // namespace reeve::simulation

int main(int count, char** arguments) {
  using namespace reeve::simulation;
  std::uint64_t first = 0;
  std::uint64_t seeds = 1'000;
  std::uint32_t seconds = 3'600;
  script one{.is_traced = true};
  planned_crash crash;
  CLI::App command{"Plays Reeve's engine under seeded faults, on a virtual clock."};
  command.add_option("--from", first, "The first seed");
  command.add_option("--seeds", seeds, "How many to play");
  command.add_option("--seconds", seconds, "Stop after this long");
  auto* only = command.add_option("--seed", one.seed, "Play just this one, and print its events");
  auto* crashes = command.add_option("--crash-at", crash.commit, "With one crash, at this commit");
  command.add_flag("--synced", crash.is_synced, "After that commit's sync")->needs(crashes);
  crashes->needs(only);
  CLI11_PARSE(command, count, arguments);

  season all;
  if (*only) {
    if (*crashes)
      one.crash = crash;
    all.execute(one);
    return all.report(1);
  }
  spdlog::set_level(spdlog::level::off);
  all.check_itself();
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{seconds};
  auto seed = first;
  for (; seed < first + seeds && std::chrono::steady_clock::now() < end && !all.has_failed_often();
       ++seed) {
    all.execute({seed});
    if (seed % seeds_between_sweeps == 0)
      all.sweep(seed);
  }
  all.check_coverage();
  return all.report(seed - first);
}
