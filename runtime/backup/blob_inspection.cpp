#include "runtime/backup/blob_inspection.hpp"

#include <fmt/core.h>

namespace reeve {

void blob_inspection::expect(std::string_view key, const row_findings& found) {
  for (const auto& blob : found.blobs)
    expected_.try_emplace(blob, expected{std::string{key}});
  if (sealer_ != nullptr)
    for (const auto& [head, blob] : found.sealed_in_blobs)
      expected_[blob] = {std::string{key}, head};
}

void blob_inspection::begin(const blob_id& blob) {
  arriving_.reset();
  if (const auto found = expected_.find(blob); found != expected_.end()) {
    arriving_.emplace(blob);
    sealed_ = found->second.sealed_head;
  }
}

void blob_inspection::add(std::string_view bytes) {
  if (!arriving_)
    return;
  if (sealed_)
    *sealed_ += bytes;
  if (!arriving_->add(bytes))
    return;
  const auto arrived = expected_.extract(arriving_->name());
  arriving_.reset();
  if (!sealed_)
    return;
  if (const auto opened = sealer_->open(*sealed_); !opened)
    complain_(arrived.mapped().key, opened.error().message);
  sealed_.reset();
}

void blob_inspection::finish() {
  for (const auto& [blob, named] : expected_)
    complain_(named.key, fmt::format("its blob {} is missing or damaged", to_hex(blob.digest)));
}

} // namespace reeve
