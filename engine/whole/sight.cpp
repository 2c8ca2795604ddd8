#include "whole/sight.hpp"

namespace rasterproc::operations {
namespace {

constexpr std::array<Heading, 4> all_headings{{{0, 1}, {0, -1}, {1, 1}, {1, -1}}};

/// Lower than any ground, and still a number to interpolate with.
constexpr float no_horizon = -1e30F;

/// For index_in() of kernels/sight.cl, and a plane that has those cells.
std::array<int, 4> layout_of(const Rect& plane, const Rect& tile, Heading heading) {
  const ByAxis<std::int64_t> strides{1, plane.width};
  ByAxis<std::int64_t> first{tile.x - plane.x, tile.y - plane.y};
  if (heading.sign < 0)
    first[heading.axis] += ByAxis<std::int64_t>{tile.width, tile.height}[heading.axis] - 1;
  return {static_cast<int>(first[0] + first[1] * plane.width),
          static_cast<int>(strides[heading.axis] * heading.sign),
          static_cast<int>(strides[heading.across()]), 0};
}

}  // namespace

/// One tile on the device, which takes bundles in batches.
class Sight::Crossing {
 public:
  Crossing(Sight& sight, DeviceTile& tile, const Stage& stage, const Rect& window)
      : sight_(sight), tile_(tile), stage_(stage), window_(window) {
    const WholeRaster& raster = sight.raster_;
    const BlockGrid::Axis rows = raster.inputs[0]->blocks().down();
    for (std::int64_t y = window.y, end = 0; y < window.bottom(); y = end) {
      end = std::min({window.bottom(), y + raster.budget.block.height,
                      y + rows.block - modulo(y, rows.block)});
      const Rect band{window.x, y, window.width, end - y};
      queue_.write(ground_, (y - window.y) * window.width, band.area(), [&](void* memory) {
        raster.read(0, {memory, PixelType::float32, band, band.width});
      });
    }
  }

  void add(const Bundle& bundle, std::int64_t place, bool passes) {
    Bundle::Horizons& horizons = bundles_.emplace_back(bundle).horizons;
    horizons = sight_.horizons_.at(stage_.parity)[place];
    if (bundle.first == 1) horizons.fill(no_horizon);
    places_.push_back(passes ? place : -1);
    if (std::ssize(bundles_) == most_bundles) launch();
  }

  void finish() {
    launch();
    TileStates::Lease lease(sight_.results_, tile_.number);
    const Results results(lease, tile_, has_needed_);
    merge(counts_, results.counts, std::plus());
    if (has_needed_)
      merge(needed_, results.needed, [](float a, float b) { return std::min(a, b); });
  }

 private:
  template <typename T>
  DeviceArray list_of() {
    return queue_.array(PixelType::int32,
                        std::ssize(bundles_) * std::int64_t{sizeof(T) / sizeof(int)},
                        most_bundles * sizeof(T));
  }

  void launch() {
    if (bundles_.empty()) return;
    const DeviceArray bundles = list_of<Bundle>();
    const DeviceArray later = list_of<Bundle::Horizons>();
    queue_.transfer(bundles, bundles_.data(), true);
    constexpr int items_per_bundle = 8;  // as on a GPU; a CPU's one work-item takes them all
    queue_.launch("carry_rays", std::ssize(bundles_) * items_per_bundle,
                  static_cast<int>(bundles_.size()),
                  layout_of(window_, tile_.cells, stage_.heading),
                  layout_of(grown(tile_.cells, {1, 1}), tile_.cells, stage_.heading),
                  stage_.heading.axis == 0 ? 1 : 0, has_needed_ ? 1 : 0, bundles, ground_, later,
                  counts_, needed_);
    std::vector<Bundle::Horizons> horizons(bundles_.size());
    queue_.transfer(later, horizons.data(), false);
    const std::scoped_lock lock(sight_.mutex_);
    for (std::size_t i = 0; i < horizons.size(); ++i) {
      if (places_[i] >= 0) sight_.horizons_.at(1 - stage_.parity)[places_[i]] = horizons[i];
    }
    bundles_.clear();
    places_.clear();
  }

  template <typename T>
  void merge(const DeviceArray& plane, T* into, const auto& combine) {
    tile_.read(plane, [&](const TypedPlane& band) {
      for (std::int64_t y = band.cells.y; y < band.cells.bottom(); ++y) {
        T* const row = into + tile_.cell_of({band.cells.x, y});
        std::transform(row, row + band.cells.width, band.at<T>(band.cells.x, y), row, combine);
      }
    });
  }

