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
  value["status"] =
      name_of(step.status == step_status::carried_over ? step_status::skipped : step.status);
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
  values.fields.is_withheld |= is_withheld(step.sealed_inputs);
  if (!step.sealed_comment.empty() || !step.sealed_inputs.empty())
    values.fields.masked = values.fields.value;
  if (step.approval && !step.approval->inputs.empty() && is_sealed(step.sealed_inputs))
    values.fields.value.at("approval").at("inputs") = run.secrets.open(step.sealed_inputs);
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

/// Whether the step of that id is inside the one whose approval is being decided, and which `nest`
/// has entered only to try its steps.
bool has_step_within(const std::vector<item_place>& nest, run_state& run, std::string_view id) {
  for (std::size_t depth = 0; depth < nest.size(); ++depth) {
    const auto inside = std::span{nest}.first(depth + 1);
    if (run.find_cursor(
            [inside](const cursor& at) { return std::ranges::equal(at.nest, inside); }) == nullptr)
      return first_step_where({&run.outer_step(nest, depth), 1},
                              [id](const step& one) { return one.id == id; }) != nullptr;
  }
  return false;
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
    throw unusable_value{fmt::format("`{}` holds a hidden value of an earlier version or of "
                                     "another automation, which only a version that an admin saved "
                                     "may use; have an admin save this one, or {}",
                                     wanted.to_string(),
                                     wanted.name_at(0) == "steps"
                                         ? "retry with `from_step` to fetch the value again"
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
  if (name == "item" || name == "index")
    return item_root(name);
  if (name == script_root)
    return script_root_of(wanted);
  if (name == "vars")
    return variables_root();
  if (name == "poll" && run_->record.id.role() == run_role::poll)
    return {&run_->stimulus().at(name), 1};
  if (name != "run")
    return {};
  const auto describe_run = [this] {
    const auto id = to_string(run_->record.id);
    json::object facts{{"id", id}, {"url", run_->ctx.node.public_url() + "/v1/runs/" + id}};
    if (run_->record.failure)
      facts["error"] = stored_json(view_error(run_->record.failure));
    return guarded_value{std::move(facts)};
  };
  return root_at(kept(name, describe_run), 1);
}

/// A path into a model's answer reads the JSON in that text. Treating the path as missing could
/// silently skip a step.
run_scope::root run_scope::step_root(const path& wanted) const {
  constexpr std::size_t to_output = 3;
  const auto id = wanted.name_at(1);
  if (const auto field = wanted.name_at(2); field == "items" || field == "left_out")
    return list_root(id, field);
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
  auto step = run_->find_step(locate_step(*run_, nest_, wanted.name_at(1)).address);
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

const step_values& run_scope::step_named(std::string_view id) const {
  const auto place = locate_step(*run_, nest_, id);
  const auto& address = place.address;
  if (place.is_withheld || (run_->is_revising && has_step_within(nest_, *run_, id)) ||
      (run_->record.dry_run && run_->find_step(address).value_or(step_record{}).withheld))
    throw withheld_output{std::string{id}};

  // Every item of an `each` may refer to the same large output, so that is parsed only once.
  const auto* changed = run_->changed_step(address);
  auto& memo = run_->memo;
  const bool may_be_in_memo = changed == nullptr && address.find('[') == std::string::npos;
  if (const auto found = memo.finished_steps.find(address);
      may_be_in_memo && found != memo.finished_steps.end())
    return found->second;
  if (const auto found = steps_.find(address); found != steps_.end())
    return found->second;
  const auto row = changed != nullptr || address.empty() ? std::nullopt : run_->find_step(address);
  static const step_record not_taken{.status = step_status::skipped};
  const auto& stored = changed != nullptr ? *changed : row ? *row : not_taken;
  const bool goes_in_memo = may_be_in_memo && stored.ended_at;
  const auto& values = (goes_in_memo ? memo.finished_steps : steps_)
                           .emplace(address, values_of(*run_, stored))
                           .first->second;
  if (goes_in_memo && values.is_large)
    memo.has_large_outputs = true;
  else if (goes_in_memo)
    memo.bytes += parsed_bytes_for_byte * (stored.output.size() + stored.sealed_output.size());
  return values;
}

run_scope::root run_scope::list_root(std::string_view id, std::string_view field) const {
  const auto place = locate_step(*run_, nest_, id);
  const auto row = run_->find_step(place.address).value_or(step_record{});
  if (place.is_withheld || (row.withheld && row.status == step_status::skipped))
    throw withheld_output{std::string{id}};
  if (place.spec == nullptr || place.spec->kind->traits().nests != nesting::items)
    return {};
  // The items of a loop may all read it, and it no longer changes once they have begun.
  const bool goes_in_memo = !row.items_digest.empty() && !run_->is_revising &&
                            (row.ended_at || row.status == step_status::running) &&
                            !nest_.empty() && place.address.find('[') == std::string::npos;
  auto& known = goes_in_memo ? run_->memo.finished_steps : steps_;
  const auto name = fmt::format("{} {}", place.address, field);
  auto found = known.find(name);
  if (found == known.end()) {
    auto list = runnable(*place.spec).load_list(*run_, place.address, field);
    step_values values{.output = std::make_shared<json::value>(std::move(list.value)),
                       .is_withheld = list.is_withheld,
                       .is_large = true};
    if (list.masked)
      values.masked_output = std::make_shared<json::value>(*std::move(list.masked));
    run_->memo.has_large_outputs |= goes_in_memo;
    found = known.emplace(name, std::move(values)).first;
  }
  const auto& list = found->second;
  return {list.output.get(), 3, list.masked_output.get(), list.is_withheld};
}

/// The items of an approved `each` send what the approver was shown, whatever an admin changes.
run_scope::root run_scope::variables_root() const {
  for (std::size_t depth = 0; depth < nest_.size(); ++depth) {
    const auto& outer = run_->outer_step(nest_, depth);
    if (!outer.approval || outer.kind->traits().nests != nesting::items)
      continue;
    const auto key = keys::part(run_->record.id, keys::run_part::variables,
                                run_->outer_address(nest_, depth), 0);
    auto& known = run_->memo.finished_steps;
    if (const auto stored =
            known.contains(key) ? std::nullopt : load<large_text>(run_->ctx.rows, key)) {
      run_->memo.bytes += parsed_bytes_for_byte * stored->size();
      known[key].output = std::make_shared<json::value>(stored_json(run_->ctx.rows, *stored));
    }
    if (const auto found = known.find(key); found != known.end())
      return {found->second.output.get(), 1};
  }
  return {&run_->workspace.variables, 1};
}

run_scope::root run_scope::item_root(std::string_view name) const {
  const auto depth = depth_of_item(*run_, nest_);
  if (!depth)
    return {};
  if (name == "item" && item_ != nullptr)
    return root_at(*item_, 1);
  const auto index = nest_[*depth].index;
  const auto load = [&] {
    if (name == "index")
      return guarded_value{json::value(std::int64_t{index})};
    return runnable(run_->outer_step(nest_, *depth))
        .load_item(*run_, run_->outer_address(nest_, *depth), index);
  };
  return root_at(kept(name, load), 1);
}

std::string run_scope::key_of(std::string_view group) const {
  std::string key{group};
  for (const auto& place : nest_)
    key.append("/").append(std::to_string(place.index));
  return key;
}

run_scope::root run_scope::script_root_of(const path& wanted) const {
  auto key = key_of(wanted.name_at(1));
  auto found = run_->script_results.find(key);
  if (found == run_->script_results.end()) {
    const auto sealed = load<large_text>(
        run_->ctx.rows, keys::part(run_->record.id, keys::run_part::script_results, key));
    // Its step has not begun, or is the `output` of a dry run that lacks what the script reads.
    if (!sealed)
      throw withheld_output{std::string{wanted.name_at(1)}};
    auto values =
        parsed_value(run_->ctx, *sealed, "sealed", [&] { return run_->secrets.open(*sealed); });
    found = run_->script_results.emplace(std::move(key), std::move(values)).first;
  }
  const auto& entry = found->second->at(wanted.name_at(2)).as_array();
  return {&entry.front(), 3, entry.if_contains(1)};
}

run_scope::script_read run_scope::read_for_script(path wanted) const {
  constexpr std::size_t to_output = 3;
  static const json::value mask(hidden_credential);
  const bool is_of_output = wanted.name_at(0) == "steps" && wanted.name_at(2) == "output";
  // Text and lists have a `length` of their own.
  const bool is_data =
      is_read_as_data(wanted) ||
      (wanted.segments.size() > (is_of_output ? to_output : 1) &&
       wanted.name_at(wanted.segments.size() - 1) == "length" && wanted.name_at(0) != "vars");
  if (is_data)
    wanted.segments.pop_back();
  const auto start = root_of(wanted);
  // A template would read the JSON in it, and JavaScript its letters.
  if (is_data && is_of_output && wanted.segments.size() == to_output && is_text(*start.value) &&
      step_named(wanted.name_at(1)).is_agent && json_in_answer(start.value->get_string()))
    throw unusable_value{
        fmt::format("`{0}` is a model's words with JSON in them; give that step an "
                    "`output_schema`, or for the words write `String({0})`",
                    wanted.to_string())};
  if (start.value == nullptr)
    return {};
  refuse_path_into_words(wanted, {start.value, start.consumed});
  script_read found{.value = start.value,
                    .masked = start.masked,
                    .is_in_answer = is_of_output && wanted.segments.size() > to_output &&
                                    start.value != step_named(wanted.name_at(1)).output.get()};
  auto depth = start.consumed;
  for (; depth < wanted.segments.size() && found.value->is_object(); ++depth) {
    found.value = member(*found.value, wanted.name_at(depth));
    if (found.value == nullptr)
      break;
    if (found.masked != nullptr) {
      const auto* inner = member(*found.masked, wanted.name_at(depth));
      found.masked = inner != nullptr ? inner : &mask;
    }
  }
  for (std::size_t index = 0; index < depth; ++index)
    found.place.emplace_back(wanted.name_at(index));
  if (start.is_withheld)
    std::ignore = anchor_of(wanted);
  if (found.value == nullptr || (found.masked != nullptr && *found.masked == *found.value))
    found.masked = nullptr;
  return found;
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

} // namespace reeve
