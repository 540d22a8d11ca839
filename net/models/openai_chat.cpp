#include "net/models/dialect.hpp"
#include "net/models/schemas.hpp"
#include "net/models/think_filter.hpp"
#include "net/models/wire.hpp"
#include "runtime/base/text.hpp"

#include <map>

namespace reeve::models {
namespace {

using ending = model_reply::ending;

// Requests. A verbatim turn is the assistant's message.

json::value plain_turn(const chat_message& turn) {
  json::object written{{"role", "assistant"}, {"content", turn.text}};
  json::array calls;
  for (const auto& call : turn.calls)
    calls.push_back(json::object{
        {"id", call.id},
        {"type", "function"},
        {"function", json::object{{"name", call.name}, {"arguments", call.arguments}}}});
  if (!calls.empty())
    written["tool_calls"] = std::move(calls);
  return written;
}

json::value write_turn(const chat_message& turn) {
  auto written = parse_or_null(turn.verbatim);
  if (text_member(written, "role") != "assistant")
    written = plain_turn(turn);
  auto& message = written.get_object();
  if (items(field(written, "tool_calls")).empty())
    message["content"] = std::string{or_nothing_said(text_member(written, "content"))};
  else
    for (auto& call : message["tool_calls"].get_array())
      if (field(call, "function").is_object())
        repair_call(call.at("function").get_object());
  return written;
}

json::object chat_part_for(const attached_file& attached) {
  if (attached.what == attached_file::kind::text)
    return {{"type", "text"}, {"text", attached.content}};
  if (attached.what == attached_file::kind::image)
    return {{"type", "image_url"}, {"image_url", json::object{{"url", data_url(attached)}}}};
  return {
      {"type", "file"},
      {"file", json::object{{"filename", pdf_name(attached)}, {"file_data", data_url(attached)}}}};
}

json::value chat_content_of(const chat_message& message) {
  if (message.files.empty())
    return json::value(message.text);
  json::array parts;
  for (const auto& attached : message.files)
    parts.push_back(chat_part_for(attached));
  parts.push_back(json::object{{"type", "text"}, {"text", message.text}});
  return parts;
}

json::array write_messages(const std::vector<chat_message>& conversation) {
  const auto [system, rest] = split_system(conversation);
  json::array messages;
  if (!system.empty())
    messages.push_back(json::object{{"role", "system"}, {"content", system}});
  for (const auto& message : rest)
    if (message.role == "assistant")
      messages.push_back(write_turn(message));
    else if (message.role == "tool")
      messages.push_back(json::object{
          {"role", "tool"}, {"tool_call_id", message.call_id}, {"content", result_text(message)}});
    else
      messages.push_back(json::object{{"role", "user"}, {"content", chat_content_of(message)}});
  return messages;
}

http_request write_post(const model_request& request) {
  json::object body;
  body["messages"] = write_messages(request.messages);
  json::array tools;
  for (const auto& tool : request.tools)
    tools.push_back(
        json::object{{"type", "function"}, {"function", describe_tool(tool, "parameters")}});
  if (!tools.empty())
    body["tools"] = std::move(tools);
  // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
  body[is_openai(request) ? "max_completion_tokens" : "max_tokens"] = request.max_output_tokens;
  if (auto format = openai_output_format(request))
    body["response_format"] =
        json::object{{"type", "json_schema"}, {"json_schema", *std::move(format)}};
  body["stream_options"] = json::object{{"include_usage", true}};
  return streaming_post(request, "/chat/completions", std::move(body));
}

// Replies.

/// Content is text or a list of parts, and a thinking part has nested content of the same form.
void gather_text(const json::value& content, std::string& text, std::string& reasoning) {
  if (is_text(content)) {
    text += std::string_view{content.get_string()};
  } else if (const auto* parts = content.if_array()) {
    for (const auto& part : *parts)
      gather_text(part, text, reasoning);
  } else if (const auto* thinking = member(content, "thinking")) {
    gather_text(*thinking, reasoning, reasoning);
  } else {
    (text_member(content, "type") == "reasoning" ? reasoning : text) +=
        text_member(content, "text");
  }
}

/// OpenRouter streams a detail's text in pieces, and then its signature.
void add_reasoning_detail(json::array& details, const json::value& piece) {
  const std::string_view key =
      text_member(piece, "type") == "reasoning.summary" ? "summary" : "text";
  const bool continues = !details.empty() && piece.is_object() &&
                         member(details.back(), key) != nullptr &&
                         text_member(details.back(), "signature").empty() &&
                         field(details.back(), "type") == field(piece, "type") &&
                         field(details.back(), "index") == field(piece, "index");
  if (!continues)
    return details.push_back(piece);
  auto& detail = details.back().get_object();
  for (const auto& [name, value] : piece.get_object())
    if (name == key)
      append_text(detail, key, text_member(piece, key));
    else if (!value.is_null())
      detail[name] = value;
}

/// Some servers give every call the same index, or none, so a second name may begin another.
bool begins_another(const json::value& call, const json::value& piece) {
  const auto& known = field(call, "function");
  const auto& added = field(piece, "function");
  if (text_member(added, "name").empty() || text_member(known, "name").empty())
    return false;
  if (const auto id = text_member(piece, "id"); !id.empty() && id != text_member(call, "id"))
    return true;
  return text_member(added, "name") != text_member(known, "name") ||
         (to_display(field(added, "arguments")).starts_with('{') &&
          parse_or_null(text_member(known, "arguments")).is_object());
}

void add_to_call(json::object& call, const json::value& piece) {
  for (const auto& [key, value] : piece.get_object())
    if (key != "index" && key != "id" && key != "type" && key != "function" && !value.is_null())
      call[key] = value;
  if (call["id"].get_string().empty())
    call["id"] = text_member(piece, "id");
  auto& function = call["function"].get_object();
  const auto& added = field(piece, "function");
  if (const auto name = text_member(added, "name"); !name.empty())
    function["name"] = name;
  if (const auto& arguments = field(added, "arguments"); !arguments.is_null())
    append_text(function, "arguments", to_display(arguments));
}

ending ending_of(std::string_view finish_reason) {
  const auto reason = to_lower(finish_reason);
  if (reason == "length")
    return ending::out_of_tokens;
  if (reason == "model_length")
    return ending::window_full;
  if (reason.starts_with("content_filter"))
    return ending::refused;
  if (reason == "abort" || reason == "insufficient_system_resource" ||
      reason.ends_with("malformed_function_call"))
    return ending::discarded;
  return ending::complete;
}

class chat_builder final : public turn_builder {
public:
  void take_event(const json::value& event) override {
    const auto& choice = first_if_list(field(event, "choices"));
    take_choice(field(choice, "delta"), choice, event);
  }

