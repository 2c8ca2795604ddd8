// Where a table or features go: a file of CSV or of one of GDAL's formats, standard output, or
// memory.
#pragma once

#include "io/publish/atomic_output.hpp"
#include "io/vector/table_rows.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// The name of an output that is printed.
constexpr std::string_view standard_output = "-";

/// The driver for a table at the output's path, which is "CSV" for our own writer. Throws a usage
/// error that lists the formats if there is none.
std::string table_format_of(const Output& output);

/// Whether an output is a table in memory, or has a name or a format for rows.
bool takes_rows(const Output& output);

/// `files` is null unless the output is a file, whose other layers are then kept if it is a
/// database.
std::unique_ptr<TableWriter> table_writer(const Output& output, const AtomicOutput* files,
                                          TableLayout layout, JobContext& context);

}  // namespace rasterproc
