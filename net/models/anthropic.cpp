#include "net/models/dialect.hpp"
#include "net/models/schemas.hpp"
#include "net/models/wire.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/url.hpp"

#include <algorithm>
#include <map>

namespace reeve::models {
namespace {

using ending = model_reply::ending;

constexpr std::size_t max_optional_properties = 24;

bool is_call(const json::value& block) {
  return text_member(block, "type") == "tool_use";
}

bool is_thinking(const json::value& block) {
  return text_member(block, "type") == "thinking" ||
         text_member(block, "type") == "redacted_thinking";
}

// Requests. A verbatim turn is `{"content": [block, ...]}`.

json::object text_block(std::string_view text) {
  return {{"type", "text"}, {"text", text}};
}

json::array plain_turn(const chat_message& turn) {
  json::array content;
  content.push_back(text_block(turn.text));
  for (const auto& call : turn.calls)
    content.push_back(json::object{{"type", "tool_use"},
                                   {"id", call.id},
                                   {"name", call.name},
                                   {"input", arguments_object(call.arguments)}});
  return content;
}

json::array write_turn(const chat_message& turn) {
  auto verbatim = parse_or_null(turn.verbatim);
  auto blocks = field(verbatim, "content").is_array()
                    ? std::move(verbatim.at("content").get_array())
                    : plain_turn(turn);
  json::array content;
  for (auto& block : blocks) {
    const bool is_blank =
        text_member(block, "type") == "text" && trim(text_member(block, "text")).empty();
    // A thinking block is signed together with all that came before it.
    if (is_blank || (turn.prefix_changed && is_thinking(block)))
      continue;
    if (is_call(block))
      repair_call(block.get_object());
    content.push_back(std::move(block));
  }
  if (content.empty() || is_thinking(content.back()))
    content.push_back(text_block(nothing_said));
  return content;
}

json::object user_block(const chat_message& message) {
  if (message.role != "tool")
    return text_block(or_nothing_said(message.text));
  json::object block{{"type", "tool_result"},
                     {"tool_use_id", message.call_id},
                     {"content", or_nothing_said(message.text)}};
  if (message.is_error)
    block["is_error"] = true;
  return block;
}

json::object file_block(const attached_file& attached) {
  if (attached.what == attached_file::kind::text)
    return text_block(attached.content);
  json::object block{{"type", attached.what == attached_file::kind::pdf ? "document" : "image"}};
  block["source"] = json::object{
      {"type", "base64"}, {"media_type", attached.media_type}, {"data", attached.content}};
  return block;
}

json::array write_messages(std::span<const chat_message> conversation) {
  json::array messages;
  for (const auto& message : conversation) {
    if (message.role == "assistant") {
      messages.push_back(json::object{{"role", "assistant"}, {"content", write_turn(message)}});
      continue;
    }
    if (messages.empty() || text_member(messages.back(), "role") != "user")
      messages.push_back(json::object{{"role", "user"}, {"content", json::array{}}});
    auto& content = messages.back().at("content").get_array();
    for (const auto& attached : message.files)
      content.push_back(file_block(attached));
    content.push_back(user_block(message));
  }
  return messages;
}

void cache_up_to(json::value& blocks) {
  blocks.get_array().back().get_object()["cache_control"] = json::object{{"type", "ephemeral"}};
}

/// The last mark writes the cache. The one before it reads what the previous turn wrote, which the
/// provider would look for only 20 blocks back.
void cache_conversation(json::array& messages) {
  int marks = 0;
  for (auto message = messages.rbegin(); message != messages.rend() && marks < 2; ++message)
    if (text_member(*message, "role") == "user") {
      cache_up_to(message->at("content"));
      ++marks;
    }
}

/// Anthropic accepts only a schema that it can enforce. Compatible servers stop calling tools when
/// they are given one.
bool can_ask_for_schema(const model_request& request) {
  return request.output_schema && is_strict(*request.output_schema, max_optional_properties) &&
         (request.tools.empty() || origin_of(request.base_url) == "https://api.anthropic.com:443");
}

http_request write_post(const model_request& request) {
  const auto [system, rest] = split_system(request.messages);
  json::object body;
  if (!trim(system).empty()) {
    body["system"].emplace_array().push_back(text_block(system));
    cache_up_to(body["system"]);
  }
  auto messages = write_messages(rest);
  // Writing to the cache costs extra, which pays off only if the conversation continues.
  if (!request.tools.empty() || messages.size() > 1)
    cache_conversation(messages);
  body["messages"] = std::move(messages);
  json::array tools;
  for (const auto& tool : request.tools)
    tools.push_back(describe_tool(tool, "input_schema"));
  if (!tools.empty())
    body["tools"] = std::move(tools);
  body["max_tokens"] = request.max_output_tokens;
  if (can_ask_for_schema(request))
    body["output_config"] = json::object{
        {"format", json::object{{"type", "json_schema"}, {"schema", *request.output_schema}}}};
  // Anthropic's own SDKs take a base URL without the version.
  auto post =
      streaming_post(request, request.base_url.ends_with("/v1") ? "/messages" : "/v1/messages",
                     std::move(body), "x-api-key");
  post.headers.emplace_back("anthropic-version", "2023-06-01");
  return post;
}

// Replies.

ending ending_of(std::string_view reason) {
  if (reason == "end_turn" || reason == "tool_use" || reason == "stop_sequence")
    return ending::complete;
  if (reason == "max_tokens")
    return ending::out_of_tokens;
  if (reason == "refusal")
    return ending::refused;
  if (reason == "pause_turn")
    return ending::paused;
  return reason == "model_context_window_exceeded" ? ending::window_full : ending::discarded;
}

std::optional<token_usage> read_usage(const json::value& usage) {
  const auto count = [&usage](std::string_view name) {
    return std::max<std::int64_t>(integer_member(usage, name).value_or(0), 0);
  };
  const token_usage counted{count("input_tokens"), count("output_tokens"),
                            count("cache_read_input_tokens"), count("cache_creation_input_tokens")};
  // Every call has input tokens, so zeros mean that the server does not count them.
  if ((counted.input == 0 && counted.cached_input == 0 && counted.cache_write == 0) ||
      !integer_member(usage, "output_tokens"))
    return std::nullopt;
  return counted;
}

class messages_builder final : public turn_builder {
public:
  void take_event(const json::value& event) override {
    const auto type = text_member(event, "type");
    const auto index = integer_member(event, "index").value_or(0);
    if (type == "message_start") {
      overwrite(usage_, field(field(event, "message"), "usage"));
      usage_.erase("output_tokens"); // Only the final count is accurate.
    } else if (type == "content_block_start") {
      start_block(index, field(event, "content_block"));
    } else if (const auto block = blocks_.find(index);
               type == "content_block_delta" && block != blocks_.end()) {
      add_to_block(block->second, field(event, "delta"));
    } else if (type == "message_delta") {
      take_ending(field(event, "delta"), field(event, "usage"));
    } else if (type == "message_stop" && has_ending_) {
      reach(stage::closed);
    }
  }

