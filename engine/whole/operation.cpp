#include "whole/operation.hpp"

#include <map>

namespace rasterproc::operations {

extern const Operation basins, distance, downstream, fill_depressions, flow_accumulation,
    flow_direction, regions, sieve;

const Operation& find_operation(std::string_view name) {
  static const std::map<std::string_view, const Operation*> all{
      {"basins", &basins},
      {"distance", &distance},
      {"downstream", &downstream},
      {"fill_depressions", &fill_depressions},
      {"flow_accumulation", &flow_accumulation},
      {"flow_direction", &flow_direction},
      {"regions", &regions},
      {"sieve", &sieve}};
  return *all.at(name);
}

}  // namespace rasterproc::operations
