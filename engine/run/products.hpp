#pragma once

#include <map>
#include <memory>

#include "io/scratch/pyramid.hpp"
#include "io/scratch/store.hpp"
#include "plan/scheduler.hpp"

namespace rasterproc {

/// What a job's earlier phases have made, by value. Sweeps on any thread may read it at once.
struct Products {
  [[nodiscard]] Store& store(std::size_t value) const {
    return dynamic_cast<Store&>(*files.at(value));
  }
  [[nodiscard]] const Pyramid& levels(std::size_t value) const {
    return dynamic_cast<const Pyramid&>(*files.at(value));
  }

  mutable StoreMemory memory;
  std::map<std::size_t, std::unique_ptr<Destination>> files{};
  MeasuredNumbers numbers{};
};

}  // namespace rasterproc
