#include "net/models/dialect.hpp"
#include "net/models/schemas.hpp"
#include "net/models/wire.hpp"

#include <algorithm>

namespace reeve::models {
namespace {

using ending = model_reply::ending;

bool is_call(const json::value& item) {
  return text_member(item, "type") == "function_call";
}

// Requests. A verbatim turn is `{"output": [item, ...]}`.

json::array plain_turn(const chat_message& turn) {
  json::array output;
  if (!turn.text.empty() || turn.calls.empty())
    output.push_back(json::object{{"role", "assistant"}, {"content", or_nothing_said(turn.text)}});
  for (const auto& call : turn.calls)
    output.push_back(json::object{{"type", "function_call"},
                                  {"call_id", call.id},
                                  {"name", call.name},
                                  {"arguments", call.arguments}});
  return output;
}

void add_turn(json::array& input, const chat_message& turn) {
  const auto verbatim = parse_or_null(turn.verbatim);
  const auto kept = items(field(verbatim, "output"));
  json::array output(kept.begin(), kept.end());
  // The API refuses a reasoning item that no other item follows.
  while (!output.empty() && text_member(output.back(), "type") == "reasoning")
    output.pop_back();
  if (output.empty())
    output = plain_turn(turn);
  for (auto& item : output) {
    if (is_call(item))
      repair_call(item.get_object());
    input.push_back(std::move(item));
  }
}

json::object input_part_for(const attached_file& attached) {
  if (attached.what == attached_file::kind::text)
    return {{"type", "input_text"}, {"text", attached.content}};
  if (attached.what == attached_file::kind::image)
    return {{"type", "input_image"}, {"detail", "auto"}, {"image_url", data_url(attached)}};
  return {
      {"type", "input_file"}, {"filename", pdf_name(attached)}, {"file_data", data_url(attached)}};
}

json::value input_content_of(const chat_message& message) {
  if (message.files.empty())
    return json::value(message.text);
  json::array parts;
  for (const auto& attached : message.files)
    parts.push_back(input_part_for(attached));
  parts.push_back(json::object{{"type", "input_text"}, {"text", message.text}});
  return parts;
}

json::array write_input(std::span<const chat_message> messages) {
  json::array input;
  for (const auto& message : messages)
    if (message.role == "assistant")
      add_turn(input, message);
    else if (message.role == "tool")
      input.push_back(json::object{{"type", "function_call_output"},
                                   {"call_id", message.call_id},
                                   {"output", result_text(message)}});
    else
      input.push_back(json::object{{"role", "user"}, {"content", input_content_of(message)}});
  return input;
}

json::array write_tools(const std::vector<tool_offer>& offers) {
  json::array tools;
  for (const auto& offer : offers) {
    auto tool = describe_tool(offer, "parameters");
    tool["type"] = "function";
    tool["strict"] = false; // Left out, it would make every property required.
    tools.push_back(std::move(tool));
  }
  return tools;
}

http_request write_post(const model_request& request) {
  const auto [system, rest] = split_system(request.messages);
  json::object body;
  if (!system.empty())
    body["instructions"] = system;
  body["input"] = write_input(rest);
  if (!request.tools.empty())
    body["tools"] = write_tools(request.tools);
  body["max_output_tokens"] = request.max_output_tokens;
  if (auto format = openai_output_format(request)) {
    (*format)["type"] = "json_schema";
    body["text"] = json::object{{"format", *std::move(format)}};
  }
  body["store"] = false;
  return streaming_post(request, "/responses", std::move(body));
}

// Replies.

ending ending_of(const json::value& response) {
  const auto status = text_member(response, "status");
  if (status.empty() || status == "completed")
    return ending::complete;
  const auto reason = text_member(field(response, "incomplete_details"), "reason");
  if (reason == "max_output_tokens")
    return ending::out_of_tokens;
  return reason == "content_filter" ? ending::refused : ending::discarded;
}

void add_paragraphs(std::string& text, const json::value& parts) {
  for (const auto& part : items(parts))
    text.append(text.empty() ? "" : "\n\n").append(text_member(part, "text"));
}

void read_message(const json::value& message, model_reply& reply) {
  for (const auto& part : items(field(message, "content"))) {
    reply.text.append(text_member(part, "text")).append(text_member(part, "refusal"));
    if (text_member(part, "type") == "refusal")
      reply.end = ending::refused;
  }
}

void read_text(const json::array& output, model_reply& reply) {
  const bool has_final_answer = std::any_of(output.begin(), output.end(), [](const auto& item) {
    return text_member(item, "phase") == "final_answer";
  });
  for (const auto& item : output) {
    const auto type = text_member(item, "type");
    if (type == "reasoning" || (has_final_answer && text_member(item, "phase") == "commentary")) {
      add_paragraphs(reply.reasoning, field(item, "summary"));
      add_paragraphs(reply.reasoning, field(item, "content"));
    } else if (type == "message") {
      read_message(item, reply);
    }
  }
}

class responses_builder final : public turn_builder {
public:
  void take_event(const json::value& event) override {
    const auto type = text_member(event, "type");
    if (type.starts_with("response.output_"))
      reach(stage::begun);
    if (type == "response.output_text.delta")
      show(text_member(event, "delta"));
    else if (type == "response.output_item.done" && field(event, "item").is_object())
      output_.push_back(field(event, "item"));
    else if (type == "response.completed" || type == "response.incomplete")
      take_response(field(event, "response"));
  }

  void take_body(const json::value& body) override {
    if (field(body, "output").is_array())
      take_response(body);
  }

  [[nodiscard]] std::size_t size() const override { return to_json(output_).size(); }

  [[nodiscard]] std::optional<token_usage> usage_so_far() const override { return reply_.usage; }

  model_reply finish(call_ids& ids) override {
    read_text(output_, reply_);
    if (reply_.end != ending::complete)
      return std::move(reply_);
    for (auto& item : output_)
      if (is_call(item)) {
        reply_.calls.push_back({ids.claim(text_member(item, "call_id")),
                                std::string{text_member(item, "name")},
                                read_arguments(field(item, "arguments"))});
        item.get_object()["call_id"] = reply_.calls.back().id;
        item.get_object()["arguments"] = reply_.calls.back().arguments;
      }
    reply_.verbatim = to_json(json::object{{"output", std::move(output_)}});
    return std::move(reply_);
  }

private:
  void take_response(const json::value& response) {
    // The streamed items are the ones to send back, unless the final list has more.
    if (const auto& listed = field(response, "output"); items(listed).size() > output_.size())
      output_ = listed.get_array();
    reply_.end = ending_of(response);
    reply_.usage = read_openai_usage(field(response, "usage"), "input_tokens", "output_tokens");
    reach(stage::closed);
  }

  json::array output_;
  model_reply reply_;
};

} // namespace

const dialect openai_responses{write_post, []() -> std::unique_ptr<turn_builder> {
                                 return std::make_unique<responses_builder>();
                               }};

} // namespace reeve::models
