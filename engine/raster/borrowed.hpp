// Block sources and sinks over the arrays, datasets, Sources and Sinks that a caller lends a job.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "core/location.hpp"
#include "raster/raster.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc {

/// A block source that reads through a function, and asks it only for the cells that are needed.
class BorrowedSource final : public BlockSource {
 public:
  /// `fill` is called under `caller_mutex`, or on several threads at once if that is null.
  BorrowedSource(Raster raster, BandReader fill, std::mutex* caller_mutex);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override;
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override;
  [[nodiscard]] BandReader band_reader() override;

 private:
  Raster raster_;
  BandReader fill_;
  std::mutex* caller_mutex_;
};

/// A destination that hands each block to a Sink, band by band and then the mask.
class BorrowedSink final : public Destination {
 public:
  /// Writes under `caller_mutex`. If that is null, writes are concurrent and begin() is not called.
  BorrowedSink(Raster raster, std::shared_ptr<Sink> sink, std::mutex* caller_mutex);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  Write encode(const Rect& cells, std::byte* block) override;

  [[nodiscard]] BlockSet restored() const override;
  std::vector<Location> finish(int threads) override;

 private:
  Raster raster_;
  std::shared_ptr<Sink> sink_;
  std::mutex* caller_mutex_;
  bool has_begun_ = false;
};

/// A sink that writes each band to its view, on any number of threads at once.
std::shared_ptr<Sink> sink_into(std::vector<View> bands);

/// The public description of an output, in which a mask is one more band after the others.
RasterInfo info_of(const Raster& raster);

}  // namespace rasterproc