  void take_body(const json::value& body) override {
    if (!field(body, "content").is_array())
      return;
    for (const auto& block : items(field(body, "content")))
      start_block(std::ssize(blocks_), block);
    take_ending(body, field(body, "usage"));
    reach(stage::closed);
  }

  [[nodiscard]] std::size_t size() const override {
    auto bytes = to_json(usage_).size();
    for (const auto& [index, block] : blocks_)
      bytes += to_json(block.value).size() + block.arguments.size();
    return bytes;
  }

  [[nodiscard]] std::optional<token_usage> usage_so_far() const override {
    auto usage = usage_;
    usage.emplace("output_tokens", 0);
    return read_usage(usage);
  }

  model_reply finish(call_ids& ids) override {
    json::array content;
    for (auto& [index, block] : blocks_) {
      reply_.text += text_member(block.value, "text");
      if (const auto thinking = text_member(block.value, "thinking"); !thinking.empty())
        reply_.reasoning.append(reply_.reasoning.empty() ? "" : "\n\n").append(thinking);
      if (!is_call(block.value) || reply_.end == ending::complete)
        content.push_back(finish_block(block, ids));
    }
    if (reply_.end == ending::complete || reply_.end == ending::paused)
      reply_.verbatim = to_json(json::object{{"content", std::move(content)}});
    if (reply_.end == ending::refused && reply_.text.empty())
      reply_.text = explanation_;
    reply_.usage = read_usage(usage_);
    return std::move(reply_);
  }

private:
  struct open_block {
    json::value value;
    std::string arguments;
  };

  void start_block(std::int64_t index, const json::value& block) {
    if (!block.is_object())
      return;
    reach(stage::begun);
    blocks_[index].value = block;
    show(text_member(block, "text"));
  }

  void add_to_block(open_block& block, const json::value& delta) {
    block.arguments += text_member(delta, "partial_json");
    for (const std::string_view key : {"text", "thinking", "signature"})
      if (const auto piece = text_member(delta, key); !piece.empty())
        append_text(block.value.get_object(), key, piece);
    show(text_member(delta, "text"));
  }

  void take_ending(const json::value& message, const json::value& usage) {
    overwrite(usage_, usage);
    if (const auto reason = text_member(message, "stop_reason"); !reason.empty()) {
      has_ending_ = true;
      reply_.end = ending_of(reason);
      explanation_ = text_member(field(message, "stop_details"), "explanation");
    }
  }

  json::value finish_block(open_block& block, call_ids& ids) {
    auto& object = block.value.get_object();
    if (trim(block.arguments).empty())
      block.arguments = read_arguments(field(block.value, "input"));
    if (is_call(block.value) || object.contains("input"))
      object["input"] = arguments_object(block.arguments);
    if (is_call(block.value)) {
      reply_.calls.push_back({ids.claim(text_member(block.value, "id")),
                              std::string{text_member(block.value, "name")},
                              std::move(block.arguments)});
      object["id"] = reply_.calls.back().id;
    }
    return std::move(block.value);
  }

  std::map<std::int64_t, open_block> blocks_;
  json::object usage_;
  bool has_ending_ = false;
  std::string explanation_;
  model_reply reply_;
};

} // namespace

const dialect anthropic{write_post, []() -> std::unique_ptr<turn_builder> {
                          return std::make_unique<messages_builder>();
                        }};

} // namespace reeve::models
