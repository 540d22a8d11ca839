#include "runtime/run/run_scope.hpp"

#include "runtime/records/stored_text.hpp"
#include "runtime/run/loops.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/needs.hpp"

#include <algorithm>

namespace reeve {
namespace {

json::value step_to_json(const step_record& step) {
  json::object value;
  value.reserve(5);
  value["output"] = step.output.empty() ? json::value{} : stored_json(step.output);
  value["status"] = name_of(step.status);
  value["error"] = step.error.empty() ? json::value{} : json::value(step.error);
  value["approval"] = step.approval ? stored_json(view_decision(*step.approval)) : json::value{};
  value["errors"] = step.item_errors.empty() ? json::array{} : stored_json(step.item_errors);
  return value;
}

} // namespace

template <class Make>
const json::value* run_scope::kept(std::string_view name, Make make) const {
  auto found = values_.find(name);
  if (found == values_.end())
    found = values_.emplace(name, make()).first;
  return &found->second;
}

scope::anchor run_scope::anchor_of(const path& wanted) const {
  const auto root = wanted.name_at(0);
  if (root == "stimulus")
    return {&run_->stimulus(), 1};
  if (root == "steps")
    return {step_named(wanted.name_at(1)), 2};
  if (root == "trigger")
    return {&run_->trigger(), 1};
  if (root == "secrets")
    return {secret_named(wanted.name_at(1)), 2};
  if (root == "item" && !nest_.empty())
    return {current_item(), 1};
  if (root == "index" && !nest_.empty())
    return {kept(root, [this] { return json::value(std::int64_t{nest_.back().index}); }), 1};
  if (root != "run")
    return {};
  const auto describe_run = [this] {
    const auto id = to_string(run_->record.id);
    return json::object{{"id", id}, {"url", run_->now.node.public_url() + "/v1/runs/" + id}};
  };
  return {kept(root, describe_run), 1};
}

const json::value* run_scope::step_named(std::string_view id) const {
  auto depth = nest_.size();
  const auto lists_it = [&](const std::vector<step>& steps) {
    return std::any_of(steps.begin(), steps.end(), [&](const step& one) { return one.id == id; });
  };
  while (depth > 0 && !lists_it(run_->steps_within(nest_, depth)))
    --depth;
  const auto address = run_->address_within(nest_, depth, id);
  if (run_->record.rehearsal && run_->find_step(address).value_or(step_record{}).withheld)
    throw withheld_output{std::string{id}};
  const auto name = "steps." + address;
  if (const auto* changed = run_->changed_step(address))
    return kept(name, [&] { return step_to_json(*changed); });
  const auto read = [&] { return step_to_json(run_->find_step(address).value_or(step_record{})); };
  if (depth > 0)
    return kept(name, read);
  // Every item of an `each` may refer to the same large output, so that is parsed only once.
  auto& finished = run_->memo.finished_steps;
  auto found = finished.find(address);
  if (found == finished.end())
    found = finished.emplace(address, read()).first;
  return &found->second;
}

const json::value* run_scope::secret_named(std::string_view name) const {
  const std::array wanted{
      reference{.what = reference::kind::secret, .name = std::string{name}, .by_step = true}};
  if (const auto lacks = unmet(run_->workspace, wanted, run_->version().by_admin); !lacks.empty())
    throw missing_secret{lacks.front().message};
  const auto& secret = run_->workspace.find(resource_kind::secret, name)->secret;
  const auto label = "secrets." + std::string{name};
  return kept(label, [&] { return json::value(secrets_ == secrets::real ? secret : label); });
}

const json::value* run_scope::current_item() const {
  return kept("item", [this] {
    const auto index = nest_.back().index;
    const auto loop = loop_address(*run_, nest_, nest_.size() - 1);
    const auto items = load_existing<std::vector<std::string>>(
        run_->now.rows,
        keys::part(run_->record.id, keys::run_part::piece, loop, index / items_per_row));
    return stored_json(items.at(index % items_per_row));
  });
}

} // namespace reeve
