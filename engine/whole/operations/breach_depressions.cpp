//! rasterproc 1
//! about  Cuts a way out of each hollow, as through a bridge or an embankment, and fills what is left.
//! input  dem "Elevation"
//! output breach_depressions real unit_of dem "A surface on which every cell reaches an edge, a hole or a sink without climbing"
//! output change real unit_of dem "How far that lies above the input; negative in a cut"
//! any_grid
//! param  radius distance = 100 in [1, 2000] "How far from a pit a cut may reach"
//! param  max_depth float in [0, inf) optional "How deep a cut may be, in the heights' unit"
//! param  burn features optional "Lines along which a cut costs nothing, such as known culverts"
//! param  keep features optional "Points in depressions that are real sinks"
//! whole_raster

// After Lindsay and Dhun (2015), doi:10.1080/13658816.2014.975715, except that every pit is
// breached on the unchanged surface. So no pit waits for another, and a block needs only its halo.

#include "core/vectorised.hpp"
#include "whole/breach_search.hpp"
#include "whole/lowest_cells.hpp"
#include "whole/sinks.hpp"

namespace rasterproc::operations {
namespace {

/// Marks the cells of a row that have no missing or lower neighbour, and no equal one before them.
template <typename Real>
RP_VECTORISED void find_pits(const Real* row, int pitch, int width, std::uint8_t* is_pit) {
  const Real* const above = row - pitch;
  const Real* const below = row + pitch;
  for (int x = 0; x < width; ++x) {
    const Real own = row[x];
    const auto higher = [own](Real other) { return static_cast<int>(other > own); };
    const auto no_lower = [own](Real other) { return static_cast<int>(other >= own); };
    is_pit[x] = static_cast<std::uint8_t>(higher(above[x - 1]) & higher(above[x]) &
                                          higher(above[x + 1]) & higher(row[x - 1]) &
                                          no_lower(row[x + 1]) & no_lower(below[x - 1]) &
                                          no_lower(below[x]) & no_lower(below[x + 1]));
  }
}

Halo reach_of_cuts(const Numbers& numbers) {
  return {static_cast<std::int64_t>(numbers.at("radius_x")),
          static_cast<std::int64_t>(numbers.at("radius_y"))};
}

template <typename Real>
class Breaching {
 public:
  explicit Breaching(WholeRaster& raster) : raster_(raster) {}

  void run() {
    Store& result = raster_.outputs[0] != nullptr ? *raster_.outputs[0] : raster_.scratch();
    if (lines_ != nullptr && !lines_->spots().empty())
      fail(ErrorKind::input,
           "{}: a culvert must be a line from one of its ends to the other, and this is a point",
           lines_->name_of(lines_->spots()[0]));
    if (const Sites* kept = raster_.sites["keep"]) drain_sinks(*kept);
    raster_.in_parallel(cut_.blocks().count(), [this](std::int64_t block) {
      breach(block);
      raster_.finish(cut_.blocks()[block]);
    });
    filling_.run([this](const TypedPlane& band) { read_cut(band); }, sinks_, result,
                 raster_.outputs[1]);
  }

 private:
  struct Cut {
    Point cell;
    Real level;
  };

  void drain_sinks(const Sites& kept) {
    filled_ = &raster_.scratch();
    drained_ = &raster_.scratch();
    filling_.run(sinks_, *filled_);
    if (!SinkFinder(raster_).add_to(sinks_, *filled_, NAN, &kept))
      raster_.context.warn("no feature of {} lies in a depression, so none is kept", kept.path());
    filling_.run(sinks_, *drained_);
  }

  /// Marks the cells of the depressions that have a sink. No cut must open those.
  [[nodiscard]] Values<char> cells_with_sinks(const Rect& block) const {
    Values<char> marks(block.area());
    if (sinks_.empty()) return marks;
    HostPlane<Real> before(block.size());
    HostPlane<Real> after = before;
    filled_->read(before.of(block));
    drained_->read(after.of(block));
    std::ranges::transform(after, before, marks.begin(), std::less());
    return marks;
  }

  /// Empty without any lines.
  [[nodiscard]] Values<std::uint8_t> burnt_cells(const Rect& window) const {
    if (lines_ == nullptr) return {};
    Values<std::uint8_t> marks(window.area());
    const std::int64_t turn = raster_.tiling.wraps() ? size_.width : 0;
    for (const std::int64_t shift : {-turn, std::int64_t{0}, turn}) {
      const Rect part = intersection(moved(window, -shift, 0), whole(size_));
      if (part.empty()) continue;
      lines_->for_each_cell(part, [&](Point cell, std::size_t) {
        marks[(cell.y - window.y) * window.width + cell.x + shift - window.x] = 1;
      });
    }
    return marks;
  }

