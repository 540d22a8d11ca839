#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `parse`: reads a file or text as a format.
extern const step_reader parse_reader;

/// The kind of a step that parses what `from` gives, for a derived definition. `how` is a format's
/// name, or an object with the keys of a `parse` step but `from`.
step_kind_ptr read_parse_of(value_template from, const reading::field& how,
                            const reading::visibility& sees);

} // namespace reeve
