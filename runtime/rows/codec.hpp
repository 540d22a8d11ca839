#pragma once

#include "runtime/rows/large_text.hpp"

#include <list>
#include <stdexcept>
#include <tuple>
#include <type_traits>

/// How records become stored bytes; docs/storage.md has the layout. A record lists its fields in
/// `fields`, and may only ever gain new ones at the end.
namespace reeve {

inline constexpr char record_format = 1;

/// Stored bytes that this binary cannot read.
class unreadable_row : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <class T>
concept has_fields = requires(T& record) { T::fields(record); };

class encoder {
public:
  encoder();

  void write_number(std::uint64_t number);
  void write(const std::string& text);
  void write(const large_text& text);
  void write(duration span) { write(span.count()); }
  void write(instant time) { write(time.time_since_epoch()); }

  template <std::integral T>
  void write(T number) {
    // Zigzag keeps small negative numbers short.
    if constexpr (std::is_signed_v<T>)
      write_number((static_cast<std::uint64_t>(number) << 1U) ^ (number < 0 ? ~0ULL : 0ULL));
    else
      write_number(number);
  }
  template <class T>
    requires std::is_enum_v<T>
  void write(T choice) {
    write_number(static_cast<std::uint64_t>(choice));
  }
  template <class T>
  void write(const std::optional<T>& maybe) {
    write(maybe.has_value());
    if (maybe)
      write(*maybe);
  }
  template <class T>
  void write(const std::vector<T>& items) {
    write_all(items);
  }
  template <class T>
  void write(const std::list<T>& items) {
    write_all(items);
  }
  template <has_fields T>
  void write(const T& record) {
    std::apply(
        [this](const auto&... field) {
          write_number(sizeof...(field));
          (write(field), ...);
        },
        T::fields(record));
  }

  std::string bytes{record_format};
  std::vector<blob_id> named; ///< The blobs that `bytes` name.
  /// If set, it gets the large parts of every `large_text`, from that size on, as blobs.
  new_blobs* cut_off = nullptr;
  std::size_t least_blob_bytes = 0;

private:
  void write_all(const auto& items) {
    write_number(items.size());
    for (const auto& item : items)
      write(item);
  }
};

/// Throws `unreadable_row`.
class decoder {
public:
  explicit decoder(std::string_view bytes);

  std::vector<blob_id> named; ///< The blobs that what was read names.

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  std::uint64_t read_number();
  void read(std::string& text);
  void read(large_text& text);
  void read(duration& span);
  void read(instant& time);

  template <std::integral T>
  void read(T& number) {
    const auto raw = read_number();
    if constexpr (std::is_signed_v<T>)
      number = static_cast<T>((raw >> 1U) ^ (0 - (raw & 1U)));
    else
      number = static_cast<T>(raw);
  }
  template <class T>
    requires std::is_enum_v<T>
  void read(T& choice) {
    choice = static_cast<T>(read_number());
  }
  template <class T>
  void read(std::optional<T>& maybe) {
    maybe.reset();
    if (read_number() != 0)
      read(maybe.emplace());
  }
  template <class T>
  void read(std::vector<T>& items) {
    read_all(items);
  }
  template <class T>
  void read(std::list<T>& items) {
    read_all(items);
  }
  /// Fields that an older release did not write keep their defaults.
  template <has_fields T>
  void read(T& record) {
    auto left = read_number();
    std::apply([&](auto&... field) { ((left > 0 ? (--left, read(field)) : void()), ...); },
               T::fields(record));
    if (left > 0)
      throw unreadable_row{"a stored record was written by a newer Reeve"};
  }

private:
  std::string_view take(std::uint64_t size);
  void read_all(auto& items) {
    items.clear();
    for (auto left = read_number(); left > 0; --left)
      read(items.emplace_back());
  }

  std::string_view rest_;
};

template <class T>
std::string encode(const T& record) {
  encoder out;
  out.write(record);
  return std::move(out.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  T record{};
  decoder{bytes}.read(record);
  return record;
}

template <class T>
std::optional<T> load(row_source& rows, const std::string& key) {
  if (const auto bytes = rows.get(key))
    return decode<T>(*bytes);
  return std::nullopt;
}

template <class T>
T decode_existing(const std::optional<std::string>& bytes) {
  if (!bytes)
    throw unreadable_row{"a stored row is missing"};
  return decode<T>(*bytes);
}

/// Loads a row that must exist because another row refers to it.
template <class T>
T load_existing(row_source& rows, const std::string& key) {
  return decode_existing<T>(rows.get(key));
}

} // namespace reeve
