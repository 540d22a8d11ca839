#include "net/mcp/line_spooler.hpp"

#include "runtime/base/limits.hpp"

#include <system_error>
#include <utility>

namespace reeve::mcp {

result<std::string> line_spooler::piece::read() const {
  if (unkept)
    return fault{"Reeve cannot keep the MCP server's message: " + unkept->message};
  try {
    return beginning ? beginning->read() + rest : rest;
  } catch (const std::system_error& failure) {
    return fault{failure.what()};
  }
}

std::optional<line_spooler::piece> line_spooler::take(std::string_view bytes) {
  const auto has = [bytes](char end) { return bytes.find(end) != std::string_view::npos; };
  if (!replies_ || has('\n') || has('\r') || (line_ && line_->size() > limits::body_bytes))
    return piece{std::exchange(line_, nullptr), std::string{bytes}};
  if (!line_)
    line_ = replies_->open();
  if (auto unkept = line_->append(bytes))
    return piece{std::exchange(line_, nullptr), {}, std::move(unkept)};
  return std::nullopt;
}

} // namespace reeve::mcp
