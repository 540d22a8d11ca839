#include "actors/sandbox/sandbox.hpp"

#include "actors/sandbox/bubblewrap.hpp"
#include "actors/sandbox/file_copier.hpp"
#include "actors/sandbox/meter.hpp"
#include "actors/sandbox/proxy.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <future>

namespace reeve {
namespace {

using clock = std::chrono::steady_clock;
using kind = call_failure::kind;

constexpr std::chrono::milliseconds between_measurements{50};

call_failure cannot_isolate(std::string_view why) {
  return never_runs(fmt::format(
      "the sandbox cannot isolate commands here, so it runs none ({}). It needs Debian's "
      "bubblewrap package, and user namespaces: `sysctl kernel.unprivileged_userns_clone=1 "
      "user.max_user_namespaces=15000`; on Ubuntu, `sysctl "
      "kernel.apparmor_restrict_unprivileged_userns=0`; for a container, see docs/sandbox.md",
      shorten(trim(to_valid_utf8(why)), 300)));
}

/// Receives a message and returns its sender's process id as the server sees it, or nothing if the
/// channel has closed.
std::optional<int> receive_sender(int channel) {
  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr header{nullptr, 0, &body, 1, control.data(), control.size(), 0};
  if (TEMP_FAILURE_RETRY(recvmsg(channel, &header, 0)) <= 0 || !CMSG_FIRSTHDR(&header))
    return std::nullopt;
  ucred sender{};
  std::memcpy(&sender, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof sender);
  return sender.pid;
}

/// Whether the bytes are UTF-8, but for a last character that may still be arriving.
bool may_begin_text(std::string_view bytes) {
  constexpr std::size_t longest_character = 4;
  for (std::size_t open = 0; open < longest_character && open <= bytes.size(); ++open)
    if (is_valid_utf8(bytes.substr(0, bytes.size() - open)))
      return true;
  return false;
}

class running_sandbox {
public:
  running_sandbox(const sandbox_context& context, const sandbox_plan& plan)
      : context_(context), plan_(plan) {}

