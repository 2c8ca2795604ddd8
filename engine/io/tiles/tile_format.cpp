#include "io/tiles/tile_format.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/tiles/web_tiles.hpp"

namespace rasterproc {
namespace {

int tile_marks_in(const std::string& path) {
  constexpr std::array marks{"{z}", "{x}", "{y}"};
  return static_cast<int>(std::ranges::count_if(
      marks, [&](const char* mark) { return path.find(mark) != std::string::npos; }));
}

std::optional<TileFormat::Container> container_of(const Output& output) {
  const auto* path = std::get_if<std::string>(&output.to);
  if (path == nullptr) return std::nullopt;
  if (tile_marks_in(*path) == 3) return TileFormat::Container::files;
  if (tile_marks_in(*path) > 0)
    fail(ErrorKind::usage, "{} is for web tiles, and so needs all of {{z}}, {{x}} and {{y}}",
         *path);
  const std::string format =
      lower_case(output.format.empty() ? Location(*path).extension() : "." + output.format);
  if (format == ".pmtiles") return TileFormat::Container::pmtiles;
  return format == ".mbtiles" ? std::optional(TileFormat::Container::mbtiles) : std::nullopt;
}

TileFormat::Image image_named(const std::string& name) {
  if (name == "png") return TileFormat::Image::png;
  if (name == "jpg" || name == "jpeg") return TileFormat::Image::jpeg;
  if (name != "webp") fail(ErrorKind::usage, "a web tile is png, jpg or webp, and not '{}'", name);
  return TileFormat::Image::webp;
}

int number_within(const std::string& text, int least, int most) {
  const std::int64_t number = parse_integer(text);
  if (number < least || number > most)
    fail(ErrorKind::usage, "it must be from {} to {}", least, most);
  return static_cast<int>(number);
}

void set_tile_option(TileFormat& format, const std::string& key, const std::string& value) {
  const std::vector<std::string> items{"name", "description", "attribution", "type", "version"};
  if (key == "tilesize" || key == "blocksize") {
    format.side = parse_integer(value);
    if (format.side != 256 && format.side != 512) fail(ErrorKind::usage, "it must be 256 or 512");
  } else if (key == "tile_format" && format.container != TileFormat::Container::files) {
    format.image = image_named(lower_case(value));
  } else if (key == "quality") {
    format.quality = number_within(value, 1, 100);
  } else if (key == "zlevel") {
    format.level = number_within(value, 1, 12);
  } else if (key == "lossless") {
    format.is_lossless = lower_case(value) == "yes" || lower_case(value) == "true";
  } else if (std::ranges::count(items, key) > 0) {
    format.metadata[key] = value;
  } else {
    fail(ErrorKind::usage,
         "web tiles take only TILESIZE, QUALITY, ZLEVEL and LOSSLESS, and in one file TILE_FORMAT, "
         "NAME, DESCRIPTION, "
         "ATTRIBUTION, TYPE and VERSION");
  }
}

void check_suits_tiles(const Output& output, const TileFormat& format) {
  if (output.compress || output.stats || !output.preview.empty())
    fail(ErrorKind::usage,
         "{} is web tiles, to which `--compress`, `--stats` and `--preview` do not apply",
         output.name());
  const auto [least, most] = output.zooms.value_or(Zooms{});
  if (least < 0 || least > most || most > most_zoom)
    fail(ErrorKind::usage, "`--zoom` is MIN-MAX, from 0 to {} with the lower first", most_zoom);
  if (output.encoding && format.image == TileFormat::Image::jpeg)
    fail(ErrorKind::usage, "JPEG would garble the heights of `--encoding`; write PNG or WebP");
}

}  // namespace

std::optional<TileFormat> tile_format_of(const Output& output) {
  const std::optional<TileFormat::Container> container = container_of(output);
  if (!container) {
    if (!output.zooms && !output.encoding) return std::nullopt;
    fail(
        ErrorKind::usage,
        "`--zoom` and `--encoding` are for web tiles, and {} is none; write .pmtiles, .mbtiles, or "
        "a path such as tiles/{{z}}/{{x}}/{{y}}.png",
        output.name());
  }
  TileFormat format{*container};
  if (container == TileFormat::Container::files)
    format.image = image_named(lower_case(output.name().substr(output.name().rfind('.') + 1)));
  for (const std::string& option : output.creation_options) {
    const std::size_t equals = std::min(option.find('='), option.size());
    with_error_prefix(ErrorKind::usage, "`--co` " + option, [&] {
      set_tile_option(format, lower_case(option.substr(0, equals)),
                      option.substr(std::min(equals + 1, option.size())));
    });
  }
  format.is_lossless = format.is_lossless || output.encoding;
  check_suits_tiles(output, format);
  return format;
}

Location folder_of_tiles(Location pattern) {
  while (tile_marks_in(pattern.text()) > 0) pattern = pattern.parent_path();
  return pattern.empty() ? "." : pattern;
}

}  // namespace rasterproc
