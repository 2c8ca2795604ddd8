// Reads the parameters that say when. A mistake is a usage error that says what to give.
#pragma once

#include <string_view>

namespace rasterproc {

struct Day {
  int of_year = 1;
  int year = 0;  ///< 0 unless it was given as a date.
};

/// Reads "172" or "2026-06-21".
Day read_day(std::string_view text);

/// Reads "2026-06-21T14:30", perhaps with seconds, a Z, or a blank for the T. Gives the days since
/// noon of 1 January 2000.
double read_time(std::string_view text);

}  // namespace rasterproc
