// How the engine describes a raster, and the interfaces through which its blocks come and go.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/block_grid.hpp"
#include "core/date.hpp"
#include "core/location.hpp"
#include "raster/grid.hpp"
#include "rasterproc/raster.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

using Colour = std::array<std::uint8_t, 3>;  ///< Red, green and blue.

/// The colour meanings of the bands of a picture. It has no nodata value: alpha is 0 instead.
constexpr std::array<std::string_view, 4> picture_channels{"Red", "Green", "Blue", "Alpha"};

/// The metadata item in which an output records the steps that made it.
constexpr const char* steps_key = "RASTERPROC_STEPS";

/// What the values of a band of classes stand for.
struct Legend {
  std::map<int, Colour> colours{};   ///< The colour table, by cell value.
  std::vector<std::string> names{};  ///< GDAL's category names, by cell value.
  std::string attribute_table{};     ///< As the XML of a VRT whose one band has it.

  [[nodiscard]] bool empty() const {
    return colours.empty() && names.empty() && attribute_table.empty();
  }
};

/// Hears of a value such as -9999 that is taken for missing, although nothing declares it so.
using VoidListener = std::function<void(double value)>;

/// What must not happen to an output's values on their way into its type.
struct ValueGuards {
  std::string output{};  ///< What messages call it.
  bool refuses_clamping = false;
  bool refuses_moving = false;  ///< Off the nodata value: see NeedsMask.
};

struct Band {
  PixelType type = PixelType::float32;
  std::optional<NoData> nodata{};
  bool has_mask = false;
  double scale = 1;
  double offset = 0;
  std::string unit{};
  std::string description{};
  Resampling resampling = Resampling::average;  ///< For an overview: `average` or `nearest`.
  Legend legend{};
  std::optional<double> other_nodata{};  ///< It is missing too, as CF's missing_value is.
  bool is_half_float = false;            ///< Whether the file stores 16-bit floats.
  /// For an output: whether a result that equals `nodata`, before any rounding, is missing.
  bool nodata_result_is_missing = false;
  std::string colour_meaning{};  ///< GDAL's colour interpretation, such as "Red".
  std::map<std::string, std::string> metadata{};
  ValueKind kind = ValueKind::quantity;
  std::optional<Date> date{};
  /// If it has no unit: the metres in the unit that its own CRS implies for heights.
  double implied_metres = 0;
  VoidListener on_void{};  ///< If it is set, the values of is_usual_void() are missing.
  ValueGuards guards{};
  bool date_is_of_axis = false;  ///< Whether a time axis gives `date`, and so no name overrules it.
};

/// A band that a job asks of a raster.
struct BandRequest {
  int number = 1;                ///< From 1, or Input::all_bands if this is the only request.
  std::optional<NoData> nodata;  ///< Overrides the declared nodata value.
  VoidListener on_void{};        ///< For a band that has neither a nodata value nor a mask.
};

std::vector<int> numbers_of(const std::vector<BandRequest>& bands);

/// A raster as it is stored, and the layout of one block of it in memory.
///
/// A block holds band after band: a band's values row by row, and then, if it has a mask, a byte
/// for each cell, 0 where the cell is missing. Blocks at the raster's edge have the full size.
struct Raster {
  Grid grid;
  std::vector<Band> bands;
  Size block;
  std::optional<Size> part{};  ///< The size of a mosaic's parts: see BlockGrid.
  /// Items for an output to record. An input has those that describe its axis of bands.
  std::map<std::string, std::string> metadata{};
  int bands_in_file = 1;   ///< For an input: all its bands, whether or not they are read.
  bool is_output = false;  ///< For an input: whether rasterproc has written it.

  /// Whether the bands agree in type and in having a mask, and so lie evenly spaced in a block.
  [[nodiscard]] bool has_alike_bands() const;
  [[nodiscard]] bool is_picture() const;
  [[nodiscard]] std::size_t values_offset(std::size_t band) const;
  [[nodiscard]] std::size_t mask_offset(std::size_t band) const;
  [[nodiscard]] std::size_t block_bytes() const { return values_offset(bands.size()); }
};

/// A raster that is read block by block.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;
  /// How many reads can run at once. If only one, they come in the order of the blocks in a tile.
  [[nodiscard]] virtual int most_readers() const = 0;
  /// The memory that each concurrent read needs besides the block.
  [[nodiscard]] virtual std::uint64_t codec_bytes() const = 0;
  /// The memory that it holds for as long as it is open, if that is worth counting.
  [[nodiscard]] virtual std::uint64_t held_bytes() const { return 0; }

  /// Fills the block whose cells are `cells`, or at least the `needed` part of those. May be called
  /// by several threads at once.
  virtual void read(const Rect& cells, const Rect& needed, std::byte* block) = 0;

  /// Fills the views with some cells of one band, and of its mask if it has one.
  using BandReader = std::function<void(std::size_t band, const Rect& cells, const View& values,
                                        const View& mask)>;
  /// Null if its bands can only be read together. It is valid while the source lives.
  [[nodiscard]] virtual BandReader band_reader() { return nullptr; }

  /// Whether it is known without reading that all those cells are missing.
  [[nodiscard]] virtual bool is_empty(const Rect& /*cells*/) const { return false; }

  /// Whether the cells come from that file, although it is not one of the raster's own.
  [[nodiscard]] virtual bool depends_on(const Location& /*file*/) const { return false; }

  /// Whether it is made of files on a server, as a VRT may be.
  [[nodiscard]] virtual bool has_remote_parts() const { return false; }

  /// For a raster on a server or one that is computed, text that changes when its cells may.
  [[nodiscard]] virtual std::string remote_version() const { return {}; }
  /// Throws if what remote_version() tells of has changed since the raster was opened.
  virtual void check_remote_unchanged() {}
};

/// A raster that is written block by block, in two steps: encoding is parallel, and writing serial.
class BlockSink {
 public:
  /// Writes a block that has been encoded. For one thread at a time.
  using Write = std::function<void()>;

  virtual ~BlockSink() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;

  /// Whether encode() has enough to do that several threads should share it.
  [[nodiscard]] virtual bool encodes() const { return false; }

  /// Encodes a block, whose `cells` are in the sink's own grid. Each block comes once, in any order
  /// and on any thread. The sink may change `block` until the returned Write has run.
  [[nodiscard]] virtual Write encode(const Rect& cells, std::byte* block) = 0;
};

/// Where a phase puts its cells: a job's output, or something that later phases take.
class Destination : public BlockSink {
 public:
  /// The blocks that an earlier run has written.
  [[nodiscard]] virtual BlockSet restored() const = 0;
  /// Is called after the last block. Returns whether it needs another sweep, in which it takes the
  /// blocks that restored() then leaves.
  virtual bool next_pass() { return false; }

  /// Completes it after its last pass. Returns the files that publish() will put in place.
  virtual std::vector<Location> finish(int /*threads*/) { return {}; }
  virtual void publish() {}
};

}  // namespace rasterproc
