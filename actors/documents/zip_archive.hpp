#pragma once

#include "actors/documents/xml.hpp"

#include <memory>

struct zip;

/// ZIP archives in memory, with libzip.
namespace reeve::documents {

class zip_reader {
public:
  /// `bytes` must outlive it.
  explicit zip_reader(std::string_view bytes);

  [[nodiscard]] bool has(const std::string& name) const;
  /// Inflates an entry as it is read. All entries together may give `limits::workbook_bytes`.
  xml_reader::source open(const std::string& name);

private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::uint64_t inflated_ = 0;
};

struct zip_entry {
  std::string name;
  std::string bytes;
};

/// The same entries always give the same bytes.
std::string write_zip(std::span<const zip_entry> entries);

} // namespace reeve::documents
