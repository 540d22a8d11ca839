#include "runtime/definition/model.hpp"

#include "runtime/definition/resource.hpp"
#include "runtime/definition/variable.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve {
namespace {

using namespace reading;

constexpr std::uint32_t max_tokens = 100'000'000;
constexpr std::array<std::string_view, 3> api_names{"openai_chat", "openai_responses", "anthropic"};
constexpr std::array<std::string_view, 3> api_paths{"/chat/completions", "/responses", "/messages"};

std::string read_base_url(const field& source, model_api api) {
  auto url = without_trailing_slashes(read_url_with_variables(source));
  if (const auto own = api_paths.at(static_cast<std::size_t>(api)); url.ends_with(own))
    source.warn(fmt::format("Reeve adds {} itself; leave it out of `base_url`", own));
  return url;
}

token_prices read_rates(object_reader& keys, model_api api) {
  token_prices price;
  price.input = keys.require("input").dollars().value_or(0);
  price.output = keys.require("output").dollars().value_or(0);
  // Reeve turns on Anthropic's prompt cache, and writing to it costs 25% more than plain input.
  const auto surcharge = api == model_api::anthropic ? price.input / 4 : 0;
  // Not filled in, or they would go stale when `input` is edited.
  price.cached_input = keys.get("cached_input").dollars().value_or(price.input);
  price.cache_write = keys.get("cache_write").dollars().value_or(price.input + surcharge);
  return price;
}

long_prompt_prices read_long_prompt_prices(const field& source, model_api api) {
  object_reader keys{source};
  const long_prompt_prices above{keys.require("tokens").count(1, max_tokens).value_or(0),
                                 read_rates(keys, api)};
  keys.finish();
  return above;
}

void read_prices(object_reader& top, model_definition& model) {
  const auto source = top.get("price");
  if (!source && top.is_object())
    source.refuse("`price` is required, in dollars for a million tokens; for a free model write "
                  "`price: {input: 0, output: 0}`");
  object_reader keys{source};
  model.price = read_rates(keys, model.api);
  if (const auto above = keys.get("above"))
    model.long_prompt = read_long_prompt_prices(above, model.api);
  keys.finish();
}

/// Ollama's context window is far below the default, and it silently drops what does not fit.
void require_window_of_ollama(const field& window, std::string_view base_url) {
  if (!window && !window.is_stored() && url_authority(base_url).value_or("").ends_with(":11434"))
    window.refuse("Ollama silently drops the part of a prompt that is past its window, so give "
                  "`context_tokens`; `ollama ps` shows it as CONTEXT");
}

void read_tokens(object_reader& top, std::string_view key, std::uint32_t& tokens) {
  tokens = top.get_or_fill(key, std::int64_t{tokens}).count(1, max_tokens).value_or(tokens);
}

} // namespace

result<checked_model, diagnostics> read_model(const document& source, std::string_view name) {
  review found{source};
  object_reader top{found.root()};
  model_definition model;
  model.name = read_identity(top, model_kind, name);
  model.api = top.get_or_fill("api", json::value(api_names[0])).choice_or(api_names, model.api);
  model.base_url = read_base_url(top.require("base_url"), model.api);
  model.model = top.require("model").filled_text().value_or("");
  model.api_key =
      read_credential(top.get("api_key"), "api_key for " + destination_of(model.base_url));
  read_prices(top, model);
  read_tokens(top, "max_output_tokens", model.max_output_tokens);
  require_window_of_ollama(top.get("context_tokens"), model.base_url);
  read_tokens(top, "context_tokens", model.context_tokens);
  if (model.max_output_tokens >= model.context_tokens)
    found.add_warning("max_output_tokens",
                      "`max_output_tokens` leaves no room for a prompt in `context_tokens`");
  top.finish();
  return std::move(found).conclude(std::move(model));
}

} // namespace reeve
