#include "support/tables.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "io/vector/layer.hpp"

namespace rasterproc::test {
namespace {

constexpr GeoTransform usual_transform{500'000, 1, 0, 5'000'000, 0, -1};

std::string vertices_text(const Path& path) {
  Names all;
  for (const Position& cell : path) {
    const auto [x, y] = map_position(usual_transform, cell[0], cell[1]);
    all.push_back(fmt::format("{} {}", x, y));
  }
  return "(" + join(all) + ")";
}

OwnedGeometry geometry_of_text(std::string text) {
  char* start = text.data();
  OGRGeometryH geometry = nullptr;
  EXPECT_EQ(OGR_G_CreateFromWkt(&start, nullptr, &geometry), OGRERR_NONE) << text;
  return OwnedGeometry(geometry);
}

Path cells_along(OGRGeometryH line) {
  Path path;
  path.reserve(static_cast<std::size_t>(OGR_G_GetPointCount(line)));
  for (int i = 0; i < OGR_G_GetPointCount(line); ++i)
    path.push_back(cell_position(usual_transform, {OGR_G_GetX(line, i), OGR_G_GetY(line, i)}));
  return path;
}

void add_paths(OGRGeometryH geometry, std::vector<Polygon>& parts) {
  const OGRwkbGeometryType type = OGR_G_GetGeometryType(geometry);
  if (type == wkbLineString || type == wkbPoint) parts.push_back({cells_along(geometry)});
  if (type == wkbPolygon) parts.emplace_back();
  for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
    if (type == wkbPolygon) {
      parts.back().push_back(cells_along(OGR_G_GetGeometryRef(geometry, i)));
    } else {
      add_paths(OGR_G_GetGeometryRef(geometry, i), parts);
    }
  }
}

}  // namespace

Polygon random_polygon(Dice& dice, Size raster) {
  const Position centre{static_cast<double>(dice.between(-5, raster.width + 5)),
                        static_cast<double>(dice.between(-5, raster.height + 5))};
  const auto radius =
      static_cast<double>(dice.spread(16, 16.0 + static_cast<double>(raster.width)));
  // A step of 1/1024 of a cell is exact on the map too.
  const double steps =
      std::array{1.0, 2.0, 1024.0}.at(static_cast<std::size_t>(dice.between(0, 2)));
  const auto ring = [&](double least, double most) {
    Path path;
    const std::int64_t count = dice.between(5, 7);
    for (std::int64_t i = 0; i < count; ++i) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(count);
      const double reach =
          radius * std::lerp(least, most, static_cast<double>(dice.between(0, 100)) / 100);
      path.push_back({std::round((centre[0] + reach * std::cos(angle)) * steps) / steps,
                      std::round((centre[1] + reach * std::sin(angle)) * steps) / steps});
    }
    if (dice.one_in(2)) std::ranges::reverse(path);
    path.push_back(path.front());
    return path;
  };
  Polygon polygon{ring(0.6, 1)};
  if (dice.one_in(2)) polygon.push_back(ring(0.2, 0.3));
  return polygon;
}

double covered_share(const Polygon& polygon, std::int64_t x, std::int64_t y) {
  const Position corner{static_cast<double>(x), static_cast<double>(y)};
  Polygon part;
  for (const Path& ring : polygon)
    part.push_back(ring_within(ring, corner, {corner[0] + 1, corner[1] + 1}));
  const double share = area_of(part);
  return share < 1e-12 ? 0 : share;
}

std::string text_of(const Polygon& polygon) {
  Names rings;
  std::ranges::transform(polygon, std::back_inserter(rings), vertices_text);
  return "POLYGON (" + join(rings) + ")";
}

std::string line_text_of(const Path& line) {
  return (line.size() == 1 ? "POINT " : "LINESTRING ") + vertices_text(line);
}

