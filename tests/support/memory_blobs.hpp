#pragma once

#include "storage/blob_store.hpp"

#include <map>

namespace reeve::test {

/// Blobs with no disk. For one thread.
class memory_blobs final : public blob_store {
public:
  std::map<blob_id, std::string> stored;

  std::vector<blob_id> lacking(std::span<const blob_id> blobs) override {
    std::vector<blob_id> absent;
    for (const auto& blob : blobs)
      if (!stored.contains(blob))
        absent.push_back(blob);
    return absent;
  }

  std::unique_ptr<blob_draft> draft() override { return std::make_unique<string_draft>(*this); }

  void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
            std::string& into) override {
    const auto found = stored.find(blob);
    if (found == stored.end())
      fail_to_read(blob, "is missing");
    into.append(found->second, offset, length);
  }

private:
  class string_draft final : public blob_draft {
  public:
    explicit string_draft(memory_blobs& owner) : owner_(&owner) {}
    void append(std::string_view bytes) override { bytes_ += bytes; }
    void keep(const blob_id& name) override { owner_->stored[name] = std::move(bytes_); }

  private:
    memory_blobs* owner_;
    std::string bytes_;
  };
};

} // namespace reeve::test
