#include "kernel/tables/ramp.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/tables/gmt_palette.hpp"

namespace rasterproc {
namespace {

struct NamedColours {
  std::string_view name;
  std::string_view colours;  ///< In hexadecimal, with blanks between.
};

// The colours of each are evenly spaced. Viridis and magma are by van der Walt and Smith (CC0).
constexpr auto named_ramps = std::to_array<NamedColours>({
    {"grey", "000000 ffffff"},
    {"gray", "000000 ffffff"},
    {"terrain", "3c7d55 78a564 b9c382 e1d296 cda573 a57d5f b9aaa0 ffffff"},
    {"viridis", "440154 482475 414487 355f8d 2a788e 21918c 22a884 44bf70 7ad151 bddf26 fde725"},
    {"magma", "000004 140e36 3b0f70 641a80 8c2981 b73779 de4968 f7705c fe9f6d fecf92 fcfdbf"},
    {"red_blue", "a01e28 e68c6e f7f7f7 78afd2 1e5a9b"},
});

// The names that gdaldem knows, which it has from GRASS.
constexpr auto colour_names = std::to_array<NamedColours>({
    {"white", "ffffff"},
    {"black", "000000"},
    {"red", "ff0000"},
    {"green", "00ff00"},
    {"blue", "0000ff"},
    {"yellow", "ffff00"},
    {"magenta", "ff00ff"},
    {"cyan", "00ffff"},
    {"aqua", "00bfbf"},
    {"grey", "bfbfbf"},
    {"gray", "bfbfbf"},
    {"orange", "ff7f00"},
    {"brown", "bf7f3f"},
    {"purple", "7f00ff"},
    {"violet", "7f00ff"},
    {"indigo", "007fff"},
});

std::optional<Ramp::Rgba> from_hexadecimal(std::string_view digits) {
  unsigned value = 0;
  const char* end = digits.data() + digits.size();
  if (digits.size() != 6 || std::from_chars(digits.data(), end, value, 16).ptr != end)
    return std::nullopt;
  const auto part = [value](int shift) { return static_cast<double>(value >> shift & 255U); };
  return Ramp::Rgba{part(16), part(8), part(0), 255};
}

Ramp::Rgba colour_in(const SheetRow& row) {
  const std::vector<std::string>& cells = row.cells;
  if (cells.size() > 1 && !is_number(cells[1])) {
    if (const auto colour = colour_named(cells[1])) return *colour;
    const std::string name = lower_case(cells[1]);
    fail(ErrorKind::usage, "'{}' is not a colour; {}", name,
         suggestion(name, names_of(colour_names)));
  }
  if (cells.size() < 4)
    fail(ErrorKind::usage, "a row has a value, and then red, green and blue or a colour's name");
  Ramp::Rgba colour{0, 0, 0, 255};
  const std::size_t parts = cells.size() > 4 && is_number(cells[4]) ? 4 : 3;
  for (std::size_t i = 0; i < parts; ++i) {
    colour.at(i) = row.number(i + 1);
    if (!(colour.at(i) >= 0 && colour.at(i) <= 255))
      fail(ErrorKind::usage, "{} is not a part of a colour, from 0 to 255", cells[i + 1]);
  }
  return colour;
}

void add_stop(SheetRow row, Ramp& ramp) {
  if (row.is_delimited) std::erase(row.cells, "");  // tabs may just line the columns up
  std::string& value = row.cells[0];
  if (lower_case(value) == "nv" || lower_case(value) == "nan") {
    ramp.for_missing = colour_in(row);
    return;
  }
  const bool is_percentage = value.ends_with('%');
  if (is_percentage) value.pop_back();
  ramp.stops.push_back({row.number(0), is_percentage, colour_in(row)});
}

Ramp parse_ramp(const std::string& text) {
  Ramp ramp;
  if (text.find("INTERPOLATION:DISCRETE") != std::string::npos) ramp.kind = Ramp::Kind::discrete;
  if (text.find("INTERPOLATION:EXACT") != std::string::npos) ramp.kind = Ramp::Kind::exact;
  for_each_row(read_sheet(text, {.more_separators = ":", .has_words = true}),
               [&](const SheetRow& row) { add_stop(row, ramp); });
  if (ramp.stops.empty()) fail(ErrorKind::usage, "no value has a colour");
  if (text.starts_with(clipping_line)) ramp.colour_beyond_ends(Ramp::Rgba{}, Ramp::Rgba{});
  return ramp;
}

Ramp evenly_spaced(const NamedColours& named) {
  const std::vector<std::string> colours = split(named.colours, ' ');
  Ramp ramp;
  for (const std::string& colour : colours) {
    const double share =
        static_cast<double>(ramp.stops.size()) / static_cast<double>(colours.size() - 1);
    ramp.stops.push_back({100 * share, true, from_hexadecimal(colour).value()});
  }
  return ramp;
}

}  // namespace

std::optional<Ramp::Rgba> colour_named(std::string_view word) {
  const std::string name = lower_case(word);
  const auto found = std::ranges::find(colour_names, name, &NamedColours::name);
  if (found != colour_names.end()) return from_hexadecimal(found->colours);
  return from_hexadecimal(name.substr(name.starts_with('#') ? 1 : 0));
}

// A value takes the last stop at or below it, or else the first. So the stop for lower values
// shares the first's value, and that for higher ones is the nearest that a float tells from the
// last.
void Ramp::colour_beyond_ends(std::optional<Rgba> below, std::optional<Rgba> above) {
  if (kind == Kind::exact) return;
  const auto [lowest, highest] = std::ranges::minmax(stops, {}, &Stop::value);
  if (below && kind == Kind::interpolated)
    stops.insert(stops.begin(), {lowest.value, false, *below});
  if (above && std::isfinite(highest.value))
    stops.push_back(
        {highest.value + std::max(std::abs(highest.value) * 0x1p-23, 1e-30), false, *above});
}

bool Ramp::has_percentages() const { return std::ranges::any_of(stops, &Stop::is_percentage); }

Matrix Ramp::matrix(Interval range) const {
  std::vector<Stop> rows = stops;
  for (Stop& stop : rows) {
    if (stop.is_percentage) stop.value = std::lerp(range.low, range.high, stop.value / 100);
  }
  std::ranges::stable_sort(rows, {}, &Stop::value);
  rows.push_back({NAN, false, for_missing.value_or(Rgba{NAN, NAN, NAN, NAN})});
  Matrix result{{5, std::ssize(rows)}, {}};
  for (const Stop& stop : rows) {
    result.values.push_back(stop.value);
    result.values.insert(result.values.end(), stop.colour.begin(), stop.colour.end());
  }
  return result;
}

Ramp read_ramp(const std::string& text, const TableFiles& files) {
  const bool is_file = files.contains(text);
  if (!is_file && is_name(text)) {
    const auto named = std::ranges::find(named_ramps, lower_case(text), &NamedColours::name);
    if (named != named_ramps.end()) return evenly_spaced(*named);
    fail(ErrorKind::usage, "there is no file or ramp '{}'; {}", text,
         suggestion(text, names_of(named_ramps)));
  }
  Ramp ramp;
  read_table_text(text, files, [&, &name = text](const std::string& contents) {
    ramp = is_file && is_gmt_palette(contents, name)
               ? read_gmt_palette(contents)
               : parse_ramp(is_file ? contents : with_rows_on_lines(contents));
  });
  return ramp;
}

}  // namespace rasterproc
