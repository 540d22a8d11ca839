#include "runtime/cluster/wire.hpp"

#include "runtime/cache/stored_definitions.hpp"
#include "runtime/records/stored_text.hpp"

#include "runtime/cluster/tags.hpp"
#include "runtime/steps/table.hpp"
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

namespace reeve::wire {
namespace {

using boost::mp11::mp_similar;

/// Raise this for any change other than an appended field or a new tag. Nodes must agree on it.
constexpr std::uint64_t wire_version = 2;

template <class T>
concept is_stored = has_fields<T> || std::is_scalar_v<T> || std::is_same_v<T, std::string> ||
                    std::is_same_v<T, instant> || std::is_same_v<T, duration>;
template <class T>
concept is_json = std::is_same_v<T, json::value> || std::is_same_v<T, json::object>;
template <class T>
concept is_variant = mp_similar<T, std::variant<int>>::value;
template <class T>
concept is_pointer = mp_similar<T, std::shared_ptr<int>>::value;
template <class T>
concept is_optional = mp_similar<T, std::optional<int>>::value;
template <class T>
concept is_map = requires { typename T::mapped_type; };

template <class T>
auto fields_of(T& record) {
  using plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<plain, message_envelope>)
    return std::tie(record.caller, record.claim, record.depth, record.received_key);
  else if constexpr (std::is_same_v<plain, save_automation>)
    return std::tie(record.save, record.entropy, record.has_seat);
  else if constexpr (std::is_same_v<plain, http_response>) // Only an unspooled one is sent.
    return std::tie(record.status, record.headers, record.body, record.url, record.file);
  else if constexpr (std::is_same_v<plain, mcp_reply>)
    return std::tie(record.value, record.is_structured, record.is_error, record.warning,
                    record.has_files);
  else if constexpr (std::is_same_v<plain, written_contents>) // Its sender keeps the pin.
    return std::tie(record.contents);
  else if constexpr (mp_similar<plain, std::pair<int, int>>::value)
    return std::tie(record.first, record.second);
  else
    return boost::pfr::structure_tie(record);
}

template <class T>
void put(encoder& out, const T& value) {
  if constexpr (is_stored<T>) {
    out.write(value);
  } else if constexpr (is_json<T>) {
    out.write(to_json(value));
  } else if constexpr (is_variant<T>) {
    static_assert(has_own_tags(static_cast<const T*>(nullptr)));
    std::visit(
        [&]<class Held>(const Held& held) {
          out.write_number(static_cast<std::uint64_t>(tag_of<Held>));
          put(out, held);
        },
        value);
  } else if constexpr (is_pointer<T> || is_optional<T>) {
    out.write(static_cast<bool>(value));
    if (value)
      put(out, *value);
  } else if constexpr (std::ranges::range<T>) {
    out.write(value.size());
    for (const auto& item : value)
      put(out, item);
  } else if constexpr (stays_on_node<T>) {
    throw std::logic_error{"a timer or an event's outcome cannot be forwarded"};
  } else {
    std::apply(
        [&](const auto&... field) {
          out.write(sizeof...(field));
          (put(out, field), ...);
        },
        fields_of(value));
  }
}

template <class T>
void take(decoder& in, T& value);

template <class T>
T taken(decoder& in) {
  T value{};
  take(in, value);
  return value;
}

template <class T>
void take_record(decoder& in, T& record) {
  auto left = in.read_number();
  std::apply([&](auto&... field) { ((left > 0 ? (--left, take(in, field)) : void()), ...); },
             fields_of(record));
  if (left > 0)
    throw unreadable_row{"unknown fields"};
  if constexpr (std::is_same_v<T, save_automation>)
    record.definition = std::make_shared<automation_definition>(
        stored_definition(
            read_automation({record.save.resolved, {}, record.save.credentials, true}, {}))
            .definition);
}

template <class... Alternatives>
void take_alternative(decoder& in, std::variant<Alternatives...>& value) {
  const auto tag = in.read_number();
  const auto take_if_tagged = [&]<class T>(std::type_identity<T> /*alternative*/) {
    if constexpr (!stays_on_node<T>) {
      if (std::cmp_equal(tag, tag_of<T>)) {
        take(in, value.template emplace<T>());
        return true;
      }
    }
    return false;
  };
  if (!(take_if_tagged(std::type_identity<Alternatives>{}) || ...))
    throw unreadable_row{"an unknown alternative"};
}

template <class T>
void take(decoder& in, T& value) {
  if constexpr (is_stored<T>) {
    in.read(value);
  } else if constexpr (std::is_same_v<T, json::value>) {
    value = stored_json(taken<std::string>(in));
  } else if constexpr (std::is_same_v<T, json::object>) {
    value = std::move(taken<json::value>(in).as_object());
  } else if constexpr (is_variant<T>) {
    take_alternative(in, value);
  } else if constexpr (is_pointer<T>) {
    using target = std::remove_const_t<typename T::element_type>;
    if (taken<bool>(in))
      value = std::make_shared<target>(taken<target>(in));
  } else if constexpr (is_optional<T>) {
    if (taken<bool>(in))
      take(in, value.emplace());
  } else if constexpr (is_map<T>) {
    for (auto left = in.read_number(); left > 0; --left)
      value.insert(taken<std::pair<typename T::key_type, typename T::mapped_type>>(in));
  } else if constexpr (std::ranges::range<T>) {
    for (auto left = in.read_number(); left > 0; --left)
      take(in, value.emplace_back());
  } else {
    take_record(in, value);
  }
}

std::string framed(std::uint64_t number, bool is_reply, const auto& body) {
  encoder out;
  out.write(number);
  out.write(is_reply);
  out.write(wire_version);
  put(out, body);
  return std::move(out.bytes);
}

} // namespace

std::string to_bytes(std::uint64_t number, const request& asked) {
  return framed(number, false, asked);
}

std::string to_bytes(std::uint64_t number, const reply& given) {
  return framed(number, true, given);
}

frame from_bytes(std::string_view bytes) {
  frame read;
  try {
    decoder in{bytes};
    in.read(read.number);
    in.read(read.is_reply);
    if (in.read_number() != wire_version)
      return read;
    if (read.is_reply)
      read.body.emplace(taken<reply>(in));
    else
      read.body.emplace(taken<request>(in));
  } catch (const unreadable_row&) {
    read.body.reset();
  }
  return read;
}

} // namespace reeve::wire