  Sight& sight_;
  DeviceTile& tile_;
  Queue& queue_ = tile_.queue;
  const Stage& stage_;
  Rect window_;
  bool has_needed_ = sight_.raster_.outputs[1] != nullptr;
  DeviceArray ground_ = queue_.array(
      PixelType::float32, window_.area(),
      static_cast<std::size_t>(window.strip_cells(sight_.raster_.budget.tile)) * sizeof(float));
  DeviceArray counts_ = tile_.plane(PixelType::int32, 0);
  DeviceArray needed_ = has_needed_ ? tile_.plane(PixelType::float32, HUGE_VAL) : tile_.plane();
  std::vector<Bundle> bundles_;
  std::vector<std::int64_t> places_;  ///< For each of those, where its horizons go, or -1.
};

Sight::Results::Results(TileStates::Lease& lease, const Tile& tile, bool has_needed)
    : counts(lease.plane<int>()), needed(has_needed ? lease.plane<float>() : nullptr) {
  if (!lease.is_new) return;
  std::fill_n(counts, tile.size, 0);
  if (has_needed) std::fill_n(needed, tile.size, INFINITY);
}

Sight::Sight(WholeRaster& raster, const std::vector<Observer>& observers, TileStates& results)
    : raster_(raster), observers_(observers), results_(results), firsts_{0} {
  for (const Observer& observer : observers) {
    int most = 0;
    for (const Heading heading : all_headings)
      most = std::max(most, Fan(observer, heading).bundles());
    firsts_.push_back(firsts_.back() + most);
  }
  for (Bundle::Horizons*& half : horizons_)
    half = raster.array_of<Bundle::Horizons>(firsts_.back());
}

void Sight::for_each_bundle(
    const Rect& tile, const Stage& stage,
    const std::function<void(const Bundle&, std::int64_t, bool)>& take) const {
  const int turns = raster_.tiling.wraps() && stage.heading.axis == 1 ? 1 : 0;
  for (std::size_t i = 0; i < observers_.size(); ++i) {
    const Fan fan(observers_[i], stage.heading);
    for (int turn = -turns; turn <= turns; ++turn) {
      fan.for_each_bundle(moved(tile, stage.shift + turn * raster_.tiling.raster().width, 0),
                          [&](int number, const Bundle& bundle, bool passes) {
                            take(bundle, firsts_[i] + number, passes);
                          });
    }
  }
}

void Sight::cross(const Tile& tile, const Stage& stage) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for_each_bundle(tile.cells, stage, [&](const Bundle& bundle, std::int64_t, bool) {
    for (const int ray : {bundle.first_ray, bundle.first_ray + Bundle::rays}) {
      for (const int crossing : {bundle.first, bundle.last}) {
        const double aside = static_cast<double>(bundle.spacing) * ray * crossing - bundle.aside;
        least = std::min(least, aside);
        most = std::max(most, aside);
      }
    }
  });
  if (least > most) return;
  const auto from = static_cast<std::int64_t>(std::floor(least)) - 2;
  const std::int64_t length = static_cast<std::int64_t>(std::floor(most)) + 4 - from;
  const Rect& cells = tile.cells;
  const Rect ground = stage.heading.axis == 0 ? Rect{cells.x, cells.y + from, cells.width, length}
                                              : Rect{cells.x + from, cells.y, length, cells.height};
  raster_.with_queue([&](Queue& queue) {
    DeviceTile on_device = raster_.tile_on(queue, tile.number);
    Crossing crossing(*this, on_device, stage, ground);
    for_each_bundle(cells, stage, std::bind_front(&Crossing::add, &crossing));
    crossing.finish();
  });
}

void Sight::look() {
  const BlockGrid& tiles = raster_.tiling.tiles();
  const ByAxis<std::int64_t> counts{tiles.across().count(), tiles.down().count()};
  for (const Heading heading : all_headings) {
    const std::int64_t strips = counts[heading.axis];
    const int turns = raster_.tiling.wraps() && heading.axis == 0 ? 2 : 1;
    for (std::int64_t step = 0; step < turns * strips; ++step) {
      const Stage stage{heading, step / strips * heading.sign * raster_.tiling.raster().width,
                        static_cast<std::size_t>(step % 2)};
      raster_.in_parallel(counts[heading.across()], [&](std::int64_t place) {
        ByAxis<std::int64_t> at{place, place};
        at[heading.axis] = heading.sign > 0 ? step % strips : strips - 1 - step % strips;
        const Tile tile(raster_.tiling, at[1] * counts[0] + at[0]);
        cross(tile, stage);
        if (step < strips) raster_.finish(tile);
      });
    }
  }
}

}  // namespace rasterproc::operations
