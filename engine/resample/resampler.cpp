#include "resample/resampler.hpp"

#include <cmath>
#include <stdexcept>

#include "budget/vendors.hpp"
#include "core/block_pool.hpp"
#include "core/fail.hpp"
#include "resample/worker.hpp"

namespace rasterproc {
namespace {

/// A window of floats holds a block of 512 x 512 that is turned by 45 degrees.
constexpr std::uint64_t usual_window_bytes = 2 * mib;
constexpr std::uint64_t least_window_bytes = 32 * kib;

std::array<Rect, 2> halves_of(const Rect& cells) {
  const auto [x, y, width, height] = cells;
  if (width > height)
    return {Rect{x, y, width / 2, height}, Rect{x + width / 2, y, width - width / 2, height}};
  return {Rect{x, y, width, height / 2}, Rect{x, y + height / 2, width, height - height / 2}};
}

}  // namespace

bool picks_values(Resampling method) {
  return method == Resampling::nearest || method == Resampling::mode || method == Resampling::min ||
         method == Resampling::max;
}

bool takes_outlines(Resampling method) {
  return method != Resampling::nearest && method != Resampling::bilinear &&
         method != Resampling::cubic;
}

Resampler::Resampler() = default;
Resampler::~Resampler() = default;

void Resampler::expect(Resampling method) {
  is_expected_ = true;
  counts_values_ = counts_values_ || method == Resampling::mode;
}

std::uint64_t Resampler::worker_bytes() const {
  const Queue::Budget budget = Worker::Room{window_bytes_, counts_values_}.budget();
  const std::uint64_t bytes =
      budget.array_bytes + (device_->limits().info.shares_host_memory ? 0 : budget.staging_bytes);
  return bytes + std::min(bytes / 2, rule_for(device_->limits()).page_bytes - 1);
}

void Resampler::fit_into(std::uint64_t bytes) {
  window_bytes_ = usual_window_bytes;
  const std::uint64_t largest = device_->limits().info.largest_allocation_bytes;
  while (window_bytes_ > least_window_bytes &&
         (worker_bytes() > bytes || 2 * window_bytes_ > largest))
    window_bytes_ /= 2;
  most_workers_ = static_cast<int>(
      std::clamp<std::uint64_t>(bytes / worker_bytes(), 1, static_cast<std::uint64_t>(threads_)));
  idle_.clear();
}

void Resampler::use_device(Device& device, std::uint64_t ceiling_bytes, int threads) {
  const std::scoped_lock lock(mutex_);
  if (!is_expected_ || std::exchange(device_, &device) == &device) return;
  threads_ = threads;
  fit_into(ceiling_bytes / 4);
  billed_bytes_ = (Bytes(worker_bytes()) * most_workers_).count();
}

std::uint64_t Resampler::device_bytes() const {
  const std::scoped_lock lock(mutex_);
  return billed_bytes_;
}

void Resampler::release(double share) {
  const std::scoped_lock lock(mutex_);
  if (device_ != nullptr)
    fit_into(
        static_cast<std::uint64_t>(share * static_cast<double>(worker_bytes()) * most_workers_));
}

void Resampler::add_usage_to(DeviceUsage& usage) {
  const std::scoped_lock lock(mutex_);
  DeviceUsage own;
  for (Worker& worker : idle_) worker.add_usage_to(own);
  usage.timeline += own.timeline;
}

// A worker that has failed is dropped, since its queue may be of no more use.
void Resampler::with_worker(const std::function<void(Worker&)>& work) {
  std::list<Worker> taken;
  std::unique_lock lock(mutex_);
  is_free_.wait(lock, [this] { return busy_workers_ < most_workers_; });
  ++busy_workers_;
  if (!idle_.empty()) taken.splice(taken.end(), idle_, idle_.begin());
  const Worker::Room room{window_bytes_, counts_values_};
  lock.unlock();
  const auto give_back = [&] {
    lock.lock();
    if (room.window_bytes == window_bytes_) idle_.splice(idle_.begin(), taken);
    --busy_workers_;
    is_free_.notify_one();
  };
  try {
    work(taken.empty() ? taken.emplace_back(*device_, room) : taken.front());
  } catch (...) {
    taken.clear();
    give_back();
    throw;
  }
  give_back();
}

void Resampler::resample(const Request& request) {
  std::unique_lock lock(mutex_);
  if (device_ == nullptr) throw std::logic_error("a source is resampled before it has a device");
  const auto most_cells =
      static_cast<std::int64_t>(window_bytes_ / size_of(request.into.precision));
  lock.unlock();
  const auto [across, down] = filter_reach(request);
  const Halo reach{std::llround(std::ceil(across)) + 1, std::llround(std::ceil(down)) + 1};

  std::vector<Rect> waiting{whole(request.lattice.cells.size())};
  while (!waiting.empty()) {
    const Rect part = waiting.back();
    waiting.pop_back();
    SourceWindow window = window_for(request.lattice, part, request.plane, reach);
    // A cell that is wider than the globe reads the raster once.
    if (part.area() == 1 && window.source.width > 2 * request.plane.period() &&
        request.plane.period() != 0)
      window.source = intersection(window.source, whole(request.plane.size()));
    if (window.source.empty()) continue;
    const bool fits = window.source.area() <= most_cells;
    const bool may_try =
        part.area() == 1 || (fits && !window.may_tear && 2 * part.area() <= most_cells);
    if (may_try && resample_part(request, part, window, fits)) continue;
    if (part.area() == 1)
      fail(ErrorKind::usage,
           "a resampled cell covers too many different values to have a mode; classify them first, "
           "or "
           "choose another `--resampling`");
    for (const Rect& half : halves_of(part)) waiting.push_back(half);
  }
}

// The window is read before a worker is taken, since that may mean waiting for a server.
bool Resampler::resample_part(const Request& request, const Rect& part, const SourceWindow& window,
                              bool fits) {
  const Precision precision = request.into.precision;
  const BlockPool::Block memory(
      new std::byte[fits ? static_cast<std::size_t>(window.source.area()) * size_of(precision)
                         : 0]);
  const PlaneView cells{memory.get(), precision, window.source, window.source.width};
  if (fits) request.read(cells);
  bool is_done = false;
  with_worker([&](Worker& worker) {
    is_done = worker.resample(request, part, window, fits ? &cells : nullptr);
  });
  return is_done;
}

}  // namespace rasterproc
