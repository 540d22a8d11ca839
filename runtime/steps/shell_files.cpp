#include "runtime/steps/shell_files.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/formats/folder_paths.hpp"
#include "runtime/steps/shared/carried_files.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Takes the spellings that a command would use for the same place.
result<std::string> in_working_directory(std::string_view written) {
  auto path = written;
  for (const std::string_view start : {"/work/", "./"})
    if (path.starts_with(start))
      path.remove_prefix(start.size());
  if (path.ends_with('/'))
    path.remove_suffix(1);
  if (!is_folder_path(path))
    return fault{"a path must be within the working directory, and " + not_a_folder_path(written)};
  return std::string{path};
}

void check_written_path(const reading::field& source, std::string_view text) {
  if (text.find("{{") == std::string_view::npos)
    source.accept(in_working_directory(text));
}

void read_placed_files(const reading::field& source, const reading::visibility& sees,
                       shell_files& into) {
  if (is_text(source.value()) && trim(source.value().get_string()).starts_with("{{")) {
    source.value() = std::string{trim(source.value().get_string())};
    into.all_at_once = read_value_template(source, sees);
    return;
  }
  for (const auto& [path, file] : source.members()) {
    check_written_path(file, path);
    if (!is_text(file.value()) || !trim(file.value().get_string()).starts_with("{{"))
      file.refuse_type("a template that gives a file, such as \"{{ stimulus.invoice }}\"");
    auto place = parse_template(file, path, sees).value_or(text_template{});
    into.by_path.emplace_back(std::move(place), read_value_template(file, sees));
  }
}

std::optional<fault> add_placed_file(json::object& files, std::string_view written,
                                     json::value file) {
  const auto path = in_working_directory(written);
  if (!path)
    return fault{"files: " + path.error().message};
  if (!files.emplace(*path, std::move(file)).second)
    return fault{fmt::format("files: two files have the path {}", *path)};
  if (files.size() > limits::files_for_command)
    return fault{fmt::format("files: a command takes {} at most", limits::files_for_command)};
  return std::nullopt;
}

result<json::value> render_placed_files(const shell_files& source, const scope& data) {
  json::object files;
  for (const auto& [place, value] : source.by_path) {
    const auto path = place.render_text(data);
    auto file = value.render(data);
    if (!path || !file)
      return path ? file.error() : path.error();
    if (auto failure = add_placed_file(files, *path, *std::move(file)))
      return *std::move(failure);
  }
  if (!source.all_at_once)
    return files;
  auto given = source.all_at_once->render(data);
  if (!given)
    return given;
  if (!given->is_object() || is_file(*given))
    return fault{fmt::format("`files` must be an object of paths and their files, but it is {}",
                             is_file(*given) ? "one file" : describe_type(*given))};
  for (auto& entry : given->get_object())
    if (auto failure = add_placed_file(files, entry.key(), std::move(entry.value())))
      return *std::move(failure);
  return files;
}

result<json::value> render_collected_paths(const value_template& source, const scope& data) {
  auto given = source.render(data);
  if (!given)
    return given;
  json::array paths;
  for (const auto& one : given->is_array() ? given->get_array() : json::array(1, *given)) {
    if (!is_text(one) && !is_number(one))
      return fault{fmt::format("`collect` takes paths, but one is {}", describe_type(one))};
    const auto path = in_working_directory(to_display(one));
    if (!path)
      return fault{"collect: " + path.error().message};
    paths.emplace_back(*path);
  }
  return paths;
}

} // namespace

shell_files shell_files::read(reading::object_reader& keys, const reading::visibility& sees) {
  shell_files made;
  if (const auto files = keys.get("files"))
    read_placed_files(files, sees, made);
  if (const auto paths = keys.get("collect")) {
    for (const auto& one : paths.one_or_many())
      if (const auto text = one.filled_text())
        check_written_path(one, *text);
    made.collect = read_value_template(paths, sees);
  }
  return made;
}

std::optional<fault> shell_files::render_into(json::object& arguments, const scope& data) const {
  if (!by_path.empty() || all_at_once) {
    auto files = render_placed_files(*this, data);
    if (!files)
      return files.error();
    arguments["files"] = *std::move(files);
  }
  if (collect) {
    auto paths = render_collected_paths(*collect, data);
    if (!paths)
      return paths.error();
    arguments["collect"] = *std::move(paths);
  }
  return std::nullopt;
}

std::optional<fault> add_files(const active_step& step, const json::value& arguments,
                               sandbox_request& request) {
  if (const auto& input = arguments.at("stdin"); is_file(input)) {
    auto file = file_to_send(step, input, "`stdin`");
    if (!file)
      return file.error();
    request.input_file = std::move(file->contents);
  }
  if (const auto* files = member(arguments, "files")) {
    for (const auto& entry : files->as_object()) {
      std::string path{entry.key()};
      auto file = file_to_send(step, entry.value(), fmt::format("`{}` in `files`", path));
      if (!file)
        return file.error();
      request.files.push_back({std::move(path), std::move(file->contents)});
    }
  }
  if (const auto* paths = member(arguments, "collect")) {
    auto& wanted = request.collect.emplace();
    for (const auto& path : paths->as_array())
      wanted.push_back(to_display(path));
  }
  request.output_may_be_file = true;
  request.secrecy = secrecy_of(step);
  return std::nullopt;
}

} // namespace reeve
