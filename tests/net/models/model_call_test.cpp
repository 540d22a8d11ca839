#include "runtime/base/limits.hpp"
#include "tests/net/models/fed_call.hpp"

using namespace reeve;
using namespace reeve::testing;
using Catch::Contains;
using kind = call_failure::kind;

namespace {

constexpr auto chat = model_api::openai_chat;
constexpr auto responses = model_api::openai_responses;
constexpr auto anthropic = model_api::anthropic;

call_failure failure_of(int status, const std::string& body, const header_list& headers = {}) {
  return fed_call{chat}.respond(status, body, headers).failure();
}

/// A whole stream in which the model calls `a.b` with the arguments `{"q":"ab`.
texts broken_call(model_api api) {
  if (api == chat)
    return {R"({"choices":[{"finish_reason":"tool_calls","delta":{"tool_calls":[
               {"id":"c","function":{"name":"a.b","arguments":"{\"q\":\"ab"}}]}}]})"};
  if (api == responses)
    return {R"({"type":"response.completed","response":{"output":[
               {"type":"function_call","call_id":"c","name":"a.b","arguments":"{\"q\":\"ab"}]}})"};
  return {R"({"type":"content_block_start","index":0,
              "content_block":{"type":"tool_use","id":"c","name":"a.b","input":{}}})",
          R"({"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"q\":\"ab"}})",
          R"({"type":"message_delta","delta":{"stop_reason":"tool_use"}})",
          R"({"type":"message_stop"})"};
}

std::string offered(const std::string& schema) {
  auto request = asking(chat);
  request.tools = {{"f", "", schema}};
  return sent(request, "/tools/0/function/parameters");
}

} // namespace

TEST_CASE("a broken call is reported as written, and goes back in a valid form") {
  const auto [api, name, arguments] = GENERATE(table<model_api, const char*, const char*>(
      {{chat, "/messages/0/tool_calls/0/function/name",
        "/messages/0/tool_calls/0/function/arguments"},
       {responses, "/input/0/name", "/input/0/arguments"},
       {anthropic, "/messages/0/content/0/name", "/messages/0/content/0/input"}}));
  const auto reply = fed_call{api}.stream(broken_call(api)).reply();
  CHECK(calls_of(reply) == texts{R"(c a.b {"q":"ab)"});
  CHECK(!reply.usage);

  // The turn may also be without its verbatim form, or have been made in another API.
  for (const auto origin : {chat, responses, anthropic})
    for (const bool is_plain : {false, true}) {
      auto turn = turn_of(fed_call{origin}.stream(broken_call(origin)).reply());
      if (is_plain)
        turn.verbatim.clear();
      const auto request = asking(api, {turn});
      CHECK(sent(request, name) == R"("a_b")");
      CHECK(to_display(*parse_json(sent(request, arguments))) ==
            R"({"INVALID_JSON":"{\"q\":\"ab"})");
    }
}

TEST_CASE("a provider's error keeps its message, and says whether to try again") {
  static constexpr auto limit = kind::provider_limit;
  static constexpr auto overflow = kind::context_overflow;
  const auto [status, body, what, passing] = GENERATE(table<int, const char*, kind, bool>({
      {429, R"({"error":{"message":"why; see billing","code":"rate_limit_exceeded"}})", limit,
       true},
      {429, R"({"error":{"message":"why","type":"insufficient_quota"}})", limit, false},
      {429, R"({"error":{"message":"why","code":"project_spend_limit_exceeded"}})", limit, false},
      {429, R"({"type":"error","error":{"type":"rate_limit_error","message":"why",
                "details":{"error_code":"enforced_spend_limit_reached"}}})",
       limit, false},
      {400, R"({"error":{"message":"why: you have reached your API usage limits"}})", limit, false},
      {402, R"({"error":{"message":"why","code":402}})", limit, false},
      {401, R"({"error":"why"})", kind::provider_auth, false},
      {403, R"([{"error":{"message":"why","code":403}}])", kind::provider_auth, false},
      {400, R"({"object":"error","message":"why"})", kind::provider_error, false},
      {502, "<html>why \xff</html>", kind::provider_error, true},
      {529, R"({"error":{"type":"overloaded_error","message":"why"}})", kind::provider_error, true},
      {400, R"({"error":{"message":"why","code":"context_length_exceeded"}})", overflow, false},
      {400, R"({"error":{"message":"why: prompt is too long: 9 > 8"}})", overflow, false},
      {500, R"({"error":{"message":"why","type":"exceed_context_size_error"}})", overflow, false},
      {400, R"({"object":"error","message":"why: maximum context length is 8"})", overflow, false},
      {200, R"({"error":{"message":"why","code":429}})", limit, true},
      {200, R"({"choices":[{"finish_reason":"error","message":{},"error":{"message":"why"}}]})",
       kind::provider_error, true},
      {200, "<html>why</html>", kind::lost, true},
      {200, R"({"choices":[],"id":"why"})", kind::lost, true},
  }));
  CAPTURE(status, body);
  for (const auto api : {chat, responses, anthropic}) {
    const auto failure = fed_call{api}.respond(status, body).failure();
    CHECK(failure.what == what);
    CHECK(failure.passing == passing);
    CHECK_THAT(failure.message, Contains("why"));
    CHECK(is_valid_utf8(failure.message));
  }
}