  result<sandbox_result, call_failure> run() && {
    if (auto failure = launch())
      return *std::move(failure);
    // The streams end with the last process, since bubblewrap holds them throughout.
    while ((output_ || errors_) && !failure_ && result_.stopped_by.empty())
      watch();
    if (output_ || errors_)
      tree_->kill();
    result_.exit_code = exit_code_.get();
    while (output_ || errors_)
      read_streams(true, true);

    if (failure_)
      return *std::move(failure_);
    if (!meter_)
      return cannot_isolate(result_.errors);
    if (plan_.output_may_be_file && result_.stopped_by.empty() && !is_valid_utf8(result_.output))
      move_output_to_file();
    if (!result_.stopped_by.empty()) // It would pass for the whole.
      result_.raw_output = {};
    result_.output = escape_invalid_utf8(result_.output);
    if (proxy_)
      result_.refusals = proxy_->refusals();
    for (const auto& refusal : result_.refusals)
      result_.errors += fmt::format("reeve: {}\n", refusal);
    result_.errors = escape_invalid_utf8(result_.errors);
    return std::move(result_);
  }

private:
  std::optional<call_failure> launch() {
    auto output = make_pipe();
    auto errors = make_pipe();
    auto control = make_channel();
    const int on = 1;
    // The mode lets a script that runs as another user open /dev/stdout.
    if (!output.ours || !errors.ours || !control.ours || fchmod(output.ours.get(), 0622) != 0 ||
        fchmod(errors.ours.get(), 0622) != 0 ||
        setsockopt(control.ours.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0)
      return did_not_run("cannot prepare a sandbox: " + last_error());
    const auto made = prepare_bubblewrap(
        plan_, context_.options, {output.theirs.get(), errors.theirs.get(), control.theirs.get()});
    if (!made)
      return did_not_run(made.error().message);
    auto ended = std::make_shared<std::promise<int>>();
    exit_code_ = ended->get_future();
    auto tree = context_.launches.launch(made->spec, [ended](int code) { ended->set_value(code); });
    if (!tree)
      return cannot_isolate(tree.error().message);
    tree_ = *std::move(tree);
    output_ = std::move(output.ours);
    errors_ = std::move(errors.ours);
    control_ = std::move(control.ours);
    return std::nullopt;
  }

  void watch() {
    std::array<pollfd, 4> watched{{{output_.get(), POLLIN, 0},
                                   {errors_.get(), POLLIN, 0},
                                   {control_.get(), POLLIN, 0},
                                   {context_.aborted.event(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), between_measurements.count());
    read_streams(watched[0].revents != 0, watched[1].revents != 0);
    if (context_.aborted.is_set())
      interrupt(kind::aborted, "was cancelled");
    else if (clock::now() >= context_.deadline)
      interrupt(kind::timed_out, "ran out of time");
    else if (watched[2].revents != 0)
      serve_supervisor();
    else if (meter_ && clock::now() >= next_measurement_)
      measure();
  }

  void interrupt(kind what, std::string_view phrase) {
    failure_ = meter_ ? call_failure{what, fmt::format("the command {}", phrase),
                                     what == kind::timed_out, std::nullopt}
                      : did_not_run(fmt::format("the command {} before it began", phrase));
  }

  void serve_supervisor() {
    const auto pid = receive_sender(control_.get());
    if (!pid) {
      control_ = {};
      return;
    }
    if (meter_)
      measure();
    else if (const auto failure = attach(*pid))
      failure_ = did_not_run(failure->message);
    if (!failure_ && result_.stopped_by.empty())
      send(control_.get(), "\n", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  std::optional<fault> attach(int pid) {
    auto attached = meter::attach(pid, context_.options);
    if (!attached)
      return attached.error();
    if (plan_.network) {
      auto inside = context_.launches.socket_in_network_of(pid);
      auto started = inside ? proxy::start(*std::move(inside), *plan_.network) : inside.error();
      if (!started)
        return started.error();
      proxy_ = *std::move(started);
    }
    meter_ = *std::move(attached);
    context_.on_script_start();
    return std::nullopt;
  }

  void measure() {
    if (result_.stopped_by.empty())
      result_.stopped_by = meter_->exceeded();
    next_measurement_ = clock::now() + between_measurements;
  }

  void read_streams(bool has_output, bool has_errors) {
    if (has_output && output_)
      read_stream(output_, result_.output);
    if (has_errors && errors_)
      read_stream(errors_, result_.errors);
  }

  void read_stream(descriptor& stream, std::string& text) {
    std::array<char, 65536> piece;
    const auto count = TEMP_FAILURE_RETRY(read(stream.get(), piece.data(), piece.size()));
    if (count <= 0) {
      stream = {};
      return;
    }
    const std::string_view bytes{piece.data(), static_cast<std::size_t>(count)};
    const auto limit = context_.options.limits.output_bytes;
    const auto room = [&] { return limit - result_.output.size() - result_.errors.size(); };
    if (bytes.size() > room() && plan_.output_may_be_file && !may_begin_text(result_.output))
      move_output_to_file();
    if (result_.raw_output && &stream == &output_)
      return add_to_file(bytes);
    if (bytes.size() > room())
      stop_at(fmt::format("the limit of {} of output", format_bytes(limit)));
    text.append(bytes.substr(0, room()));
  }

  void move_output_to_file() {
    auto file = scratch_file(context_.options.folder);
    if (!file)
      return stop_at("its output cannot be kept: " + file.error().message);
    result_.raw_output = *std::move(file);
    add_to_file(std::exchange(result_.output, {}));
  }

  void add_to_file(std::string_view bytes) {
    bytes_in_file_ += bytes.size();
    if (bytes_in_file_ > limits::file_bytes)
      stop_at(fmt::format("the limit of {} for a file", format_bytes(limits::file_bytes)));
    else if (!write_all(result_.raw_output.get(), bytes))
      stop_at("its output cannot be kept: " + last_error());
  }

  void stop_at(std::string reason) {
    if (result_.stopped_by.empty())
      result_.stopped_by = std::move(reason);
  }

  const sandbox_context& context_;
  const sandbox_plan& plan_;
  std::unique_ptr<process_tree> tree_;
  std::future<int> exit_code_;
  descriptor output_;
  descriptor errors_;
  descriptor control_;
  std::optional<meter> meter_; ///< Set when the script starts.
  clock::time_point next_measurement_;
  std::unique_ptr<proxy> proxy_;
  sandbox_result result_;
  std::uint64_t bytes_in_file_ = 0;
  std::optional<call_failure> failure_;
};

} // namespace

result<sandbox_result, call_failure> run_sandbox(const sandbox_context& context,
                                                 const sandbox_plan& plan) {
  // Every sandbox starts here. The check keeps the shell from running a variable name as a command.
  if (auto refusal = refuse_environment(plan.environment))
    return never_runs(std::move(refusal->message));
  return running_sandbox{context, plan}.run();
}

} // namespace reeve
