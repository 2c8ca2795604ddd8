#include "io/tiff/settings.hpp"

#include <limits>

#include "core/bytes.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/tiff/deflater.hpp"

namespace rasterproc {
namespace {

/// Creation options, which are removed as they are read so that unknown ones are left over.
class Options {
 public:
  explicit Options(const std::vector<std::string>& options)
      : left_(option_list(options, "`--co`")) {}

  [[nodiscard]] bool all_understood() const { return understood_ && left_.empty(); }

  [[nodiscard]] bool has(const char* key) const { return left_.has(key); }

  std::optional<std::string> take(const char* key) {
    const char* found = left_.value(key, nullptr);
    std::optional<std::string> value = found != nullptr ? std::optional(found) : std::nullopt;
    left_.remove(key);
    return value;
  }

  /// The option's value in lower case. The first of `known` is the default.
  std::string choice(const char* key, std::initializer_list<std::string_view> known) {
    std::string value = lower_case(take(key).value_or(std::string(*known.begin())));
    understood_ = understood_ && std::ranges::count(known, value) > 0;
    return value;
  }

  bool flag(const char* key, bool otherwise) {
    const std::optional<std::string> value = take(key);
    return value ? CPLTestBool(value->c_str()) : otherwise;
  }

  int number(const char* key, int otherwise, int least, int most) {
    const std::string text = take(key).value_or(std::to_string(otherwise));
    const std::int64_t value =
        with_error_prefix(ErrorKind::usage, key, [&] { return parse_integer(text); });
    understood_ = understood_ && least <= value && value <= most;
    return static_cast<int>(std::clamp<std::int64_t>(value, least, most));
  }

  std::int64_t block_side(const char* key, std::int64_t otherwise) {
    const int cells = number(key, static_cast<int>(otherwise), 0, std::numeric_limits<int>::max());
    if (cells == 0) fail(ErrorKind::usage, "{}: 0 is not a possible block size", key);
    return cells;
  }

  void pass_on(std::initializer_list<const char*> keys, std::vector<std::string>& to) {
    for (const char* key : keys) {
      if (const auto value = take(key)) to.push_back(fmt::format("{}={}", key, *value));
    }
  }

 private:
  StringList left_;
  bool understood_ = true;
};

void read_blocks(Options& options, const char* width_key, const char* height_key, Size tile,
                 TiffSettings& settings) {
  const std::int64_t width = options.block_side(width_key, tile.width);
  settings.block = {width,
                    height_key != nullptr ? options.block_side(height_key, tile.height) : width};
  settings.layout_options = {"TILED=YES", fmt::format("BLOCKXSIZE={}", width),
                             fmt::format("BLOCKYSIZE={}", settings.block.height)};
}

/// Reads the options that GDAL's GTiff and COG drivers share, if under other names or defaults.
void read_common(Options& options, TiffSettings& settings) {
  // Each of these codecs encodes a block independently, and alike for a tile and a strip.
  const std::string codec =
      options.choice("COMPRESS", {settings.is_cog ? "lzw" : "none", "none", "deflate", "zstd",
                                  "lzw", "lzma", "packbits", "lerc", "lerc_deflate", "lerc_zstd"});
  settings.is_compressed = codec != "none";
  settings.codec_options.push_back("COMPRESS=" + codec);
  if (codec.ends_with("deflate")) {
    const char* level_key = settings.is_cog ? "LEVEL" : "ZLEVEL";
    const bool is_ours_to_choose = codec == "deflate" && !options.has(level_key);
    settings.level = is_ours_to_choose ? level_by_data : options.number(level_key, 6, 1, 12);
    if (codec != "deflate")
      settings.codec_options.push_back(fmt::format("ZLEVEL={}", settings.level));
  } else if (codec.ends_with("zstd")) {
    settings.level = options.number(settings.is_cog ? "LEVEL" : "ZSTD_LEVEL", 9, 1, 22);
    settings.codec_options.push_back(fmt::format("ZSTD_LEVEL={}", settings.level));
  }
  options.pass_on({"MAX_Z_ERROR"}, settings.codec_options);
  options.pass_on({"GEOTIFF_VERSION"}, settings.layout_options);

  const std::string big = options.choice("BIGTIFF", {"if_needed", "if_safer", "yes", "no"});
  if (big == "yes" || big == "no") settings.big = big == "yes";
  settings.omits_missing = options.flag("SPARSE_OK", false);
  options.take("NUM_THREADS");  // the job's threads do the work
}

/// The number of overviews down to the first whose sides are both at most `size`.
int levels_down_to(Size raster, std::int64_t size) {
  int levels = 0;
  while (overview_size(raster, levels).width > size || overview_size(raster, levels).height > size)
    ++levels;
  return levels;
}

}  // namespace

Size fitting_tiff_tile(Size raster, std::size_t cell_bytes) {
  constexpr std::int64_t step = 16;  // the TIFF format's
  constexpr std::int64_t least_side = 64;
  std::int64_t side = usual_tiff_tile.width;
  while (side > least_side && (Bytes(cell_bytes) * side * side).count() > 16 * mib) side /= 2;
  return {std::min(side, round_up(raster.width, step)),
          std::min(side, round_up(raster.height, step))};
}

std::optional<TiffSettings> tiff_settings(const std::vector<std::string>& given, Size size,
                                          Size tile) {
  Options options(given);
  TiffSettings settings;
  if (options.flag("TILED", true)) {
    read_blocks(options, "BLOCKXSIZE", "BLOCKYSIZE", tile, settings);
  } else {
    settings.block = {size.width, std::min(options.block_side("BLOCKYSIZE", 16), size.height)};
    settings.layout_options = {fmt::format("BLOCKYSIZE={}", settings.block.height)};
  }
  read_common(options, settings);
  options.pass_on({"PREDICTOR", "LZMA_PRESET"}, settings.codec_options);
  options.pass_on({"INTERLEAVE", "TFW", "RPB", "RPCTXT", "PROFILE", "GEOTIFF_KEYS_FLAVOR"},
                  settings.layout_options);
  return options.all_understood() ? std::optional(settings) : std::nullopt;
}

std::optional<TiffSettings> cog_settings(const std::vector<std::string>& given, Size size,
                                         PixelType type, Size tile) {
  Options options(given);
  TiffSettings settings;
  settings.is_cog = true;
  const std::int64_t side = std::max(tile.width, tile.height);
  read_blocks(options, "BLOCKSIZE", nullptr, {side, side}, settings);
  read_common(options, settings);

  const std::string predictor =
      options.choice("PREDICTOR", {"no", "yes", "standard", "floating_point", "1", "2", "3"});
  if (predictor == "floating_point" || predictor == "3" ||
      (predictor == "yes" && is_floating(type))) {
    settings.codec_options.emplace_back("PREDICTOR=3");
  } else if (predictor != "no" && predictor != "1") {
    settings.codec_options.emplace_back("PREDICTOR=2");
  }

  const std::string resampling = options.choice("RESAMPLING", {"average", "nearest"});
  if (options.choice("OVERVIEW_RESAMPLING", {resampling, "average", "nearest"}) == "nearest") {
    settings.resampling = Resampling::nearest;
  }
  settings.overviews = options.number("OVERVIEW_COUNT", levels_down_to(size, settings.block.width),
                                      0, levels_down_to(size, 1));
  if (options.choice("OVERVIEWS", {"auto", "ignore_existing", "none"}) == "none")
    settings.overviews = 0;
  return options.all_understood() ? std::optional(settings) : std::nullopt;
}

}  // namespace rasterproc
