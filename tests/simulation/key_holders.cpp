#include "tests/simulation/key_holders.hpp"

#include "runtime/rows/codec.hpp"

namespace reeve::simulation {

void key_holders::see(const std::string& row, const row_change& change) {
  const auto after =
      change.value ? std::optional{decode<once_record>(*change.value)} : std::nullopt;
  if (const auto found = stored_.find(row); found != stored_.end()) {
    const auto& before = found->second;
    require(before.status != once_status::finished, "repeated: the finished key {} was changed",
            before.key);
    if (before.status == once_status::held) {
      require(!after || after->run == before.run, "repeated: the key {} was taken from {}",
              before.key, to_string(before.run));
    } else {
      require(after && after->first_try == before.first_try,
              "repeated: the key {} may have written, and was kept for no retry", before.key);
      play_->note("key that a retry resumed");
    }
  }
  play_->note(fmt::format("key: {}", after ? name_of(after->status) : "freed"));
  if (after)
    stored_[row] = *after;
  else
    stored_.erase(row);
}

void key_holders::require_held(const std::string& key, const run_id& writer) const {
  const auto is_it = [&](const auto& entry) {
    const auto& record = entry.second;
    return record.key == key && record.status == once_status::held && record.run == writer;
  };
  require(std::ranges::any_of(stored_, is_it), "repeated: {} wrote {} without holding its key",
          to_string(writer), key);
}

void key_holders::check_at_the_end(const std::function<bool(const std::string&)>& is_done) const {
  for (const auto& [row, record] : stored_) {
    require(record.status != once_status::held, "the key {} is still held by the ended {}",
            record.key, to_string(record.run));
    require(record.status != once_status::finished || is_done(record.key),
            "lost: the key {} is finished, but its item was never done", record.key);
  }
}

} // namespace reeve::simulation
