#include "runtime/steps/respond/respond.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/mrkdwn.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/records/reply.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <charconv>

namespace reeve {
namespace {

constexpr std::size_t longest_body_in_row = std::size_t{64} * 1024;

bool replies_in_mrkdwn(run_state& run) {
  const auto* hook = std::get_if<webhook_stimulus>(&run.version().definition.stimulus);
  return hook != nullptr && reply_habits_of(hook->sender).has_mrkdwn;
}

result<json::value> render_reply_body(const respond_step& own, std::string_view type,
                                      bool in_mrkdwn, const scope& data) {
  static const std::vector<std::string> with_markup{"text", "blocks", "attachments", "view"};
  if (own.body_encoding != request_encoding::raw)
    return in_mrkdwn ? render_with_mrkdwn(own.body, with_markup, data) : own.body.render(data);
  if (!in_mrkdwn)
    return render_text_body(own.body, type, data, misfit_rule::fail);
  return media_type::parse(type).is_json()
             ? render_text_with_mrkdwn(own.body, with_markup, data, misfit_rule::fail)
             : render_mrkdwn(own.body, with_markup, data);
}

/// `{status, headers, body}`, with the body not yet encoded.
result<json::value> render_reply(const respond_step& own, bool in_mrkdwn, const scope& data) {
  auto status = own.status.render(data);
  if (!status)
    return status;
  json::object headers;
  std::string type;
  for (const auto& [name, source] : own.headers) {
    const auto value = source.render_text(data);
    if (!value)
      return value.error();
    headers[name] = trim(*value);
    if (equals_ignoring_case(name, "content-type"))
      type = trim(*value);
  }
  auto body = render_reply_body(own, type, in_mrkdwn, data);
  if (!body)
    return body;
  json::object reply;
  reply["status"] = *std::move(status);
  reply["headers"] = std::move(headers);
  reply["body"] = *std::move(body);
  return json::value(std::move(reply));
}

result<std::uint32_t> status_in(const json::value& reply) {
  const auto text = to_display(reply.at("status"));
  std::uint32_t status = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), status);
  if (end != text.data() + text.size() || status < least_reply_status || status > most_reply_status)
    return fault{fmt::format("`status` must be a whole number from {} to {}", least_reply_status,
                             most_reply_status)};
  return status;
}

void add_unless_given(header_list& headers, std::string_view name, std::string value) {
  if (!find_header(headers, name))
    headers.emplace_back(name, std::move(value));
}

/// A browser would read a page without a charset as Windows-1252.
void declare_utf8(header_list& headers) {
  for (auto& [name, value] : headers)
    if (const auto lower = to_lower(value); equals_ignoring_case(name, "content-type") &&
                                            lower.starts_with("text/") &&
                                            lower.find("charset") == std::string::npos)
      value += "; charset=utf-8";
}

std::optional<fault> check_reply_headers(const header_list& headers) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : headers) {
    if (auto wrong = check_header(name, value))
      return wrong;
    bytes += name.size() + value.size();
  }
  if (bytes > limits::reply_header_bytes)
    return fault{
        fmt::format("the headers are larger than {} KB", limits::reply_header_bytes / 1024)};
  // Each of its parts would bring headers of its own.
  if (to_lower(find_header(headers, "content-type").value_or("")).find("x-mixed-replace") !=
      std::string::npos)
    return fault{"a reply cannot be of type multipart/x-mixed-replace"};
  return std::nullopt;
}

result<reply_record> encode_reply(const active_step& step, const respond_step& own,
                                  const guarded_value& rendered) {
  const auto status = status_in(rendered.value);
  if (!status)
    return status.error();
  http_request parts;
  for (const auto& [name, value] : rendered.value.at("headers").as_object())
    parts.headers.emplace_back(name, value.as_string());
  const auto& body = rendered.value.at("body");
  reply_record record{.is_hidden = rendered.masked || is_sensitive(step)};
  if (own.body_encoding == request_encoding::raw && is_file(body)) {
    auto file = find_file(step.run, body, "`body`");
    if (!file)
      return file.error();
    add_unless_given(parts.headers, "Content-Type", file->content_type);
    add_unless_given(parts.headers, "Content-Disposition", attachment_header(file->filename));
    record.is_hidden |= file->contents.is_sealed;
    record.contents = std::move(file->contents);
  } else {
    auto encoded = with_body(std::move(parts), own.body_encoding, body);
    if (!encoded)
      return encoded.error();
    parts = *std::move(encoded);
    declare_utf8(parts.headers);
    if (auto wrong = check_charset(parts))
      return *std::move(wrong);
  }
  if (auto wrong = check_reply_headers(parts.headers))
    return *std::move(wrong);
  if ((record.contents || !parts.body.empty()) &&
      (*status == 204 || *status == 205 || *status == 304))
    return fault{fmt::format("a reply with the status {} has no body", *status)};
  if (parts.body.size() > longest_body_in_row) {
    file_writer writer{files_of(step.run.ctx), {record.is_hidden}};
    writer.append(std::exchange(parts.body, {}));
    record.contents = writer.finish().contents;
  }
  reply_message message{.status = *status, .body = std::move(parts.body)};
  for (auto& [name, value] : parts.headers) {
    message.header_names.push_back(std::move(name));
    message.header_values.push_back(std::move(value));
  }
  record.sealed = step.run.ctx.node.sealer().seal(encode(message));
  return record;
}

} // namespace

std::string respond_step::describe(const step& spec) const {
  return spec.id + " (answers the caller)";
}

void respond_step::begin(const active_step& step) const {
  auto& run = step.run;
  const auto wanted_by = run.record.reply_wanted_by;
  if (!wanted_by)
    return skip_step(step, "no caller waits for this run's reply");
  if (run.record.has_replied)
    return skip_step(step, "an earlier `respond` has answered the caller");
  const auto rendered = render_guarded(step.data(), [&](const scope& data) {
    return render_reply(*this, replies_in_mrkdwn(run), data);
  });
  if (!succeeded(step, rendered))
    return;
  const auto show = [&] {
    return json::object{
        {"value", is_sensitive(step) ? json::value(hidden_credential) : rendered->shown()}};
  };
  if (!is_cleared(step, "respond", show))
    return;
  const auto reply = encode_reply(step, *this, *rendered);
  if (!succeeded(step, reply))
    return;
  run.ctx.rows.put(keys::part(run.record.id, keys::run_part::reply), *reply);
  run.record.has_replied = run.has_just_replied = true;
  if (step.time() <= *wanted_by)
    return finish_step_guarded(step, *rendered);
  run.warn(step.address(), "the caller had stopped waiting, so only a duplicate of its delivery "
                           "gets this reply; respond earlier, or raise `respond_within`");
  skip_step(step, "the caller had stopped waiting");
}

} // namespace reeve
