#include "actors/scripts/locales.hpp"

#include "actors/scripts/icu.hpp"
#include "runtime/base/text.hpp"
#include "runtime/schedule/zone.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <cmath>
#include <map>
#include <memory>

namespace reeve::scripts {
namespace {

template <class Object>
using icu_owned = std::unique_ptr<Object, void (*)(Object*)>;

void require_success(UErrorCode status) {
  if (U_FAILURE(status))
    throw fault{fmt::format("cannot do that for this locale and these options ({})",
                            REEVE_ICU(u_errorName)(status))};
}

template <class Function, class... Arguments>
auto icu_call(Function function, Arguments... arguments) {
  auto status = U_ZERO_ERROR;
  const auto made = function(arguments..., &status);
  require_success(status);
  return made;
}

/// `fill` takes a buffer, its size and a status, and gives the length that the text needs.
template <class Text = std::u16string>
Text filled_text(const auto& fill) {
  Text text(128, 0);
  auto status = U_ZERO_ERROR;
  const std::int32_t length = fill(text.data(), static_cast<std::int32_t>(text.size()), &status);
  text.resize(static_cast<std::size_t>(std::max(length, 0)));
  if (status == U_BUFFER_OVERFLOW_ERROR)
    fill(text.data(), length, &(status = U_ZERO_ERROR));
  require_success(status);
  return text;
}

std::int32_t length_of(const auto& text) {
  return static_cast<std::int32_t>(text.size());
}

std::u16string to_utf16(std::string_view text) {
  return filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
    std::int32_t length = 0;
    REEVE_ICU(u_strFromUTF8)(out, room, &length, text.data(), length_of(text), status);
    return length;
  });
}

std::string from_utf16(const std::u16string& text) {
  return filled_text<std::string>([&](char* out, std::int32_t room, UErrorCode* status) {
    std::int32_t length = 0;
    REEVE_ICU(u_strToUTF8)(out, room, &length, text.data(), length_of(text), status);
    return length;
  });
}

/// ICU's own name for the locale.
std::string locale_id(const std::string& tag) {
  std::int32_t parsed = 0;
  const auto id = filled_text<std::string>([&](char* out, std::int32_t room, UErrorCode* status) {
    return REEVE_ICU(uloc_forLanguageTag)(tag.c_str(), out, room, &parsed, status);
  });
  const auto language = id.substr(0, id.find_first_of("_@"));
  if (parsed == length_of(tag))
    for (auto index = REEVE_ICU(uloc_countAvailable)(); index-- > 0;)
      if (language == REEVE_ICU(uloc_getAvailable)(index))
        return id;
  throw fault{fmt::format("unknown locale `{}`; write one such as en-US or de-DE",
                          shorten(tag.substr(0, tag.find("-u-")), 40))};
}

/// Opening one of ICU's objects costs as much as a hundred uses.
template <class Object>
Object* cached_object(const std::string& key, void (*close)(Object*), const auto& open) {
  constexpr std::size_t most = 64;
  thread_local std::map<std::string, icu_owned<Object>> known;
  if (const auto found = known.find(key); found != known.end())
    return found->second.get();
  if (known.size() >= most)
    known.clear();
  return known.emplace(key, icu_owned<Object>{open(), close}).first->second.get();
}

template <class Work>
auto with_icu(Work work) -> result<decltype(work())> {
  if (!load_icu())
    return fault{"locales need ICU; install the package libicu" U_ICU_VERSION_SHORT};
  try {
    return work();
  } catch (const fault& failure) {
    return failure;
  }
}

bool is_hour_letter(char16_t letter) {
  return std::u16string_view{u"hHkK"}.find(letter) != std::u16string_view::npos;
}

std::u16string best_pattern(const std::string& id, const std::u16string& skeleton) {
  auto* generator = cached_object(id, REEVE_ICU(udatpg_close),
                                  [&] { return icu_call(REEVE_ICU(udatpg_open), id.c_str()); });
  return filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
    return REEVE_ICU(udatpg_getBestPatternWithOptions)(
        generator, skeleton.data(), length_of(skeleton), UDATPG_MATCH_HOUR_FIELD_LENGTH, out, room,
        status);
  });
}

