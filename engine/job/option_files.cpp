#include "job/option_files.hpp"

#include "core/text.hpp"
#include "io/gdal/projection.hpp"
#include "io/vector/features.hpp"
#include "options/table.hpp"

namespace rasterproc {

DatasetFiles files_of_options(const Job& job) {
  std::vector<std::string> names;
  for (const GivenOption& given : given_options(job, Record::job_file)) {
    if (!given.names_a_file()) continue;
    const Location file = names.emplace_back(FeatureName(given.values[0]).path);
    // DatasetFiles asks GDAL only for the side-cars of rasters.
    if (lower_case(file.extension()) != ".shp") continue;
    for (const char* part : {".shx", ".dbf", ".prj", ".cpg", ".SHX", ".DBF", ".PRJ", ".CPG"})
      names.push_back(file.with_extension(part).text());
  }
  return DatasetFiles(std::move(names));
}

}  // namespace rasterproc