std::shared_ptr<FeatureTable> features_of(const Names& well_known_texts, const std::string& crs) {
  auto table = std::make_shared<FeatureTable>(FeatureTable{{{"id", ColumnType::integer}}, {}, crs});
  for (const std::string& text : well_known_texts) {
    table->shapes.push_back(wkb_of(geometry_of_text(text).get()));
    table->columns[0].values.emplace_back(std::ssize(table->shapes));
  }
  return table;
}

std::string write_features(const std::string& path, const Names& well_known_texts) {
  Names features;
  for (const std::string& text : well_known_texts) {
    const std::unique_ptr<char, decltype(&VSIFree)> json(
        OGR_G_ExportToJson(geometry_of_text(text).get()), VSIFree);
    features.push_back(
        fmt::format(R"({{"type": "Feature", "properties": {{"n": {}}}, "geometry": {}}})",
                    features.size() + 1, json.get()));
  }
  return write_text(
      path,
      fmt::format(
          R"({{"type": "FeatureCollection", "crs": {{"type": "name", "properties": {{"name": "EPSG:32632"}}}}, "features": [{}]}})",
          join(features)));
}

Names column_names(const FeatureTable& table) { return names_of(table.columns); }

std::vector<double> numbers_in(const FeatureTable& table, const std::string& column) {
  const auto found = std::ranges::find(table.columns, column, &TableColumn::name);
  if (found == table.columns.end())
    throw std::runtime_error(column + " is none of " + join(column_names(table)));
  std::vector<double> numbers;
  for (const FieldValue& value : found->values) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    numbers.push_back(whole != nullptr     ? static_cast<double>(*whole)
                      : value.index() == 0 ? missing
                                           : std::get<double>(value));
  }
  return numbers;
}

std::vector<Polygon> paths_in(const std::string& wkb) {
  std::vector<Polygon> parts;
  add_paths(geometry_from(wkb).get(), parts);
  return parts;
}

bool is_valid_shape(const std::string& wkb) { return OGR_G_IsValid(geometry_from(wkb).get()) != 0; }

testing::AssertionResult same_rows(const FeatureTable& got, const FeatureTable& wanted) {
  if (column_names(got) != column_names(wanted) || got.shapes != wanted.shapes)
    return testing::AssertionFailure() << "the columns or the shapes differ";
  for (std::size_t i = 0; i < got.columns.size(); ++i) {
    if (got.columns[i].values != wanted.columns[i].values)
      return testing::AssertionFailure() << got.columns[i].name << " differs";
  }
  return testing::AssertionSuccess();
}

std::string layers_in(const std::string& path) {
  const Dataset file(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  std::string text;
  for (int i = 0; file && i < GDALDatasetGetLayerCount(file.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(file.get(), i);
    text += fmt::format("{} ({})\n", OGR_L_GetName(layer),
                        OGRGeometryTypeToName(OGR_L_GetGeomType(layer)));
    while (const OwnedFeature feature{OGR_L_GetNextFeature(layer)}) {
      for (int field = 0; field < OGR_F_GetFieldCount(feature.get()); ++field)
        text +=
            fmt::format(" {}={}", OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature.get(), field)),
                        OGR_F_GetFieldAsString(feature.get(), field));
      text += "\n";
    }
  }
  return text;
}

FeatureTable TableTest::table_of(Job job) {
  FeatureTable table;
  output_of(job).to = &table;
  report = engine.run(job);
  return table;
}

FeatureTable TableTest::table_in_tilings(Job job, Dice& dice) {
  FeatureTable whole = table_of(job);
  const Report first = report;
  for (const int threads : {1, 2}) {
    job.resources.tile = Size{dice.between(20, 300), dice.between(20, 300)};
    job.resources.threads = threads;
    EXPECT_TRUE(same_rows(table_of(job), whole))
        << "in tiles of " << job.resources.tile->width << " x " << job.resources.tile->height;
  }
  report = first;
  return whole;
}

}  // namespace rasterproc::test
