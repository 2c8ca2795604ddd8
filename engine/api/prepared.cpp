#include "rasterproc/prepared.hpp"

#include <cmath>
#include <deque>

#include "api/engine_state.hpp"
#include "core/default_rounding.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "drivers/window_reader.hpp"
#include "job/output_layout.hpp"
#include "job/selection.hpp"
#include "options/job_file.hpp"
#include "options/spelling.hpp"
#include "os/system.hpp"
#include "raster/borrowed.hpp"
#include "raster/overviews.hpp"
#include "raster/scaled_view.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

/// Runs `work` as every call into the engine does.
auto in_engine(const auto& work) {
  const DefaultRounding rounding;
  return respelling_errors(work);
}

void check_views(const std::vector<View>& views, const std::vector<Raster>& outputs, Size size) {
  std::vector<PixelType> types;
  for (const Raster& output : outputs) {
    for (const Band& band : output.bands) types.push_back(band.type);
    if (output.bands[0].has_mask) types.push_back(PixelType::uint8);
  }
  if (views.size() != types.size())
    fail(ErrorKind::usage, "the result has {}, and {} given", counted(types.size(), "band"),
         counted(views.size(), "view"));
  for (std::size_t i = 0; i < views.size(); ++i) {
    check_view(views[i], "the output array", false);
    if (views[i].size != size || views[i].type != types[i])
      fail(ErrorKind::usage, "the view for band {} must be {} x {} cells of {}", i + 1, size.width,
           size.height, to_string(types[i]));
  }
}

void fill_as_missing(const std::vector<View>& views, const std::vector<Raster>& outputs) {
  auto view = views.begin();
  for (const Raster& output : outputs) {
    for (const Band& band : output.bands)
      fill_cells(*view++, band.nodata.value_or(NoData(is_floating(band.type) ? NAN : 0.0)));
    if (output.bands[0].has_mask) fill_cells(*view++, 0.0);
  }
}

Size canvas_size(const std::vector<View>& views, const std::vector<Raster>& outputs) {
  const Size size = views.empty() ? Size{} : views[0].size;
  check_views(views, outputs, size);
  return size;
}

void check_has_cells(const Rect& window) {
  constexpr std::int64_t farthest = std::int64_t{1} << 40;
  const auto [least, most] = std::minmax({window.x, window.y, window.width, window.height});
  if (window.empty() || least < -farthest || most > farthest)
    fail(ErrorKind::usage, "the window {},{},{},{} holds no cell, or is far out of range", window.x,
         window.y, window.width, window.height);
}

}  // namespace

class PreparedJob::State {
 public:
  State(DeviceChoice devices, Job job) : devices_(std::move(devices)) {
    for (Chain& chain : job.chains) {
      const auto* path = std::get_if<std::string>(&chain.output.to);
      if (path == nullptr || path->empty()) chain.output.to = &sinks_.emplace_back();
    }
    full_ =
        std::make_shared<WindowReader>(job, Opening{Opening::Purpose::windows}, devices_, respell_);
    const OpenedJob& opened = full_->opened();
    for (const OutputLayout& layout : lay_out(opened, opened.delivery()))
      outputs_.push_back(layout.raster);
  }

  [[nodiscard]] const std::vector<Raster>& outputs() const { return outputs_; }
  [[nodiscard]] const Job& job() const { return full_->opened().job; }

  /// The inputs are shrunk by their place on the map, and need a geotransform for that.
  [[nodiscard]] int overviews() const {
    constexpr std::int64_t smallest_side = 256;
    const Grid& full = outputs_[0].grid;
    if (full_->opened().graph.operation() != nullptr)
      return 0;  // on coarser cells it would be another result
    int count = 0;
    for (Size size = full.size;
         full.transform && std::max(size.width, size.height) > smallest_side;)
      size = overview_size(full.size, ++count);
    return count;
  }

  [[nodiscard]] Grid grid(int overview) const {
    if (overview < 0 || overview > overviews())
      fail(ErrorKind::usage, "there is no overview {}; the result has {}", overview, overviews());
    if (overview == 0) return outputs_[0].grid;
    Grid coarse = coarsened(outputs_[0].grid, {1 << overview, 1 << overview});
    coarse.size = overview_size(coarse.size, overview);
    return coarse;
  }

  void read(const Rect& window, std::vector<View> views, int overview, const Callbacks& callbacks) {
    const Rect inside = intersection(window, whole(grid(overview).size));
    if (inside != window) fill_as_missing(views, outputs_);
    if (inside.empty()) return;
    for (View& view : views) view = part_of(view, moved(inside, -window.x, -window.y));
    with_reader(overview, callbacks, [&](WindowReader& reader, RunContext& caller) {
      reader.read(inside, outputs_, views, caller);
    });
  }

  /// `to_cells` takes a position among the canvas's pixels to one among the result's cells.
  void draw(GeoTransform to_cells, const std::vector<View>& canvas, const Callbacks& callbacks) {
    const double cells_in_a_pixel =
        std::min(std::hypot(to_cells[1], to_cells[4]), std::hypot(to_cells[2], to_cells[5]));
    const int overview = std::clamp(std::ilogb(cells_in_a_pixel * (1 + 1e-9)), 0, overviews());
    for (double& term : to_cells) term = std::ldexp(term, -overview);
    const auto read_part = [&](const Rect& window, const std::vector<View>& views) {
      read(window, views, overview, {.should_stop = callbacks.should_stop});
    };
    draw_nearest(to_cells, grid(overview).size, read_part, canvas);
  }

