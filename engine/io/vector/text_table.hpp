// A table of points as a spreadsheet saves it. GDAL's reader of CSV takes neither a title above the
// header nor, in most columns, a decimal comma.
#pragma once

#include "io/vector/layer.hpp"

namespace rasterproc {

/// The text of a file in UTF-8, UTF-16 or the code page of western Europe, as plain_text() gives
/// it.
std::string read_text_table(const std::string& path);

/// A layer's column names and rows as such a text.
std::string as_text_table(Layer& layer);

/// The rows below the first one that has the names of columns of coordinates, without shapes. Null
/// if there is no such header. A column of numbers that lose nothing by it holds numbers.
std::unique_ptr<Layer> layer_of_text(std::string text, const std::string& name);

}  // namespace rasterproc
