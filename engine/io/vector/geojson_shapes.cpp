// The conversions of rasterproc/feature_table.hpp.

#include "rasterproc/feature_table.hpp"

#include "core/fail.hpp"
#include "io/vector/layer.hpp"

namespace rasterproc {

std::string wkb_from_geojson(const std::string& geometry) {
  const GdalMessages ignored;
  const OwnedGeometry shape(OGR_G_CreateGeometryFromJson(geometry.c_str()));
  if (!shape) fail(ErrorKind::input, "this is no geometry of GeoJSON: {:.80}", geometry);
  return wkb_of(shape.get());
}

std::string geojson_from_wkb(std::string_view wkb) {
  const GdalMessages ignored;
  const OwnedGeometry shape = geometry_from(wkb);
  StringList options;
  options.set("SIGNIFICANT_FIGURES", "17");
  const std::unique_ptr<char, decltype(&VSIFree)> text(
      shape ? OGR_G_ExportToJsonEx(shape.get(), options.get()) : nullptr, VSIFree);
  if (!text) fail(ErrorKind::input, "the bytes are no geometry that GeoJSON can hold");
  return text.get();
}

}  // namespace rasterproc
