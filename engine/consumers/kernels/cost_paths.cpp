//! rasterproc 1
//! about  The cheapest way from each point to its nearest source, as features.
//! input  friction "The cost of each metre; missing cells are barriers"
//! param  sources zones "Points, lines or polygons, X,Y, or a raster or a step whose cells other than 0 are sources"
//! param  points features "Where the ways begin: points, a table with columns x and y or lon and lat, or X,Y"
//! param  max_cost float in [0, inf) optional "A point that costs more has no way, and cells beyond are not read"
//! param  dem raster optional "Elevation, by which a step takes longer as the walk toward the source is steeper"
//! use    cost, _, back = cost_distance(friction, sources = sources, max_cost = max_cost, dem = dem)
//! ends_with features of cost, back

#include "consumers/courses.hpp"
#include "consumers/wkb.hpp"

namespace rasterproc {
namespace {

class CostPaths final : public Consumer {
 public:
  CostPaths(ConsumerSetup given, JobContext& context)
      : Consumer(std::move(given)),
        points_(open_features("points"), operations::Wanted::one_point, setup.grid,
                setup.taken().period, setup.folder, context) {
    keep_attributes_with(ShapeType::line);
    add_column("cost", ColumnType::real);
    add_column("length", ColumnType::real);
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    return without_cells(std::move(run), std::bind_front(&CostPaths::write, this));
  }

 private:
  void write(const ConsumerRun& run) const {
    Courses courses(setup, run.store("back"), setup.allowance_bytes / 2);
    operations::CellReader<double> costs(run.store("cost"), setup.taken().period > 0,
                                         setup.allowance_bytes / 2);
    const WkbWriter wkb(setup.grid, {});
    std::vector<std::size_t> stranded;
    features()->for_each_row(true, [&](std::size_t number, const TableRow& own) {
      if (number >= points_.spots().size()) throw InputChanged(points_.path());
      run.context.check_stop();
      Course course(points_.spots()[number].cell);
      const double cost = courses.is_selected(course.end) ? costs(course.end) : NAN;
      if (std::isnan(cost) && courses.is_selected(course.end)) stranded.push_back(number);
      while (!std::isnan(cost) && courses.next_of(course.end)) courses.extend(course);
      if (course.vertices.size() == 1) course.vertices.push_back(centre_of(course.end));
      TableRow& row = run.rows->add();
      row.fields = own.fields;
      row.fields.push_back(number_field(cost));
      row.fields.push_back(number_field(std::isnan(cost) ? NAN : course.metres));
      if (!std::isnan(cost)) wkb.add_course(course.vertices, row.shape);
    });
    if (!stranded.empty())
      run.context.warn("{} reaches no source, and is left without a line{}",
                       points_.name_of(points_.spots()[stranded[0]]),
                       operations::and_others(std::ssize(stranded) - 1));
  }

  operations::Sites points_;
};

}  // namespace

std::unique_ptr<const Consumer> open_cost_paths(ConsumerSetup setup, JobContext& context) {
  return std::make_unique<CostPaths>(std::move(setup), context);
}

}  // namespace rasterproc
