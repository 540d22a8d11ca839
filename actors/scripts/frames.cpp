#include "actors/scripts/frames.hpp"

#include <cstring>
#include <utility>

namespace reeve::scripts {

void append_header(std::string& out, const frame_header& header) {
  out.append(reinterpret_cast<const char*>(&header), sizeof header);
}

void append_frame(std::string& out, frame_header header, std::string_view payload) {
  header.size = payload.size();
  append_header(out, header);
  out += payload;
}

bool frame_reader::feed(std::string_view bytes, const handler& take) {
  while (!bytes.empty()) {
    if (header_bytes_ < sizeof header_) {
      const auto part = bytes.substr(0, sizeof header_ - header_bytes_);
      std::memcpy(reinterpret_cast<char*>(&header_) + header_bytes_, part.data(), part.size());
      bytes.remove_prefix(part.size());
      header_bytes_ += part.size();
      if (header_bytes_ < sizeof header_)
        break;
      if (header_.size > largest_payload_)
        return false;
      payload_.reserve(header_.size);
    }
    const auto part = bytes.substr(0, header_.size - payload_.size());
    payload_ += part;
    bytes.remove_prefix(part.size());
    if (payload_.size() < header_.size)
      break;
    header_bytes_ = 0;
    if (!take(header_, std::exchange(payload_, {})))
      return false;
  }
  return true;
}

} // namespace reeve::scripts
