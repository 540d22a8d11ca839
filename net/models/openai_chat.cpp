#include "net/models/openai_chat.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve::openai_chat {
namespace {

using kind = call_failure::kind;

/// The member `key`, or null; lets lookups be chained.
const json::value& field(const json::value& value, std::string_view key) {
  static const json::value absent;
  const auto* found = member(value, key);
  return found != nullptr ? *found : absent;
}

const json::value& first_if_list(const json::value& value) {
  return value.is_array() && !value.get_array().empty() ? value.get_array().front() : value;
}

json::object response_format(const json::value& schema) {
  json::object named;
  named["name"] = "output";
  named["schema"] = schema;
  named["strict"] = false;
  json::object format;
  format["type"] = "json_schema";
  format["json_schema"] = std::move(named);
  return format;
}

std::optional<token_usage> read_usage(const json::value& usage) {
  const auto prompt = integer_member(usage, "prompt_tokens").value_or(-1);
  const auto completion = integer_member(usage, "completion_tokens").value_or(-1);
  const auto total = integer_member(usage, "total_tokens").value_or(-1);
  if (prompt < 0 || (completion < 0 && total < prompt))
    return std::nullopt;
  const auto part_of_prompt = [&usage](std::string_view name, std::int64_t most) {
    const auto count = integer_member(field(usage, "prompt_tokens_details"), name);
    return std::clamp<std::int64_t>(count.value_or(0), 0, most);
  };
  token_usage counted;
  counted.cached_input = part_of_prompt("cached_tokens", prompt);
  counted.cache_write = part_of_prompt("cache_write_tokens", prompt - counted.cached_input);
  counted.input = prompt - counted.cached_input - counted.cache_write;
  // Gemini counts thinking in the total only.
  counted.output = std::max(completion, std::max(total, prompt) - prompt);
  return counted;
}

/// Content is text, or a list of parts, in which thinking is content again.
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

void move_think_block(model_reply& reply) {
  constexpr std::string_view open = "<think>";
  constexpr std::string_view close = "</think>";
  auto rest = trim(reply.text);
  if (!rest.starts_with(open))
    return;
  rest.remove_prefix(open.size());
  const auto end = rest.find(close);
  reply.reasoning += trim(rest.substr(0, end));
  reply.text =
      std::string{end == std::string_view::npos ? "" : trim(rest.substr(end + close.size()))};
}

model_reply read_completion(const json::value& choice, const json::value& usage) {
  const auto& message = field(choice, "message");
  model_reply reply;
  reply.reasoning = text_member(message, "reasoning_content");
  if (reply.reasoning.empty())
    reply.reasoning = text_member(message, "reasoning");
  gather_text(field(message, "content"), reply.text, reply.reasoning);
  move_think_block(reply);
  reply.usage = read_usage(usage);

  const auto finish = text_member(choice, "finish_reason");
  const auto refusal = text_member(message, "refusal");
  if (!refusal.empty())
    reply.text = refusal;
  if (!refusal.empty() || finish == "content_filter")
    reply.end = model_reply::ending::refused;
  else if (finish == "length")
    reply.end = model_reply::ending::out_of_tokens;
  return reply;
}

bool is_out_of_money(const json::value& error) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing"});
  const auto codes = fmt::format("{} {} {}", text_member(error, "type"), text_member(error, "code"),
                                 text_member(field(error, "details"), "error_code"));
  return std::any_of(signs.begin(), signs.end(), [&codes](std::string_view sign) {
    return codes.find(sign) != std::string::npos;
  });
}

/// Under status 200, the error's own code stands for the status.
int status_of(const json::value& error, int sent) {
  if (sent >= 300)
    return sent;
  const auto code = integer_member(error, "code").value_or(0);
  if (code >= 400 && code <= 599)
    return static_cast<int>(code);
  if (text_member(error, "code").starts_with("rate_limit"))
    return 429;
  return text_member(error, "type") == "invalid_request_error" ? 400 : 502;
}

std::string quote_provider(const json::value& error, const http_response& response) {
  auto words =
      is_text(error) ? std::string_view{error.get_string()} : text_member(error, "message");
  if (words.empty())
    words = trim(response.body);
  return words.empty() ? "no message" : to_valid_utf8(shorten(words, 1000));
}

call_failure read_refusal(const json::value& error, const http_response& response, instant now) {
  const int status = status_of(error, response.status);
  call_failure failure{kind::provider_error,
                       fmt::format("the model's provider answered {}: {}", response.status,
                                   quote_provider(error, response)),
                       is_passing_status(status) || status == 409,
                       retry_after(response.headers, now)};
  if (status == 402 || is_out_of_money(error)) {
    failure.what = kind::provider_limit;
    failure.passing = false;
  } else if (status == 429) {
    failure.what = kind::provider_limit;
  } else if (status == 401 || status == 403) {
    failure.what = kind::provider_auth;
    failure.message += " (check the model's api_key)";
  } else if (status == 404) {
    failure.message += " (check the model's name, and its base_url, which usually ends in /v1)";
  }
  const auto advice = find_header(response.headers, "x-should-retry");
  if (advice == "true" || advice == "false")
    failure.passing = advice == "true";
  return failure;
}

} // namespace

http_request write_request(const model_request& request) {
  const bool is_openai = origin_of(request.base_url) == "https://api.openai.com:443";
  json::object body;
  body["model"] = request.model;
  auto& messages = body["messages"].emplace_array();
  for (const auto& message : request.messages) {
    auto& written = messages.emplace_back(json::object{}).get_object();
    written["role"] = message.role;
    written["content"] = message.text;
  }
  // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
  body[is_openai ? "max_completion_tokens" : "max_tokens"] = request.max_output_tokens;
  // OpenAI takes only an object's schema; the prompt carries the schema in any case.
  if (const auto& schema = request.output_schema;
      schema && (!is_openai || text_member(*schema, "type") == "object"))
    body["response_format"] = response_format(*schema);

  header_list headers{{"Content-Type", "application/json"}, {"Accept", "application/json"}};
  if (const auto key = trim(request.api_key); !key.empty())
    headers.emplace_back("Authorization", fmt::format("Bearer {}", key));
  return {"POST", request.base_url + "/chat/completions", std::move(headers),
          to_json(std::move(body))};
}

call_outcome read_response(const http_response& response, instant now) {
  auto parsed = parse_json(to_valid_utf8(response.body));
  const auto whole = parsed ? *std::move(parsed) : json::value{};
  const auto& body = first_if_list(whole);
  const auto& choice = first_if_list(field(body, "choices"));
  const auto& error = field(field(body, "error").is_null() ? choice : body, "error");
  const bool has_error = error.is_object() || is_text(error);
  if (has_error || response.status >= 300 || text_member(choice, "finish_reason") == "error")
    return read_refusal(has_error ? error : body, response, now);
  if (!field(choice, "message").is_object())
    return call_failure{kind::lost,
                        fmt::format("the model's provider answered {}, but not with a chat "
                                    "completion (check the model's base_url): {}",
                                    response.status, quote_provider(body, response)),
                        true, std::nullopt};
  return read_completion(choice, field(body, "usage"));
}

} // namespace reeve::openai_chat
