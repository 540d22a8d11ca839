#include "runtime/formats/schema.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/formats/schema_rewrite.hpp"

// Without this, valijson aborts on a schema that it cannot read.
#define VALIJSON_USE_EXCEPTIONS 1

#include <fmt/core.h>
#include <re2/re2.h>
#include <valijson/adapters/boost_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validation_results.hpp>
#include <valijson/validator.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <stdexcept>

namespace reeve {

struct json_schema::compiled {
  json::value source;
  valijson::Schema schema;
  std::size_t subschemas = 0;
};

namespace {

using adapter = valijson::adapters::Adapter;
/// Gives what is wrong with a value, or an empty text.
using keyword_check = std::function<std::string(const adapter&)>;

constexpr std::uint64_t work_for_check = 200;
constexpr std::size_t max_reported = 5;
/// valijson keeps every error, of which there may be one for each value and subschema.
constexpr std::size_t max_possible_errors = 1'000'000;

std::string_view type_of(const adapter& value) {
  if (value.isNumber())
    return std::trunc(value.getNumber()) == value.getNumber() ? "integer" : "number";
  if (value.isString())
    return "string";
  if (value.isBool())
    return "boolean";
  if (value.isNull())
    return "null";
  return value.isArray() ? "array" : "object";
}

keyword_check check_type(const adapter& setting) {
  std::string allowed;
  const auto add = [&allowed](const adapter& name) {
    allowed += (allowed.empty() ? "" : " or ") + name.asString();
    return true;
  };
  if (setting.isArray())
    setting.applyToArray(add);
  else
    add(setting);
  return [allowed](const adapter& value) {
    const auto type = type_of(value);
    const bool fits = allowed.find(type) != std::string::npos ||
                      (type == "integer" && allowed.find("number") != std::string::npos);
    return fits ? "" : fmt::format("Expected type {}, but found {}.", allowed, type);
  };
}

keyword_check check_pattern(const adapter& setting) {
  auto compiled = compile_pattern(setting.asString());
  if (!compiled)
    throw std::runtime_error{compiled.error().message};
  return [pattern = *std::move(compiled)](const adapter& value) {
    const bool fits = !value.isString() || finds_pattern(*pattern, value.asString());
    return fits ? "" : fmt::format("The text must match the pattern {}.", pattern->pattern());
  };
}

keyword_check check_multiple(const adapter& setting) {
  return [divisor = setting.getNumber()](const adapter& value) {
    // In binary, 19.99 is not exactly a multiple of 0.01.
    const double slack = std::trunc(divisor) == divisor ? 0 : 1e-15;
    const bool fits = !value.isNumber() || std::abs(std::remainder(value.getNumber(), divisor)) <=
                                               slack * std::abs(value.getNumber());
    return fits ? "" : fmt::format("The number must be a multiple of {}.", divisor);
  };
}

/// Equal for equal values, whatever the order of their keys.
std::string fingerprint(const adapter& value) {
  spend_work(work_for_check);
  std::string text{type_of(value)};
  if (value.isArray()) {
    value.applyToArray([&text](const adapter& element) {
      text += fingerprint(element);
      return true;
    });
  } else if (value.isObject()) {
    std::set<std::string> members;
    value.applyToObject([&members](const std::string& key, const adapter& inner) {
      members.insert(fmt::format("{}:{}{}", key.size(), key, fingerprint(inner)));
      return true;
    });
    for (const auto& entry : members)
      text += entry;
  } else if (value.isDouble()) {
    // Whole numbers are spelt as integers are, and adding zero turns -0 into 0.
    const double number = value.getDouble() + 0.0;
    text += text == "integer" ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
  } else if (!value.isNull()) {
    text += value.asString();
  }
  spend_work(work_for_check + text.size());
  return fmt::format("{}:{}", text.size(), text);
}

keyword_check check_unique(const adapter& setting) {
  return [wanted = setting.getBool()](const adapter& value) -> std::string {
    std::set<std::string> seen;
    const auto is_new = [&seen](const adapter& item) {
      return seen.insert(fingerprint(item)).second;
    };
    const bool fits = !wanted || !value.isArray() || value.applyToArray(is_new);
    return fits ? "" : "The items must all differ.";
  };
}

keyword_check check_const(const adapter& setting) {
  return [wanted = fingerprint(setting)](const adapter& value) -> std::string {
    return fingerprint(value) == wanted ? "" : "The value must equal the schema's `const`.";
  };
}

keyword_check check_enum(const adapter& setting) {
  std::set<std::string> allowed;
  setting.applyToArray([&allowed](const adapter& choice) {
    allowed.insert(fingerprint(choice));
    return true;
  });
  return [allowed = std::move(allowed)](const adapter& value) -> std::string {
    return allowed.contains(fingerprint(value)) ? "" : "The value must be in the schema's `enum`.";
  };
}

/// In the order of `own_keywords`.
constexpr std::array own_checks{check_type,   check_pattern, check_multiple,
                                check_unique, check_const,   check_enum};
static_assert(own_checks.size() == reading::own_keywords.size());

class own_constraint final : public valijson::constraints::PolyConstraint {
public:
  explicit own_constraint(keyword_check check) : check_(std::move(check)) {}