TEST_CASE("a provider's headers overrule its status") {
  CHECK(!failure_of(500, "", {{"x-should-retry", "false"}}).passing);
  CHECK(failure_of(400, "", {{"x-should-retry", "true"}}).passing);
  CHECK(failure_of(429, "", {{"retry-after", "3"}}).retry_after == std::chrono::seconds{3});
}

TEST_CASE("a refusal says which setting to change") {
  CHECK_THAT(failure_of(401, "").message, Contains("api_key"));
  CHECK_THAT(failure_of(404, "").message, Contains("base_url"));
  for (const auto* body : {R"({"error":{"param":"reasoning_effort"}})",
                           R"({"error":{"param":"max_tokens","code":"unsupported_parameter"}})"})
    CHECK_THAT(failure_of(400, body).message, Contains("api: openai_responses"));
}

TEST_CASE("an error in a stream is free only until the model has begun") {
  const auto [api, begun, error] = GENERATE(table<model_api, std::string, std::string>(
      {{chat, R"({"choices":[{"delta":{"content":"A"}}]})", R"({"error":{"message":"why"}})"},
       {responses, R"({"type":"response.output_text.delta","delta":"A"})",
        R"({"type":"error","code":"server_error","message":"why"})"},
       {responses, R"({"type":"response.output_item.added"})",
        R"({"type":"response.failed","response":{"error":{"message":"why"}}})"},
       {anthropic, R"({"type":"content_block_start","content_block":{"type":"text"}})",
        R"({"type":"error","error":{"type":"overloaded_error","message":"why"}})"}}));
  CHECK(fed_call{api}.stream({error}).failure().what == kind::provider_error);
  const auto failure = fed_call{api}.stream({begun, error}).failure();
  CHECK(failure.what == kind::lost);
  CHECK(failure.passing);
  CHECK_THAT(failure.message, Contains("why"));
}

TEST_CASE("a stream may come under another content type") {
  fed_call call{chat};
  call.respond(200, ": hello\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"},"
                    "\"finish_reason\":\"stop\"}]}\n\n");
  CHECK(call.reply().text == "a");
  CHECK(call.pieces == texts{"a"});
}

TEST_CASE("a reply with bytes that are not UTF-8 is not repaired") {
  fed_call call{chat};
  call.respond(200, ": hello\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\xff\"},"
                    "\"finish_reason\":\"stop\"}]}\n\n");
  CHECK_THAT(call.failure().message, Contains("not UTF-8"));
  CHECK(call.pieces.empty());
}

TEST_CASE("a damaged event is not skipped") {
  const auto bytes = "data: {\"choices\":[{\"del\n\n" + as_events(broken_call(chat));
  CHECK(fed_call{chat}.stream_bytes(bytes).failure().what == kind::lost);
}

