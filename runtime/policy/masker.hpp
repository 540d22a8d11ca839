#pragma once

#include "runtime/base/json.hpp"

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace reeve {

/// A secret of this many bytes does not occur in data by chance, and cannot be guessed whole.
inline constexpr std::size_t long_secret_bytes = 16;

/// Hides secrets in what people, models and logs see. Only a whole secret is hidden, since hiding a
/// part would confirm a guess at that part. A short one is not hidden inside a longer word or
/// number. The cost follows the length of the text, and not the number of secrets.
class masker {
public:
  /// Also hides its usual other spellings: percent-encoded, JSON-escaped, in base64, and without a
  /// scheme such as `Bearer`. Leaves out what has fewer than `shortest` bytes.
  void add(std::string_view secret, std::size_t shortest = 1);
  /// Also hides what `other` does, now or later, without copying it.
  void include(std::shared_ptr<const masker> other);
  /// Copies what `other` hides, so that one search covers both.
  void merge(const masker& other);
  /// For two that include no others.
  [[nodiscard]] bool hides_the_same_as(const masker& other) const {
    return spellings_ == other.spellings_;
  }

  [[nodiscard]] bool empty() const;
  [[nodiscard]] bool has(std::string_view secret) const;

  [[nodiscard]] bool finds(std::string_view text) const;
  [[nodiscard]] bool finds_in(const json::value& value) const;
  /// False only if `finds_in` is false for the parsed text. It spares most texts the parsing.
  [[nodiscard]] bool may_find_in_json(std::string_view text) const;
  /// Both say whether they hid anything.
  bool hide(std::string& text) const;
  bool hide(json::value& value) const;

  /// For text that comes in pieces: takes from `pending` what is safe to show. How much it leaves
  /// does not depend on whether that looks like the start of a secret.
  [[nodiscard]] std::string take_safe(std::string& pending) const;
  /// For a message in which code that knows no secrets has shortened a value: takes out as much
  /// before each ellipsis as could be the start of a secret, again whatever it looks like.
  [[nodiscard]] std::string without_cut_ends(std::string_view message) const;

private:
  struct place {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct text_hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const {
      return std::hash<std::string_view>{}(text);
    }
  };

  void add_spelling(std::string text, bool stands_alone);
  void mark_start(std::uint32_t start);
  [[nodiscard]] std::size_t bit_of(std::uint32_t start) const;
  [[nodiscard]] bool is_at(std::string_view text, place where) const;
  void search(std::string_view text, std::vector<place>& into) const;
  /// In order, with those that overlap joined.
  [[nodiscard]] std::vector<place> places_in(std::string_view text) const;
  /// Where at the earliest a secret could begin that goes on past the end of `text`.
  [[nodiscard]] std::size_t earliest_open_start(std::string_view text) const;
  static std::string with_hidden(std::string_view text, const std::vector<place>& places);

  /// True for one that counts only where it is no part of a longer word or number.
  std::unordered_map<std::string, bool, text_hash, std::equal_to<>> spellings_;
  /// The lengths of the spellings, by their first four bytes.
  std::unordered_map<std::uint32_t, std::vector<std::size_t>> lengths_;
  /// A bit for each of those starts, which spares nearly every byte of a text the look-up.
  std::vector<std::uint64_t> start_bits_;
  std::vector<std::string> tiny_spellings_; ///< Of under four bytes.
  std::vector<std::shared_ptr<const masker>> included_;
  std::size_t most_bytes_ = 0;
  std::size_t most_words_ = 0;
};

} // namespace reeve
