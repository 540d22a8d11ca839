#include "tools/reeve/cli/whole_values.hpp"

#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace reeve::cli {
namespace {

/// Indents compact JSON that comes in pieces, as `to_pretty_json` would.
class indenter {
public:
  void add(std::string_view piece, std::string& out) {
    for (const char byte : piece) {
      if (is_in_string_) {
        is_in_string_ = is_escaped_ || byte != '"';
        is_escaped_ = !is_escaped_ && byte == '\\';
        out += byte;
      } else {
        add_outside_string(byte, out);
      }
    }
  }

private:
  void add_outside_string(char byte, std::string& out) {
    const bool closes = byte == '}' || byte == ']';
    if (closes && depth_ > 0)
      --depth_;
    // An empty list or object stays on one line.
    if (std::exchange(has_just_opened_, false) != closes)
      break_line(out);
    out += byte;
    if (byte == '{' || byte == '[') {
      ++depth_;
      has_just_opened_ = true;
    } else if (byte == ',') {
      break_line(out);
    } else if (byte == ':') {
      out += ' ';
    }
    is_in_string_ = byte == '"';
  }

  void break_line(std::string& out) const { out.append("\n").append(2 * depth_, ' '); }

  std::size_t depth_ = 0;
  bool has_just_opened_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

enum class layout { compact, indented };

/// Prints the JSON that the path gives, with no line break after it.
std::optional<failure> print_json_at(client& api, const std::string& path, layout form) {
  indenter lines;
  std::string unprinted;
  auto problem = api.download(path, [&](std::string_view piece) {
    if (form == layout::indented)
      lines.add(piece, unprinted);
    else
      unprinted += piece;
    // The last character may lack some of its bytes, so it waits for the next piece.
    auto whole = unprinted.empty() ? 0 : unprinted.size() - 1;
    while (whole > 0 && (static_cast<unsigned char>(unprinted[whole]) & 0xC0U) == 0x80U)
      --whole;
    print_piece(std::string_view{unprinted}.substr(0, whole));
    unprinted.erase(0, whole);
  });
  print_piece(unprinted);
  return problem;
}

bool has_cut_output(const json::value& view) {
  return member(view, "output_cut") != nullptr;
}

std::string path_of_value(const output_options& options) {
  const auto run = resource_path("runs", options.run);
  if (options.stimulus)
    return run + "/stimulus";
  return options.step.empty() ? run + "/output"
                              : run + "/steps/" + percent_encode(options.step) + "/output";
}

} // namespace

std::string with_previews(const std::string& path) {
  // A model's whole answer usually fits, and `reeve logs` compares outputs with those.
  return with_query(with_query(path, "outputs", "preview"), "preview_bytes", "32768");
}

std::optional<failure> print_whole_run(invocation& cli, const json::value& run) {
  if (!has_cut_output(run) && member(run, "stimulus_cut") == nullptr &&
      std::ranges::none_of(elements(run, "steps"), has_cut_output)) {
    print_json(run);
    return std::nullopt;
  }
  auto problem = print_json_at(cli.api, resource_path("runs", shown(run, "id")), layout::indented);
  print("");
  return problem;
}

exit_code finish_with_run(invocation& cli, const json::value& run, std::string_view sentence) {
  if (!cli.options.json)
    return cli.finish(run, sentence);
  const auto problem = print_whole_run(cli, run);
  return problem ? cli.fail(*problem) : exit_code::ok;
}

std::optional<failure> print_whole_entry(const invocation& cli, json::value entry) {
  const std::string path{text_member(field(entry, "output_cut"), "url")};
  // The path follows the server's address, which anything else could change.
  if (!path.starts_with("/v1/")) {
    print(to_json(entry));
    return std::nullopt;
  }
  entry.as_object().erase("output_cut");
  entry.as_object().erase("output");
  auto start = to_json(entry);
  start.pop_back();
  print_piece(start + R"(,"output":)");
  client api{cli.options};
  auto problem = print_json_at(api, path, layout::compact);
  print(problem ? "" : "}");
  return problem;
}

void note_if_output_is_cut(const invocation& cli, const json::value& run) {
  if (const auto size = integer_member(field(run, "output_cut"), "size"))
    note(fmt::format("That is only the start of {}. See it all with: {}",
                     rough_size(static_cast<std::uint64_t>(*size)),
                     cli.command("output " + shown(run, "id"))));
}

exit_code show_output(invocation& cli, const output_options& options) {
  if (const auto problem = print_json_at(cli.api, path_of_value(options), layout::compact))
    return cli.fail(*problem);
  print("");
  return exit_code::ok;
}

} // namespace reeve::cli
