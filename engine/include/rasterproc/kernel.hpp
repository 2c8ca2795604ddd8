// Loading a kernel, and what it declares: its inputs, outputs and parameters.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/types.hpp"

namespace rasterproc {

enum class ParameterType {
  integer,
  real,
  boolean,
  choice,
  distance,
  matrix,
  interval,
  ramp,
  classes,
  day,       ///< A day of the year, or a date.
  time,      ///< A date and a time in UTC.
  length,    ///< In the unit of the CRS, or in metres if that is geographic.
  list,      ///< Any number of numbers.
  fallback,  ///< For a cell in no class: "missing", "keep" or a number.
  area,      ///< A number of cells, or an area with a unit, such as "0.5km2".
  weather,   ///< The path of an EPW file, or of a typical year from PVGIS.
  words,     ///< Names with commas between them.
  height,    ///< For each feature: metres, a length with a unit, or the name of a field.
  features,  ///< A vector file, a table of points, "X,Y", or a name in Job::features.
  raster,    ///< A raster's path, or the name of an input or a step.
  zones      ///< Either of those two.
};

/// The values that a numeric parameter may take: an interval, each end of which is open or closed.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool includes_lowest = true;
  bool includes_highest = true;
};

struct Parameter {
  std::string name;
  ParameterType type = ParameterType::real;
  std::optional<std::string> default_value;  ///< Without one, the parameter is required.
  std::optional<Range> range;                ///< For a distance, it is in cells.
  std::vector<std::string> choices;
  std::string help;
  bool is_optional = false;  ///< Whether it may be left out although it has no default.
  /// For a choice: whether it may be several, with commas between them, which gives a band for
  /// each.
  bool takes_several = false;
};

struct KernelInput {
  std::string name;
  bool missing_ok = false;  ///< Whether the kernel still runs where this input is missing.
  std::string help;
  bool is_stack = false;  ///< Whether it has any number of layers.
};

/// What one value of an output stands for, and its place in the file's colour table.
struct OutputClass {
  int value = 0;
  std::array<std::uint8_t, 3> colour{};  ///< Red, green and blue.
  std::string label;
};

struct KernelOutput {
  std::string name;
  std::optional<PixelType> type;  ///< Without one, the type follows the precision.
  double nodata = -9999;
  std::optional<std::size_t> unit_of;  ///< The index of an input whose unit the output has.
  std::string unit_parameter;          ///< Or a choice parameter whose value is the unit.
  std::string unit;                    ///< Or the unit itself.
  std::vector<OutputClass> classes;
  std::string help;
  bool is_like_input = false;  ///< Whether it has the type, nodata and classes of `unit_of` too.
};

/// What a kernel gives. Any but the first ends its chain.
enum class KernelResult { cells, table, features, coarser_cells };

/// What a kernel says of itself: enough for help text, a dialog or keyword arguments.
struct KernelInfo {
  std::string name;  ///< A built-in's name, or the file's as it was given.
  std::string about;
  std::vector<KernelInput> inputs;
  std::vector<KernelOutput> outputs;
  std::vector<Parameter> parameters;
  std::string halo;  ///< As the header writes it; empty without a header.
  Edge edge = Edge::nodata;
  bool is_picture =
      false;  ///< Whether the outputs are the red, green, blue and alpha of a picture.
  bool is_operation = false;  ///< Whether it works on the whole raster, and so has no finite halo.
  KernelResult result = KernelResult::cells;
  /// Whether it gives features in place of cells if its output is a table or a vector format.
  bool may_give_features = false;

  [[nodiscard]] bool gives_rows() const {
    return result == KernelResult::table || result == KernelResult::features;
  }
};

struct KernelFile;

/// A parsed kernel file. Loading one needs no device, and copying one is cheap.
///
/// `entry` chooses among the kernel functions of a plain-form file that has more than one.
class RASTERPROC_API Kernel {
 public:
  /// Loads the file `name` if it exists and ends in ".cl" or has a "/", and otherwise a built-in.
  static Kernel find(const std::string& name, const std::string& entry = {});
  static Kernel from_file(const std::filesystem::path& path, const std::string& entry = {});
  /// `name` stands for the file's name in messages.
  static Kernel from_source(const std::string& source, const std::string& name = "kernel",
                            const std::string& entry = {});
  /// Makes a kernel from an expression of the inputs A, B and so on, or of named inputs and steps,
  /// such as "(nir - red) / (nir + red)".
  static Kernel from_expression(const std::string& expression);
  static std::vector<Kernel> built_ins();

  [[nodiscard]] const KernelInfo& info() const&;
  /// A temporary kernel returns a copy, since a reference would dangle.
  [[nodiscard]] KernelInfo info() const&& { return info(); }

 private:
  explicit Kernel(KernelFile file);
  friend Kernel kernel_of(KernelFile file);
  friend const std::shared_ptr<const KernelFile>& file_of(const Kernel& kernel);

  std::shared_ptr<const KernelFile> file_;
};

/// These give the spellings of a kernel's header, such as "int" and "[1, 100]".
RASTERPROC_API std::string_view to_string(ParameterType type);
RASTERPROC_API std::string_view to_string(KernelResult result);
RASTERPROC_API std::string to_string(const Range& range);
RASTERPROC_API std::string to_json(const Kernel& kernel);
RASTERPROC_API std::string to_json(const std::vector<Kernel>& kernels);

}  // namespace rasterproc
