#include "runtime/formats/encoding.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/file_names.hpp"

#include <fmt/core.h>

#include <span>
#include <vector>

namespace reeve {
namespace {

fault not_fields(std::string_view key, const json::value& value) {
  return {fmt::format("{} must be an object of names and values, but it is {}", key,
                      describe_type(value))};
}

fault too_large(std::string_view key) {
  return {fmt::format("{} is larger than {} MB once encoded", key,
                      limits::body_bytes / limits::megabyte)};
}

/// Flattens nested fields into `name=value` pairs.
class pair_writer {
public:
  enum class lists { repeated, indexed };

  explicit pair_writer(lists style) : style_(style) {}

  result<std::string> write(std::string_view key, const json::value& fields) && {
    if (!fields.is_object())
      return not_fields(key, fields);
    if (!files_in(fields).empty())
      return file_in_text(key);
    for (const auto& field : fields.get_object()) {
      name_ = percent_encode(field.key());
      add(field.value());
    }
    if (is_full())
      return too_large(key);
    return std::move(pairs_);
  }

private:
  [[nodiscard]] bool is_full() const { return pairs_.size() > limits::body_bytes; }

  void add(const json::value& value) {
    if (value.is_null() || is_full())
      return;
    if (const auto* object = value.if_object()) {
      for (const auto& field : *object)
        add_below(percent_encode(field.key()), field.value());
    } else if (const auto* list = value.if_array()) {
      add_list(*list);
    } else {
      pairs_.append(pairs_.empty() ? "" : "&").append(name_).append("=");
      pairs_.append(percent_encode(to_display(value)));
    }
  }

  void add_list(const json::array& list) {
    for (std::size_t index = 0; index < list.size(); ++index) {
      // Without an index, the fields of neighbouring objects could not be told apart.
      if (style_ == lists::indexed || list[index].is_structured())
        add_below(std::to_string(index), list[index]);
      else
        add(list[index]);
    }
  }

  void add_below(std::string_view key, const json::value& value) {
    const auto length = name_.size();
    name_.append("%5B").append(key).append("%5D");
    add(value);
    name_.resize(length);
  }

  lists style_;
  std::string name_;
  std::string pairs_;
};

/// Escapes as browsers do, and backslashes too, which some servers read as escaping the quote.
std::string quote_parameter(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
      quoted += percent_encode({&c, 1});
    else
      quoted += c;
  }
  return quoted + '"';
}

struct encoded_part {
  std::string text;
  const json::value* file = nullptr; ///< Its bytes follow the text.
};

result<encoded_part> encode_part(std::string_view name, const json::value& value) {
  const auto disposition = "Content-Disposition: form-data; name=" + quote_parameter(name);
  const auto* filename = member(value, "filename");
  const auto* content = is_file(value) ? &value : member(value, "content");
  const bool is_file_part = filename != nullptr && content != nullptr;
  if (!is_file_part)
    content = &value;
  const auto* file = is_file_part && is_file(*content) ? content : nullptr;
  if (file == nullptr && !files_in(*content).empty())
    return file_in_text(fmt::format("multipart.{}", shorten(name, 100)));
  if (!is_file_part)
    return encoded_part{fmt::format("{}\r\n\r\n{}", disposition, to_display(value))};

  auto type = text_member(value, "content_type");
  if (type.empty())
    type = file != nullptr ? text_member(*file, "content_type") : unknown_content_type;
  if (type.find_first_of(std::string_view{"\r\n\0", 3}) != std::string_view::npos)
    return fault{fmt::format("the content_type of multipart.{} holds a line break or NUL",
                             shorten(name, 100))};
  return encoded_part{fmt::format("{}; filename={}\r\nContent-Type: {}\r\n\r\n{}", disposition,
                                  quote_parameter(to_display(*filename)), type,
                                  file != nullptr ? "" : to_display(*content)),
                      file};
}

std::span<const json::value> as_list(const json::value& value) {
  if (const auto* list = value.if_array())
    return {list->data(), list->size()};
  return {&value, 1};
}

multipart_body join_parts(const std::vector<encoded_part>& parts) {
  std::string digest;
  for (const auto& [text, file] : parts)
    digest =
        sha256(digest.append(text).append(file != nullptr ? text_member(*file, "sha256") : ""));
  multipart_body body{"reeve-" + to_hex(digest).substr(0, 40), {}};
  for (const auto& [text, file] : parts) {
    body.bytes.append("--").append(body.boundary).append("\r\n").append(text);
    if (file != nullptr)
      body.files.emplace_back(body.bytes.size(), file);
    body.bytes.append("\r\n");
  }
  body.bytes.append("--").append(body.boundary).append("--\r\n");
  return body;
}

} // namespace

fault file_in_text(std::string_view key) {
  return {fmt::format("{} holds a file, and cannot carry its bytes; send the file as the `body` or "
                      "as a `multipart` field, or make text of it with `parse` and `as: base64`",
                      key)};
}

result<std::string> encode_query(const json::value& fields) {
  return pair_writer{pair_writer::lists::repeated}.write("query", fields);
}

result<std::string> encode_form(const json::value& fields) {
  return pair_writer{pair_writer::lists::indexed}.write("form", fields);
}

result<multipart_body> encode_multipart(const json::value& fields) {
  if (!fields.is_object())
    return not_fields("multipart", fields);
  if (is_file(fields))
    return fault{"multipart is a file; give it a field's name, as in `multipart: {file: …}`"};
  std::vector<encoded_part> parts;
  std::size_t bytes = 0;
  for (const auto& field : fields.get_object()) {
    for (const auto& value : as_list(field.value())) {
      if (value.is_null())
        continue;
      auto part = encode_part(field.key(), value);
      if (!part)
        return part.error();
      bytes += part->text.size();
      if (bytes > limits::body_bytes)
        return too_large("multipart");
      parts.push_back(*std::move(part));
    }
  }
  return join_parts(parts);
}

} // namespace reeve
