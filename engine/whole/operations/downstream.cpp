//! rasterproc 1
//! about  The value at the first stream cell that each cell drains to.
//! input  directions "Flow directions, as flow_direction gives them"
//! input  streams missing_ok "A mask of streams or gauges, or flow accumulation"
//! input  values missing_ok "The values to look up"
//! output downstream like values "That of the first stream cell on the path, or else of its last cell"
//! param  threshold float = 1 "The least value of a stream cell"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! whole_raster

#include <atomic>

#include "core/vectorised.hpp"
#include "whole/drainage.hpp"

namespace rasterproc::operations {
namespace {

/// Returns whether any of the cells is a stream.
RP_VECTORISED bool end_paths_at_streams(const double* streams, double threshold, std::uint8_t end,
                                        std::span<std::uint8_t> codes) {
  int found = 0;
  for (std::uint8_t& code : codes) {
    const int is_stream = static_cast<int>(*streams++ >= threshold);
    code = (is_stream & static_cast<int>(code != DirectionCodes::missing)) != 0 ? end : code;
    found |= is_stream;
  }
  return found != 0;
}

void look_downstream(WholeRaster& raster) {
  const double threshold = raster.numbers.at("threshold");
  std::atomic<bool> has_streams = false;
  Drainage drainage(raster, [&](const TypedPlane& codes, std::uint8_t end) {
    raster.inputs[1]->visit(codes.cells, [&](const TypedPlane& part) {
      HostPlane<double> streams(PixelType::float64, {part.cells.width, 1});
      for (Rect row{part.cells.x, part.cells.y, part.cells.width, 1}; row.y < part.cells.bottom();
           ++row.y) {
        copy_plane(part.only(row), streams.of(row));
        const std::span own(codes.at<std::uint8_t>(row.x, row.y), streams.size());
        if (end_paths_at_streams(streams.data(), threshold, end, own) && !has_streams)
          has_streams = true;
      }
    });
  });
  const auto values = [&](DeviceTile& tile, const DeviceArray&) {
    return tile.load(tile.types.value, NAN, *raster.inputs[2]);
  };
  drainage.carry_upstream(values, raster.outputs[0]);
  if (!has_streams)
    raster.context.warn(
        "no cell reaches the threshold of {}, so there is no stream, and every path is followed to "
        "its end",
        threshold);
}

}  // namespace

extern const Operation downstream{.run = look_downstream,
                                  .sweeps = 3,
                                  .planes = {.values = 2, .other_bytes = 9},
                                  .border_bytes = 17};

}  // namespace rasterproc::operations
