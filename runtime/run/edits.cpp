#include "runtime/run/edits.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve {
namespace {

[[noreturn]] void refuse_edit(std::string_view place, std::string why) {
  constexpr std::size_t longest_place = 200;
  throw unfit_change{
      {fmt::format("edits{}{}", place.starts_with('[') ? "" : ".", shorten(place, longest_place)),
       std::move(why)}};
}

path read_edited_path(std::string_view text) {
  auto place = path::parse(text);
  if (!place)
    refuse_edit(text, place.error().message);
  for (const auto& segment : place->segments)
    if (const auto* index = std::get_if<std::int64_t>(&segment);
        std::holds_alternative<every_element>(segment) || (index != nullptr && *index < 0))
      refuse_edit(text, "name one value, counting a list's elements from 0");
  return *std::move(place);
}

/// Whether `place` is `outer`, or inside it.
bool leads_to(std::span<const path::segment> outer, std::span<const path::segment> place) {
  return outer.size() <= place.size() &&
         std::ranges::equal(outer, place.first(outer.size()),
                            [](const auto& rule, const auto& own) {
                              return rule == own || (std::holds_alternative<every_element>(rule) &&
                                                     std::holds_alternative<std::int64_t>(own));
                            });
}

void check_allowed(const approval_rule& rule, const path& place, bool is_list_of_items) {
  const std::span whole{place.segments};
  if (is_list_of_items && !std::holds_alternative<std::int64_t>(whole.front()))
    refuse_edit(place.to_string(), "an item's path begins with its index, as in `[3].cents`");
  std::vector<std::string> allowed;
  for (const auto& one : rule.edit) {
    if (leads_to(one.segments, whole.subspan(is_list_of_items ? 1 : 0)))
      return;
    allowed.push_back(one.to_string());
  }
  refuse_edit(place.to_string(), fmt::format("this may not be changed; the step's `edit` allows {}",
                                             fmt::join(allowed, ", ")));
}

bool holds_mask(const json::value& value) {
  return to_json(value).find(hidden_credential) != std::string::npos;
}

/// In what is shown of a request, a secret stands as its name.
bool names_secret(run_state& run, const json::value& value) {
  const auto text = to_json(value);
  return std::ranges::any_of(run.version().references, [&text](const reference& named) {
    return named.by_step && text.find("secrets." + named.name) != std::string::npos;
  });
}

/// A member's name may mark its value as a credential.
json::value show_as_member(run_state& run, const replacement& edit) {
  const auto name = edit.place.name_at(edit.place.segments.size() - 1);
  auto shown = run.secrets.shown(json::object{{name, copy_of(edit.value)}});
  return std::move(shown.as_object().begin()->value());
}

struct stored_edit {
  replacement change;
  std::string made_on; ///< See `digest_of_setting`.
};

/// Identifies what the approver corrected: the innermost list element on the way to the place, or
/// else the value there.
std::string digest_of_setting(const json::value& unedited, path place) {
  auto& segments = place.segments;
  const auto last_index =
      std::find_if(segments.rbegin(), segments.rend(), [](const path::segment& one) {
        return std::holds_alternative<std::int64_t>(one);
      });
  if (last_index != segments.rend())
    segments.erase(last_index.base(), segments.end());
  const auto* found = find_first(place, value_scope{unedited});
  return found != nullptr ? to_hex(sha256(to_json(*found))) : "";
}

std::vector<stored_edit> stored_edits(const active_step& step) {
  std::vector<stored_edit> edits;
  const auto& sealed = step.record().sealed_edits;
  if (sealed.empty())
    return edits;
  for (auto list = step.run.secrets.open(sealed); auto& edit : list.as_array()) {
    edits.push_back({{*path::parse(text_member(edit, "path")), std::move(edit.at("value"))},
                     std::string{text_member(edit, "made_on")}});
    if (const auto* masked = member(edit, "masked"))
      edits.back().change.masked = *masked;
  }
  return edits;
}

void add_edits(const active_step& step, const value_template& source,
               const std::vector<replacement>& more) {
  const auto unedited = source.render(step.data());
  auto edits = stored_edits(step);
  for (const auto& edit : more) {
    std::erase_if(edits, [&](const stored_edit& earlier) {
      return leads_to(edit.place.segments, earlier.change.place.segments);
    });
    edits.push_back({edit, unedited ? digest_of_setting(*unedited, edit.place) : ""});
  }
  json::array list;
  for (auto& [change, made_on] : edits) {
    json::object entry{{"path", change.place.to_string()},
                       {"value", std::move(change.value)},
                       {"made_on", made_on}};
    if (change.masked)
      entry["masked"] = *std::move(change.masked);
    list.emplace_back(std::move(entry));
  }
  step.record().sealed_edits = step.run.ctx.node.sealer().seal(to_json(list));
  // The earlier ones hid nothing, or the step would not have come to ask.
  step.record().is_withholding = false;
}

/// Throws if the edit cannot stand for the step as it is today.
void check_still_fits(const active_step& step, const stored_edit& edit,
                      const result<json::value>& unedited) {
  const auto& place = edit.change.place;
  const auto fail = [&](std::string_view why) {
    throw unusable_value{
        fmt::format("an approver changed `{}`, but {}; retry with `from_step` to begin the "
                    "step without that change",
                    place.to_string(), why)};
  };
  if (edit.change.masked && step.record().is_withholding)
    fail("the new value is hidden, so only a version that an admin saved may use it");
  if (unedited && digest_of_setting(*unedited, place) != edit.made_on)
    fail("what they corrected is no longer there");
}

} // namespace

