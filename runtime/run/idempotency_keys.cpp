#include "runtime/run/idempotency_keys.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/key_templates.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Services take up to 255 visible ASCII characters, and a header loses the blanks at its ends.
std::string fit_for_header(const std::string& key) {
  constexpr std::size_t longest_key = 255;
  const bool is_plain = std::ranges::all_of(key, [](char one) { return one >= ' ' && one <= '~'; });
  return is_plain && key.size() <= longest_key && trim(key) == key ? key : to_hex(sha256(key));
}

bool still_has_key(const std::optional<step_record>& user) {
  return user && (user->may_have_written() || user->withheld ||
                  (!user->ended_at && user->status != step_status::carried_over));
}

/// A service would answer the second write with the first one's reply, and do nothing.
bool claim_own_key(const active_step& step, const http_request& request, const rendered_key& key) {
  auto& run = step.run;
  const auto target = std::string_view{request.url}.substr(0, request.url.find('?'));
  auto row =
      keys::part(run.record.id, keys::run_part::own_key,
                 keys::digest_of_key(fmt::format("{} {} {}", request.method, target, key.text)));
  const auto user = load<std::string>(run.ctx.rows, row);
  if (user == step.address())
    return true;
  if (user && still_has_key(run.find_step(*user))) {
    step_failed(
        step, error_cause::step_error,
        fmt::format("{} has already used the `idempotency_key` \"{}\" for this target, so the "
                    "service would ignore this write; give each write a key of its own",
                    *user, key.shown));
    return false;
  }
  run.ctx.rows.put(std::move(row), step.address());
  return true;
}

} // namespace

std::string idempotency_key(const active_step& step,
                            const std::function<std::string()>& digest_of_call) {
  const auto& record = step.record();
  const auto& run = step.run.record;
  // Each try that fails takes the steps of `on_failure` anew.
  auto source = record.key_run ? record.key_seed : run.failure ? "" : run.key_seed;
  if (source.empty())
    source = to_bytes(record.key_run.value_or(run.id));
  else if (step.at.tool) // Runs share a seed, and their models may pick other calls at one address.
    source += digest_of_call();
  source += step.address();
  if (const auto page = step.progress().pages; page > 0)
    source += fmt::format("#{}", page);
  return to_hex(sha256(source).substr(0, 16));
}

bool apply_own_key(const active_step& step, action& planned) {
  if (!step.spec.idempotency_key || planned.facts.classed_as == action_class::read)
    return true;
  if (std::holds_alternative<mcp_request>(planned.request)) {
    step_failed(step, error_cause::step_error,
                "an MCP server cannot be sent an `idempotency_key`; if its tool takes one, put it "
                "in `with`");
    return false;
  }
  const auto key = render_key(step.data(), *step.spec.idempotency_key);
  if (!key) {
    step_failed(step, error_cause::step_error, "idempotency_key: " + key.error().message);
    return false;
  }
  planned.shown["idempotency_key"] = key->shown;
  auto* request = std::get_if<http_request>(&planned.request);
  if (request == nullptr)
    return true;
  if (!step.progress().next && !claim_own_key(step, *request, *key))
    return false;
  std::erase_if(request->headers, [](const auto& header) {
    return equals_ignoring_case(header.first, "idempotency-key");
  });
  request->headers.emplace_back("Idempotency-Key", fit_for_header(key->text));
  return true;
}

} // namespace reeve
