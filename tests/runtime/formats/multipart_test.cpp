#include "runtime/formats/form_fields.hpp"

#include "runtime/base/digest.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace reeve;

namespace {

struct digesting_sink final : file_sink {
  void append(std::string_view bytes) override { content += bytes; }
  json::value finish(std::string_view filename, std::string_view /*content_type*/) override {
    return json::object{{"name", filename}, {"digest", to_hex(sha256(std::exchange(content, {})))}};
  }
  std::string content;
};

/// Full of what nearly is a delimiter.
std::string tricky_bytes(std::mt19937& random) {
  const std::vector<std::string> pieces{"\r\n",
                                        "\n",
                                        "\r",
                                        "--",
                                        "\r\n--edgex",
                                        "x--edge",
                                        "\r\n--ed",
                                        std::string(700, ' '),
                                        std::string(1500, 'x')};
  std::string bytes = "\xff";
  for (auto count = random() % 12; count > 0; --count)
    bytes += pieces[random() % pieces.size()];
  return bytes;
}

} // namespace

TEST_CASE("a multipart body gives the same files however it is cut into pieces", "[formats]") {
  std::mt19937 random{20270101};
  for (int round = 0; round < 300; ++round) {
    std::string body = "a preamble\r\n";
    json::object expected;
    for (const auto* name : {"a", "b", "c"}) {
      const auto content = tricky_bytes(random);
      body += fmt::format("--edge{}\r\nContent-Disposition: form-data; name={}; "
                          "filename*=UTF-8''%C3%A4\r\n\r\n{}\r\n",
                          std::string(random() % 3, ' '), name, content);
      expected[name] = {{"name", "ä"}, {"digest", to_hex(sha256(content))}};
    }
    body += "--edge--\r\n";

    digesting_sink files;
    multipart_fields fields{media_type::parse("multipart/form-data; boundary=edge"), true, &files,
                            0};
    const std::size_t longest = round % 2 == 0 ? 5 : 3000;
    for (std::string_view rest = body; !rest.empty();) {
      const auto piece = rest.substr(0, 1 + random() % longest);
      if (const auto wrong = fields.feed(piece))
        FAIL(wrong->message);
      rest.remove_prefix(piece.size());
    }
    const auto value = fields.finish();
    CAPTURE(round);
    REQUIRE(value);
    REQUIRE(to_json(*value) == to_json(expected));
  }
}

TEST_CASE("without a place for files, a new body that is not text is refused", "[formats]") {
  const auto* with_file =
      "--b\r\nContent-Disposition: form-data; name=a; filename=a\r\n\r\n1\r\n--b--";
  CHECK_FALSE(decode_body({"multipart/form-data; boundary=b", "", with_file, true}));
  CHECK_FALSE(decode_body({"text/plain", "", "\xFF", true}));
}
