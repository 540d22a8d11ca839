#include "runtime/steps/shared/tool_files.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/steps/shared/carried_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

bool looks_like_file_id(std::string_view text) {
  constexpr std::size_t id_characters = file_id_entropy_bytes * 8 / 5;
  return text.starts_with(file_id_prefix) && text.size() == file_id_prefix.size() + id_characters &&
         from_base32(text.substr(file_id_prefix.size()));
}

/// The id, if a model can only mean a file by the value.
std::string_view file_meant_by(const json::value& value) {
  const auto is_about_file = [](const auto& entry) {
    const auto key = entry.key();
    return key == "file_id" || key == "filename" || key == "content_type" || key == "size" ||
           key == "sha256";
  };
  if (is_text(value))
    return looks_like_file_id(value.get_string()) ? std::string_view{value.get_string()} : "";
  const auto id = text_member(value, "file_id");
  return is_file(value) ||
                 (looks_like_file_id(id) && std::ranges::all_of(value.get_object(), is_about_file))
             ? id
             : "";
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
std::optional<fault> find_files_within(const active_step& call, json::value& value) {
  if (const auto id = file_meant_by(value); !id.empty()) {
    auto file = file_with_id(call.run, id, "the tool did not run: an argument");
    if (!file)
      return file.error();
    if (file->contents.is_sealed && !is_sensitive(call))
      return fault{"the tool did not run: the file is hidden from you, and cannot be passed on"};
    if (const auto name = text_member(value, "filename"); !name.empty())
      file->filename = name;
    value = to_value(*file);
  } else if (auto* members = value.if_object()) {
    return find_named_files(call, *members);
  } else if (auto* items = value.if_array()) {
    for (auto& item : *items)
      if (auto failure = find_files_within(call, item))
        return failure;
  }
  return std::nullopt;
}

/// Null where the schema does not say outright. The server then judges for itself.
const json::value* inner_schema(const json::value* schema, std::string_view key) {
  return schema != nullptr ? member(*schema, key) : nullptr;
}

bool takes_string(const json::value* schema) {
  const auto* type = inner_schema(schema, "type");
  if (type == nullptr)
    return true;
  const json::value wanted("string");
  return type->is_array() ? std::ranges::count(type->get_array(), wanted) > 0 : *type == wanted;
}

/// By a `format`, a `contentEncoding`, or its name or description. Any other argument might be
/// stored as it comes, and then would hold the base64 and not the file.
bool says_base64(std::string_view name, const json::value* schema) {
  const auto words = to_lower(std::string{name} + (schema != nullptr ? to_json(*schema) : ""));
  return std::ranges::any_of(std::array{"base64", R"("format":"byte")", R"("format":"binary")"},
                             [&words](auto word) { return words.find(word) != std::string::npos; });
}

class file_inliner {
public:
  explicit file_inliner(const active_step& step) : step_(&step) {}

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
  std::optional<fault> visit(json::object& members, const json::value* schema) {
    for (auto& entry : members)
      if (auto failure = visit(entry.value(), entry.key(),
                               inner_schema(inner_schema(schema, "properties"), entry.key())))
        return failure;
    return std::nullopt;
  }

private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
  std::optional<fault> visit(json::value& value, std::string_view name, const json::value* schema) {
    if (is_file(value))
      return replace(value, fmt::format("the argument `{}`", name), schema);
    if (auto* members = value.if_object())
      return visit(*members, schema);
    if (auto* items = value.if_array())
      for (auto& item : *items)
        if (auto failure = visit(item, name, inner_schema(schema, "items")))
          return failure;
    return std::nullopt;
  }

  std::optional<fault> replace(json::value& value, const std::string& what,
                               const json::value* schema) {
    const auto file = file_to_send(*step_, value, what);
    if (!file)
      return file.error();
    if (!takes_string(schema))
      return fault{fmt::format("{} is a file, which goes to this tool as a string in base64, but "
                               "the tool takes no string there",
                               what)};
    bytes_ += file->contents.size;
    if (bytes_ > limits::inlined_file_bytes)
      return fault{fmt::format("{} is too large: one call of this tool takes {} MB of files", what,
                               limits::inlined_file_bytes / limits::megabyte)};
    expect_memory(4 * file->contents.size);
    value = to_base64(files_of(step_->run.ctx).read(file->contents));
    return std::nullopt;
  }

  const active_step* step_;
  std::uint64_t bytes_ = 0;
};

/// Structured content often repeats the bytes, which would only fill a model's window.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void replace_repeated(json::value& value, const json::value& data, std::string_view id) {
  if (auto* members = value.if_object()) {
    for (auto& entry : *members)
      replace_repeated(entry.value(), data, id);
  } else if (auto* items = value.if_array()) {
    for (auto& item : *items)
      replace_repeated(item, data, id);
  } else if (value == data) {
    value = id;
  }
}

result<json::value> make_result_file(const active_step& step, const json::value& listed) {
  std::string digits{text_member(listed, "data")};
  // MIME encoders break their lines.
  std::erase_if(digits, [](char character) { return character == '\r' || character == '\n'; });
  const auto bytes = is_text(listed.at("data")) ? from_base64(digits) : std::nullopt;
  if (!bytes)
    return fault{"the tool ran, but the binary content of its result is not base64"};
  if (holds_unreadable_credential(step, *bytes))
    return fault{"the tool ran, but a file in its result holds the connector's own credential"};
  const auto connector = runnable(step.spec).called_tool(step).connector;
  const bool is_hidden =
      step.run.secrets.all().finds(*bytes) ||
      credentials_of(step.run.workspace, resource_kind::connector, connector).finds(*bytes);
  return make_file(step, std::string{text_member(listed, "filename")},
                   std::string{text_member(listed, "content_type")}, *bytes, is_hidden);
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
std::optional<fault> find_named_files(const active_step& call, json::object& arguments) {
  for (auto& entry : arguments)
    if (auto failure = find_files_within(call, entry.value()))
      return failure;
  return std::nullopt;
}

std::optional<fault> inline_files(const active_step& step, std::string_view schema,
                                  json::object& arguments) {
  const auto parsed = parse_json(schema);
  const auto* whole = parsed ? &*parsed : nullptr;
  for (const auto& [name, value] : arguments)
    if (!files_in(value).empty() &&
        !says_base64(name, inner_schema(inner_schema(whole, "properties"), name)))
      return fault{fmt::format("the argument `{}` holds a file, but the tool's schema does not say "
                               "that it takes base64 there; give it what a `parse` step makes of "
                               "the file, with `as: text` or `as: base64`",
                               name)};
  return file_inliner{step}.visit(arguments, whole);
}

result<json::value> with_result_files(const active_step& step, json::value output,
                                      const json::array& listed) {
  json::array files;
  for (const auto& one : listed) {
    auto file = make_result_file(step, one);
    if (!file)
      return file;
    if (step.at.tool && !text_member(one, "data").empty())
      replace_repeated(output, one.at("data"), text_member(*file, "file_id"));
    files.push_back(*std::move(file));
  }
  if (!output.is_object() || output.get_object().contains("files")) {
    json::object wrapped;
    const auto* key = is_text(output) ? "text" : "value";
    wrapped[key] = std::move(output);
    output = std::move(wrapped);
  }
  output.get_object()["files"] = std::move(files);
  return output;
}

} // namespace reeve