std::u16string pattern_of_styles(const std::string& id, const time_format& format) {
  const icu_owned<UDateFormat> styled{icu_call(REEVE_ICU(udat_open),
                                               static_cast<UDateFormatStyle>(format.time_style),
                                               static_cast<UDateFormatStyle>(format.date_style),
                                               id.c_str(), u"UTC", -1, nullptr, 0),
                                      REEVE_ICU(udat_close)};
  auto pattern = filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
    return REEVE_ICU(udat_toPattern)(styled.get(), 0, out, room, status);
  });
  if (format.hour_letter.empty() || format.time_style < 0)
    return pattern;
  auto skeleton = filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
    return REEVE_ICU(udatpg_getSkeleton)(nullptr, pattern.data(), length_of(pattern), out, room,
                                         status);
  });
  const auto wanted = static_cast<char16_t>(format.hour_letter[0]);
  if (skeleton.find(wanted) != std::u16string::npos)
    return pattern;
  std::erase_if(skeleton,
                [](char16_t field) { return field == 'a' || field == 'b' || field == 'B'; });
  std::ranges::replace_if(skeleton, is_hour_letter, wanted);
  return best_pattern(id, skeleton);
}

/// ICU 72 alone writes Canada's dates as 1/4/2027. Scripts often use en-CA to get 2027-01-04.
std::u16string with_canadian_dates(const std::u16string& pattern, bool is_styled) {
  static const RE2 whole{"M{1,2}/d{1,2}/(y+)"};
  static const RE2 month_and_year{"M{1,2}/(y+)"};
  static const RE2 month_and_day{"M{1,2}/d{1,2}"};
  auto text = from_utf16(pattern);
  RE2::Replace(&text, whole, is_styled ? "y-MM-dd" : R"(\1-MM-dd)");
  RE2::Replace(&text, month_and_year, R"(\1-MM)");
  RE2::Replace(&text, month_and_day, "MM-dd");
  return to_utf16(text);
}

UDateFormat* open_time_format(const time_format& format, const std::string& zone) {
  const auto id = locale_id(format.locale);
  auto pattern = format.skeleton.empty() ? pattern_of_styles(id, format)
                                         : best_pattern(id, to_utf16(format.skeleton));
  if (id.starts_with("en_CA"))
    pattern = with_canadian_dates(pattern, format.skeleton.empty());
  bool is_quoted = false;
  for (auto& letter : pattern) {
    is_quoted ^= letter == '\'';
    if (!is_quoted && is_hour_letter(letter) && !format.hour_letter.empty())
      letter = static_cast<char16_t>(format.hour_letter[0]);
    // Browsers and Node.js put an ordinary space before AM and PM too.
    if (letter == u'\u202F')
      letter = ' ';
  }
  return icu_call(REEVE_ICU(udat_open), UDAT_PATTERN, UDAT_PATTERN, id.c_str(),
                  to_utf16(zone).c_str(), -1, pattern.c_str(), -1);
}

/// ICU has a copy of the zone rules, which may be years behind the system's. Where the two differ,
/// this gives the system's offset, as a zone without a name.
std::string zone_for_icu(const std::string& name, double unix_milliseconds) {
  const auto zone = find_zone(name);
  if (!zone)
    throw fault{zone.error().message};
  const std::chrono::sys_seconds time{
      std::chrono::seconds{static_cast<std::int64_t>(std::floor(unix_milliseconds / 1000))}};
  const int offset = zone->rules.lookup(time).offset;
  std::string known{zone->name};
  auto* calendar = cached_object("zone " + known, REEVE_ICU(ucal_close), [&] {
    return icu_call(REEVE_ICU(ucal_open), to_utf16(known).c_str(), -1, "en", UCAL_GREGORIAN);
  });
  auto status = U_ZERO_ERROR;
  REEVE_ICU(ucal_setMillis)(calendar, unix_milliseconds, &status);
  if (icu_call(REEVE_ICU(ucal_get), calendar, UCAL_ZONE_OFFSET) +
          icu_call(REEVE_ICU(ucal_get), calendar, UCAL_DST_OFFSET) ==
      offset * 1000)
    return known;
  const int size = std::abs(offset);
  return fmt::format("GMT{}{:02}:{:02}:{:02}", offset < 0 ? '-' : '+', size / 3600, size / 60 % 60,
                     size % 60);
}

} // namespace

