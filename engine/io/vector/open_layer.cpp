#include "io/vector/open_layer.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "io/vector/layer_writer.hpp"
#include "io/vector/point_columns.hpp"
#include "io/vector/text_table.hpp"

namespace rasterproc {
namespace {

std::string extension_in(const std::string& path) {
  return lower_case(
      Location(Location(path).is_remote() ? path.substr(0, path.find('?')) : path).extension());
}

std::set<std::string> extensions_for(const char* capability) {
  std::set<std::string> all;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    const char* listed = GDALGetMetadataItem(GDALGetDriver(i), GDAL_DMD_EXTENSIONS, nullptr);
    if (listed == nullptr || GDALGetMetadataItem(GDALGetDriver(i), capability, nullptr) == nullptr)
      continue;
    for (const std::string& extension : split(listed, ' ')) all.insert("." + extension);
  }
  return all;
}

Dataset open_vectors(const std::string& name) {
  return Dataset(
      GDALOpenEx(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
}

/// The name by which GDAL opens the features: in an archive, that of its one file of them.
std::string unpacked_name(const std::string& path) {
  std::string file = Location(path).as_virtual_file().text();
  if (extension_in(path) == ".gz") return "/vsigzip/" + file;
  if (extension_in(path) != ".zip") return file;
  const std::string archive = "/vsizip/{" + file + "}";
  const std::set<std::string> wanted{".shp", ".gpkg", ".geojson", ".json", ".fgb",
                                     ".gml", ".kml",  ".gpx",     ".tab",  ".gdb"};
  std::vector<std::string> members;
  for (std::string member : StringList(VSIReadDirRecursive(archive.c_str())).strings()) {
    if (member.ends_with('/')) member.pop_back();
    if (wanted.contains(extension_in(member)) && !member.starts_with("__MACOSX"))
      members.push_back(member);
  }
  if (members.size() == 1) return archive + "/" + members[0];
  // Shapefiles that lie together are the layers of their folder.
  return members.empty() ? archive : (Location(archive + "/" + members[0]).parent_path()).text();
}

bool has_dimension(OGRLayerH layer, int least) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_L_GetGeomType(layer));
  if (type == wkbNone) return false;
  while (const OwnedFeature feature{OGR_L_GetNextFeature(layer)}) {
    OGRGeometryH shape = OGR_F_GetGeometryRef(feature.get());
    if (shape != nullptr && OGR_G_GetDimension(shape) >= least) return true;
    if (shape != nullptr && type != wkbUnknown && type != wkbGeometryCollection) break;
  }
  return false;
}

OGRLayerH chosen_layer(GDALDatasetH file, const FeatureName& name, int least_dimension) {
  std::vector<OGRLayerH> layers;
  const auto names = [&layers] {
    std::vector<std::string> all(layers.size());
    std::ranges::transform(layers, all.begin(), OGR_L_GetName);
    return all;
  };
  while (std::ssize(layers) < GDALDatasetGetLayerCount(file))
    layers.push_back(GDALDatasetGetLayer(file, static_cast<int>(layers.size())));
  if (layers.empty()) fail(ErrorKind::input, "{} holds no features", name.path);
  if (!name.layer.empty() || name.layer_index) {
    OGRLayerH layer = name.layer.empty() ? GDALDatasetGetLayer(file, *name.layer_index)
                                         : GDALDatasetGetLayerByName(file, name.layer.c_str());
    if (layer != nullptr) return layer;
    fail(ErrorKind::input, "{} has no layer '{}'; {}", name.path,
         name.layer.empty() ? std::to_string(*name.layer_index) : name.layer,
         suggestion(name.layer, names()));
  }
  if (layers.size() == 1) return layers[0];
  OGRLayerH first = layers[0];
  std::erase_if(layers, [&](OGRLayerH layer) { return !has_dimension(layer, least_dimension); });
  if (layers.size() <= 1) return layers.empty() ? first : layers[0];
  fail(ErrorKind::usage, "{0} has several layers{1} ({2}); choose one, as in '{0}|layername={3}'",
       name.path, least_dimension == 2 ? " of polygons" : "", join(names()), names()[0]);
}

void choose_rows(OGRLayerH layer, const FeatureName& name) {
  if (name.where.empty()) return;
  const GdalMessages messages;
  const bool is_set = OGR_L_SetAttributeFilter(layer, name.where.c_str()) == OGRERR_NONE;
  // A database finds a mistake only when it is asked for a row.
  const OwnedFeature first(is_set ? OGR_L_GetNextFeature(layer) : nullptr);
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  std::vector<std::string> fields(static_cast<std::size_t>(OGR_FD_GetFieldCount(definition)));
  for (int i = 0; std::string & field : fields)
    field = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i++));
  messages.check(is_set, ErrorKind::usage, fmt::format("choose by '{}' in", name.where),
                 fmt::format("{}, whose fields are {}", name.path, join(fields)));
}

