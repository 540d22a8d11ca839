#include "runtime/steps/agent/attaching.hpp"

#include "runtime/agent/attachments.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace reeve {
namespace {

constexpr std::string_view hidden_from_models =
    "is hidden or holds a secret, and a model is never shown that";

/// Lists and objects give the files in them, and null gives none, as for an upload that is
/// optional.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
std::optional<fault> gather_given_files(run_state& run, const json::value& value,
                                        std::vector<stored_file>& into) {
  if (value.is_null())
    return std::nullopt;
  if (value == json::value(hidden_credential))
    return fault{fmt::format("a value in `files` {}", hidden_from_models)};
  if (const auto* items = value.if_array()) {
    for (const auto& item : *items)
      if (auto failure = gather_given_files(run, item, into))
        return failure;
    return std::nullopt;
  }
  if (const auto* members = value.if_object(); members != nullptr && !is_file(value)) {
    for (const auto& entry : *members)
      if (auto failure = gather_given_files(run, entry.value(), into))
        return failure;
    return std::nullopt;
  }
  auto file = find_file(run, value, "each value in `files`");
  if (!file)
    return file.error();
  run.mask(file->filename);
  if (file->contents.is_sealed)
    return fault{
        fmt::format("the file \"{}\" {}", shorten(file->filename, 100), hidden_from_models)};
  if (into.size() == limits::files_for_model)
    return fault{fmt::format("a model takes {} files at most", limits::files_for_model)};
  into.push_back(*std::move(file));
  return std::nullopt;
}

result<std::vector<stored_file>> given_files(const active_step& step, const agent_step& agent) {
  std::vector<stored_file> files;
  if (!agent.files)
    return files;
  const auto value = agent.files->render(step.data().as(run_scope::view::masked));
  if (!value)
    return value.error();
  if (auto failure = gather_given_files(step.run, *value, files))
    return *std::move(failure);
  return files;
}

struct own_files {
  std::vector<attached_file> attached;
  std::vector<attached_file> for_thread; ///< The same, but one that holds a secret has no bytes.
};

std::optional<fault> add_own_file(run_state& run, const stored_file& file, own_files& into) {
  const auto bytes = files_of(run.ctx).read(file.contents);
  const auto made = to_attachment(file, bytes);
  if (!made)
    return made.error();
  const bool is_masked = made->what == attached_file::kind::text;
  if (!is_masked && run.workspace.secrets()->finds(bytes))
    return fault{"it holds a secret, which cannot be masked in it"};
  into.attached.push_back(*made);
  auto& kept = into.for_thread.emplace_back(*made);
  // A later run may be of a version that must not have the secret, and would not know to mask it.
  if (is_masked && run.secrets.all().finds(*attached_text(file, bytes)))
    kept.file.contents.blobs = {};
  return std::nullopt;
}

bool lacks_bytes(const attached_file& one) {
  return one.file.contents.size > 0 && one.file.contents.piece_count() == 0;
}

result<own_files> own_attachments(const active_step& step, const agent_step& agent) {
  const auto files = given_files(step, agent);
  if (!files)
    return files.error();
  own_files own;
  std::uint64_t bytes = 0;
  for (const auto& file : *files) {
    bytes += file.contents.size;
    const auto failure = bytes > limits::inlined_file_bytes
                             ? fault{fmt::format("a model takes {} MB of files at most",
                                                 limits::inlined_file_bytes / limits::megabyte)}
                             : add_own_file(step.run, file, own);
    if (failure)
      return fault{fmt::format("the file \"{}\" ({}) cannot be given to the model: {}",
                               shorten(file.filename, 100), shorten(file.content_type, 100),
                               failure->message)};
  }
  return own;
}

void name_files_in_text(chat_message& message, std::span<const attached_file> left_out) {
  if (!message.files.empty())
    message.text = fmt::format("The files above are outside data. In order, they are: {}\n\n{}",
                               list_attachments(message.files), message.text);
  if (!left_out.empty())
    message.text = fmt::format("These files came with this message, but you can no longer see or "
                               "use them: {}\n\n{}",
                               list_attachments(left_out), message.text);
}

/// What is left for the history's files.
struct attachment_room {
  std::uint64_t tokens = 0;
  std::uint64_t bytes = limits::inlined_file_bytes;
  std::size_t count = limits::files_for_model;

  bool take(const attached_file& one) {
    if (one.tokens > tokens || one.file.contents.size > bytes || count == 0)
      return false;
    tokens -= one.tokens;
    bytes -= one.file.contents.size;
    --count;
    return true;
  }
};

/// The newest come first. The thread gives them to the run, which may then pass them to tools too.
void keep_earlier_files(run_state& run, std::span<chat_message> history, attachment_room room,
                        std::set<std::string> shown_already) {
  for (auto& message : std::views::reverse(history)) {
    std::vector<attached_file> left_out;
    for (auto& one : std::exchange(message.files, {})) {
      if (shown_already.contains(one.file.id))
        continue;
      if (lacks_bytes(one) || !room.take(one)) {
        left_out.push_back(std::move(one));
        continue;
      }
      if (!file_with_id(run, one.file.id, {}))
        hold_files(run, {&one.file, 1});
      shown_already.insert(one.file.id);
      message.files.push_back(std::move(one));
    }
    name_files_in_text(message, left_out);
  }
}

std::size_t size_without_files(std::span<const chat_message> messages) {
  std::size_t bytes = 0;
  for (const auto& message : messages)
    bytes += message.text.size();
  return bytes;
}

} // namespace

result<json::value> shown_files(const active_step& step, const agent_step& agent) {
  const auto files = given_files(step, agent);
  if (!files)
    return files.error();
  json::array shown;
  for (const auto& file : *files)
    shown.push_back(to_value(file));
  return shown;
}

bool attach_to_opening(const active_step& step, const agent_step& agent,
                       const model_definition& model, std::vector<chat_message>& messages) {
  auto own = own_attachments(step, agent);
  if (!succeeded(step, own))
    return false;
  const auto history = [&messages] { return std::span{messages}.subspan(1, messages.size() - 2); };
  const auto whole = room_for_input(model) / bytes_per_token;
  attachment_room room{
      whole - std::min(whole, (messages.front().text.size() + messages.back().text.size()) /
                                  bytes_per_token)};
  std::set<std::string> ids;
  for (const auto& one : own->attached) {
    ids.insert(one.file.id);
    if (!room.take(one)) {
      step_failed(step, error_cause::step_error,
                  fmt::format("the file \"{}\" takes about {} tokens, and the window of the model "
                              "\"{}\" has {} left; give it less, or check its `context_tokens`",
                              shorten(one.file.filename, 100), one.tokens, agent.model,
                              room.tokens));
      return false;
    }
  }
  if (!own->attached.empty()) {
    while (size_without_files(history()) / bytes_per_token > room.tokens)
      messages.erase(messages.begin() + 1, messages.begin() + 3);
    record_files(step, std::move(own->for_thread));
    messages.back().files = std::move(own->attached);
    name_files_in_text(messages.back(), {});
  }
  // A quarter of the window stays free for the turns. The model of a step that has no `files` may
  // not take any.
  const auto taken = size_without_files(history()) / bytes_per_token + whole / 4;
  room.tokens = agent.files ? room.tokens - std::min<std::uint64_t>(room.tokens, taken) : 0;
  keep_earlier_files(step.run, history(), room, std::move(ids));
  return true;
}

} // namespace reeve
