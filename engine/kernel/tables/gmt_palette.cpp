#include "kernel/tables/gmt_palette.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

using PaletteWords = std::vector<std::string>;

/// A line's words, without its label and its flag for annotations. None for a comment.
PaletteWords palette_words(std::string_view line) {
  if (trimmed(line).starts_with('#')) return {};
  PaletteWords words = split(replaced(std::string(line.substr(0, line.find(';'))), "\t", " "), ' ');
  std::erase(words, "");
  if (words.size() > 2 && (words.back() == "L" || words.back() == "U" || words.back() == "B"))
    words.pop_back();
  return words;
}

/// What follows `name` in a comment such as "# COLOR_MODEL = RGB", in lower case.
std::optional<std::string> palette_setting(const std::string& text, std::string_view name) {
  for (const std::string_view line : split_lines(text)) {
    std::string bare = replaced(std::string(line), "\t", "");
    std::erase(bare, ' ');
    if (bare.starts_with(fmt::format("#{}", name))) return lower_case(bare.substr(name.size() + 1));
  }
  return std::nullopt;
}

bool is_key_for_others(const std::string& word) {
  return word == "B" || word == "F" || word == "N";
}

struct PaletteColour {
  Ramp::Rgba parts{};  ///< Or hue, saturation, value and alpha.
  bool is_hsv = false;

  [[nodiscard]] Ramp::Rgba rgba() const {
    if (!is_hsv) return parts;
    const auto channel = [this](double sixths) {
      const double turn = std::fmod(sixths + parts[0] / 60, 6);
      return 255 * parts[2] * (1 - parts[1] * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0));
    };
    return {channel(5), channel(3), channel(1), parts[3]};
  }
};

/// GMT has X11's names, of which these differ from gdaldem's or are not among them.
Ramp::Rgba x11_colour(const std::string& word) {
  const std::string name = replaced(lower_case(word), "grey", "gray");
  if (name == "gray") return {190, 190, 190, 255};
  if (name == "orange") return {255, 165, 0, 255};
  if (name == "brown") return {165, 42, 42, 255};
  if (name == "purple") return {160, 32, 240, 255};
  if (name == "violet") return {238, 130, 238, 255};
  if (name.starts_with("gray") && is_number(name.substr(4))) {
    const double level = std::round(parse_number(name.substr(4)) * 2.55);
    return {level, level, level, 255};
  }
  if (const auto colour = colour_named(name)) return *colour;
  fail(ErrorKind::usage,
       "'{}' is not a colour that rasterproc knows; write it as R/G/B, as `gmt makecpt -Fr` does",
       word);
}

/// Reads three words, or one: R/G/B, H-S-V, C/M/Y/K, a grey level, #rrggbb or a name, perhaps with
/// "@" and a transparency.
PaletteColour palette_colour(std::span<const std::string> words, bool is_hsv) {
  if (words.size() != 1 && words.size() != 3)
    fail(ErrorKind::usage,
         "a row has a value and its colour, and then the next value and its colour");
  if (words[0] == "-") return {};
  const std::string text = join({words.begin(), words.end()}, "/");
  const std::size_t at = text.find('@');
  const std::string colour = text.substr(0, at);
  const double alpha =
      at == std::string::npos ? 255 : 255 * (1 - parse_number(text.substr(at + 1)) / 100);
  const bool has_hyphens = std::ranges::count(colour, '-') == 2 && words.size() == 1;
  const PaletteWords parts = split(colour, has_hyphens ? '-' : '/');
  const auto part = [&](std::size_t i, double most) {
    const double number = parse_number(parts[i]);
    if (number >= 0 && number <= most) return number;
    fail(ErrorKind::usage, "{} is not a part of a colour, from 0 to {}", number, most);
  };
  const auto uninked = [&](std::size_t i) {
    return 255 * (1 - part(i, 100) / 100) * (1 - part(3, 100) / 100);
  };
  if (parts.size() == 4) return {{uninked(0), uninked(1), uninked(2), alpha}};
  if (parts.size() == 3 && (has_hyphens || is_hsv))
    return {{part(0, 360), part(1, 1), part(2, 1), alpha}, true};
  if (parts.size() == 3) return {{part(0, 255), part(1, 255), part(2, 255), alpha}};
  if (is_number(colour)) return {{part(0, 255), part(0, 255), part(0, 255), alpha}};
  const Ramp::Rgba named = x11_colour(colour);
  return {{named[0], named[1], named[2], alpha}};
}

