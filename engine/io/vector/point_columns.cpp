#include "io/vector/point_columns.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/crs.hpp"

namespace rasterproc {
namespace {

class PointLayer final : public Layer {
 public:
  PointLayer(std::unique_ptr<Layer> rows, PointColumns columns, std::string name)
      : rows_(std::move(rows)), columns_(columns), name_(std::move(name)) {
    noun = rows_->noun;
    layout = rows_->layout;
    layout.shape_type = ShapeType::point;
    if (columns.are_degrees) layout.crs = parse_crs("EPSG:4326");
  }

  void read(Wanted wanted, const std::function<void(Row&)>& visit) override {
    rows_->read({.shapes = false, .numbers_as_typed = wanted.numbers_as_typed}, [&](Row& row) {
      if (wanted.shapes) {
        row.shape.reset(OGR_G_CreateGeometry(wkbPoint));
        OGR_G_SetPoint_2D(row.shape.get(), 0, coordinate(row, columns_.x),
                          coordinate(row, columns_.y));
      }
      visit(row);
    });
  }

 private:
  [[nodiscard]] double coordinate(const Row& row, std::size_t column) const {
    const auto refuse = [&](const std::string& what) -> double {
      fail(ErrorKind::input, "{}, {} {}: {} is {}, and must be a finite number", name_, noun,
           row.id, layout.columns[column].name, what);
    };
    const auto of_text = [&](const std::string& text) {
      const std::string number = replaced(std::string(trimmed(text)), ",", ".");
      return is_number(number) ? parse_number(number) : refuse("'" + text + "'");
    };
    const double value =
        std::visit(Overloaded{[&](std::monostate) { return refuse("empty"); }, of_text,
                              [](auto number) { return static_cast<double>(number); }},
                   row.fields[column]);
    return std::isfinite(value) ? value : refuse(fmt::format("{}", value));
  }

  std::unique_ptr<Layer> rows_;
  PointColumns columns_;
  std::string name_;
};

}  // namespace

std::optional<PointColumns> find_point_columns(const std::vector<std::string>& names) {
  std::vector<std::string> words;
  for (const std::string& name : names) {
    std::string& word = words.emplace_back(lower_case(name.substr(0, name.find_first_of("(["))));
    std::erase_if(word, [](char c) { return !is_letter(c) && !is_digit(c); });
  }
  const auto find = [&](std::initializer_list<std::string_view> usual) {
    return static_cast<std::size_t>(std::ranges::find_first_of(words, usual) - words.begin());
  };
  const std::array pairs{
      PointColumns{find({"lon", "long", "lng", "longitude", "decimallongitude", "londd"}),
                   find({"lat", "latitude", "decimallatitude", "latdd"}), true},
      PointColumns{find({"x", "easting", "east", "xcoord", "coordx", "pointx"}),
                   find({"y", "northing", "north", "ycoord", "coordy", "pointy"}), false}};
  for (const PointColumns& pair : pairs) {
    if (std::max(pair.x, pair.y) < words.size()) return pair;
  }
  return std::nullopt;
}

std::unique_ptr<Layer> with_points(std::unique_ptr<Layer> rows, const std::string& name) {
  const std::optional<PointColumns> columns = find_point_columns(names_of(rows->layout.columns));
  if (!columns) refuse_table_without_points(name);
  return std::make_unique<PointLayer>(std::move(rows), *columns, name);
}

void refuse_table_without_points(const std::string& name) {
  fail(ErrorKind::input,
       "{} has no shapes, and no header with columns of coordinates; call those x and y if they "
       "are in the job's CRS, or lon and lat if they are degrees",
       name);
}

}  // namespace rasterproc
