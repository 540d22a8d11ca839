#include "actors/sandbox/sandbox_call.hpp"

#include "actors/sandbox/command_files.hpp"
#include "actors/sandbox/folders.hpp"
#include "actors/sandbox/meter.hpp"
#include "actors/sandbox/repository.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

sandbox_plan plan_command(const sandbox_request& request, const sandbox_options& options,
                          const working_directory& directory) {
  sandbox_plan plan{request.command,
                    commit_identity(request.repo),
                    request.input,
                    {{directory.files, "/work", true}, {directory.home, sandbox_home, true}}};
  plan.environment.insert(plan.environment.end(), request.environment.begin(),
                          request.environment.end());
  if (request.library_mode != library_access::none)
    plan.paths.push_back({sandbox_folders{options.folder}.libraries / request.library, "/library",
                          request.library_mode == library_access::read_write});
  if (!request.network.empty())
    plan.network = network_rules{request.network, request.closed_urls, options.allowed};
  plan.output_may_be_file = request.output_may_be_file;
  return plan;
}

std::optional<fault> interruption_of(const sandbox_context& context) {
  if (context.aborted.is_set())
    return fault{"the command was cancelled"};
  if (std::chrono::steady_clock::now() >= context.deadline)
    return fault{"the command ran out of time"};
  return std::nullopt;
}

std::optional<fault> lack_of_room(const sandbox_options& options) {
  std::error_code unknown;
  const auto spare = options.limits.free_disk_bytes;
  if (std::filesystem::space(options.folder, unknown).available >= spare)
    return std::nullopt;
  return fault{fmt::format("{} must stay free on the disk", format_bytes(spare))};
}

/// Gives the file that is the command's stdin, if it has one.
result<descriptor> bring_in(const sandbox_context& context, const sandbox_request& request,
                            const shared_folder& directory, const file_store& files) {
  if (request.files.empty() && !request.input_file)
    return descriptor{};
  // This may take long, and other commands must not wait for it as they do for a set-up.
  context.on_script_start();
  const file_copier copier{files, {}, [&context] {
                             auto reason = interruption_of(context);
                             return reason ? reason : lack_of_room(context.options);
                           }};
  if (auto failure = place_files(directory, request.files, copier))
    return *std::move(failure);
  if (!request.input_file)
    return descriptor{};
  return open_as_input(context.options.folder, *request.input_file, copier);
}

void bring_back(const sandbox_request& request, const shared_folder& directory,
                const file_copier& copier, sandbox_result& ran) {
  if (ran.raw_output) {
    auto stored = copier.to_store(ran.raw_output.get());
    if (!stored) {
      ran.unkept = "its stdout cannot be kept: " + stored.error().message;
      return;
    }
    ran.output_file = *std::move(stored);
  }
  if (!request.collect || ran.exit_code != 0 || !ran.stopped_by.empty())
    return;
  auto files = collect_files(directory, *request.collect, copier);
  if (files)
    ran.files = *std::move(files);
  else
    ran.unkept = "`collect` failed: " + files.error().message;
}

result<command_result, call_failure>
run_with_files(const sandbox_context& context, const sandbox_request& request, sandbox_plan plan,
               const shared_folder& directory, const file_store& files) {
  const auto input = bring_in(context, request, directory, files);
  if (!input) {
    auto why = "the command cannot be given its files: " + input.error().message;
    return interruption_of(context) ? did_not_run(std::move(why)) : never_runs(std::move(why));
  }
  plan.input_file = input->get();
  auto ran = run_sandbox(context, plan);
  if (!ran)
    return ran.error();
  bring_back(request, directory,
             {files, request.secrecy, [&context] { return interruption_of(context); }}, *ran);
  if (!ran->unkept.empty() && context.aborted.is_set())
    return call_failure{call_failure::kind::aborted, "the command was cancelled"};
  return command_result{*std::move(ran)};
}

result<command_result, call_failure> carry_out(const sandbox_context& context,
                                               const sandbox_request& request,
                                               const file_store& files,
                                               const std::function<void()>& git_done) {
  if (!is_file_name(request.directory) ||
      (request.library_mode != library_access::none && !is_file_name(request.library)))
    return never_runs("the working directory or the Library has no proper name");
  if (!request.push_to.empty() && !request.repo)
    return never_runs("there is no clone to push; name a repository in sandbox.repo");

  const working_directory directory{sandbox_folders{context.options.folder}.directories /
                                    request.directory};
  auto plan = plan_command(request, context.options, directory);
  for (const auto& path : plan.paths)
    if (const auto failure = make_sandbox_folder(path.outside))
      return did_not_run(failure->message);
  if (request.repo)
    if (auto failure = ensure_clone(context, *request.repo, directory))
      return *std::move(failure);
  if (!request.push_to.empty())
    return push_clone(context, *request.repo, directory, request.push_to);
  git_done();
  return run_with_files(context, request, std::move(plan),
                        shared_folder::of(context.options.folder, directory), files);
}

} // namespace

call_outcome run_sandbox_call(const sandbox_context& context, const sandbox_request& request,
                              const file_store& files, const std::function<void()>& git_done) {
  const auto began = std::chrono::steady_clock::now();
  auto ran = carry_out(context, request, files, git_done);
  if (!ran)
    return ran.error();
  ran->worked = std::chrono::duration_cast<duration>(std::chrono::steady_clock::now() - began);
  return *std::move(ran);
}

} // namespace reeve
