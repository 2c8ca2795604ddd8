// rasterproc._native.Table: a FeatureTable on its way to or from Python.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "rasterproc/feature_table.hpp"

namespace rasterproc::python {

struct HeldTable {
  std::shared_ptr<FeatureTable> rows = std::make_shared<FeatureTable>();
};

inline void define_tables(nanobind::module_& module) {
  namespace nb = nanobind;
  nb::class_<HeldTable>(module, "Table")
      .def(nb::init<>())
      .def("add_column",
           [](HeldTable& table, std::string name, int type, std::vector<FieldValue> values) {
             table.rows->columns.push_back(
                 {std::move(name), static_cast<ColumnType>(type), std::move(values)});
           })
      .def("set_shapes",
           [](HeldTable& table, const std::vector<nb::bytes>& shapes, std::string crs) {
             for (const nb::bytes& wkb : shapes)
               table.rows->shapes.emplace_back(wkb.c_str(), wkb.size());
             table.rows->crs = std::move(crs);
           })
      .def("columns",
           [](const HeldTable& table) {
             nb::list columns;
             for (const auto& [name, type, values] : table.rows->columns)
               columns.append(nb::make_tuple(name, static_cast<int>(type), values));
             return columns;
           })
      .def("shapes",
           [](const HeldTable& table) {
             nb::list shapes;
             for (const std::string& wkb : table.rows->shapes)
               shapes.append(nb::bytes(wkb.data(), wkb.size()));
             return shapes;
           })
      .def("crs", [](const HeldTable& table) { return table.rows->crs; });
  module.def("wkb_from_geojson", [](const std::string& geometry) {
    const std::string wkb = wkb_from_geojson(geometry);
    return nb::bytes(wkb.data(), wkb.size());
  });
  module.def("geojson_from_wkb", [](const nb::bytes& wkb) {
    return geojson_from_wkb({wkb.c_str(), wkb.size()});
  });
}

}  // namespace rasterproc::python
