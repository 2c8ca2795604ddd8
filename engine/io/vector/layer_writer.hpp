#pragma once

#include "io/vector/layer.hpp"

namespace rasterproc {

/// Adds a layer to a dataset of GDAL's, and fills it in one transaction.
class LayerWriter {
 public:
  /// The dataset must outlive it. Messages call the dataset `name`.
  LayerWriter(GDALDatasetH dataset, const std::string& layer_name, const TableLayout& layout,
              const StringList& options, const std::string& name, JobContext& context);

  [[nodiscard]] OGRLayerH layer() const { return layer_; }
  /// Failures are left to the caller's GdalMessages, but for the one that it returns false for.
  [[nodiscard]] bool add(std::span<const FieldValue> fields, OwnedGeometry shape);
  [[nodiscard]] bool commit();

 private:
  void set_field(int index, const FieldValue& value);

  GDALDatasetH dataset_;
  OGRLayerH layer_ = nullptr;
  OGRwkbGeometryType shape_type_;
  std::vector<int>
      places_;  ///< Of each column among the layer's, of which a format may have some of its own.
  OwnedFeature feature_;
  bool is_in_transaction_ = false;
};

}  // namespace rasterproc
