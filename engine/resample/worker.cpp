#include "resample/worker.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/block_grid.hpp"
#include "raster/typed_plane.hpp"

namespace rasterproc {
namespace {

/// The cells whose work can go on from launch to launch, and the most that each then keeps.
constexpr int kept_cells = 1024;
constexpr std::size_t kept_bytes_each = 64;

std::int64_t fixed_point(double cells) { return std::llrint(cells * 0x1p32); }

/// A source whose cells are not much smaller than the target's needs no wider filter.
bool is_widened(const Resampler::Request& request) {
  const bool is_filter =
      request.method == Resampling::bilinear || request.method == Resampling::cubic;
  return is_filter && std::ranges::min(request.scale) < 0.95;
}

TypedPlane typed(const PlaneView& plane) {
  return {plane.data, real_type(plane.precision), plane.cells, plane.pitch_cells};
}

}  // namespace

std::array<double, 2> filter_reach(const Resampler::Request& request) {
  double radius = request.method == Resampling::cubic ? 2 : 0;
  if (request.method == Resampling::bilinear) radius = 1;
  if (!is_widened(request)) return {radius, radius};
  return {radius / std::clamp(request.scale[0], 1e-7, 1.0),
          radius / std::clamp(request.scale[1], 1e-7, 1.0)};
}

/// As in resample.cl.
struct Resampler::Worker::Task {
  Task(const Request& request, const Rect& cells, const SourceWindow& of_source) {
    const Lattice& lattice = request.lattice;
    if (lattice.may_jump) {
      period = fixed_point(std::min(static_cast<double>(request.plane.period()), 1e9));
      column = fixed_point(of_source.column);
    }
    height = request.plane.size().height << 32;
    top = request.plane.poles()[0] ? -fixed_point(grid_tolerance_cells) : 0;
    bottom = request.plane.poles()[1] ? height + fixed_point(grid_tolerance_cells) : height / 2;
    std::ranges::transform(filter_reach(request), reach.begin(), fixed_point);
    part = numbers_of(cells);
    shift = std::countr_zero(static_cast<std::uint64_t>(lattice.step));
    points = static_cast<int>(lattice.points().width);
    cells_in_row = lattice.is_skipped.empty() ? 0 : static_cast<int>(lattice.cells.width);
    method = static_cast<int>(request.method);
  }

  static std::array<int, 4> numbers_of(const Rect& cells) {
    return {static_cast<int>(cells.x), static_cast<int>(cells.y), static_cast<int>(cells.width),
            static_cast<int>(cells.height)};
  }
  [[nodiscard]] int cells() const { return part[2] * part[3]; }

