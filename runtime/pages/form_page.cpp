#include "runtime/pages/form_page.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::pages {
namespace {

/// One input, as it stands on the page.
struct form_field {
  const input_rule* rule = nullptr;
  std::string id;
  std::vector<const json::value*> sent;
  std::string fault;

  [[nodiscard]] std::string typed() const {
    return !sent.empty() && is_text(*sent.front()) ? to_display(*sent.front()) : "";
  }
  [[nodiscard]] bool has_sent(std::string_view text) const {
    return std::ranges::any_of(sent, [text](const auto* one) { return to_display(*one) == text; });
  }
};

std::string label_of(const input_rule& rule) {
  if (!rule.label.empty())
    return rule.label;
  auto words = rule.name;
  std::ranges::replace(words, '_', ' ');
  return to_upper(words.substr(0, 1)) + words.substr(1);
}

std::string caption_of(const input_rule& rule) {
  const bool is_optional = !needs_answer(rule) && control_for(rule) != control::checkbox;
  return escape(label_of(rule)) + (is_optional ? R"( <span class="muted">(optional)</span>)" : "");
}

std::string notes_of(const form_field& field) {
  std::string notes;
  if (const auto& description = field.rule->description; !description.empty())
    notes += fmt::format(R"(<p class="muted prose">{}</p>)", escape(description));
  if (control_for(*field.rule) == control::json)
    notes += R"(<p class="muted">As JSON.</p>)";
  if (!field.fault.empty())
    notes += fmt::format(R"(<p class="fault">{}</p>)", escape(field.fault));
  return fmt::format(R"(<div id="{}-notes">{}</div>)", field.id, notes);
}

std::string attributes_of(const form_field& field) {
  return fmt::format(R"(id="{0}" name="{1}" aria-describedby="{0}-notes"{2}{3})", field.id,
                     escape(field.rule->name), needs_answer(*field.rule) ? " required" : "",
                     field.fault.empty() ? "" : R"( aria-invalid="true")");
}

std::string render_line(const form_field& field) {
  const auto& type = field.rule->type;
  const auto typed = field.typed();
  std::string_view kind = R"(type="text" dir="auto")";
  // A browser's own number field drops the comma from `1,5`, and an iPhone's keypad has no minus.
  if (type == "number")
    kind = R"(type="text" pattern="\s*[+\-]?\d*[.,]?\d*([eE][+\-]?\d+)?\s*" )"
           R"(title="A number, such as 1500 or 19.90")";
  else if (type == "integer")
    kind = R"(type="text" pattern="\s*[+\-]?\d+\s*" title="A whole number, such as 12")";
  else if (type == "email")
    kind = R"(type="email" autocomplete="email")";
  else if (type == "date")
    kind = R"(type="date" max="9999-12-31")";
  return fmt::format(R"(<input {} {} value="{}">)", kind, attributes_of(field), escape(typed));
}

std::string render_select(const form_field& field) {
  std::string options = R"(<option value="">Choose…</option>)";
  const auto add = [&](std::string_view value, std::string_view text) {
    options += fmt::format(R"(<option value="{}"{}>{}</option>)", escape(value),
                           field.has_sent(value) ? " selected" : "", escape(text));
  };
  for (const auto& choice : field.rule->choices)
    add(to_display(choice), to_display(choice));
  if (field.rule->type == "boolean") {
    add("true", "Yes");
    add("false", "No");
  }
  return fmt::format("<select {}>{}</select>", attributes_of(field), options);
}

std::string render_boxes(const form_field& field) {
  std::string boxes;
  for (const auto& choice : field.rule->choices) {
    const auto text = to_display(choice);
    boxes += fmt::format(
        R"(<label class="tick"><input type="checkbox" name="{0}" value="{1}"{2}>{1}</label>)",
        escape(field.rule->name), escape(text), field.has_sent(text) ? " checked" : "");
  }
  return fmt::format(R"(<fieldset class="field" id="{0}" aria-describedby="{0}-notes">)"
                     "<legend>{1}</legend>{2}{3}</fieldset>",
                     field.id, caption_of(*field.rule), notes_of(field), boxes);
}

std::string render_field(const form_field& field) {
  const auto labelled = [&field](std::string_view element) {
    return fmt::format(R"(<div class="field"><label for="{}">{}</label>{}{}</div>)", field.id,
                       caption_of(*field.rule), notes_of(field), element);
  };
  switch (control_for(*field.rule)) {
  case control::line:
    return labelled(render_line(field));
  case control::lines:
  case control::json:
    return labelled(text_area(attributes_of(field) + R"( rows="5")", field.typed()));
  case control::one_choice:
    return labelled(render_select(field));
  case control::file:
    return labelled(fmt::format(R"(<input type="file" {}>)", attributes_of(field)));
  case control::many_choices:
    return render_boxes(field);
  case control::checkbox:
    break;
  }
  return fmt::format(R"(<div class="field"><label class="tick">)"
                     R"(<input type="checkbox" value="true" {}{}>{}</label>{}</div>)",
                     attributes_of(field), field.has_sent("true") ? " checked" : "",
                     caption_of(*field.rule), notes_of(field));
}

std::string fault_of(const input_rule& rule, const draft& shown) {
  if (const auto found = std::ranges::find(shown.faults, rule.name, &field_fault::name);
      found != shown.faults.end())
    return found->message;
  // No page can fill in a file field, and an optional file would be left out unnoticed.
  for (const auto* sent : sent_as(shown.fields, rule.name))
    if (is_file(*sent))
      return fmt::format("Choose {} again.", text_member(*sent, "filename"));
  return {};
}

} // namespace

std::string render_form(const assets& used, const automation_definition& automation,
                        const draft& shown) {
  std::string fields;
  std::string faults;
  std::size_t number = 0;
  for (const auto& rule : automation.inputs) {
    const form_field field{&rule, fmt::format("field-{}", ++number),
                           sent_as(shown.fields, rule.name), fault_of(rule, shown)};
    fields += render_field(field) + "\n";
    if (!field.fault.empty())
      faults += fmt::format(R"(<li><a href="#{}">{}: {}</a></li>)", field.id,
                            escape(label_of(rule)), escape(field.fault));
  }
  for (const auto& fault : shown.faults)
    if (fault.name.empty())
      faults += fmt::format("<li>{}</li>", escape(fault.message));
  const auto trouble = shown.trouble.empty() && !faults.empty()
                           ? "This has not been sent yet. Check these, and send it again:"
                           : shown.trouble;
  return document(used, {automation.title, automation.description}, "form",
                  fmt::format("{}\n{}\n{}<button>Send</button></form>",
                              alert(trouble, faults.empty() ? "" : "<ul>" + faults + "</ul>"),
                              open_form(shown.path, shown.token), fields));
}

std::string render_thanks(const assets& used, const automation_definition& automation,
                          std::string_view path) {
  return document(used, {automation.title}, "form",
                  R"(<p class="done" role="status">Thank you. It has been received.</p>)" +
                      button_link(path, "Send another"));
}

} // namespace reeve::pages
