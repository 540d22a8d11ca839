#include "runtime/workspace/settings.hpp"

#include "runtime/definition/resource.hpp"

namespace reeve {

result<checked<workspace_settings>, findings> read_settings(const document& source) {
  using namespace reading;
  constexpr std::uint32_t most_automations = 100'000'000;
  review found{source};
  object_reader top{found.root()};
  workspace_settings settings;
  settings.guardrails = read_guardrails(top.get_or_fill("guardrails", json::array{}));
  const auto judge = top.get_or_fill("judge_model", json::string_view{settings.judge_model});
  settings.judge_model = judge.text().value_or(settings.judge_model);
  check_name(judge, model_kind, settings.judge_model);
  settings.monthly = top.get("monthly_usd").dollars();
  settings.commit_credit = top.get_or_fill("commit_credit", true).flag().value_or(true);
  top.get("credits_usd").dollars();
  top.drop("credits_usd");
  settings.sandbox_per_hour = top.get_or_fill("sandbox_usd_per_hour", 0).dollars().value_or(0);
  settings.min_interval = top.get("min_interval").positive_span();
  settings.max_enabled_automations = top.get("max_enabled_automations").count(0, most_automations);
  top.finish();
  return std::move(found).conclude(std::move(settings));
}

} // namespace reeve