  void take_body(const json::value& body) override {
    const auto& choice = first_if_list(field(body, "choices"));
    if (!field(choice, "message").is_object())
      return;
    streamed_ = false;
    take_choice(field(choice, "message"), choice, body);
    reach(stage::closed);
  }

  [[nodiscard]] std::size_t size() const override {
    return to_json(message_).size() + to_json(calls_).size() + reply_.reasoning.size();
  }

  [[nodiscard]] std::optional<token_usage> usage_so_far() const override { return reply_.usage; }

  model_reply finish(call_ids& ids) override {
    add_answer(filter_.flush());
    const json::value message = message_;
    const auto reasoning = text_member(message, "reasoning_content");
    reply_.reasoning.append(reasoning.empty() ? text_member(message, "reasoning") : reasoning)
        .append(filter_.thought());
    if (const auto refusal = text_member(message, "refusal"); !refusal.empty()) {
      reply_.text = refusal;
      reply_.end = ending::refused;
    }
    if (reply_.end == ending::complete) {
      finish_calls(ids);
      reply_.verbatim = to_json(std::move(message_));
    }
    return std::move(reply_);
  }

private:
  void take_choice(const json::value& delta, const json::value& choice, const json::value& whole) {
    if (const auto* members = delta.if_object())
      for (const auto& [key, value] : *members)
        if (key != "role" && !value.is_null() && value != json::value("") && value != json::array{})
          take_member(key, value);
    if (const auto usage =
            read_openai_usage(field(whole, "usage"), "prompt_tokens", "completion_tokens"))
      reply_.usage = usage;
    if (const auto reason = text_member(choice, "finish_reason"); !reason.empty()) {
      if (reply_.end == ending::complete)
        reply_.end = ending_of(reason);
      reach(stage::whole);
    }
  }

  void take_member(std::string_view key, const json::value& value) {
    reach(stage::begun);
    if (key == "content") {
      std::string text;
      gather_text(value, text, reply_.reasoning);
      append_text(message_, key, text);
      add_answer(filter_.feed(text));
    } else if (key == "tool_calls") {
      for (const auto& piece : items(value))
        if (piece.is_object())
          add_to_call(call_for(piece), piece);
    } else if (key == "reasoning_details" && streamed_) {
      auto& details = message_.emplace(key, json::array{}).first->value().get_array();
      for (const auto& piece : items(value))
        add_reasoning_detail(details, piece);
    } else if (is_text(value) && (key.starts_with("reasoning") || key == "refusal")) {
      append_text(message_, key, value.get_string());
    } else {
      message_[key] = value;
    }
  }

  void add_answer(std::string_view text) {
    reply_.text += text;
    show(text);
  }

  json::object& call_for(const json::value& piece) {
    const auto [place, is_new] =
        places_.try_emplace(integer_member(piece, "index").value_or(last_index_), 0);
    last_index_ = place->first;
    if (is_new || !streamed_ || begins_another(calls_[place->second], piece)) {
      place->second = calls_.size();
      calls_.push_back(json::object{{"id", ""},
                                    {"type", "function"},
                                    {"function", json::object{{"name", ""}, {"arguments", ""}}}});
    }
    return calls_[place->second].get_object();
  }

  void finish_calls(call_ids& ids) {
    for (auto& call : calls_) {
      const auto& function = field(call, "function");
      reply_.calls.push_back({ids.claim(text_member(call, "id")),
                              std::string{text_member(function, "name")},
                              read_arguments(field(function, "arguments"))});
      call.at("id") = reply_.calls.back().id;
    }
    if (!calls_.empty())
      message_["tool_calls"] = std::move(calls_);
  }

  json::object message_{{"role", "assistant"}, {"content", nullptr}};
  json::array calls_;
  std::map<std::int64_t, std::size_t> places_; ///< For each index, its latest call in `calls_`.
  std::int64_t last_index_ = 0;
  bool streamed_ = true;
  think_filter filter_;
  model_reply reply_;
};

} // namespace

const dialect openai_chat{
    write_post, []() -> std::unique_ptr<turn_builder> { return std::make_unique<chat_builder>(); }};

} // namespace reeve::models
