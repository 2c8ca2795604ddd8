#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

std::optional<double> metres_per_unit(std::string_view unit) {
  constexpr auto units = std::to_array<std::pair<double, std::string_view>>({
      {1, " m metre metres meter meters "},
      {1000, " km kilometre kilometres kilometer kilometers "},
      {0.01, " cm centimetre centimetres centimeter centimeters "},
      {0.001, " mm millimetre millimetres millimeter millimeters "},
      {0.3048, " ft foot feet internationalfoot internationalfeet footintl intlfoot "},
      {1200.0 / 3937,
       " usft ftus footus feetus usfoot usfeet ussurveyfoot ussurveyfeet ussurveyft surveyfoot "
       "surveyfeet surveyft "},
  });
  std::string word = lower_case(unit);
  std::erase_if(word, [](char c) {
    return is_space(c) || c == '_' || c == '-' || c == '.' || c == '(' || c == ')';
  });
  for (const auto& [metres, spellings] : units) {
    if (spellings.find(" " + word + " ") != std::string_view::npos) return metres;
  }
  return std::nullopt;
}

}  // namespace rasterproc
