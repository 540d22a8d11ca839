#include "runtime/agent/offers.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/model/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace reeve {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t suffix_length = 8;

std::string full_name(const offered_tool& tool) {
  return (tool.connector == automation_tools ? "automation" : tool.connector) + "__" + tool.tool;
}

std::string legal_spelling(std::string name) {
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return !is_ascii_letter(c) && !is_ascii_digit(c) && c != '-'; }, '_');
  return name.substr(0, longest_name);
}

tool_facts with_text_arguments(std::string name, std::string description,
                               std::initializer_list<std::string_view> arguments) {
  json::object properties;
  json::array required;
  for (const auto argument : arguments) {
    properties[argument] = json::object{{"type", "string"}};
    required.emplace_back(argument);
  }
  return {
      std::move(name), std::move(description),
      to_json(json::object{{"type", "object"}, {"required", required}, {"properties", properties}}),
      action_class::sandbox};
}

} // namespace

void name_offers(std::vector<offered_tool>& tools) {
  std::set<std::string> taken;
  // Names that need no change are given out first, so that none is lost to a changed one.
  for (auto& tool : tools)
    if (auto name = full_name(tool); name == legal_spelling(name) && taken.insert(name).second)
      tool.offer.name = std::move(name);
  for (auto& tool : tools) {
    if (!tool.offer.name.empty())
      continue;
    auto name = legal_spelling(full_name(tool));
    const auto stem = name.substr(0, longest_name - suffix_length - 1);
    for (auto digest = full_name(tool); !taken.insert(name).second;) {
      digest = sha256(digest);
      name = stem + "_" + to_hex(digest).substr(0, suffix_length);
    }
    tool.offer.name = std::move(name);
  }
}

bool may_be_offered_as(const std::string& connector, std::string_view name) {
  const auto start = legal_spelling(full_name({.connector = connector}));
  return name.starts_with(start.substr(0, longest_name - suffix_length - 1));
}

tool_offer report_failure_tool() {
  auto tool = with_text_arguments(std::string{report_failure_name},
                                  "Gives up on the task, and says why.", {"reason"});
  return {std::move(tool.name), std::move(tool.description), std::move(tool.schema)};
}

tool_offer thread_control_tool(bool reaches_others) {
  const std::string archiving =
      "archive_self puts this run's thread out of sight; use it only if there was nothing to do.";
  if (!reaches_others)
    return {
        std::string{thread_control_name}, archiving,
        R"({"type":"object","required":["op"],"properties":{"op":{"type":"string","enum":["archive_self"]}}})"};
  return {
      std::string{thread_control_name},
      "Works with the workspace's shared threads. list gives the newest; status and read take a "
      "thread's id; message sends text to a thread's agent, and does not wait for its reply. " +
          archiving,
      R"({"type":"object","required":["op"],"properties":{)"
      R"("op":{"type":"string","enum":["list","read","message","status","archive_self"]},)"
      R"("thread_id":{"type":"string"},"text":{"type":"string"}}})"};
}

const std::vector<tool_facts>& sandbox_tools() {
  static const std::vector tools{
      with_text_arguments("shell",
                          "Runs a command with sh in the working directory. Files last from one "
                          "command to the next, and processes do not.",
                          {"command"}),
      with_text_arguments("read_file", "Gives the text of a file.", {"path"}),
      with_text_arguments("write_file", "Creates or replaces a file, and the folders above it.",
                          {"path", "content"})};
  return tools;
}

result<sandbox_request> with_sandbox_tool(sandbox_request request, std::string_view tool,
                                          const json::value& arguments) {
  const auto* needed = tool == "shell" ? "command" : "path";
  const auto text = text_member(arguments, needed);
  if (text.empty())
    return fault{fmt::format("the argument `{}` must be text, and not empty", needed)};
  if (tool == "shell") {
    request.command = text;
    return request;
  }
  request.environment.emplace_back("FILE", text);
  if (tool == "read_file") {
    request.command = R"(cat < "$FILE")";
    return request;
  }
  const auto* content = member(arguments, "content");
  if (content == nullptr)
    return fault{"the argument `content` is missing"};
  request.command = R"sh(mkdir -p -- "$(dirname -- "$FILE")" && cat > "$FILE")sh";
  request.input = to_display(*content);
  return request;
}

} // namespace reeve
