#include "actors/sandbox/bubblewrap.hpp"

#include "actors/sandbox/folders.hpp"
#include "actors/sandbox/proxy.hpp"
#include "actors/sandbox/server_paths.hpp"
#include "actors/sandbox/system_call_filter.hpp"
#include "runtime/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

namespace fs = std::filesystem;
using argument_list = std::vector<std::string>;

constexpr const char* search_path = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/// Of /etc, only what programs need: the rest may hold the operator's credentials.
constexpr auto system_paths = std::to_array<std::string_view>(
    {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/fonts",
     "/etc/java-17-openjdk", "/etc/ld.so.cache", "/etc/mime.types", "/etc/os-release",
     "/etc/protocols", "/etc/services", "/etc/ssl/certs", "/etc/ssl/openssl.cnf"});

/// The supervisor shell waits at the end so that the server can measure what the script left
/// running. The kernel's limit on processes is a backstop between two measurements.
constexpr const char* supervisor = R"(
echo 1000 >/proc/self/oom_score_adj
echo >&3 && read -r _ <&3 || exit
/usr/bin/prlimit --nproc="$1" --core=0 /usr/bin/nice /bin/sh /run/start 3>&-
code=$?
echo >&3 && read -r _ <&3
exit $code)";

void add_arguments(argument_list& to, const argument_list& more) {
  to.insert(to.end(), more.begin(), more.end());
}

