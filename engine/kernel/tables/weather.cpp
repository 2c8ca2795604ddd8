#include "kernel/tables/weather.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// Hourly light, in W/m² on level ground. Each hour of a month counts with its mean over the days
/// that have it, which fills gaps, and takes a leap day or several years in its stride.
class HourlyLight {
 public:
  struct Time {
    std::int64_t month;
    std::int64_t day;
    std::int64_t hour;  ///< From 0.
  };

  /// NaN is a gap, as are the values that files put for one.
  void add(Time time, double global, double diffuse, std::size_t line) {
    if (time.month < 1 || time.month > 12 || time.day < 1 || time.day > 31 || time.hour < 0 ||
        time.hour > 23)
      fail(ErrorKind::usage, "its month, day or hour is none of the year's");
    Hour& hour =
        hours_.at(static_cast<std::size_t>(time.month - 1)).at(static_cast<std::size_t>(time.hour));
    const auto is_measured = [](double watts) { return watts > -99 && watts < 9999; };
    if (!is_measured(global) || !is_measured(diffuse)) {
      if (hour.first_gap == 0) hour.first_gap = line;
      return;
    }
    if (global > 2000)
      fail(ErrorKind::usage, "its light of {} W/m2 is more than the sun gives", global);
    hour.beam += std::max(global - std::max(diffuse, 0.0), 0.0);
    hour.diffuse += std::clamp(diffuse, 0.0, std::max(global, 0.0));
    hour.days.set(static_cast<std::size_t>(time.day));
    ++hour.records;
  }

  [[nodiscard]] Matrix by_month() const {
    constexpr std::array<std::size_t, 12> days{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    Matrix light{{2, 12}, std::vector<double>(24)};
    for (std::size_t month = 0; month < 12; ++month) {
      for (const Hour& hour : hours_.at(month)) {
        if (2 * hour.days.count() < days.at(month))
          fail(ErrorKind::usage,
               "{}month {} has the hour from {}:00 on only {} of its days, and half are needed to "
               "fill the gaps; give a whole year",
               hour.first_gap > 0 ? fmt::format("line {}: ", hour.first_gap) : "", month + 1,
               &hour - hours_.at(month).data(), hour.days.count());
        const double share = static_cast<double>(days.at(month)) / hour.records / 1000;
        light.values[2 * month] += share * hour.beam;
        light.values[2 * month + 1] += share * hour.diffuse;
      }
    }
    return light;
  }

 private:
  struct Hour {
    double beam = 0;
    double diffuse = 0;
    int records = 0;
    std::bitset<32> days;
    std::size_t first_gap = 0;
  };

  std::array<std::array<Hour, 24>, 12> hours_{};
};

/// A spreadsheet may have saved the line with semicolons or tabs, and then with decimal commas.
std::vector<std::string> cells_of_record(std::string_view line) {
  const std::string text = replaced(std::string(line), "\"", "");
  const bool has_commas = std::ranges::count(text, ',') >
                          std::ranges::count_if(text, [](char c) { return c == ';' || c == '\t'; });
  std::vector<std::string> cells =
      has_commas ? split(text, ',') : split(replaced(replaced(text, ",", "."), "\t", ";"), ';');
  for (std::string& cell : cells) cell = lower_case(trimmed(cell));
  return cells;
}

double watts_in(const std::vector<std::string>& cells, std::size_t column) {
  if (column >= cells.size()) fail(ErrorKind::usage, "it ends before its columns of light");
  return cells[column].empty() ? NAN : parse_number(cells[column]);
}

/// Reads "20070131:2310".
HourlyLight::Time time_of_pvgis(const std::string& text) {
  if (text.size() < 11 || text[8] != ':')
    fail(ErrorKind::usage, "'{}' is not a time as in 20070131:2300", text);
  return {parse_integer(text.substr(4, 2)), parse_integer(text.substr(6, 2)),
          parse_integer(text.substr(9, 2))};
}

class WeatherReader {
 public:
  void read_lines(const std::string& text) {
    std::size_t number = 0;
    for (const std::string_view line : split_lines(text)) {
      with_error_prefix(ErrorKind::usage, fmt::format("line {}", ++number),
                        [&] { read_line(cells_of_record(line), number); });
    }
  }

