#include "runtime/formats/schema_rewrite.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/formats/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace reeve::reading {
namespace {

constexpr std::size_t max_depth = 40;
constexpr std::size_t max_subschemas = 2000;

template <class... Words>
constexpr auto word_list(Words... list) {
  return std::array<std::string_view, sizeof...(list)>{list...};
}

constexpr auto type_names =
    word_list("string", "number", "integer", "boolean", "object", "array", "null");
constexpr auto schema_keywords =
    word_list("items", "additionalItems", "additionalProperties", "not", "contains",
              "propertyNames", "if", "then", "else");
constexpr auto list_keywords = word_list("allOf", "anyOf", "oneOf");
constexpr auto bound_keywords =
    word_list("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum");
constexpr auto size_keywords =
    word_list("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties");
// Ignoring these keywords would let invalid values pass. valijson runs the first with std::regex.
constexpr auto unsupported_keywords =
    word_list("patternProperties", "prefixItems", "unevaluatedProperties", "unevaluatedItems",
              "dependentRequired", "dependentSchemas", "minContains", "maxContains", "$dynamicRef",
              "$recursiveRef");

bool is_list_of_text(const json::value& value) {
  return value.is_array() &&
         std::all_of(value.get_array().begin(), value.get_array().end(), is_text);
}

std::string type_fault(const json::value& value) {
  const auto names = value.is_array() ? value.get_array() : json::array{value};
  for (const auto& name : names) {
    if (name.is_null())
      return R"(put the type "null" in quotes)";
    if (const auto text = to_display(name); !contains(type_names, text))
      return fmt::format("unknown type {}; {}", quote(text), suggest(text, type_names));
  }
  return names.empty() ? "name at least one type" : "";
}

std::string pattern_fault(const json::value& value) {
  if (!is_text(value))
    return "expected text";
  const auto pattern = compile_pattern(value.get_string());
  return pattern
             ? ""
             : "this is no RE2 pattern: " + to_valid_utf8(shorten(pattern.error().message, 140));
}

/// For a keyword that holds no schema: nothing if it is unknown, else its fault or an empty text.
std::optional<std::string> plain_keyword_fault(std::string_view key, const json::value& value) {
  const auto unless = [](bool fine, const char* message) { return fine ? "" : message; };
  if (key == "type")
    return type_fault(value);
  if (key == "pattern")
    return pattern_fault(value);
  if (key == "const")
    return "";
  if (key == "enum")
    return unless(value.is_array(), "expected a list");
  if (key == "required")
    return unless(is_list_of_text(value), "expected a list of property names");
  if (key == "uniqueItems")
    return unless(value.is_bool(), "expected true or false");
  if (key == "multipleOf")
    return unless(is_number(value) && compare_numbers(value, 0) == std::partial_ordering::greater,
                  "expected a number above zero");
  if (contains(bound_keywords, key))
    return unless(is_number(value), "expected a number");
  if (contains(size_keywords, key))
    return unless(to_integer(value).value_or(-1) >= 0, "expected a whole number");
  if (contains(unsupported_keywords, key))
    return "this version of Reeve does not support this keyword";
  return std::nullopt;
}

json::value narrow_number(const json::value& number) {
  if (const auto whole = to_integer(number))
    return *whole;
  constexpr auto largest = std::numeric_limits<double>::max();
  const double nearest = std::clamp(to_double(number), -largest, largest);
  // Rounding must not make 100.00000000000000001 an integer, nor put it within a maximum of 100.
  if (std::trunc(nearest) == nearest && std::abs(nearest) < 1e15)
    return std::nextafter(nearest,
                          std::is_gt(compare_numbers(number, nearest)) ? largest : -largest);
  return nearest;
}

class rewriter {
public:
  explicit rewriter(const json::value& root) : root_(&root) {}

  result<rewritten_schema> run() && {
    auto schema = rewrite(*root_, "");
    if (!fault_.empty())
      return fault{std::move(fault_)};
    return rewritten_schema{std::move(schema), subschemas_};
  }

private:
  /// Keeps the first fault, after which the rest is not looked at.
  json::value refuse(const std::string& place, std::string_view message) {
    if (fault_.empty())
      fault_ = place.empty() ? std::string{message} : fmt::format("at {}: {}", place, message);
    return true;
  }

