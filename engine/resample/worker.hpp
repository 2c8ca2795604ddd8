#pragma once

#include "resample/resampler.hpp"

namespace rasterproc {

/// One queue of a Resampler, with its arrays on the device. resample.cl is the other side of it.
class Resampler::Worker {
 public:
  /// The sizes of its arrays.
  struct Room {
    std::uint64_t window_bytes;
    bool counts_values;

    [[nodiscard]] std::uint64_t result_bytes() const { return window_bytes / 2; }
    /// The entries in all the hash tables of a mode.
    [[nodiscard]] std::uint64_t slots() const { return counts_values ? window_bytes / 4 : 1; }
    [[nodiscard]] Queue::Budget budget() const;
  };

  Worker(Device& device, Room room);

  /// Resamples a part of the lattice's cells, for which `cells` holds the window. If that is null,
  /// the window is read in pieces. Returns false if the part must be cut up to fit.
  bool resample(const Request& request, const Rect& part, const SourceWindow& window,
                const PlaneView* cells);

  void add_usage_to(DeviceUsage& usage) { queue_.finish(usage); }

 private:
  struct Task;

  void upload(const Lattice& lattice);
  void upload(const PlaneView& cells, Task& task);
  bool gather(const Task& task, bool is_continued);
  bool gather_in_pieces(const Request& request, const Rect& source, Task& task);
  void download(const PlaneView& into, bool only_valid);

  Room room_;
  Queue queue_;
  PixelType type_ = PixelType::float32;  ///< Of the values on the device just now.
  DeviceArray lattice_;
  DeviceArray is_skipped_;
  DeviceArray window_;
  DeviceArray result_;
  DeviceArray kept_;
  DeviceArray keys_;
  DeviceArray counts_;
  DeviceArray is_full_;
};

/// How far a filter reaches from a position along each axis, in cells. It is 0 for other methods.
std::array<double, 2> filter_reach(const Resampler::Request& request);

}  // namespace rasterproc
