#include "consumers/courses.hpp"

namespace rasterproc {
namespace {

std::vector<bool> cells_within(const Cutline& cutline, const Rect& square, const Rect& window) {
  std::vector<bool> marks(static_cast<std::size_t>(square.area()));
  cutline.divide(intersection(square, window), [&](const Rect& run, bool is_inside) {
    std::fill_n(marks.begin() + (run.y - square.y) * square.width + run.x - square.x, run.width,
                is_inside);
  });
  return marks;
}

class WithoutCells final : public Destination {
 public:
  WithoutCells(ConsumerRun run, std::function<void(const ConsumerRun&)> write)
      : run_(std::move(run)), write_(std::move(write)) {}

  [[nodiscard]] const Raster& raster() const override { return run_.raster; }
  Write encode(const Rect& /*cells*/, std::byte* /*block*/) override {
    return [] {};
  }

  [[nodiscard]] BlockSet restored() const override {
    BlockSet all({whole(raster().grid.size), raster().block});
    for (std::int64_t block = 0; block < all.grid().count(); ++block) all.insert(block);
    return all;
  }

  bool next_pass() override {
    write_(run_);
    return false;
  }

 private:
  ConsumerRun run_;
  std::function<void(const ConsumerRun&)> write_;
};

}  // namespace

Courses::Courses(const ConsumerSetup& setup, const Store& directions, std::uint64_t allowance_bytes)
    : setup_(setup),
      codes_(directions, period_ > 0, allowance_bytes),
      within_cutline_(setup.grid.size, 16, [&setup](const Rect& square) {
        return cells_within(*setup.cutline, square, setup.window);
      }) {}

std::optional<Point> Courses::next_of(Point cell) {
  const std::uint8_t way = ways_[codes_(cell)];
  if (way == operations::no_way) return std::nullopt;
  return Point{cell.x + operations::steps[way].x, cell.y + operations::steps[way].y};
}

void Courses::extend(Course& course) {
  course.metres += metric_[course.end.y].metres.at(ways_[codes_(course.end)]);
  course.end = next_of(course.end).value();
  course.vertices.push_back(centre_of(course.end));
}

bool Courses::is_selected(Point cell) {
  cell = wrapped(cell);
  if (!holds(setup_.window, cell)) return false;
  if (setup_.cutline == nullptr) return true;
  const auto& [square, marks] = within_cutline_.at(cell);
  return marks[static_cast<std::size_t>((cell.y - square.y) * square.width + cell.x - square.x)];
}

std::unique_ptr<Destination> without_cells(ConsumerRun run,
                                           std::function<void(const ConsumerRun&)> write) {
  return std::make_unique<WithoutCells>(std::move(run), std::move(write));
}

}  // namespace rasterproc
