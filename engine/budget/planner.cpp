#include "budget/planner.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "budget/held_blocks.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

double ratio(std::int64_t a, std::int64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

/// Candidates for a tile's side: a block's, doubled or halved so that tiles stay aligned to blocks.
std::vector<std::int64_t> side_lengths(std::int64_t block, std::int64_t window) {
  std::vector<std::int64_t> lengths{window};
  for (std::int64_t length = block * 2; length < window; length *= 2) lengths.push_back(length);
  for (std::int64_t length = block; length >= 1; length /= 2) {
    if (length < window) lengths.push_back(length);
  }
  return lengths;
}

/// Lists the candidate layouts of a job, and estimates how fast each would run.
class Search {
 public:
  Search(const Limits& limits, const Workload& work) : limits_(limits), work_(work) {
    for (const FileLoad& sink : work.sinks) {
      // Tiles align to the output with the tallest blocks, which the others' blocks usually divide.
      if (sink.block.height > block_.height) block_ = sink.block;
      common_width_ = std::min(std::lcm(common_width_, sink.block.width),
                               std::max(work.window.width, sink.block.width));
      most_encoders_ = std::max(most_encoders_, sink.most_threads);
    }
  }

  /// Every tile worth trying, the most promising first.
  [[nodiscard]] std::vector<Size> tiles() const {
    std::vector<std::pair<double, Size>> ranked;
    for (const auto width : side_lengths(block_.width, work_.window.width)) {
      for (const auto height : side_lengths(block_.height, work_.window.height)) {
        ranked.emplace_back(tile_cost({width, height}), Size{width, height});
      }
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, Size>::first);
    std::vector<Size> tiles(ranked.size());
    std::ranges::transform(ranked, tiles.begin(), &std::pair<double, Size>::second);
    return tiles;
  }

  /// The ways to run one tile size, from the most generous to the most frugal.
  [[nodiscard]] std::vector<Layout> layouts(Size tile) const {
    const std::int64_t columns = divide_up(work_.window.width, tile.width);
    // A panel ends where an output block does, or a whole column of blocks would wait unfinished.
    const std::int64_t step = common_width_ / std::gcd(common_width_, tile.width);
    std::vector<Layout> layouts;
    int slots = wanted_slots(tile);
    int threads = threads_for(slots);
    while (true) {
      for (std::int64_t steps = divide_up(std::min(columns, widest_panel(tile)), step);;
           steps = divide_up(steps, 2)) {
        layouts.push_back({tile, std::min(steps * step, columns), slots, threads});
        if (steps == 1) break;
      }
      if (slots > 2) {
        slots = slots * 3 / 4;
        threads = threads_for(slots);
      } else if (threads > 1) {
        threads /= 2;  // each reader has a codec's memory
      } else {
        return layouts;
      }
    }
  }

  /// The rough time per cell, in units of moving a cell through the pipeline once.
  [[nodiscard]] double cost(const Layout& layout) const {
    double decodes = 1;
    for (const FileLoad& source : work_.sources) {
      const BlockGrid blocks = source.blocks(whole(work_.raster));
      decodes = std::max(decodes, decodes_per_block(blocks, work_.window, work_.halo(), layout));
    }
    const double lost_overlap = 1 - ratio(layout.slots, wanted_slots(layout.tile));
    const double lost_threads = 1 - ratio(layout.threads, threads_for(layout.slots));
    // Each block that a deep stack holds is one for every layer, which is worth some time to avoid.
    const double held =
        is_deep() ? static_cast<double>(bill_for(limits_.device, work_, layout).decoded_blocks) /
                        (2.0 * gib)
                  : 0;
    return tile_cost(layout.tile) + (decodes - 1) + (lost_overlap + lost_threads) / 2 + held;
  }

  /// The part of the cost that the tile alone decides.
  [[nodiscard]] double tile_cost(Size tile) const {
    // A tile costs a round of commands, worth about this many cells. Larger tiles spread that, but
    // fall out of the cache, take longer to pin, and leave the pipeline idle at its start and end.
    constexpr std::int64_t overhead_cells = 1 << 15;
    // A tile of a deep stack is as much work, and takes as much memory, as many of one layer.
    constexpr std::int64_t most_layer_cells = 6 << 20;
    const std::int64_t best_cells =
        std::clamp<std::int64_t>(most_layer_cells / work_.input_planes, 1,
                                 limits_.device.info.type == DeviceType::cpu ? 1 << 19 : 1 << 20);
    const double bulk = ratio(overhead_cells, best_cells) * ratio(tile.area(), best_cells);
    const Size frame = frame_for(work_.passes, tile).size;
    // The small tiles of a deep stack had better be wide, since each row of each layer is a copy.
    const double short_rows = is_deep() ? ratio(32, tile.width) : 0;
    // A tile shorter than a block leaves a whole row of blocks waiting in memory.
    const bool cuts_blocks = tile.height < std::min(block_.height, work_.window.height);
    // Where only some blocks are needed, a larger tile computes more of the others.
    const double waste = work_.unneeded_share() > 0.5
                             ? work_.unneeded_share() * ratio(tile.area(), block_.area()) / 2
                             : 0;
    return ratio(frame.area() + overhead_cells, tile.area()) + bulk + waste +
           (cuts_blocks ? 0.1 : 0) + short_rows + idle_share(tile) / 2;
  }

 private:
  [[nodiscard]] bool is_deep() const { return work_.input_planes > 16; }

  /// A tile's blocks, and those of all its sources, are read in parallel.
  [[nodiscard]] int threads_per_tile() const {
    return static_cast<int>(std::max<std::int64_t>(4, std::ssize(work_.sources) / 2));
  }

  /// The threads that `slots` keep busy. Encoding needs no slot.
  [[nodiscard]] int threads_for(int slots) const {
    return std::min(limits_.threads,
                    std::max(most_encoders_, threads_per_tile() * std::max(1, slots - 1)));
  }

  /// The widest panel to try, in tiles. Decoding no block twice takes memory for rows of blocks as
  /// wide as the raster. Unless the user has set a ceiling, a sixteenth more decoding is accepted
  /// so that memory does not grow with the raster.
  [[nodiscard]] std::int64_t widest_panel(Size tile) const {
    if (limits_.host_memory_bytes) return work_.window.width;
    std::int64_t cells = 1 << 14;
    for (const FileLoad& source : work_.sources) {
      const std::int64_t seam =
          seam_columns(source.blocks(whole(work_.raster)), work_.window, work_.halo(), {tile});
      cells = std::max(cells, 16 * seam * source.block.width);
    }
    return divide_up(cells, tile.width);
  }

  /// The share of the device that is idle because a tile has fewer cells than can run at once.
  [[nodiscard]] double idle_share(Size tile) const {
    const Occupancy& occupancy = work_.occupancy();
    return std::max(0.0,
                    1 - ratio(tile.area(), occupancy.running_groups * occupancy.work_group.area()));
  }

  /// Three slots overlap reading, computing and writing. Further slots keep more threads busy.
  [[nodiscard]] int wanted_slots(Size tile) const {
    const std::int64_t tiles =
        divide_up(work_.window.width, tile.width) * divide_up(work_.window.height, tile.height);
    return static_cast<int>(
        std::min<std::int64_t>(tiles, 3 + limits_.threads / (threads_per_tile() - 1)));
  }

  const Limits& limits_;
  const Workload& work_;
  Size block_;
  std::int64_t common_width_ = 1;  ///< A multiple of every output's block, or at least the window.
  int most_encoders_ = 1;
};

std::string explain(const Excess& excess, const Bill& bill) {
  const std::string needed = format_bytes(excess.needed);
  const std::string allowed = format_bytes(excess.allowed);
  switch (excess.limit) {
    case Limit::image_width:
    case Limit::image_height:
      return fmt::format("an image {} cells {}, and the device's limit is {}", excess.needed,
                         excess.limit == Limit::image_width ? "wide" : "high", excess.allowed);
    case Limit::largest_allocation:
      return fmt::format("{} of device memory in one piece, and the device's limit is {}", needed,
                         allowed);
    case Limit::address_range:
      return fmt::format("{} cells of memory in one plane, and a kernel can address {}",
                         excess.needed, excess.allowed);
    case Limit::device_memory:
      return fmt::format(
          "{} of device memory ({} of it the kernel's private memory), and the ceiling "
          "(`--device-memory`, or the device's own) is {}",
          needed, format_bytes(bill.private_memory), allowed);
    case Limit::host_memory:
      return fmt::format(
          "{} of host memory ({} of it for blocks of the input, {} for blocks of the output), and "
          "the ceiling (`--host-memory`, or what is available) leaves {}",
          needed, format_bytes(bill.decoded_blocks), format_bytes(bill.pending_blocks), allowed);
    case Limit::shared_memory:
      break;
  }
  return fmt::format("{} of the memory that host and device share, and {} is available", needed,
                     allowed);
}

/// The limit that rules out the next faster layout than one of `cost`, if there is such a layout.
std::optional<Excess> nearest_obstacle(const Limits& limits, const Workload& work,
                                       const Search& search, const std::vector<Size>& tiles,
                                       double cost) {
  std::optional<Layout> next;
  for (const Size tile : tiles) {
    if (search.tile_cost(tile) >= cost) break;
    for (const Layout& layout : search.layouts(tile)) {
      if (search.cost(layout) < cost && (!next || search.cost(layout) > search.cost(*next)))
        next = layout;
    }
  }
  return next ? first_excess(limits, work, *next) : std::nullopt;
}

/// Throws a budget error about the layout that comes nearest to fitting.
[[noreturn]] void refuse(const Limits& limits, const Workload& work, const Search& search,
                         const std::vector<Size>& tiles, bool tile_is_fixed) {
  std::optional<std::pair<Layout, Excess>> nearest;
  // Limits are checked in order, so a layout that breaks a later one is nearer to fitting.
  const auto nearer = [](const Excess& a, const Excess& b) {
    return a.limit != b.limit ? a.limit > b.limit : a.needed < b.needed;
  };
  for (const Size tile : tiles) {
    for (const Layout& layout : search.layouts(tile)) {
      const Excess excess = first_excess(limits, work, layout).value();
      if (!nearest || nearer(excess, nearest->second)) nearest = {layout, excess};
    }
  }
  const auto& [layout, excess] = nearest.value();
  const Bill bill = bill_for(limits.device, work, layout);
  const std::string need = explain(excess, bill);
  if (tile_is_fixed) {
    fail(ErrorKind::budget,
         "a tile of {} x {} needs {}; choose a smaller `--tile`, or leave it out",
         layout.tile.width, layout.tile.height, need);
  }
  std::vector<std::string> remedies;
  if (excess.limit >= Limit::device_memory) remedies.emplace_back("allow more memory");
  const auto has_huge_blocks = [allowed = excess.allowed](const FileLoad& file) {
    return file.block_bytes + file.codec_bytes > allowed / 2;
  };
  if (excess.limit >= Limit::host_memory && std::ranges::any_of(work.sources, has_huge_blocks)) {
    remedies.emplace_back(
        "store the input in smaller blocks, as with gdal_translate -co TILED=YES");
  } else if (work.halo() != Halo{}) {
    remedies.push_back("lower " + work.reach_parameter);
  } else if (work.input_planes > 1) {
    remedies.emplace_back("take fewer bands at a time");
  }
  if (excess.limit == Limit::device_memory && bill.private_memory > bill.device_total / 2) {
    remedies.emplace_back("shrink the kernel's private arrays");
  }
  if (remedies.empty()) remedies.emplace_back("choose another `--device`");
  const Halo halo = work.halo();
  fail(ErrorKind::budget, "no tile fits: {}the job needs at least {}; {}",
       halo != Halo{} ? fmt::format("with a halo of {} x {}, ", halo.x, halo.y) : "", need,
       join(remedies, ", or "));
}

}  // namespace

Budget plan_budget(const Limits& limits, const Workload& work, std::optional<Size> fixed_tile) {
  const Search search(limits, work);
  const std::vector<Size> tiles =
      fixed_tile ? std::vector{intersection(whole(*fixed_tile), whole(work.window.size())).size()}
                 : search.tiles();

  std::optional<Layout> best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (const Size tile : tiles) {
    if (search.tile_cost(tile) >= best_cost) break;
    for (const Layout& layout : search.layouts(tile)) {
      const double cost = search.cost(layout);
      if (cost < best_cost && !first_excess(limits, work, layout)) {
        best = layout;
        best_cost = cost;
      }
    }
  }
  if (!best) refuse(limits, work, search, tiles, fixed_tile.has_value());

  std::string_view limited_by = best->tile == work.window.size() ? "raster" : "speed";
  if (fixed_tile) {
    limited_by = "tile_option";
  } else if (const auto excess = nearest_obstacle(limits, work, search, tiles, best_cost)) {
    limited_by = to_string(excess->limit);
  }
  return {*best, bill_for(limits.device, work, *best), std::string(limited_by)};
}

}  // namespace rasterproc
