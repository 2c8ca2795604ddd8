// The features of `watersheds`: each gauge's row, with the outline of its cells.

#include "consumers/courses.hpp"
#include "consumers/polygon_stream.hpp"
#include "consumers/wkb.hpp"
#include "whole/outlets.hpp"

namespace rasterproc {
namespace {

/// Outlines end in the order of their last rows, and wait in a file to be written in the gauges'.
class WatershedStream final : public PolygonStream {
 public:
  WatershedStream(const Consumer& consumer, const operations::Sites& gauges, const ConsumerRun& run)
      : PolygonStream(consumer.setup, run, true, std::bind_front(&WatershedStream::hold, this)),
        consumer_(consumer),
        gauges_(gauges),
        run_(run),
        wkb_(consumer.setup.grid, run.corner),
        file_(consumer.setup.folder),
        outlines_(gauges.spots().size()) {}

  bool next_pass() override {
    PolygonStream::next_pass();
    const ConsumerSetup& setup = consumer_.setup;
    const bool wraps = setup.taken().period > 0;
    const std::vector<operations::Outlet> outlets = operations::outlets_of(
        gauges_, run_.store("upstream"), wraps, setup.kernel().values, setup.metric, run_.context);
    Courses courses(setup, run_.store("directions"), setup.allowance_bytes / 20);
    operations::CellReader<double> numbers(run_.store("watersheds"), wraps,
                                           setup.allowance_bytes / 3);
    consumer_.features()->for_each_row(true, [&](std::size_t number, const TableRow& own) {
      if (number >= outlets.size()) throw InputChanged(gauges_.path());
      const Point cell = outlets[number].cell;
      const bool has_cells = numbers(cell) == static_cast<double>(number + 1);
      const std::optional<Point> below = has_cells ? courses.next_of(cell) : cell;
      TableRow& row = run_.rows->add();
      row.fields = own.fields;
      row.fields.emplace_back(outlines_[number].area * setup.metric.unit_square_metres());
      row.fields.push_back(number_field(below ? numbers(*below) : NAN, ColumnType::integer));
      row.fields.emplace_back(outlets[number].moved_metres);
      read_shape(outlines_[number], row.shape);
    });
    return false;
  }

 private:
  struct Outline {
    double area = 0;
    std::size_t polygons = 0;
    /// The offset and the length of each piece of it in the file.
    std::vector<std::pair<std::uint64_t, std::size_t>> pieces{};
  };

  void hold(double number, double area, std::span<const Polygon> polygons) {
    std::string bytes;
    for (const Polygon& polygon : polygons) wkb_.add_polygon(polygon, bytes);
    file_.write(file_bytes_, std::as_bytes(std::span(bytes)));
    Outline& outline = outlines_.at(static_cast<std::size_t>(number) - 1);
    outline.area += area;
    outline.polygons += polygons.size();
    outline.pieces.emplace_back(std::exchange(file_bytes_, file_bytes_ + bytes.size()),
                                bytes.size());
  }

  void read_shape(const Outline& outline, std::string& shape) const {
    if (outline.polygons > 0) WkbWriter::begin_multipolygon(outline.polygons, shape);
    for (const auto& [offset, bytes] : outline.pieces) {
      shape.resize(shape.size() + bytes);
      file_.read(offset, std::as_writable_bytes(std::span(shape).last(bytes)));
    }
  }

  const Consumer& consumer_;
  const operations::Sites& gauges_;
  ConsumerRun run_;
  WkbWriter wkb_;
  ScratchFile file_;
  std::uint64_t file_bytes_ = 0;
  std::vector<Outline> outlines_;
};

class WatershedOutlines final : public Consumer {
 public:
  WatershedOutlines(ConsumerSetup given, JobContext& context)
      : Consumer(std::move(given)),
        gauges_(open_features("points"), operations::Wanted::one_point, setup.grid,
                setup.taken().period, setup.folder, context) {
    keep_attributes_with(ShapeType::multipolygon);
    add_column("area", ColumnType::real);
    add_column("next", ColumnType::integer);
    add_column("moved", ColumnType::real);
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    return std::make_unique<WatershedStream>(*this, gauges_, run);
  }

 private:
  operations::Sites gauges_;
};

}  // namespace

std::unique_ptr<const Consumer> open_watersheds(ConsumerSetup setup, JobContext& context) {
  return std::make_unique<WatershedOutlines>(std::move(setup), context);
}

}  // namespace rasterproc
