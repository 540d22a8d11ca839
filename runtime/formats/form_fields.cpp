#include "runtime/formats/form_fields.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/formats/form.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t max_fields = 10'000;

body_fault too_many_fields() {
  return {response_code::too_large,
          fmt::format("the form has more than {} fields; send JSON", max_fields)};
}

/// A name that comes again turns its field into a list.
void add_field(json::object& fields, std::string_view name, json::value value) {
  auto& field = fields[name];
  if (field.is_null()) {
    field = std::move(value);
    return;
  }
  if (!field.is_array()) {
    json::array list;
    list.push_back(std::move(field));
    field = std::move(list);
  }
  field.get_array().push_back(std::move(value));
}

/// Without this, one ticked box of `tag[]` would be text, and two a list.
void make_lists(json::object& fields) {
  for (auto& field : fields) {
    if (!field.key().ends_with("[]") || field.value().is_array())
      continue;
    json::array list;
    list.push_back(std::move(field.value()));
    field.value() = std::move(list);
  }
}

result<json::value, body_fault> payload_of(json::object fields, bool always_lists) {
  if (always_lists)
    make_lists(fields);
  const auto* payload = fields.size() == 1 ? fields.if_contains("payload") : nullptr;
  if (payload != nullptr && payload->is_string() && opens_like_json(payload->get_string())) {
    if (auto inner = parse_json(payload->get_string()))
      return *std::move(inner);
    if (auto deep = refuse_deep_json(payload->get_string()))
      return *std::move(deep);
  }
  return json::value(std::move(fields));
}

/// Browsers name it in `_charset_`, and PayPal in `charset`. In a form that is all UTF-8, such a
/// field may be about something else.
std::string_view charset_in_form(const form_pairs& pairs) {
  if (std::ranges::all_of(pairs, [](const auto& pair) { return is_valid_utf8(pair.second); }))
    return {};
  for (const auto& [name, value] : pairs)
    if (name == "charset" || name == "_charset_")
      return value;
  return {};
}

} // namespace

result<json::value, body_fault> decode_form(std::string_view bytes, std::string_view charset,
                                            bool always_lists) {
  const auto pairs = split_form(trim(bytes), max_fields);
  if (!pairs)
    return too_many_fields();
  if (charset.empty())
    charset = charset_in_form(*pairs);
  json::object fields;
  for (const auto& [raw_name, raw_value] : *pairs) {
    const auto name = read_text(raw_name, charset, !always_lists);
    const auto value = read_text(raw_value, charset, !always_lists);
    if (!name || !value)
      return name ? value.error() : name.error();
    add_field(fields, *name, json::string{*value});
  }
  return payload_of(std::move(fields), always_lists);
}

multipart_fields::multipart_fields(media_type type, bool always_lists, file_sink* files,
                                   std::size_t most_text_bytes)
    : type_(std::move(type)), always_lists_(always_lists), files_(files),
      text_bytes_left_(most_text_bytes),
      reader_(find_header(type_.parameters, "boundary").value_or(""), *this) {}

std::optional<body_fault> multipart_fields::feed(std::string_view bytes) {
  return first_fault(reader_.feed(bytes));
}

result<json::value, body_fault> multipart_fields::finish() {
  if (auto wrong = first_fault(reader_.finish()))
    return *std::move(wrong);
  return payload_of(std::move(fields_), always_lists_);
}

std::optional<body_fault>
multipart_fields::first_fault(const std::optional<fault>& of_reader) const {
  if (fault_ || !of_reader)
    return fault_;
  return body_fault{response_code::malformed,
                    "the multipart body cannot be read: " + of_reader->message};
}

void multipart_fields::begin_part(part_head head) {
  head_ = std::move(head);
  size_ = 0;
  content_.clear();
}

void multipart_fields::take_content(std::string_view bytes) {
  size_ += bytes.size();
  if (size_ <= text_bytes_left_)
    content_ += bytes;
  else if (!head_.filename)
    fault_ = {response_code::too_large,
              "the fields beside so large a file are too long; send a long one as a file too"};
  if (size_ > limits::file_bytes)
    fault_ = {response_code::too_large, file_too_large()};
  if (head_.filename && files_ != nullptr && !fault_)
    files_->append(bytes);
}

bool multipart_fields::end_part() {
  if (++parts_ > max_fields)
    fault_ = too_many_fields();
  // That is how a browser sends a file input that was left empty.
  const bool is_unused = always_lists_ && head_.filename == "" && size_ == 0;
  if (fault_ || is_unused)
    return !fault_;
  auto value = head_.filename ? value_of_file() : value_of_field();
  if (value)
    add_field(fields_, to_valid_utf8(head_.name), *std::move(value));
  else
    fault_ = value.error();
  return !fault_;
}

result<json::value, body_fault> multipart_fields::value_of_field() {
  const auto own = media_type::parse(head_.content_type);
  const auto text =
      read_text(content_, (own.charset().empty() ? type_ : own).charset(), !always_lists_);
  if (files_ != nullptr && (!text || own.is_binary())) {
    files_->append(content_);
    return files_->finish({}, head_.content_type);
  }
  if (!text)
    return text.error();
  text_bytes_left_ -= content_.size();
  return json::value(*text);
}

result<json::value, body_fault> multipart_fields::value_of_file() {
  json::value file;
  if (files_ != nullptr)
    file = files_->finish(head_.filename.value(), head_.content_type);
  else if (always_lists_)
    return body_fault{response_code::unsupported_type, "this route takes no file in its body"};
  else
    file = {{"filename", to_valid_utf8(head_.filename.value())},
            {"content_type", head_.content_type.empty() ? std::string{unknown_content_type}
                                                        : to_valid_utf8(head_.content_type)},
            {"size", static_cast<std::int64_t>(size_)}};
  if (content_.size() < size_ || !is_valid_utf8(content_))
    return file;
  // It is stored as JSON, in which it may be far longer.
  const auto bytes = always_lists_ ? to_json(json::value(content_)).size() : 0;
  if (bytes <= text_bytes_left_) {
    text_bytes_left_ -= bytes;
    file.as_object()["text"] = content_;
  }
  return file;
}

} // namespace reeve
