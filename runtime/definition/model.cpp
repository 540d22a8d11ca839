#include "runtime/definition/model.hpp"

#include "runtime/definition/resource.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve {
namespace {

using namespace reading;

constexpr std::uint32_t max_tokens = 100'000'000;
constexpr std::array<std::string_view, 3> api_names{"openai_chat", "openai_responses", "anthropic"};
constexpr std::array<std::string_view, 3> api_paths{"/chat/completions", "/responses", "/messages"};

std::string read_base_url(const field& source, model_api api) {
  auto url = without_trailing_slashes(read_fixed_url(source));
  if (const auto own = api_paths.at(static_cast<std::size_t>(api)); url.ends_with(own))
    source.warn(fmt::format("Reeve adds {} itself; leave it out of `base_url`", own));
  return url;
}

token_prices read_prices(object_reader& model) {
  const auto source = model.get("price");
  if (!source && model.is_object())
    source.refuse("`price` is required, in dollars for a million tokens; for a free model write "
                  "`price: {input: 0, output: 0}`");
  object_reader keys{source};
  token_prices price;
  price.input = keys.require("input").dollars().value_or(0);
  price.output = keys.require("output").dollars().value_or(0);
  // Not filled in, or they would go stale when `input` is edited.
  price.cached_input = keys.get("cached_input").dollars().value_or(price.input);
  price.cache_write = keys.get("cache_write").dollars().value_or(price.input);
  keys.finish();
  return price;
}

void read_tokens(object_reader& top, std::string_view key, std::uint32_t& tokens) {
  tokens = top.get_or_fill(key, std::int64_t{tokens}).count(1, max_tokens).value_or(tokens);
}

} // namespace

result<checked_model, findings> read_model(const document& source, std::string_view name) {
  review found{source};
  object_reader top{found.root()};
  model_definition model;
  model.name = read_identity(top, model_kind, name);
  model.api = top.get_or_fill("api", json::value(api_names[0])).choice_or(api_names, model.api);
  model.base_url = read_base_url(top.require("base_url"), model.api);
  model.model = top.require("model").filled_text().value_or("");
  model.api_key =
      read_credential(top.get("api_key"), "api_key for " + destination_of(model.base_url));
  model.price = read_prices(top);
  read_tokens(top, "max_output_tokens", model.max_output_tokens);
  read_tokens(top, "context_tokens", model.context_tokens);
  if (model.max_output_tokens >= model.context_tokens)
    found.add_warning("max_output_tokens",
                      "`max_output_tokens` leaves no room for a prompt in `context_tokens`");
  top.finish();
  return std::move(found).conclude(std::move(model));
}

} // namespace reeve
