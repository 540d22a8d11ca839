#pragma once

#include "runtime/documents/table_source.hpp"

namespace reeve::documents {

/// A workbook with one sheet, whose cells are only text, numbers and flags. libxlsxwriter needs
/// temporary files, which a worker cannot have, so this writes the few parts itself.
std::string write_xlsx(const table_source& table, const std::string& sheet_name);

} // namespace reeve::documents