  void read_json(const std::string& text) {
    try {
      const auto all = nlohmann::json::parse(text);
      const auto& site = all.at("inputs").at("location");
      weather_ = {site.at("latitude"), site.at("longitude"), site.value("elevation", 0.0)};
      for (const auto& hour : all.at("outputs").at("tmy_hourly"))
        light_.add(time_of_pvgis(hour.at("time(UTC)")), hour.at("G(h)"), hour.at("Gd(h)"), 0);
    } catch (const nlohmann::json::exception& error) {
      fail(ErrorKind::usage, "it is not a typical year from PVGIS: {}", error.what());
    }
  }

  Weather result() {
    if (!(std::abs(weather_.latitude) <= 90 && std::abs(weather_.longitude) <= 360))
      fail(ErrorKind::usage,
           "it does not say where it is from, as an EPW file does in its line LOCATION, and a "
           "typical year from PVGIS in its first lines");
    weather_.light = light_.by_month();
    return weather_;
  }

 private:
  enum class Form { unknown, epw, pvgis };

  void read_line(std::vector<std::string> cells, std::size_t line) {
    const bool is_record = !cells[0].empty() && is_digit(cells[0][0]);
    if (is_record && form_ == Form::epw) {
      const double diffuse = watts_in(cells, 15);
      light_.add({parse_integer(cells[1]), parse_integer(cells[2]), parse_integer(cells[3]) - 1},
                 watts_in(cells, 13), diffuse, line);
    } else if (is_record && form_ == Form::pvgis) {
      light_.add(time_of_pvgis(cells[0]), watts_in(cells, global_), watts_in(cells, diffuse_),
                 line);
    } else if (!is_record) {
      while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
      read_heading(cells);
    }
  }

  void read_heading(const std::vector<std::string>& cells) {
    const auto column = [&](std::string_view name) {
      return static_cast<std::size_t>(std::ranges::find(cells, name) - cells.begin());
    };
    const auto after_colon = [&] {
      return parse_number(trimmed(cells[0].substr(cells[0].find(':') + 1)));
    };
    // A town's name may have a comma, so the numbers are counted from the end.
    if (cells[0] == "location" && cells.size() >= 10) {
      form_ = Form::epw;
      weather_ = {parse_number(cells.end()[-4]), parse_number(cells.end()[-3]),
                  parse_number(cells.back())};
    }
    if (cells[0].starts_with("time") && std::max(column("g(h)"), column("gd(h)")) < cells.size()) {
      form_ = Form::pvgis;
      global_ = column("g(h)");
      diffuse_ = column("gd(h)");
    }
    if (cells[0].starts_with("latitude (")) weather_.latitude = after_colon();
    if (cells[0].starts_with("longitude (")) weather_.longitude = after_colon();
    if (cells[0].starts_with("elevation (")) weather_.elevation = after_colon();
  }

  Form form_ = Form::unknown;
  std::size_t global_ = 0;  ///< These are PVGIS's columns.
  std::size_t diffuse_ = 0;
  Weather weather_{NAN, NAN};
  HourlyLight light_;
};

}  // namespace

Weather read_weather(const std::string& path, const TableFiles& files) {
  if (!files.contains(path)) fail(ErrorKind::usage, "there is no file {}", path);
  return with_error_prefix(ErrorKind::usage, path, [&text = files.at(path)] {
    WeatherReader reader;
    trimmed(text).starts_with('{') ? reader.read_json(text) : reader.read_lines(text);
    return reader.result();
  });
}

}  // namespace rasterproc
