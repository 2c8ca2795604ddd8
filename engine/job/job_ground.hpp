#pragma once

#include "io/gdal/globe.hpp"
#include "job/inputs.hpp"
#include "raster/ground.hpp"
#include "raster/places.hpp"

namespace rasterproc {

/// How a job's grid lies on the ground, and whether its kernels should take the projection's word
/// for that. It asks PROJ only if a kernel may care.
class JobGround {
 public:
  JobGround(const Job& job, const Wiring& wiring, const Inputs& inputs);

  /// What kernels are told of it. The result refers to this object. In an overview a length is at
  /// least a cell, since most kernels would refuse less.
  [[nodiscard]] Surroundings surroundings(bool is_overview) const;

  /// The metres in the unit that the job's CRS implies for heights.
  [[nodiscard]] double crs_metres() const;

  /// Whether lengths on the map are over 2% out somewhere, and whether its north is over 10
  /// degrees.
  [[nodiscard]] bool is_scale_out() const;
  [[nodiscard]] bool is_north_out() const;

 private:
  const Grid& grid_;
  bool is_asked_for_;

 public:
  Ground on_map;
  Distortion distortion;  ///< None if the job has chosen its ground.
  Places places;

 private:
  Ground on_globe_;  ///< The same, with lengths by the cells' true sizes if those are wanted.
};

}  // namespace rasterproc