/// Colours that are given by hue are blended round the wheel, for which short steps stand.
void add_slice(std::span<const std::string> words, bool is_hsv, Ramp& ramp) {
  const std::size_t half = words.size() / 2;
  const PaletteColour first = palette_colour(words.first(half).subspan(1), is_hsv);
  const PaletteColour last = palette_colour(words.subspan(half + 1), is_hsv);
  const double low = parse_number(words[0]);
  const double high = parse_number(words[half]);
  if (!(low <= high)) fail(ErrorKind::usage, "the values must rise, and {} follows {}", high, low);
  ramp.stops.push_back({low, false, first.rgba()});
  const double degrees =
      is_hsv && first.is_hsv && last.is_hsv ? std::abs(last.parts[0] - first.parts[0]) : 0;
  const int steps = static_cast<int>(std::ceil(degrees / 5));
  for (int step = 1; step < steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    PaletteColour between = first;
    for (std::size_t i = 0; i < between.parts.size(); ++i)
      between.parts[i] = std::lerp(first.parts[i], last.parts[i], share);
    ramp.stops.push_back({std::lerp(low, high, share), false, between.rgba()});
  }
  ramp.stops.push_back({high, false, last.rgba()});
}

/// GMT's own palettes run from 0 or -1 to 1, and name the values that they are meant for. A hinge
/// stays at 0.
void stretch_to_range(const std::string& text, Ramp& ramp) {
  const PaletteWords ends = split(palette_setting(text, "RANGE=").value_or(""), '/');
  const double first = ramp.stops.front().value;
  const double last = ramp.stops.back().value;
  if (ends.size() != 2 || !(first < last)) return;
  const double low = parse_number(ends[0]);
  const double high = parse_number(ends[1]);
  const bool has_hinge =
      first < 0 && last > 0 && low < 0 && high > 0 && text.find("HINGE") != std::string::npos;
  for (Ramp::Stop& stop : ramp.stops) {
    const double value = stop.value;
    stop.value = has_hinge ? value * (value < 0 ? low / first : high / last)
                           : std::lerp(low, high, (value - first) / (last - first));
  }
}

}  // namespace

bool is_gmt_palette(const std::string& text, const std::string& name) {
  if (palette_setting(text, "COLOR_MODEL")) return true;
  std::vector<PaletteWords> rows;
  for (const std::string_view line : split_lines(text)) {
    PaletteWords words = palette_words(line);
    if (words.size() > 1 && is_number(words[0])) rows.push_back(std::move(words));
  }
  if (rows.empty()) return false;
  const PaletteWords& row = rows[0];
  if (std::ranges::count(row[1], '/') > 1) return true;
  if (row.size() == 8 && std::ranges::all_of(row, is_number)) return true;
  return lower_case(name).ends_with(".cpt") && row.size() == 4 && is_number(row[2]) &&
         (!is_number(row[1]) || (rows.size() > 1 && rows[1][0] == row[2]));
}

Ramp read_gmt_palette(const std::string& text) {
  const bool is_hsv = palette_setting(text, "COLOR_MODEL").value_or("").ends_with("hsv");
  Ramp ramp;
  std::map<std::string, std::optional<Ramp::Rgba>> others;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    const PaletteWords words = palette_words(line);
    with_error_prefix(ErrorKind::usage, fmt::format("line {}", ++number), [&] {
      if (words.empty()) return;
      if (!is_key_for_others(words[0]) && words.size() > 2) return add_slice(words, is_hsv, ramp);
      const Ramp::Rgba colour = palette_colour(std::span(words).subspan(1), is_hsv).rgba();
      if (is_key_for_others(words[0])) {
        others[words[0]] = colour;
      } else {
        ramp.kind = Ramp::Kind::exact;
        ramp.stops.push_back({parse_number(words[0]), false, colour});
      }
    });
  }
  if (ramp.stops.empty()) fail(ErrorKind::usage, "no value has a colour");
  stretch_to_range(text, ramp);
  ramp.for_missing = others["N"];
  ramp.colour_beyond_ends(others["B"], others["F"]);
  return ramp;
}

}  // namespace rasterproc
