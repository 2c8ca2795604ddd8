#pragma once

#include "core/location.hpp"
#include "io/vector/table_rows.hpp"

namespace rasterproc {

/// Writes UTF-8 with commas, to `file` or if that is empty to standard output. Messages call it
/// `name`. Text that a spreadsheet would run as a formula gets an apostrophe before it.
std::unique_ptr<TableWriter> csv_writer(const Location& file, std::string name, TableLayout layout);

/// The fewest digits that read back as the same number. Empty for what is no finite number.
std::string number_text(const FieldValue& field);

}  // namespace rasterproc
