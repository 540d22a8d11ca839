#pragma once

#include "net/clients/spool.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace reeve::mcp {

/// An event stream has each message on one line. This holds a line back in the spool until its end
/// has come, so that many large messages can arrive at once and be read one at a time.
class line_spooler {
public:
  struct piece {
    spooled_ptr beginning; ///< Null if nothing was held back.
    std::string rest;
    std::optional<fault> unkept;

    [[nodiscard]] std::size_t size() const {
      return (beginning ? beginning->size() : 0) + rest.size();
    }
    [[nodiscard]] result<std::string> read() const;
  };

  /// Without a spool, it holds nothing back.
  explicit line_spooler(std::shared_ptr<spool> replies) : replies_(std::move(replies)) {}

  /// None if the bytes are held back. A line that is too long for any message is passed on too.
  std::optional<piece> take(std::string_view bytes);

private:
  std::shared_ptr<spool> replies_;
  std::shared_ptr<growing_reply> line_;
};

} // namespace reeve::mcp