  static std::string inside(std::string place, std::string_view key) {
    append_key(place, key);
    return place;
  }

  json::value rewrite(const json::value& source, const std::string& place) {
    if (++subschemas_ > max_subschemas || bytes_ > limits::definition_bytes ||
        open_.size() == max_depth)
      return refuse("", fmt::format("with its references written out, a schema may have at most {} "
                                    "parts, {} levels and 1 MB",
                                    max_subschemas, max_depth));
    if (source.is_bool() || !fault_.empty())
      return source.is_bool() && source.get_bool();
    if (!source.is_object())
      return refuse(place, "expected a JSON Schema, such as {type: string}");
    if (std::find(open_.begin(), open_.end(), &source) != open_.end())
      return refuse(place, "this version of Reeve does not support a schema that refers to itself");
    open_.push_back(&source);
    json::object made;
    for (const auto& entry : source.get_object())
      if (fault_.empty())
        add_keyword(made, entry.key(), entry.value(), inside(place, entry.key()));
    if (const auto* target = member(source, "$ref"))
      add_reference(made, *target, inside(place, "$ref"));
    open_.pop_back();
    return made;
  }

  void add_keyword(json::object& made, std::string_view key, const json::value& value,
                   const std::string& place) {
    bytes_ += key.size();
    if (contains(list_keywords, key) || (key == "items" && value.is_array()))
      made[key] = rewrite_list(value, place);
    else if (contains(schema_keywords, key))
      made[key] = rewrite(value, place);
    else if (key == "properties" || key == "dependencies")
      made[key] = rewrite_members(value, place, key == "dependencies");
    else if (const auto message = plain_keyword_fault(key, value); message && !message->empty())
      refuse(place, *message);
    else if (message)
      made[fmt::format("{}{}", contains(own_keywords, key) ? own_prefix : "", key)] = copy(value);
  }

  json::value copy(const json::value& value) {
    bytes_ += to_json(value).size();
    auto copied = value;
    narrow_numbers(copied);
    return copied;
  }

  json::value rewrite_list(const json::value& source, const std::string& place) {
    if (!source.is_array())
      return refuse(place, "expected a list of schemas");
    json::array made;
    for (const auto& element : source.get_array())
      if (fault_.empty())
        made.push_back(rewrite(element, fmt::format("{}[{}]", place, made.size())));
    return made;
  }

  json::value rewrite_members(const json::value& source, const std::string& place,
                              bool takes_names) {
    if (!source.is_object())
      return refuse(place, "expected an object of property names and their schemas");
    json::object made;
    for (const auto& entry : source.get_object()) {
      if (!fault_.empty())
        break;
      bytes_ += entry.key().size();
      made[entry.key()] = takes_names && is_list_of_text(entry.value())
                              ? copy(entry.value())
                              : rewrite(entry.value(), inside(place, entry.key()));
    }
    return made;
  }

  void add_reference(json::object& made, const json::value& target, const std::string& place) {
    json::error_code missing;
    const auto* found = is_text(target) && target.get_string().starts_with('#')
                            ? root_->find_pointer(target.get_string().subview(1), missing)
                            : nullptr;
    if (found == nullptr) {
      refuse(place, "a reference must name a part of this schema, such as \"#/$defs/order\"");
      return;
    }
    auto written_out = rewrite(*found, place);
    auto& all = made["allOf"];
    (all.is_array() ? all.get_array() : all.emplace_array()).push_back(std::move(written_out));
  }

  const json::value* root_;
  std::vector<const json::value*> open_;
  std::size_t subschemas_ = 0;
  std::size_t bytes_ = 0;
  std::string fault_;
};

} // namespace

result<rewritten_schema> rewrite_schema(const json::value& source) {
  return rewriter{source}.run();
}

std::size_t narrow_numbers(json::value& value) {
  std::size_t count = 1;
  if (auto* elements = value.if_array()) {
    for (auto& element : *elements)
      count += narrow_numbers(element);
  } else if (auto* members = value.if_object()) {
    for (auto& entry : *members)
      count += narrow_numbers(entry.value());
  } else if (is_number(value) && !value.is_int64() && !value.is_double()) {
    value = narrow_number(value);
  }
  return count;
}

} // namespace reeve::reading