  std::int64_t period = 0;
  std::int64_t column = 0;
  std::int64_t top;
  std::int64_t bottom;
  std::int64_t height;
  std::array<std::int64_t, 2> reach{};
  std::array<int, 4> part{};
  std::array<int, 4> window{};
  int shift;
  int points;
  int cells_in_row;
  int method;
};

Queue::Budget Resampler::Worker::Room::budget() const {
  return {window_bytes + result_bytes() + 12 * slots() + 17 * most_lattice_points +
              kept_cells * kept_bytes_each + 2 * sizeof(int),
          window_bytes};
}

Resampler::Worker::Worker(Device& device, Room room) : room_(room), queue_(device, room.budget()) {
  const auto array = [this](PixelType type, std::uint64_t bytes) {
    return queue_.array(type, static_cast<std::int64_t>(bytes / size_of(type)), bytes);
  };
  lattice_ = array(PixelType::int64, 16 * most_lattice_points);
  is_skipped_ = array(PixelType::uint8, most_lattice_points);
  window_ = array(type_, room.window_bytes);
  result_ = array(type_, room.result_bytes());
  kept_ = array(PixelType::uint8, kept_cells * kept_bytes_each);
  keys_ = array(PixelType::int64, 8 * room.slots());
  counts_ = array(PixelType::int32, 4 * room.slots());
  is_full_ = array(PixelType::int32, sizeof(int));
}

void Resampler::Worker::upload(const Lattice& lattice) {
  std::vector<std::int64_t> numbers;
  for (const auto& [column, row] : lattice.positions) {
    const bool is_placed = !std::isnan(column);
    numbers.push_back(is_placed ? fixed_point(column) : std::numeric_limits<std::int64_t>::min());
    numbers.push_back(is_placed ? fixed_point(row) : 0);
  }
  lattice_.count = std::ssize(numbers);
  queue_.upload(lattice_, numbers);
  is_skipped_.count = std::ssize(lattice.is_skipped);
  queue_.upload(is_skipped_, lattice.is_skipped);
}

void Resampler::Worker::upload(const PlaneView& cells, Task& task) {
  task.window = Task::numbers_of(cells.cells);
  queue_.write(window_, 0, cells.cells.area(), [&](void* memory) {
    copy_plane(typed(cells), {memory, type_, cells.cells, cells.cells.width});
  });
}

bool Resampler::Worker::gather(const Task& task, bool is_continued) {
  const bool is_mode = task.method == static_cast<int>(Resampling::mode);
  const auto slots =
      static_cast<int>(std::bit_floor(room_.slots() / static_cast<std::uint64_t>(task.cells())));
  if (is_mode && slots < 2) return false;
  if (is_mode && !is_continued) {
    queue_.fill(counts_, 0);
    queue_.fill(is_full_, 0);
  }
  for (int round = 0; queue_.launch_and_ask("resample_areas", task.cells(), task, lattice_, window_,
                                            is_skipped_, round, is_continued ? 1 : 0, kept_cells,
                                            kept_, slots, keys_, counts_, is_full_, result_);
       ++round) {
    if (task.cells() > kept_cells || (is_mode && queue_.download<int>(is_full_)[0] != 0))
      return false;
  }
  return true;
}

// The pieces are whole rows if they can be, so the cells come in the same order as from one window.
bool Resampler::Worker::gather_in_pieces(const Request& request, const Rect& source, Task& task) {
  const auto most = static_cast<std::int64_t>(room_.window_bytes / size_of(request.into.precision));
  const BlockGrid pieces(
      source, {std::min(source.width, most), std::max<std::int64_t>(1, most / source.width)});
  Buffer memory(room_.window_bytes);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    const PlaneView piece{memory.data(), request.into.precision, pieces[index],
                          pieces[index].width};
    request.read(piece);
    upload(piece, task);
    if (!gather(task, index > 0)) return false;
  }
  return true;
}

void Resampler::Worker::download(const PlaneView& into, bool only_valid) {
  const Rect& cells = into.cells;
  queue_.read(result_, 0, cells.area(), [&](void* memory) {
    const TypedPlane results{memory, type_, cells, cells.width};
    if (!only_valid) return copy_plane(results, typed(into));
    std::vector<double> row(static_cast<std::size_t>(cells.width));
    for (Rect line{cells.x, cells.y, cells.width, 1}; line.y < cells.bottom(); ++line.y) {
      copy_plane(results.only(line), {row.data(), PixelType::float64, line, 0});
      with_type(into.precision, [&]<typename Real>(Real) {
        Real* own = into.at<Real>(line.x, line.y);
        std::transform(row.begin(), row.end(), own, own, [](double found, Real old) {
          return std::isnan(found) ? old : static_cast<Real>(found);
        });
      });
    }
  });
}

bool Resampler::Worker::resample(const Request& request, const Rect& part,
                                 const SourceWindow& window, const PlaneView* cells) {
  const bool keeps_doubles =
      request.into.precision == Precision::float64 &&
      (picks_values(request.method) || queue_.widest_real() == PixelType::float64);
  static const std::string source = engine_source("values") + engine_source("resample");
  static const std::string wide_source = "#define WIDE_VALUES\n" + source;
  queue_.use_program(keeps_doubles ? wide_source : source);
  window_.type = result_.type = type_ = keeps_doubles ? PixelType::float64 : PixelType::float32;

  // Another thread's sweep may have left the workers less room since the part was cut.
  const std::size_t cell_bytes = size_of(type_);
  if (static_cast<std::size_t>(part.area()) * cell_bytes > room_.result_bytes() ||
      (cells != nullptr &&
       static_cast<std::size_t>(cells->cells.area()) * cell_bytes > room_.window_bytes))
    return false;

  Task task(request, part, window);
  upload(request.lattice);
  if (cells != nullptr) upload(*cells, task);
  if (!takes_outlines(request.method) && !is_widened(request)) {
    queue_.launch("resample_points", part.area(), task, lattice_, window_, result_);
  } else if (cells != nullptr ? !gather(task, false)
                              : !gather_in_pieces(request, window.source, task)) {
    return false;
  }
  download(request.into.only(moved(part, request.into.cells.x, request.into.cells.y)),
           request.lattice.step == 1);
  return true;
}

}  // namespace rasterproc
