#include "net/models/openai_chat.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using kind = call_failure::kind;

namespace {

model_reply reply_to(const std::string& choice, const std::string& usage = "null") {
  return std::get<model_reply>(openai_chat::read_response(
      {200, {}, R"({"error":null,"choices":[)" + choice + R"(],"usage":)" + usage + "}"}, {}));
}

call_failure failure_of(int status, const std::string& body, const header_list& headers = {}) {
  return std::get<call_failure>(openai_chat::read_response({status, headers, body}, {}));
}

std::vector<std::int64_t> counts(const std::string& usage) {
  const auto used = reply_to(R"({"message":{}})", usage).usage;
  if (!used)
    return {};
  return {used->input, used->output, used->cached_input, used->cache_write};
}

} // namespace

TEST_CASE("a chat request holds nothing optional") {
  model_request request{"http://127.0.0.1:8080/v1", "m", "", false, {{"user", "Hi"}}, 7};
  auto sent = openai_chat::write_request(request);
  CHECK(sent.url == "http://127.0.0.1:8080/v1/chat/completions");
  CHECK(sent.body == R"({"model":"m","messages":[{"role":"user","content":"Hi"}],"max_tokens":7})");
  CHECK(!find_header(sent.headers, "authorization"));

  request.base_url = "https://api.openai.com/v1";
  request.api_key = "key\n";
  request.output_schema = *parse_json(R"({"type":"object"})");
  sent = openai_chat::write_request(request);
  CHECK(find_header(sent.headers, "authorization") == "Bearer key");
  CHECK_THAT(
      sent.body,
      Catch::EndsWith(R"(],"max_completion_tokens":7,"response_format":{"type":"json_schema",)"
                      R"("json_schema":{"name":"output","schema":{"type":"object"},)"
                      R"("strict":false}}})"));
}

TEST_CASE("the answer is told from the reasoning") {
  const std::string message = GENERATE(
      R"({"content":"A","reasoning_content":"R"})", R"({"content":"A","reasoning":"R"})",
      R"({"content":"\n<think>\nR\n</think>\n\nA"})",
      R"({"content":[{"type":"thinking","thinking":[{"text":"R"}]},{"type":"text","text":"A"}]})");
  const auto reply = reply_to(R"({"finish_reason":"stop","message":)" + message + "}");
  CHECK(reply.text == "A");
  CHECK(reply.reasoning == "R");
  CHECK(reply.end == model_reply::ending::complete);
}

TEST_CASE("a reply says how it ended") {
  const auto cut = reply_to(R"({"finish_reason":"length","message":{"content":"<think>Hm"}})");
  CHECK(cut.end == model_reply::ending::out_of_tokens);
  CHECK(cut.text.empty());
  CHECK(reply_to(R"({"message":{"refusal":"No"}})").end == model_reply::ending::refused);
  CHECK(reply_to(R"({"finish_reason":"content_filter","message":{}})").end ==
        model_reply::ending::refused);
}

TEST_CASE("token counts do not overlap") {
  using list = std::vector<std::int64_t>;
  CHECK(counts(R"({"prompt_tokens":100,"completion_tokens":20,"total_tokens":120,
                   "prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},
                   "completion_tokens_details":{"reasoning_tokens":15}})") == list{10, 20, 60, 30});
  CHECK(counts(R"({"prompt_tokens":10,"completion_tokens":5,"total_tokens":95})") ==
        list{10, 85, 0, 0});
  CHECK(counts(R"({"prompt_tokens":10,"completion_tokens":5,
                   "prompt_tokens_details":{"cached_tokens":99}})") == list{0, 5, 10, 0});
  for (const auto* unknown : {"null", "{}", R"({"prompt_tokens":-4,"completion_tokens":1})"})
    CHECK(counts(unknown).empty());
}

TEST_CASE("a provider's error keeps its words, and says whether to try again") {
  const auto [status, body, what, passing] = GENERATE(table<int, const char*, kind, bool>({
      {429, R"({"error":{"message":"why","code":"rate_limit_exceeded"}})", kind::provider_limit,
       true},
      {429, R"({"error":{"message":"why","type":"insufficient_quota"}})", kind::provider_limit,
       false},
      {429, R"({"error":{"message":"why","code":"project_spend_limit_exceeded"}})",
       kind::provider_limit, false},
      {402, R"({"error":{"message":"why","code":402}})", kind::provider_limit, false},
      {401, R"({"error":"why"})", kind::provider_auth, false},
      {403, R"([{"error":{"message":"why","code":403}}])", kind::provider_auth, false},
      {400, R"({"object":"error","message":"why"})", kind::provider_error, false},
      {502, "<html>why \xff</html>", kind::provider_error, true},
      {200, R"({"error":{"message":"why","code":429}})", kind::provider_limit, true},
      {200, R"({"choices":[{"finish_reason":"error","message":{},"error":{"message":"why"}}]})",
       kind::provider_error, true},
      {200, "<html>why</html>", kind::lost, true},
      {200, R"({"choices":[],"id":"why"})", kind::lost, true},
  }));
  CAPTURE(status, body);
  const auto failure = failure_of(status, body);
  CHECK(failure.what == what);
  CHECK(failure.passing == passing);
  CHECK_THAT(failure.message, Catch::Contains("why"));
}

TEST_CASE("a provider's headers overrule its status") {
  CHECK(!failure_of(500, "", {{"x-should-retry", "false"}}).passing);
  CHECK(failure_of(400, "", {{"x-should-retry", "true"}}).passing);
  CHECK(failure_of(429, "", {{"retry-after", "3"}}).retry_after == std::chrono::seconds{3});
}
