#pragma once

#include "runtime/base/json.hpp"

namespace reeve::documents {

/// What a spreadsheet's number format says that a number is.
class number_format {
public:
  number_format() = default;
  /// `code` is such as `dd/mm/yyyy` or `00000`.
  explicit number_format(std::string_view code);
  /// One that a workbook names only by its number.
  static number_format built_in(std::uint32_t id);

  /// The number that is stored as `spelling`, or text for a date, a time, or a code with leading
  /// zeros. A fault continues a sentence about the cell.
  [[nodiscard]] result<json::value> read(std::string_view spelling, bool counts_from_1904) const;

private:
  enum class kind : std::uint8_t { number, scientific, digits, date, date_time, time, elapsed };

  [[nodiscard]] result<json::value> read_moment(double days, bool counts_from_1904) const;
  [[nodiscard]] std::string fill_digits(std::string digits) const;

  kind kind_ = kind::number;
  std::string pattern_; ///< For `digits`: a zero byte for each digit, among the fixed characters.
};

} // namespace reeve::documents
