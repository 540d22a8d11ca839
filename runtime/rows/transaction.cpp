#include "runtime/rows/transaction.hpp"

#include "runtime/base/work.hpp"

namespace reeve {

peeked_row transaction::look_up(const std::string& key) const {
  if (const auto own = batch_.rows.find(key); own != batch_.rows.end())
    return {true, own->second.value};
  if (!unused_prefix_.empty() && key.starts_with(unused_prefix_))
    return {true, std::nullopt};
  if (const auto found = fetched_->values.find(key); found != fetched_->values.end())
    return {true, found->second};
  if (const auto found = waited_for_.values.find(key); found != waited_for_.values.end())
    return {true, found->second};
  return (*peek_)(key);
}

std::optional<std::string> transaction::get(const std::string& key) {
  auto found = look_up(key);
  if (!found.known)
    return std::move(get_all({key}).front());
  spend_work(found.value ? found.value->size() : 0);
  return std::move(found.value);
}

void transaction::read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                            std::string& into) {
  if (const auto own = made_.find(blob); own != made_.end())
    into += own->second.bytes.substr(offset, length);
  else if (blobs_ != nullptr)
    blobs_->read_blob(blob, offset, length, into);
  else
    throw needs_tier{work_tier::medium};
}

large_text transaction::to_blobs(const large_text& text, std::size_t least) {
  return text.cut_into_blobs(least, made_);
}

new_blobs transaction::take_new_blobs() {
  // Any other belongs to a value that was replaced, perhaps by its sealed form.
  new_blobs named;
  for (const auto& [key, change] : batch_.rows)
    for (const auto& blob : change.blobs)
      named.insert(made_.extract(blob));
  made_.clear();
  return named;
}

std::vector<row> transaction::scan(const scan_request& wanted) {
  // The first scan has waited for the batches before this decision, so a further one need not.
  if (slow_rows_ != nullptr && !fetched_->scans.empty() && !fetched_->scans.contains(wanted))
    return slow_rows_->scan(wanted);
  prefetch(std::vector{wanted});
  return fetched_->scans.at(wanted);
}

std::vector<std::optional<std::string>> transaction::get_all(const std::vector<std::string>& keys) {
  std::vector<std::optional<std::string>> values;
  missing_rows missing;
  for (const auto& key : keys) {
    auto found = look_up(key);
    if (!found.known)
      missing.keys.push_back(key);
    spend_work(found.value ? found.value->size() : 0);
    values.push_back(std::move(found.value));
  }
  if (missing.keys.empty())
    return values;
  if (slow_rows_ == nullptr)
    throw std::move(missing);
  waited_for_.add(slow_rows_->fetch(missing));
  for (std::size_t index = 0; index < keys.size(); ++index)
    if (const auto found = waited_for_.values.find(keys[index]);
        !values[index] && found != waited_for_.values.end() && !batch_.rows.contains(keys[index]))
      values[index] = found->second;
  return values;
}

void transaction::prefetch(const std::vector<scan_request>& scans) {
  missing_rows missing;
  for (const auto& scan : scans)
    if (!fetched_->scans.contains(scan))
      missing.scans.push_back(scan);
  if (!missing.scans.empty())
    throw std::move(missing);
}

void transaction::put_bytes(std::string key, std::string value, instant expires_at) {
  put_change(std::move(key), {std::move(value), expires_at});
}

void transaction::put_change(std::string key, row_change change) {
  bytes_written_ += key.size() + change.value->size();
  batch_.rows.insert_or_assign(std::move(key), std::move(change));
}

void transaction::erase(std::string key) {
  bytes_written_ += key.size();
  batch_.rows.insert_or_assign(std::move(key), row_change{});
}

} // namespace reeve
