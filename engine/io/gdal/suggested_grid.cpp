#include "io/gdal/suggested_grid.hpp"

#include <gdal_alg.h>

#include "io/gdal/georeference.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {

Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name) {
  if (grid.transform && crs_agree(grid.crs, crs)) return grid;
  if (!grid.transform && grid.control_points.empty() && grid.rpc.empty())
    fail(ErrorKind::input, "{} has no georeferencing, so it has no place on another grid", name);
  const GdalMessages messages;
  const Dataset source = dataset_on(grid);
  CPLStringList options;
  if (!crs.wkt.empty()) options.SetNameValue("DST_SRS", crs.wkt.c_str());
  const std::unique_ptr<void, decltype(&GDALDestroyTransformer)> transformer(
      GDALCreateGenImgProjTransformer2(source.get(), nullptr, options.List()),
      GDALDestroyTransformer);
  GeoTransform t{};
  int width = 0;
  int height = 0;
  if (!transformer ||
      GDALSuggestedWarpOutput(source.get(), GDALGenImgProjTransform, transformer.get(), t.data(),
                              &width, &height) != CE_None)
    messages.check(false, ErrorKind::input, "reproject", name);
  return {{width, height}, t, crs};
}

}  // namespace rasterproc