  void breach(std::int64_t index) {
    const Rect block = cut_.blocks()[index];
    const Rect window = grown(block, reach_ + Halo{1, 1});
    const auto pitch = static_cast<int>(window.width);
    HostPlane<Real> heights(window.size());
    raster_.read(0, heights.of(window));
    HostPlane<Real> lowered(block.size());
    copy_plane(heights.of(window).only(block), lowered.of(block));
    const Values<std::uint8_t> burnt = burnt_cells(window);
    const Values<char> has_sink = cells_with_sinks(block);
    BreachSearch<Real> search({heights.data(), burnt.empty() ? nullptr : burnt.data(), pitch},
                              {raster_.numbers.at("radius_x"), raster_.numbers.at("radius_y")},
                              reach_, raster_.numbers.at("max_depth"));
    const LowestCells lowest(heights.data(), window.size());
    std::vector<Cut> beyond;
    Values<std::uint8_t> is_pit(block.width);
    for (std::int64_t y = block.y; y < block.bottom(); ++y) {
      const auto first = static_cast<int>((y - window.y) * pitch + block.x - window.x);
      find_pits(&heights[first], pitch, static_cast<int>(block.width), is_pit.data());
      for (int x = 0; x < block.width; ++x) {
        if (is_pit[x] == 0 || has_sink[(y - block.y) * block.width + x] != 0) continue;
        const Real level = heights[first + x];
        // A search in vain visits every cell within the radius, as on a sea or a level floor.
        const Rect pit{block.x + x - window.x, y - window.y, 1, 1};
        if (!lowest.may_be_below(grown(pit, reach_ + Halo{1, 1}), level)) continue;
        search.run(first + x, metric_[y], [&](int cell) {
          const Cut cut{{window.x + cell % pitch, window.y + cell / pitch}, level};
          if (heights[cell] > level && !apply(cut, lowered.of(block))) beyond.push_back(cut);
        });
      }
    }
    cut_.write(lowered.of(block));
    const std::scoped_lock lock(mutex_);
    for (Cut& cut : beyond) {
      cut.cell.x = modulo(cut.cell.x, size_.width);
      from_beyond_[cut_.blocks().index_at(cut.cell)].push_back(cut);
    }
  }

  /// Returns whether the plane has that cell.
  static bool apply(const Cut& cut, const TypedPlane& plane) {
    if (!holds(plane.cells, cut.cell)) return false;
    Real& height = *plane.at<Real>(cut.cell.x, cut.cell.y);
    height = std::min(height, cut.level);
    return true;
  }

  void read_cut(const TypedPlane& band) const {
    cut_.read(band);
    for (const std::int64_t block : cut_.blocks().touching(band.cells)) {
      if (!from_beyond_.contains(block)) continue;
      for (const Cut& cut : from_beyond_.at(block)) apply(cut, band);
    }
  }

  WholeRaster& raster_;
  const Size size_ = raster_.tiling.raster();
  const Halo reach_{std::min(reach_of_cuts(raster_.numbers).x, size_.width),
                    std::min(reach_of_cuts(raster_.numbers).y, size_.height)};
  const RowMetric metric_{raster_.metric, size_};
  const Sites* lines_ = raster_.sites["burn"];
  Filling filling_{raster_};
  Sinks sinks_;
  Store* filled_ = nullptr;         ///< With `keep`, the input filled,
  Store* drained_ = nullptr;        ///< and the same with its sinks.
  Store& cut_ = raster_.scratch();  ///< Each block has the cuts from its own pits.
  std::mutex mutex_;                ///< Guards `from_beyond_`.
  /// By block, the cuts in it from the pits of other blocks.
  std::map<std::int64_t, std::vector<Cut>> from_beyond_;
};

void breach_hollows(WholeRaster& raster) {
  raster.types.value == PixelType::float32 ? Breaching<float>(raster).run()
                                           : Breaching<double>(raster).run();
}

void suit_to_cuts(Operation& operation, const Numbers& numbers) {
  operation.window = {.halo = reach_of_cuts(numbers) + Halo{1, 1}, .block_bytes = 16};
  if (numbers.at("keep_is_given") == 0) return;
  operation.sweeps += 5;
  operation.scratch_stores += 6;
  operation.border_bytes += SinkFinder::border_bytes;
  operation.window.tile_bytes = SinkFinder::tile_bytes;
}

}  // namespace

extern const Operation breach_depressions{.run = breach_hollows,
                                          .sweeps = 3,
                                          .planes = Filling::planes,
                                          .scratch_stores = 3,
                                          .border_bytes = Filling::border_bytes,
                                          .suit = suit_to_cuts};

}  // namespace rasterproc::operations