wanted_changes read_changes(const approval_record& approval, const decide_approval& command) {
  const bool is_in_doubt = approval.kind == approval_kind::in_doubt;
  if (!command.edits.empty() && approval.terms.edit.empty())
    throw unfit_change{{"edits", is_in_doubt ? "a write in doubt can only be repeated as it was"
                                             : "this step's `approval` has no `edit`"}};
  if (!command.drop.empty() && !approval.terms.may_drop)
    throw unfit_change{{"drop", "this step's `approval` has no `drop: true`"}};
  wanted_changes wanted{.drop = command.drop};
  std::ranges::sort(wanted.drop);
  wanted.drop.erase(std::unique(wanted.drop.begin(), wanted.drop.end()), wanted.drop.end());
  for (const auto& edit : command.edits)
    wanted.edits.push_back({read_edited_path(edit.key()), copy_of(edit.value())});
  std::ranges::sort(wanted.edits, {},
                    [](const replacement& edit) { return edit.place.to_string(); });
  for (std::size_t index = 1; index < wanted.edits.size(); ++index)
    if (const auto& before = wanted.edits[index - 1].place;
        leads_to(before.segments, wanted.edits[index].place.segments))
      refuse_edit(wanted.edits[index].place.to_string(),
                  fmt::format("`{}` is changed too; give only one of the two", before.to_string()));
  return wanted;
}

json::array check_edits(const active_step& step, const guarded_value& current,
                        std::vector<replacement>& edits, bool is_list_of_items) {
  static const json::value mask(hidden_credential);
  json::array changes;
  std::vector<replacement> effective;
  for (auto& edit : edits) {
    const auto place = edit.place.to_string();
    check_allowed(step.spec.approval.value(), edit.place, is_list_of_items);
    const auto* before = find_first(edit.place, value_scope{current.value});
    if (before == nullptr)
      refuse_edit(place, "there is no such value in the action");
    const auto* shown = find_first(edit.place, value_scope{current.shown()});
    shown = shown != nullptr ? shown : &mask;
    if (same_json(*shown, edit.value))
      continue;
    if (describe_type(*before) != describe_type(edit.value))
      refuse_edit(place, fmt::format("this must stay {}, but the new value is {}",
                                     describe_type(*before), describe_type(edit.value)));
    if (*shown != *before && holds_mask(edit.value))
      refuse_edit(place, fmt::format("{} stands for a hidden value, and would be sent as it is; "
                                     "write the whole value out, or leave it unchanged",
                                     hidden_credential));
    if (names_secret(step.run, *before) && names_secret(step.run, edit.value))
      refuse_edit(place, "this names a secret, which an edit would send as those words; leave the "
                         "value unchanged, or write it out without the secret");
    auto to = *shown == mask ? mask : show_as_member(step.run, edit);
    if (to != edit.value)
      edit.masked = to;
    changes.emplace_back(
        json::object{{"path", place}, {"from", copy_of(*shown)}, {"to", std::move(to)}});
    effective.push_back(std::move(edit));
  }
  edits = std::move(effective);
  return changes;
}

revision edit_value(const active_step& step, wanted_changes wanted, const value_template& source,
                    const renderer& render, const std::function<std::string()>& describe) {
  const auto current = render_guarded(step.data(), render);
  if (!current)
    throw unfit_change{{"edits", current.error().message}};
  revision made{.edits = check_edits(step, *current, wanted.edits, false)};
  if (made.edits.empty())
    return made;
  add_edits(step, source, wanted.edits);
  made.action = describe();
  return made;
}

value_template with_edits(const active_step& step, const value_template& source) {
  // A retry keeps them even if today's version no longer asks.
  if ((!step.spec.approval && !step.run.record.retry_of) || step.record().sealed_edits.empty())
    return source;
  const auto unedited = source.render(step.data());
  std::vector<replacement> changes;
  for (auto& edit : stored_edits(step)) {
    check_still_fits(step, edit, unedited);
    changes.push_back(std::move(edit.change));
  }
  return source.with(std::move(changes));
}

} // namespace reeve
