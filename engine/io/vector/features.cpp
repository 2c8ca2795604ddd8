#include "io/vector/features.hpp"

#include <algorithm>

#include "core/overloaded.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/vector/geometry_parts.hpp"
#include "io/vector/open_layer.hpp"
#include "io/vector/shape_placer.hpp"

namespace rasterproc {
namespace {

double number_in_field(const FieldValue& field, const std::string& column) {
  const auto of_text = [&](const std::string& text) {
    if (is_number(trimmed(text))) return parse_number(trimmed(text));
    fail(ErrorKind::input, "its '{}' is '{}', and a cell holds only numbers", column, text);
  };
  const auto* whole = std::get_if<std::int64_t>(&field);
  if (whole != nullptr && std::abs(static_cast<double>(*whole)) >= 0x1p53)
    fail(ErrorKind::input,
         "its '{}' is {}, which would be rounded, so that different labels could merge; number "
         "them afresh",
         column, *whole);
  return std::visit(Overloaded{[](std::monostate) { return std::nan(""); }, of_text,
                               [](auto number) { return static_cast<double>(number); }},
                    field);
}

/// The type of a layer that holds both. Shapefiles mix shapes of one part and of several.
OGRwkbGeometryType type_for_both(OGRwkbGeometryType a, OGRwkbGeometryType b) {
  if (a == wkbNone || a == b) return b;
  if (OGR_GT_GetCollection(wkbFlatten(a)) == wkbFlatten(b)) a = OGR_GT_GetCollection(a);
  if (OGR_GT_GetCollection(wkbFlatten(b)) == wkbFlatten(a)) b = OGR_GT_GetCollection(b);
  return OGRMergeGeometryTypesEx(a, b, TRUE);
}

/// GeoJSON that names no CRS is in degrees by its standard, whatever its writer has meant.
void check_are_degrees(OGRGeometryH shape, const Crs& crs) {
  OGREnvelope box;
  OGR_G_GetEnvelope(shape, &box);
  if (std::max(-box.MinY, box.MaxY) > 0.26 * turn_of(crs))
    fail(ErrorKind::input,
         "its CRS is '{}', and {} is no latitude; give the file the CRS that it is in, or put "
         "longitude before latitude",
         crs.name, -box.MinY > box.MaxY ? box.MinY : box.MaxY);
}

}  // namespace

Features::Features(const std::string& name, const NamedFeatures& tables, int least_dimension)
    : name_(name), layer_(open_layer(name_, tables, least_dimension, files_)) {
  std::ignore = chosen_column();
}

Features::~Features() = default;

const TableLayout& Features::layout() const { return layer_->layout; }

std::string Features::noun() const { return fmt::format("{}, {}", name_.path, layer_->noun); }

std::optional<std::size_t> Features::chosen_column() const {
  if (name_.field.empty()) return std::nullopt;
  const std::vector<std::string> names = names_of(layout().columns);
  auto found = std::ranges::find(names, name_.field);
  if (found == names.end()) found = std::ranges::find(names, lower_case(name_.field), lower_case);
  if (found != names.end()) return found - names.begin();
  fail(ErrorKind::usage, "{} has no field '{}'; {}", name_.path, name_.field,
       names.empty() ? "it has none" : suggestion(name_.field, names));
}

Features::Extent Features::extent() const {
  const std::scoped_lock lock(mutex_);
  Extent extent;
  OGREnvelope all;
  layer_->read({.fields = false}, [&](const Layer::Row& row) {
    if (!row.shape || OGR_G_IsEmpty(row.shape.get()) != 0) return;
    OGREnvelope own;
    OGR_G_GetEnvelope(row.shape.get(), &own);
    if (std::isfinite(own.MaxX - own.MinX + own.MaxY - own.MinY)) all.Merge(own);
    extent.is_of_polygons = extent.is_of_polygons && OGR_G_GetDimension(row.shape.get()) == 2;
  });
  if (all.IsInit() != 0) extent.box = {all.MinX, all.MinY, all.MaxX, all.MaxY};
  return extent;
}

void Features::place(const Grid& grid, Placing placing, JobContext& context,
                     const std::function<void(const Placed&)>& visit) {
  const std::scoped_lock lock(mutex_);
  const Crs& crs = layout().crs;
  const ShapePlacer placer = with_error_prefix(ErrorKind::input, name_.path,
                                               [&] { return ShapePlacer(crs, grid, placing); });
  const std::optional<std::size_t> column = chosen_column();
  OGRwkbGeometryType type = wkbNone;
  std::size_t count = 0;
  const auto place_one = [&](const Layer::Row& row) {
    Placed placed{
        count++, {}, -1, column ? number_in_field(row.fields[*column], name_.field) : NAN, row.id};
    if (row.shape) type = type_for_both(type, OGR_G_GetGeometryType(row.shape.get()));
    if (row.shape && OGR_G_IsEmpty(row.shape.get()) == 0) {
      placed.dimension = OGR_G_GetDimension(row.shape.get());
      placed.shape = placer.place(parts_of_geometry(row.shape.get(), placing));
      if (crs.ellipsoid && !placing.is_cutline) check_are_degrees(row.shape.get(), crs);
    }
    visit(placed);
  };
  layer_->read({.fields = column.has_value()}, [&](const Layer::Row& row) {
    if (count % 256 == 0) context.check_stop();
    try {
      place_one(row);
    } catch (const Error& error) {
      fail(error.kind(), "{} {}: {}", noun(), row.id, error.what());
    }
  });
  if (count == 0 && !name_.where.empty() && !placing.is_cutline)
    context.warn("{} has no feature where {}", name_.path, name_.where);
  if (type != wkbNone) layer_->layout.shape_type = static_cast<ShapeType>(type);
}

void Features::for_each_row(bool with_shapes,
                            const std::function<void(std::size_t, TableRow&)>& visit) const {
  const std::scoped_lock lock(mutex_);
  std::size_t number = 0;
  TableRow own;
  // Of the outputs for features, only CSV has no shapes.
  layer_->read({.shapes = with_shapes, .numbers_as_typed = !with_shapes}, [&](Layer::Row& row) {
    own.fields.swap(row.fields);
    own.shape = with_shapes ? wkb_of(row.shape.get()) : "";
    visit(number++, own);
  });
}

bool plainly_names_features(const std::string& name, const NamedFeatures& tables) {
  return tables.contains(name) || has_feature_options(name) || point_in_name(name) ||
         lower_case(Location(name).extension()) == ".gdb";
}

bool names_features(const std::string& name, const NamedFeatures& tables) {
  return plainly_names_features(name, tables) || is_vector_file(name);
}

}  // namespace rasterproc
