#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "device/queue.hpp"
#include "resample/lattice.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// Whether a method gives a value that the source has, rather than one between or beyond those.
bool picks_values(Resampling method);
/// Whether it takes the cells under a cell's outline, rather than those round its centre.
bool takes_outlines(Resampling method);

/// Resamples all the inputs of one job on its device. Any thread may use it.
///
/// A cell's value depends only on its lattice: not on the memory that there is, and so not on how
/// the work is cut up.
class Resampler {
 public:
  struct Request {
    const SourcePlane& plane;
    const Lattice& lattice;
    Resampling method;
    /// How many of the target's cells one of the source is wide and high. It widens a filter.
    std::array<double, 2> scale;
    /// Fills a plane with those cells of the SourcePlane.
    std::function<void(const PlaneView&)> read;
    /// Has the lattice's cells. Those that get no value keep what they have.
    PlaneView into;
  };

  /// The most of the host's memory that a call to resample() takes.
  static constexpr std::uint64_t host_bytes = 4 * mib;

  Resampler();
  Resampler(const Resampler&) = delete;
  Resampler& operator=(const Resampler&) = delete;
  ~Resampler();

  /// Says that a source will ask for that method. Call it before use_device().
  void expect(Resampling method);
  /// Gives it a device, of which it takes a small share of the `ceiling`.
  void use_device(Device& device, std::uint64_t ceiling_bytes, int threads);
  /// The most that it holds on the device.
  [[nodiscard]] std::uint64_t device_bytes() const;

  void resample(const Request& request);

  /// Adds what has been asked of the device since the last call.
  void add_usage_to(DeviceUsage& usage);
  /// Frees the device's memory until it is next needed, and from then on takes that share of it.
  void release(double share = 1);

 private:
  class Worker;

  [[nodiscard]] std::uint64_t worker_bytes() const;
  void fit_into(std::uint64_t bytes);
  bool resample_part(const Request& request, const Rect& part, const SourceWindow& window,
                     bool fits);
  void with_worker(const std::function<void(Worker&)>& work);

  mutable std::mutex mutex_;
  std::condition_variable is_free_;
  bool is_expected_ = false;
  bool counts_values_ = false;  ///< Whether a mode is expected.
  Device* device_ = nullptr;
  std::uint64_t billed_bytes_ = 0;
  std::uint64_t window_bytes_ = 0;  ///< All of a worker's arrays are in proportion to this.
  int threads_ = 1;
  int most_workers_ = 1;
  int busy_workers_ = 0;
  std::list<Worker> idle_;
};

}  // namespace rasterproc
