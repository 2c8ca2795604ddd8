// The kinds of place that features come from: a layer of GDAL's, a table in memory, and text.
#pragma once

#include <ogr_api.h>

#include <functional>
#include <memory>

#include "io/gdal/gdal.hpp"
#include "io/vector/table_rows.hpp"

namespace rasterproc {

struct DestroyGeometry {
  void operator()(OGRGeometryH geometry) const { OGR_G_DestroyGeometry(geometry); }
};
using OwnedGeometry = std::unique_ptr<void, DestroyGeometry>;

struct DestroyFeature {
  void operator()(OGRFeatureH feature) const { OGR_F_Destroy(feature); }
};
using OwnedFeature = std::unique_ptr<void, DestroyFeature>;

/// Null if the bytes are empty or no geometry.
OwnedGeometry geometry_from(std::string_view wkb);
/// Empty for a null geometry.
std::string wkb_of(OGRGeometryH geometry);

/// A field of such a type is held as JSON.
constexpr bool is_list(int type) {
  return type == OFTStringList || type == OFTIntegerList || type == OFTInteger64List ||
         type == OFTRealList;
}

/// Text as UTF-8. Any that is not, is taken to be in the code page of western Europe.
std::string as_utf8(std::string text);

/// Features that can be read any number of times, by one thread at a time.
class Layer {
 public:
  struct Row {
    std::int64_t id = 0;  ///< What messages call it by.
    std::vector<FieldValue> fields{};
    OwnedGeometry shape{};
  };
  /// What a reading is for. It may give more.
  struct Wanted {
    bool fields = true;
    bool shapes = true;
    /// Whether a table of text gives its numbers as text, so that a section 1.10 stays that.
    bool numbers_as_typed = false;
  };

  virtual ~Layer() = default;
  /// `visit` may change the row.
  virtual void read(Wanted wanted, const std::function<void(Row&)>& visit) = 0;

  TableLayout layout;
  std::string_view noun = "feature";  ///< What an id counts.
};

/// One of a dataset's layers. Messages call it `name`.
std::unique_ptr<Layer> layer_of_dataset(Dataset dataset, OGRLayerH layer, std::string name,
                                        bool is_filtered);

/// The table must outlive the layer.
std::unique_ptr<Layer> layer_of_table(const FeatureTable& table, const std::string& name);

}  // namespace rasterproc
