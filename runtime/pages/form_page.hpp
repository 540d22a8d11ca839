#pragma once

#include "runtime/model/automation.hpp"
#include "runtime/pages/form_values.hpp"
#include "runtime/pages/html.hpp"

namespace reeve::pages {

/// The part of a page that the person fills in.
struct draft {
  std::string path;
  std::string token;
  json::object fields; ///< As a browser sends them.
  std::vector<field_fault> faults;
  std::string trouble; ///< Why it was not taken, if no field is at fault.
};

std::string render_form(const assets& used, const automation_definition& automation,
                        const draft& shown);
std::string render_thanks(const assets& used, const automation_definition& automation,
                          std::string_view path);

} // namespace reeve::pages