TEST_CASE("events of any shape are handled safely") {
  const auto api = GENERATE(chat, responses, anthropic);
  for (const std::string odd : {"null", "1", R"("x")", "[]", "[1]", "{}", R"([{"type":1}])"}) {
    auto events = broken_call(api);
    for (std::string pattern :
         {"@", R"({"choices":@,"usage":@})", R"({"choices":[{"delta":@}]})",
          R"({"choices":[{"delta":{"content":@,"tool_calls":@,"reasoning_details":@}}]})",
          R"({"choices":[{"delta":{"tool_calls":[{"index":@,"id":@,"function":@}]}}]})",
          R"({"type":"response.output_item.done","item":@})",
          R"({"type":"content_block_start","index":5,"content_block":@})",
          R"({"type":"content_block_delta","index":5,"delta":@})"}) {
      for (auto mark = pattern.find('@'); mark != std::string::npos; mark = pattern.find('@'))
        pattern.replace(mark, 1, odd);
      events.insert(events.begin(), pattern);
    }
    CAPTURE(odd);
    const auto reply = fed_call{api}.stream(events).reply();
    CHECK(!sent(asking(api, {turn_of(reply)}), "").empty());
  }
}

TEST_CASE("a reply is bounded, whichever part of it grows") {
  const auto [api, before, after] = GENERATE(table<model_api, std::string, std::string>(
      {{chat, R"({"choices":[{"delta":{"tool_calls":[{"function":{"arguments":")", R"("}}]}}]})"},
       {responses, R"({"type":"response.output_text.delta","delta":")", R"("})"},
       {anthropic, R"({"type":"content_block_delta","delta":{"partial_json":")", R"("}})"}}));
  const auto event = "data: " + before + std::string(limits::megabyte, 'x') + after + "\n\n";
  fed_call call{api};
  call.feed(as_events({R"({"type":"content_block_start","content_block":{"type":"tool_use"}})"}));
  std::size_t fed = 0;
  while (fed < 2 * limits::body_bytes && call.feed(event))
    fed += limits::megabyte;
  CHECK(fed >= limits::body_bytes);
  CHECK(call.failure().what == kind::unusable);
}

TEST_CASE("a tool's schema is offered in a form that every provider takes") {
  const std::string plain =
      R"({"type":"object","properties":{"n":{"minimum":1}},"required":["n"]})";
  CHECK(offered(plain) == plain);
  CHECK(offered("") == R"({"type":"object","properties":{}})");
  CHECK(offered(R"({"type":"object","properties":{"l":{"type":"array"}}})") ==
        R"({"type":"object","properties":{"l":{"type":"array","items":{}}}})");
  CHECK(same_json(*parse_json(offered(R"({"oneOf":[
    {"properties":{"k":{"const":1},"a":{}},"required":["k","a"]},
    {"properties":{"k":{"const":2}},"required":["k"]}]})")),
                  *parse_json(R"({"type":"object","required":["k"],
    "properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"a":{}}})")));
  CHECK_THAT(offered(R"({"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}})"),
             Contains(R"("properties":{})"));
}

TEST_CASE("an output schema is sent where it can be enforced and leaves tools usable") {
  const auto [api, maker, place] = GENERATE(table<model_api, const char*, std::string>(
      {{chat, "https://api.openai.com/v1", "/response_format/json_schema"},
       {responses, "https://api.openai.com/v1", "/text/format"},
       {anthropic, "https://api.anthropic.com", "/output_config/format"}}));
  const auto closed = compact(R"({"type":"object","properties":{"ok":{"type":"boolean"}},
                                  "required":["ok"],"additionalProperties":false})");
  auto request = asking(api);
  request.output_schema = *parse_json(closed);
  CHECK(sent(request, place + "/schema") == closed);
  CHECK(sent(request, place + "/strict") == (api == anthropic ? "" : "true"));

  request.tools = {{"f", "", "{}"}};
  CHECK(sent(request, place).empty());
  request.base_url = maker;
  CHECK(sent(request, place + "/schema") == closed);

  request.output_schema->get_object().erase("additionalProperties");
  CHECK(sent(request, place + (api == anthropic ? "" : "/strict")) ==
        (api == anthropic ? "" : "false"));
  request.output_schema = *parse_json(R"({"type":"array"})");
  CHECK(sent(request, place).empty());
}
