#include "whole/operation.hpp"

namespace rasterproc::operations {

extern const Operation basins, breach_depressions, cost_distance, distance, downstream,
    fill_depressions, flow_accumulation, flow_direction, regions, sieve, streams, upslope_area,
    viewshed, watersheds;

Operation operation_for(std::string_view name, const Numbers& numbers) {
  static const std::map<std::string_view, const Operation*> all{
      {"basins", &basins},
      {"breach_depressions", &breach_depressions},
      {"cost_distance", &cost_distance},
      {"distance", &distance},
      {"downstream", &downstream},
      {"fill_depressions", &fill_depressions},
      {"flow_accumulation", &flow_accumulation},
      {"flow_direction", &flow_direction},
      {"regions", &regions},
      {"sieve", &sieve},
      {"streams", &streams},
      {"upslope_area", &upslope_area},
      {"viewshed", &viewshed},
      {"watersheds", &watersheds}};
  Operation operation = *all.at(name);
  operation.suit(operation, numbers);
  return operation;
}

}  // namespace rasterproc::operations