/// GDAL's SQL works on a layer of its own, so the rows are copied to one in memory.
std::unique_ptr<Layer> with_chosen_rows(std::unique_ptr<Layer> all, const FeatureName& name) {
  if (name.where.empty()) return all;
  const GdalMessages messages;
  Dataset memory(GDALCreate(GDALGetDriverByName("Memory"), "", 0, 0, 0, GDT_Unknown, nullptr));
  messages.check(memory != nullptr, ErrorKind::input, "read", name.path);
  JobContext silent;
  LayerWriter writer(memory.get(), "rows", all->layout, {}, name.path, silent);
  all->read({}, [&](Layer::Row& row) {
    messages.check(writer.add(row.fields, std::move(row.shape)), ErrorKind::input, "read",
                   name.path);
  });
  messages.check(writer.commit(), ErrorKind::input, "read", name.path);
  choose_rows(writer.layer(), name);
  return layer_of_dataset(std::move(memory), writer.layer(), name.path, true);
}

std::unique_ptr<Layer> points_in_text(std::string text, const FeatureName& name) {
  std::unique_ptr<Layer> rows = layer_of_text(std::move(text), name.path);
  return rows ? with_chosen_rows(with_points(std::move(rows), name.path), name) : nullptr;
}

}  // namespace

std::unique_ptr<Layer> open_layer(const FeatureName& name, const NamedFeatures& tables,
                                  int least_dimension, std::vector<std::string>& files) {
  start_gdal();
  if (const auto table = tables.find(name.path); table != tables.end() && table->second) {
    std::unique_ptr<Layer> layer = layer_of_table(*table->second, name.path);
    if (layer->layout.shape_type == ShapeType::none)
      layer = with_points(std::move(layer), name.path);
    return with_chosen_rows(std::move(layer), name);
  }
  if (const std::optional<Position> point = point_in_name(name.path))
    return points_in_text(fmt::format("x,y\n{},{}\n", (*point)[0], (*point)[1]), name);

  files = {name.path};
  const std::string extension = extension_in(name.path);
  const bool is_text = extension == ".csv" || extension == ".tsv" || extension == ".txt";
  if (is_text) {
    std::string text = read_text_table(name.path);
    // Shapes in a column of their own are for GDAL to read.
    const bool has_shapes =
        lower_case(text.substr(0, text.find('\n'))).find("wkt") != std::string::npos;
    if (auto points = has_shapes ? nullptr : points_in_text(std::move(text), name)) return points;
    if (!has_shapes) refuse_table_without_points(name.path);
  }
  const ReadSettings settings;
  const GdalMessages messages;
  Dataset file = open_vectors(unpacked_name(name.path));
  if (!file) messages.check(false, ErrorKind::input, "open the features in", name.path);
  std::ranges::copy(files_listed_by(file.get()), std::back_inserter(files));
  OGRLayerH chosen = chosen_layer(file.get(), name, least_dimension);
  const bool has_shapes = OGR_L_GetGeomType(chosen) != wkbNone;
  // GDAL would compare UTF-8 with the bytes of a file that does not name its code page.
  const bool must_recode = OGR_L_TestCapability(chosen, OLCStringsAsUTF8) == 0 &&
                           std::ranges::any_of(name.where, [](char c) { return (c & 0x80) != 0; });
  if (has_shapes && !must_recode) choose_rows(chosen, name);
  std::unique_ptr<Layer> layer =
      layer_of_dataset(std::move(file), chosen, name.path, !name.where.empty());
  if (has_shapes && must_recode) return with_chosen_rows(std::move(layer), name);
  if (!has_shapes) layer = points_in_text(as_text_table(*layer), name);
  if (!layer) refuse_table_without_points(name.path);
  return layer;
}

bool is_vector_file(const std::string& path) {
  start_gdal();
  const std::string extension = extension_in(path);
  if (extension == ".csv" || extension == ".tsv") return true;
  if (extension == ".txt") return layer_of_text(read_text_table(path), path) != nullptr;
  if (extension != ".zip" && extension != ".gz") {
    if (!extensions_for(GDAL_DCAP_VECTOR).contains(extension)) return false;
    if (!extensions_for(GDAL_DCAP_RASTER).contains(extension)) return true;
  }
  const ReadSettings settings;
  const GdalMessages ignored;
  const Dataset file = open_vectors(unpacked_name(path));
  for (int i = 0; file && i < GDALDatasetGetLayerCount(file.get()); ++i) {
    if (has_dimension(GDALDatasetGetLayer(file.get(), i), 0)) return true;
  }
  return false;
}

}  // namespace rasterproc
