// The features of `streams`: a line for each link, from a source or a junction down to the next.
//
// Links are numbered square by square, and within a square in the row order of their first cells.

#include "consumers/courses.hpp"
#include "consumers/wkb.hpp"

namespace rasterproc {
namespace {

using operations::CellReader;

class StreamNetwork {
 public:
  StreamNetwork(const ConsumerSetup& setup, const ConsumerRun& run) : setup_(setup), run_(run) {}

  void write() {
    for (std::int64_t square = 0; square < squares_.count(); ++square) {
      run_.context.check_stop();
      before_.push_back(before_.back() + std::ssize(heads_in(square)));
    }
    for (std::int64_t square = 0, id = 0; square < squares_.count(); ++square) {
      run_.context.check_stop();
      for (const Point head : std::vector(heads_in(square))) write_link(++id, head);
    }
  }

 private:
  [[nodiscard]] bool is_stream(Point cell) { return orders_(cell) != missing_in(PixelType::uint8); }

  /// Whether one stream flows into a cell, from a cell that is selected, and no other does.
  [[nodiscard]] bool continues_link(Point cell) {
    int donors = 0;
    for (const Point step : operations::steps) {
      const Point other{cell.x + step.x, cell.y + step.y};
      if (is_stream(other) && courses_.next_of(other) == cell)
        donors += courses_.is_selected(other) ? 1 : 2;
    }
    return donors == 1;
  }

  [[nodiscard]] bool flows_on(Point cell) {
    const std::optional<Point> next = courses_.next_of(cell);
    return next && courses_.is_selected(*next);
  }

  /// The first cells of the links that have a line.
  std::vector<Point> find_heads(const Rect& square) {
    std::vector<Point> heads;
    const Rect cells = intersection(square, setup_.window);
    for (Point cell{cells.x, cells.y}; cell.y < cells.bottom(); ++cell.y) {
      for (cell.x = cells.x; cell.x < cells.right(); ++cell.x) {
        if (is_stream(cell) && !continues_link(cell) && courses_.is_selected(cell) &&
            flows_on(cell))
          heads.push_back(cell);
      }
    }
    return heads;
  }

  const std::vector<Point>& heads_in(std::int64_t square) {
    return heads_.at({squares_[square].x, squares_[square].y}).second;
  }

  std::int64_t id_of(Point head) {
    const std::int64_t square = squares_.index_at(head);
    const std::vector<Point>& heads = heads_in(square);
    const auto in_rows = [](Point cell) { return std::pair(cell.y, cell.x); };
    return before_[square] + 1 +
           (std::ranges::lower_bound(heads, in_rows(head), {}, in_rows) - heads.begin());
  }

  void write_link(std::int64_t id, Point head) {
    Course course(head);
    Point last_own = head;
    for (courses_.extend(course); continues_link(course.end); courses_.extend(course)) {
      last_own = course.end;
      if (!flows_on(course.end)) break;
    }
    const double drop = (surface_(head) - surface_(course.end)) * height_metres_;
    const double area = upstream_(last_own) * (has_areas_ ? 1 : setup_.metric.unit_square_metres());
    TableRow& row = run_.rows->add();
    row.fields = {id, {}, std::int64_t{orders_(head)}, course.metres, drop, area};
    if (flows_on(course.end)) row.fields[1] = id_of(courses_.wrapped(course.end));
    wkb_.add_course(course.vertices, row.shape);
  }

  const ConsumerSetup& setup_;
  const ConsumerRun& run_;
  const bool wraps_ = setup_.taken().period > 0;
  const bool has_areas_ = setup_.taken().stores.contains("area");
  const double height_metres_ = setup_.graph.height_metres(setup_.taken().stores.at("surface"));
  /// The memory for each byte of a cell, of which the readers hold 18, and the heads up to 16.
  const std::uint64_t share_ = setup_.allowance_bytes / 34;
  const WkbWriter wkb_{setup_.grid, {}};
  Courses courses_{setup_, run_.store("directions"), share_};
  CellReader<std::uint8_t> orders_{run_.store("streams"), wraps_, share_};
  CellReader<double> surface_{run_.store("surface"), wraps_, 8 * share_};
  CellReader<double> upstream_{run_.store(has_areas_ ? "area" : "upstream"), wraps_, 8 * share_};
  const BlockGrid squares_{run_.store("streams").blocks().region(), operations::cached_square};
  operations::SquareCache<std::vector<Point>> heads_{
      squares_.region().size(), share_ / operations::cached_square_cells,
      [this](const Rect& square) { return find_heads(square); }};
  /// For each square, the number of links in the earlier ones.
  operations::Values<std::int64_t> before_{1, 0};
};

class StreamLines final : public Consumer {
 public:
  explicit StreamLines(ConsumerSetup given) : Consumer(std::move(given)) {
    layout_ = {{}, ShapeType::line, setup.grid.crs, true};
    for (const char* name : {"id", "next", "order"}) add_column(name, ColumnType::integer);
    for (const char* name : {"length", "drop", "area"}) add_column(name, ColumnType::real);
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    return without_cells(std::move(run),
                         [this](const ConsumerRun& own) { StreamNetwork(setup, own).write(); });
  }
};

}  // namespace

std::unique_ptr<const Consumer> open_streams(ConsumerSetup setup, JobContext& /*context*/) {
  return std::make_unique<StreamLines>(std::move(setup));
}

}  // namespace rasterproc
