#pragma once

#include "runtime/definition/field.hpp"

/// The fields that describe a person. Each gives nothing if the field is absent or wrong.
namespace reeve::api {

/// Short, and on one line.
std::optional<std::string> read_label(const reading::field& source);
std::optional<std::string> read_email(const reading::field& source);

} // namespace reeve::api