  bool validate(const adapter& target, const std::vector<std::string>& context,
                valijson::ValidationResults* results) const override {
    spend_work(work_for_check);
    const auto message = check_(target);
    if (!message.empty() && results != nullptr)
      results->pushError(context, message);
    return message.empty();
  }

  // The base class's version returns a pointer that frees without destroying.
  OwningPointer clone(CustomAlloc allocate, CustomFree release) const override {
    return {cloneInto(allocate(sizeOf())), CustomDeleter<const Constraint>{release}};
  }

private:
  Constraint* cloneInto(void* place) const override { return new (place) own_constraint{check_}; }
  [[nodiscard]] std::size_t sizeOf() const override { return sizeof(own_constraint); }

  keyword_check check_;
};

class own_builder final : public valijson::ConstraintBuilder {
public:
  explicit own_builder(keyword_check (*make_check)(const adapter&)) : make_check_(make_check) {}

  [[nodiscard]] valijson::constraints::Constraint* make(const adapter& setting) const override {
    return new own_constraint{make_check_(setting)};
  }

private:
  keyword_check (*make_check_)(const adapter&);
};

std::string describe(const valijson::ValidationResults& results) {
  std::string report;
  std::size_t count = 0;
  for (const auto& error : results) {
    // Each level around a mismatch adds such a line, which says nothing new.
    if (error.description.starts_with("Failed to validate"))
      continue;
    std::string place;
    for (std::size_t level = 1; level < error.context.size(); ++level)
      place += error.context[level];
    report += fmt::format("{}At {}: {}", report.empty() ? "" : " ",
                          place.empty() ? "the top" : shorten(place, 200),
                          shorten(error.description, 300));
    if (++count == max_reported)
      break;
  }
  return report;
}

} // namespace

result<json_schema> json_schema::parse(const json::value& source) {
  const auto safe = reading::rewrite_schema(source);
  if (!safe)
    return safe.error();
  auto made = std::make_shared<compiled>();
  made->source = source;
  made->subschemas = safe->subschemas;
  try {
    valijson::SchemaParser parser;
    for (std::size_t at = 0; at < own_checks.size(); ++at)
      parser.addConstraintBuilder(
          fmt::format("{}{}", reading::own_prefix, reading::own_keywords.at(at)),
          new own_builder{own_checks.at(at)}); // The parser owns it.
    parser.populateSchema(valijson::adapters::BoostJsonAdapter{safe->schema}, made->schema);
  } catch (const resource_limit&) {
    throw;
  } catch (const std::exception& error) {
    return fault{fmt::format("this is no valid JSON Schema: {}", error.what())};
  }
  json_schema parsed;
  parsed.compiled_ = std::move(made);
  return parsed;
}

std::optional<std::string> json_schema::mismatch(const json::value& value) const {
  auto narrowed = copy_of(value);
  const auto values = reading::narrow_numbers(narrowed);
  // Few subschemas apply to any one value, so each pair counts for little.
  spend_work(values * (work_for_check + 2 * compiled_->subschemas));
  const valijson::adapters::BoostJsonAdapter target{narrowed};
  valijson::ValidationResults results;
  const bool explain = values * compiled_->subschemas <= max_possible_errors;
  if (valijson::Validator{}.validate(compiled_->schema, target, explain ? &results : nullptr))
    return std::nullopt;
  auto report = describe(results);
  return report.empty() ? "The value does not fit the schema." : std::move(report);
}

const json::value& json_schema::source() const {
  return compiled_->source;
}

} // namespace reeve