  /// Calls `work` with the reader of that overview. Under a ceiling on memory, calls take turns.
  void with_reader(int overview, const Callbacks& callbacks, const auto& work) {
    os::refuse_if_forked();
    const Resources& resources = job().resources;
    const bool has_ceiling = resources.device_memory_bytes || resources.host_memory_bytes;
    const auto lock = has_ceiling ? std::unique_lock(turn_) : std::unique_lock<std::mutex>();
    RunContext caller({.on_progress = callbacks.on_progress, .should_stop = callbacks.should_stop},
                      respell_);
    work(*reader_for(overview), caller);
  }

  std::vector<std::string> take_warnings() {
    const std::scoped_lock lock(warnings_mutex_);
    const std::vector<std::string> all = full_->warnings();
    return {all.begin() + std::exchange(warnings_taken_, std::ssize(all)), all.end()};
  }

 private:
  /// Stands for an output that has no path, while the job is opened.
  class NoSink final : public Sink {
    void write(int /*band*/, const Rect& /*cells*/, const ConstView& /*from*/) override {}
  };

  /// Each overview has its own files and blocks, so only the two that were read last stay open.
  std::shared_ptr<WindowReader> reader_for(int overview) {
    if (overview == 0) return full_;
    const std::scoped_lock lock(overviews_mutex_);
    if (recent_[0].first != overview) std::swap(recent_[0], recent_[1]);
    if (recent_[0].first != overview) {
      const auto [coarse, opening] = overview_job(full_->opened(), overview);
      recent_[0] = {overview, std::make_shared<WindowReader>(coarse, opening, devices_, respell_)};
    }
    return recent_[0].second;
  }

  DeviceChoice devices_;
  RunContext::Respell respell_ = [spelling = current_spelling()](std::string_view warning) {
    return respelled(warning, spelling);
  };
  std::deque<NoSink> sinks_;
  std::shared_ptr<WindowReader> full_;
  std::vector<Raster> outputs_;
  std::mutex turn_;
  std::mutex overviews_mutex_;
  std::array<std::pair<int, std::shared_ptr<WindowReader>>, 2> recent_;
  std::mutex warnings_mutex_;
  std::ptrdiff_t warnings_taken_ = 0;
};

Job read_job_file(const std::string& path) {
  return respelling_errors([&] { return job_in_file(path); });
}

PreparedJob::PreparedJob(const Engine& engine, Job job)
    : state_(in_engine(
          [&] { return std::make_shared<State>(engine.state_->devices(), std::move(job)); })) {}

std::vector<RasterInfo> PreparedJob::outputs(int overview) const {
  std::vector<RasterInfo> infos;
  for (Raster output : state_->outputs()) {
    output.grid = state_->grid(overview);
    infos.push_back(info_of(output));
  }
  return infos;
}

int PreparedJob::overviews() const { return state_->overviews(); }

Rect PreparedJob::cells_in(const BoundingBox& box, const std::string& crs, int overview) const {
  return in_engine([&] {
    return cells_in_box(box, crs, state_->grid(overview), state_->job().inputs[0].name());
  });
}

void PreparedJob::compile(const Callbacks& callbacks) const {
  in_engine([&] {
    state_->with_reader(0, callbacks,
                        [](WindowReader& reader, RunContext& caller) { reader.get_ready(caller); });
  });
}

void PreparedJob::read(const Rect& window, const std::vector<View>& bands, int overview,
                       const Callbacks& callbacks) const {
  in_engine([&] {
    check_has_cells(window);
    check_views(bands, state_->outputs(), window.size());
    state_->read(window, bands, overview, callbacks);
  });
}

void PreparedJob::read_scaled(const Rect& window, const std::vector<View>& bands,
                              const Callbacks& callbacks) const {
  in_engine([&] {
    check_has_cells(window);
    const Size size = canvas_size(bands, state_->outputs());
    if (size == window.size()) return state_->read(window, bands, 0, callbacks);
    const auto real = [](std::int64_t number) { return static_cast<double>(number); };
    state_->draw({real(window.x), real(window.width) / real(size.width), 0, real(window.y), 0,
                  real(window.height) / real(size.height)},
                 bands, callbacks);
  });
}

void PreparedJob::read_box(const BoundingBox& box, const std::vector<View>& bands,
                           const Callbacks& callbacks) const {
  in_engine([&] {
    const Size size = canvas_size(bands, state_->outputs());
    const Grid grid = state_->grid(0);
    const BoundingBox own = box_near(grid, box, state_->job().inputs[0].name());
    const Position corner = cell_position(grid.transform.value(), {own.x_min, own.y_max});
    const Position right = cell_position(grid.transform.value(), {own.x_max, own.y_max});
    const Position below = cell_position(grid.transform.value(), {own.x_min, own.y_min});
    const auto width = static_cast<double>(size.width);
    const auto height = static_cast<double>(size.height);
    state_->draw({corner[0], (right[0] - corner[0]) / width, (below[0] - corner[0]) / height,
                  corner[1], (right[1] - corner[1]) / width, (below[1] - corner[1]) / height},
                 bands, callbacks);
  });
}

std::vector<std::string> PreparedJob::take_warnings() const { return state_->take_warnings(); }

}  // namespace rasterproc
