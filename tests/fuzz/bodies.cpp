#include "runtime/api/http_status.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/body.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/form.hpp"
#include "runtime/formats/multipart.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/runtime/webhook/compress.hpp"

using namespace reeve;
using namespace reeve::fuzz;

namespace {

using decoded = result<json::value, body_fault>;

/// The rest of an input's work takes less time than this, so only some inputs get it.
void check_gzip(const raw_body& plain, const decoded& expected) {
  const std::string_view bytes = plain.bytes;
  const auto half = bytes.size() / 2;
  const auto members = gzipped(bytes.substr(0, half)) + gzipped(bytes.substr(half));
  const auto value = decode_body({plain.content_type, "gzip", members});
  require(value ? expected && same_json(*value, *expected)
                : !expected && value.error().message == expected.error().message,
          "a body means the same in gzip");
}

void check_as_form_field(std::string_view bytes) {
  const auto pairs = split_form("a=" + percent_encode(bytes), 1);
  require(pairs == form_pairs{{"a", std::string{bytes}}}, "a form carries any bytes");
}

void check_as_part(const std::string& bytes) {
  if (bytes.find("--edge") != std::string::npos)
    return;
  const auto body =
      "--edge\r\nContent-Disposition: form-data; name=a\r\n\r\n" + bytes + "\r\n--edge--\r\n";
  const auto parts = split_multipart(body, "edge", 2);
  require(parts && parts->size() == 1 && parts->front().content == bytes,
          "a part carries any bytes");
}

/// These charsets have no shift states, so a line's end changes nothing before it.
void check_charset(const std::string& bytes, std::string_view charset) {
  if (!charset.starts_with("windows-125") && !charset.starts_with("iso-8859-") &&
      charset != "tscii")
    return;
  const auto text = to_utf8(bytes, charset);
  const auto line = to_utf8(bytes + '\n', charset);
  require(text ? line && *line == *text + '\n' : !line, "text is converted to its very end");
}

} // namespace

int fuzz_bodies(const std::uint8_t* data, std::size_t size) {
  auto input = as_text(data, size);
  raw_body body;
  body.content_type = take_line(input);
  body.content_encoding = take_line(input);
  body.bytes = input;

  const auto value = decode_body(body);
  if (value) {
    require_storable(*value);
  } else {
    const auto status = http_status(value.error().code);
    require(status == 400 || status == 413 || status == 415, "a bad body is the sender's fault");
    require_readable(value.error().message);
  }
  if (!is_encoded(body) && size % 8 == 0)
    check_gzip(body, value);
  check_as_form_field(body.bytes);
  check_as_part(body.bytes);
  check_charset(body.bytes, media_type::parse(body.content_type).charset());
  return 0;
}