fs::path real_path(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

/// Returns the arguments that hide each of the server's paths that lies within one of `shown`.
argument_list hide_server_files(const sandbox_options& options,
                                const std::vector<fs::path>& shown) {
  auto named = options.hidden;
  named.push_back(options.folder);
  const auto hidden = paths_to_hide(named);
  argument_list arguments;
  for (const auto& system : shown) {
    const auto real_system = real_path(system);
    for (const auto& path : hidden) {
      if (!is_within(path, real_system))
        continue;
      // For root, the outer bubblewrap hides them, and there they are still at their real paths.
      const auto place = is_root() ? path : system / path.lexically_relative(real_system);
      if (std::error_code error; fs::is_directory(path, error))
        add_arguments(arguments, {"--tmpfs", place, "--remount-ro", place});
      else
        add_arguments(arguments, {"--ro-bind", "/dev/null", place});
    }
  }
  return arguments;
}

header_list environment_of(const sandbox_plan& plan) {
  header_list environment{
      {"PATH", search_path}, {"HOME", sandbox_home}, {"USER", "sandbox"}, {"LANG", "C.UTF-8"}};
  if (plan.network) {
    const auto url = fmt::format("http://127.0.0.1:{}", proxy_port);
    for (const auto* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"})
      environment.emplace_back(name, url);
    for (const auto* name : {"no_proxy", "NO_PROXY"})
      environment.emplace_back(name, plan.network->own_hosts());
  }
  environment.insert(environment.end(), plan.environment.begin(), plan.environment.end());
  return environment;
}

/// The environment is set only here, so that a variable such as LD_PRELOAD cannot affect the
/// supervisor.
std::string start_script(const sandbox_plan& plan) {
  std::string script;
  for (const auto& [name, value] : environment_of(plan))
    script += fmt::format("export {}='{}'\n", name, fmt::join(split(value, '\''), R"('\'')"));
  return script + "exec /bin/sh /run/command\n";
}

class launch_builder {
public:
  launch_builder(const sandbox_plan& plan, const sandbox_options& options, sandbox_streams streams)
      : plan_(plan), options_(options) {
    made_.spec.environment = {{"PATH", search_path}};
    if (plan.input_file >= 0)
      made_.spec.descriptors.push_back(plan.input_file);
    else
      give(plan.input);
    for (const int stream : {streams.output, streams.errors, streams.control})
      made_.spec.descriptors.push_back(stream);
  }

  result<bubblewrap_launch> build() && {
    const auto filter = system_call_filter();
    if (!filter)
      return filter.error();
    add_arguments(inner_,
                  {"--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent",
                   "--new-session", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"});
    mount_scratch();
    mount_system();
    mount_shared_paths();
    add_arguments(inner_, {"--remount-ro", "/", "--chdir", plan_.paths.at(0).inside, "--seccomp",
                           give(*filter)});

    std::string arguments;
    for (const auto& argument : inner_)
      arguments.append(argument).push_back('\0');
    if (is_root())
      leave_root();
    const auto backstop = 2 * options_.limits.processes + sandbox_own_processes;
    add_arguments(made_.spec.command, {"bwrap", "--args", give(arguments), "/bin/sh", "-c",
                                       supervisor, "sh", std::to_string(backstop)});
    if (std::ranges::count(made_.spec.descriptors, -1) > 0)
      return fault{"cannot prepare a sandbox: " + last_error()};
    return std::move(made_);
  }

private:
  /// Puts `content` in a file, and returns the descriptor number at which bubblewrap can read it.
  std::string give(std::string_view content) {
    made_.spec.descriptors.push_back(made_.files.emplace_back(memory_file(content)).get());
    return std::to_string(made_.spec.descriptors.size() - 1);
  }

  void mount_scratch() {
    const auto size = std::to_string(options_.limits.memory_bytes * 2);
    add_arguments(inner_, {"--proc", "/proc", "--dev", "/dev", "--size", size, "--tmpfs",
                           "/dev/shm", "--remount-ro", "/dev", "--size", size, "--tmpfs", "/tmp"});
  }

  void mount_system() {
    std::vector<fs::path> shown{system_paths.begin(), system_paths.end()};
    shown.insert(shown.end(), options_.extra_system.begin(), options_.extra_system.end());
    for (const auto& path : shown)
      add_arguments(inner_, {"--ro-bind-try", path, path});
    add_arguments(is_root() ? outer_ : inner_, hide_server_files(options_, shown));
    const header_list files{
        {"/etc/passwd", fmt::format("sandbox:x:1000:1000::{}:/bin/sh\n", sandbox_home)},
        {"/etc/group", "sandbox:x:1000:\n"},
        {"/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"},
        {"/run/start", start_script(plan_)},
        {"/run/command", plan_.script}};
    for (const auto& [path, content] : files)
      add_arguments(inner_, {"--file", give(content), path});
  }

  void mount_shared_paths() {
    for (std::size_t index = 0; const auto& path : plan_.paths) {
      auto source = real_path(path.outside).string();
      if (is_root()) {
        const auto reachable = fmt::format("/run/{}", index++);
        add_arguments(outer_, {"--bind", std::exchange(source, reachable), reachable});
      }
      add_arguments(inner_, {path.is_writable ? "--bind" : "--ro-bind", source, path.inside});
    }
  }

  /// Root stays the owner of devices and of /proc's files even in a user namespace, and has no
  /// limit on processes. So a first bubblewrap puts the sandbox's paths where `nobody` can reach
  /// them, and `nobody` makes the sandbox.
  void leave_root() {
    auto& command = made_.spec.command;
    const auto id = std::to_string(unprivileged_id);
    add_arguments(command, {"bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run"});
    add_arguments(command, outer_);
    add_arguments(command,
                  {"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--inh-caps=-all"});
  }

  const sandbox_plan& plan_;
  const sandbox_options& options_;
  argument_list outer_;
  argument_list inner_;
  bubblewrap_launch made_;
};

} // namespace

std::optional<fault> refuse_environment(const header_list& environment) {
  // The kernel takes 128 KiB for one variable, and usually 2 MiB for all.
  constexpr std::size_t max_variable_bytes = 128'000;
  constexpr std::size_t max_variables = 1000;
  std::size_t bytes = 0;
  for (const auto& [name, value] : environment) {
    const auto refusal = [&name = name](std::string_view why) {
      return fault{fmt::format("the environment variable \"{}\" {}", shorten(name, 100), why)};
    };
    const auto is_legal = [](char c) {
      return is_ascii_letter(c) || is_ascii_digit(c) || c == '_';
    };
    if (name.empty() || is_ascii_digit(name[0]) || !std::ranges::all_of(name, is_legal))
      return refusal("needs a name of letters, digits and _, with no digit first");
    if (value.find('\0') != std::string::npos)
      return refusal("holds a NUL character; pass such data as stdin");
    if (name.size() + value.size() > max_variable_bytes)
      return refusal("is over 128 KB; pass large data as stdin");
    bytes += name.size() + value.size();
  }
  if (bytes > limits::megabyte || environment.size() > max_variables)
    return fault{"the environment is over 1 MB or 1,000 variables; pass large data as stdin"};
  return std::nullopt;
}

result<bubblewrap_launch> prepare_bubblewrap(const sandbox_plan& plan,
                                             const sandbox_options& options,
                                             sandbox_streams streams) {
  return launch_builder{plan, options, streams}.build();
}

} // namespace reeve
