#include "runtime/run/run_scope.hpp"

#include "runtime/access/needs.hpp"
#include "runtime/agent/output_format.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/withheld_values.hpp"

#include <algorithm>

namespace reeve {
namespace {

json::value step_to_json(const step_record& step) {
  json::object value;
  value.reserve(5);
  value["output"] = nullptr;
  value["status"] = name_of(step.status);
  value["error"] = step.error.empty() ? json::value{} : json::value(step.error);
  value["approval"] = step.approval ? stored_json(view_decision(*step.approval)) : json::value{};
  value["errors"] = step.item_errors.empty() ? json::array{} : stored_json(step.item_errors);
  return value;
}

step_values values_of(run_state& run, const step_record& step) {
  step_values values{
      .fields = {.value = step_to_json(step), .is_withheld = is_withheld(step.sealed_comment)},
      .is_withheld = is_withheld(step.sealed_output.head()),
      .is_agent = step.is_agent && step.status == step_status::succeeded,
      .is_large = step.output.size() + step.sealed_output.size() >= limits::least_blob_bytes};
  if (!step.sealed_comment.empty())
    values.fields.masked = values.fields.value;
  if (step.approval && is_sealed(step.sealed_comment))
    values.fields.value.at("approval").at("comment") = run.secrets.open(step.sealed_comment);

  values.output = parsed_value(run.ctx, step.output, "json", [&] {
    return step.output.empty() ? json::value{} : stored_json(run.ctx.rows, step.output);
  });
  if (!step.sealed_output.empty())
    values.masked_output = values.output;
  if (!step.sealed_output.empty() && !values.is_withheld)
    values.output = parsed_value(run.ctx, step.sealed_output, "sealed",
                                 [&] { return run.secrets.open_output(step.sealed_output); });
  return values;
}

class anchored_scope final : public scope {
public:
  explicit anchored_scope(anchor start) : start_(start) {}
  [[nodiscard]] anchor anchor_of(const path& /*wanted*/) const override { return start_; }

private:
  anchor start_;
};

/// The texts that the path runs into before its end.
std::vector<std::string_view> texts_on_the_way(const path& wanted, scope::anchor start) {
  std::vector<std::string_view> texts;
  for (auto way = wanted; way.segments.size() > start.consumed;) {
    way.segments.pop_back();
    for (const auto* value : find_all(way, anchored_scope{start}))
      if (is_text(*value))
        texts.emplace_back(value->get_string());
  }
  return texts;
}

/// Every path into something that is hidden whole leads to the mask.
scope::anchor through_masks(const path& wanted, scope::anchor start) {
  static const json::value mask(hidden_credential);
  if (std::ranges::count(texts_on_the_way(wanted, start), hidden_credential) > 0)
    return {&mask, wanted.segments.size()};
  return start;
}

/// Whether the step has a nested list that ends in a model's answer.
bool lists_answers(const std::vector<step>& steps, std::string_view id) {
  const auto* named = first_step_where(steps, [id](const step& one) { return one.id == id; });
  return named != nullptr && std::ranges::any_of(named->kind->lists(), [](const step_list& list) {
           return !list.steps.empty() && list.steps.back().kind->traits().is_agent;
         });
}

bool reaches_mask(const path& wanted, scope::anchor masked) {
  return std::ranges::any_of(find_all(wanted, anchored_scope{masked}), [](const auto* value) {
    return to_json(*value).find(hidden_credential) != std::string::npos;
  });
}

bool differ(const path& wanted, scope::anchor left, scope::anchor right) {
  return !std::ranges::equal(find_all(wanted, anchored_scope{left}),
                             find_all(wanted, anchored_scope{right}),
                             [](const auto* one, const auto* other) { return *one == *other; });
}

} // namespace

template <class Make>
const guarded_value& run_scope::kept(std::string_view name, Make make) const {
  auto found = values_.find(name);
  if (found == values_.end())
    found = values_.emplace(name, make()).first;
  return found->second;
}

scope::anchor run_scope::anchor_of(const path& wanted) const {
  const auto start = root_of(wanted);
  const anchor whole{start.value, start.consumed};
  refuse_path_into_words(wanted, whole);
  if (start.masked == nullptr)
    return whole;
  const auto masked = through_masks(wanted, {start.masked, start.consumed});
  if (start.is_withheld && view_ != view::masked && reaches_mask(wanted, masked))
    throw unusable_value{fmt::format(
        "`{}` holds a hidden value of an earlier version, which only a version that an admin saved "
        "may use; have an admin save this one, or {}",
        wanted.to_string(),
        wanted.name_at(0) == "steps" ? "retry with `from_step` to fetch the value again"
                                     : "send the payload again")};
  if (differ(wanted, whole, masked))
    hidden_reads_.push_back(wanted);
  return view_ == view::masked ? masked : whole;
}

std::unique_ptr<scope> run_scope::truth_behind(const path& wanted) const {
  if (view_ != view::masked)
    return nullptr;
  const auto start = root_of(wanted);
  if (start.masked == nullptr ||
      (!start.is_withheld && !differ(wanted, {start.value, start.consumed},
                                     through_masks(wanted, {start.masked, start.consumed}))))
    return nullptr;
  return std::make_unique<run_scope>(as(view::true_values));
}

/// A model's answer may be passed on as text, through a `set` or an `each`. A path into that text
/// is refused, since treating it as missing could skip a step, or leave an item out of a total.
void run_scope::refuse_path_into_words(const path& wanted, anchor start) const {
  const bool is_of_step = wanted.name_at(0) == "steps";
  const bool reaches_many = std::ranges::any_of(wanted.segments, [](const auto& segment) {
    return std::holds_alternative<every_element>(segment);
  });
  if ((!is_of_step && wanted.name_at(0) != "item") ||
      (!reaches_many && find_first(wanted, anchored_scope{start}) != nullptr))
    return;
  for (const auto text : texts_on_the_way(wanted, start))
    if (text != hidden_credential &&
        ((text.find("```") != std::string_view::npos && json_in_answer(text)) ||
         (is_of_step && lists_answers(run_->version().definition.steps, wanted.name_at(1)))))
      throw unusable_value{
          fmt::format("`{}` reads into a model's words, and not into JSON; give the "
                      "agent that wrote them an `output_schema`",
                      wanted.to_string())};
}

run_scope::root run_scope::root_at(const guarded_value& data, std::size_t consumed) {
  return {&data.value, consumed, data.masked ? &*data.masked : nullptr, data.is_withheld};
}

run_scope::root run_scope::root_of(const path& wanted) const {
  const auto name = wanted.name_at(0);
  const auto& memo = run_->memo;
  if (name == "stimulus")
    return {&run_->stimulus(), 1, memo.masked_stimulus.get(), memo.payload_is_withheld};
  if (name == "steps")
    return step_root(wanted);
  if (name == "trigger")
    return {&run_->trigger(), 1, memo.masked_trigger.get(), memo.payload_is_withheld};
  if (name == "secrets")
    return {secret_named(wanted.name_at(1)), 2};
  if (name == "item" && !nest_.empty())
    return root_at(current_item(), 1);
  if (name == "index" && !nest_.empty())
    return root_at(
        kept(name, [this] { return guarded_value{json::value(std::int64_t{nest_.back().index})}; }),
        1);
  if (name != "run")
    return {};
  const auto describe_run = [this] {
    const auto id = to_string(run_->record.id);
    return guarded_value{
        json::object{{"id", id}, {"url", run_->ctx.node.public_url() + "/v1/runs/" + id}}};
  };
  return root_at(kept(name, describe_run), 1);
}

/// A path into a model's answer reads the JSON in that text. Treating the path as missing could
/// silently skip a step.
run_scope::root run_scope::step_root(const path& wanted) const {
  constexpr std::size_t to_output = 3;
  const auto id = wanted.name_at(1);
  const auto& step = step_named(id);
  if (wanted.name_at(2).empty())
    return whole_step(id, step);
  if (wanted.name_at(2) != "output")
    return root_at(step.fields, 2);
  const auto& output = *step.output;
  if (!step.is_agent || wanted.segments.size() == to_output || output.is_structured() ||
      output == json::value(hidden_credential))
    return {&output, to_output, step.masked_output.get(), step.is_withheld};

  const auto read_answer = [&] {
    auto value = json_in_answer(to_display(output));
    if (!value)
      throw unusable_value{fmt::format(
          "`{}` reads into the answer of step {}, which is not one JSON object or list; give that "
          "step an `output_schema`",
          wanted.to_string(), id)};
    guarded_value answer{.value = *std::move(value), .is_withheld = step.is_withheld};
    if (step.masked_output)
      answer.masked =
          json_in_answer(to_display(*step.masked_output)).value_or(json::value(hidden_credential));
    return answer;
  };
  return root_at(kept(fmt::format("steps.{}", id), read_answer), to_output);
}

run_scope::root run_scope::whole_step(std::string_view id, const step_values& step) const {
  const auto with_output = [&step] {
    auto whole = step.fields;
    whole.is_withheld |= step.is_withheld;
    if (step.masked_output && !whole.masked)
      whole.masked = whole.value;
    if (whole.masked)
      whole.masked->at("output") = copy_of(step.masked_output ? *step.masked_output : *step.output);
    whole.value.at("output") = copy_of(*step.output);
    return whole;
  };
  return root_at(kept(fmt::format("all of steps.{}", id), with_output), 2);
}

std::optional<stored_value> run_scope::output_in_blobs(const path& wanted) const {
  if (wanted.segments.size() != 3 || wanted.name_at(0) != "steps" || wanted.name_at(2) != "output")
    return std::nullopt;
  const auto id = wanted.name_at(1);
  auto step = run_->find_step(run_->address_within(nest_, depth_of(id), id));
  if (!step || step->withheld || is_withheld(step->sealed_output.head()) ||
      (!step->output.has_blobs() && !step->sealed_output.has_blobs()))
    return std::nullopt;
  // The run may have learnt of a secret in it since it was stored.
  const auto& secrets = run_->secrets.all();
  const auto has_secret = [&](std::string_view text) {
    const auto parse = [text] { return stored_json(text); };
    return secrets.may_find_in_json(text) &&
           secrets.finds_in(*parsed_value(run_->ctx, step->output, "json", parse));
  };
  if (!secrets.empty() && step->output.with_text(run_->ctx.rows, has_secret))
    return std::nullopt;
  return stored_value{std::move(step->output), std::move(step->sealed_output)};
}

std::size_t run_scope::depth_of(std::string_view id) const {
  auto depth = nest_.size();
  const auto lists_it = [&](const std::vector<step>& steps) {
    return std::any_of(steps.begin(), steps.end(), [&](const step& one) { return one.id == id; });
  };
  while (depth > 0 && !lists_it(run_->steps_within(nest_, depth)))
    --depth;
  return depth;
}

const step_values& run_scope::step_named(std::string_view id) const {
  const auto depth = depth_of(id);
  const auto address = run_->address_within(nest_, depth, id);
  if (run_->record.dry_run && run_->find_step(address).value_or(step_record{}).withheld)
    throw withheld_output{std::string{id}};

  // Every item of an `each` may refer to the same large output, so that is parsed only once.
  const auto* changed = run_->changed_step(address);
  auto& memo = run_->memo;
  const bool goes_in_memo = changed == nullptr && depth == 0;
  auto& known = goes_in_memo ? memo.finished_steps : steps_;
  if (const auto found = known.find(address); found != known.end())
    return found->second;
  const auto stored =
      changed != nullptr ? step_record{} : run_->find_step(address).value_or(step_record{});
  const auto& values =
      known.emplace(address, values_of(*run_, changed != nullptr ? *changed : stored))
          .first->second;
  if (goes_in_memo && values.is_large)
    memo.has_large_outputs = true;
  else if (goes_in_memo)
    memo.bytes += parsed_bytes_for_byte * (stored.output.size() + stored.sealed_output.size());
  return values;
}

const json::value* run_scope::secret_named(std::string_view name) const {
  const std::array wanted{
      reference{.what = reference::kind::secret, .name = std::string{name}, .by_step = true}};
  if (const auto lacks = unmet(run_->workspace, wanted, run_->version().by_admin); !lacks.empty())
    throw missing_secret{lacks.front().message};
  const auto& secret = run_->workspace.find(resource_kind::secret, name)->secret;
  const auto label = "secrets." + std::string{name};
  const auto& text = view_ == view::with_secrets ? secret : label;
  return &kept(label, [&] { return guarded_value{json::value(text)}; }).value;
}

const guarded_value& run_scope::current_item() const {
  return kept("item", [this] {
    const auto depth = nest_.size() - 1;
    return runnable(run_->outer_step(nest_, depth))
        .load_item(*run_, run_->outer_address(nest_, depth), nest_.back().index);
  });
}

} // namespace reeve
