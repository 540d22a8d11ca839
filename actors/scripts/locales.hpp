#pragma once

#include "runtime/base/result.hpp"

#include <string>

/// What `toLocaleString` and its kin need from ICU. A locale is a BCP 47 tag, and one whose
/// language ICU lacks is a fault.
namespace reeve::scripts {

/// `number` is as JavaScript prints it, and `skeleton` is one of ICU's number skeletons.
result<std::string> format_local_number(const std::string& locale, const std::string& skeleton,
                                        const std::string& number);

/// How many digits the currency has after the point.
result<int> digits_of_currency(const std::string& code);

struct time_format {
  std::string locale;
  std::string zone;
  std::string skeleton; ///< Of ICU's fields. If it is empty, the styles count.
  int date_style = -1;  ///< From 0 for full to 3 for short, or -1 for none.
  int time_style = -1;
  std::string hour_letter; ///< h, H, k or K; empty for the locale's own.
};

result<std::string> format_local_time(const time_format& format, double unix_milliseconds);

/// -1, 0 or 1. The locale's extensions carry the options.
result<int> compare_local_texts(const std::string& locale, const std::string& left,
                                const std::string& right);

result<std::string> change_local_case(const std::string& locale, const std::string& text,
                                      bool to_upper);

} // namespace reeve::scripts