result<std::string> format_local_number(const std::string& locale, const std::string& skeleton,
                                        const std::string& number) {
  return with_icu([&] {
    const auto* formatter = cached_object(locale + ' ' + skeleton, REEVE_ICU(unumf_close), [&] {
      return icu_call(REEVE_ICU(unumf_openForSkeletonAndLocale), to_utf16(skeleton).c_str(), -1,
                      locale_id(locale).c_str());
    });
    const icu_owned<UFormattedNumber> made{icu_call(REEVE_ICU(unumf_openResult)),
                                           REEVE_ICU(unumf_closeResult)};
    auto outcome = U_ZERO_ERROR;
    if (number == "NaN" || number.ends_with("Infinity"))
      REEVE_ICU(unumf_formatDouble)(formatter, std::stod(number), made.get(), &outcome);
    else
      REEVE_ICU(unumf_formatDecimal)
    (formatter, number.data(), length_of(number), made.get(), &outcome);
    require_success(outcome);
    return from_utf16(filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
      return REEVE_ICU(unumf_resultToString)(made.get(), out, room, status);
    }));
  });
}

result<int> digits_of_currency(const std::string& code) {
  return with_icu(
      [&] { return icu_call(REEVE_ICU(ucurr_getDefaultFractionDigits), to_utf16(code).c_str()); });
}

result<std::string> format_local_time(const time_format& format, double unix_milliseconds) {
  // Before then ICU follows the Julian calendar, and JavaScript does not.
  constexpr double start_of_1583 = -12'212'553'600'000;
  constexpr double last_date = 8.64e15;
  if (!(unix_milliseconds >= start_of_1583 && unix_milliseconds <= last_date))
    return fault{"cannot format a date before 1583 for a locale; use toISOString()"};
  return with_icu([&] {
    const auto zone = zone_for_icu(format.zone, unix_milliseconds);
    const auto* formatter =
        cached_object(fmt::format("{} {} {} {} {} {}", format.locale, zone, format.skeleton,
                                  format.date_style, format.time_style, format.hour_letter),
                      REEVE_ICU(udat_close), [&] { return open_time_format(format, zone); });
    return from_utf16(filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
      return REEVE_ICU(udat_format)(formatter, unix_milliseconds, out, room, nullptr, status);
    }));
  });
}

result<int> compare_local_texts(const std::string& locale, const std::string& left,
                                const std::string& right) {
  return with_icu([&] {
    const auto* collator = cached_object(locale, REEVE_ICU(ucol_close), [&] {
      return icu_call(REEVE_ICU(ucol_open), locale_id(locale).c_str());
    });
    return static_cast<int>(icu_call(REEVE_ICU(ucol_strcollUTF8), collator, left.data(),
                                     length_of(left), right.data(), length_of(right)));
  });
}

result<std::string> change_local_case(const std::string& locale, const std::string& text,
                                      bool to_upper) {
  return with_icu([&] {
    const auto id = locale_id(locale);
    const auto wide = to_utf16(text);
    const auto change = to_upper ? REEVE_ICU(u_strToUpper) : REEVE_ICU(u_strToLower);
    return from_utf16(filled_text([&](UChar* out, std::int32_t room, UErrorCode* status) {
      return change(out, room, wide.data(), length_of(wide), id.c_str(), status);
    }));
  });
}

} // namespace reeve::scripts
