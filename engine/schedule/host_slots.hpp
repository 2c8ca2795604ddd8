#pragma once

#include "core/bytes.hpp"
#include "schedule/slots.hpp"

namespace rasterproc {

/// The slots of a schedule that only copies its inputs. They need no device, and so no support for
/// double precision either.
class HostSlots final : public Slots {
 public:
  explicit HostSlots(const SlotPlan& plan)
      : precision_(plan.schedule.precision),
        copied_(plan.schedule.copied),
        inputs_(plan.schedule.inputs),
        plane_bytes_(static_cast<std::size_t>(plan.tile.area()) * size_of(precision_)),
        slots_(static_cast<std::size_t>(plan.slots)) {}

  [[nodiscard]] std::size_t count() const override { return slots_.size(); }

  TileInputs begin_tile(std::size_t slot, const Rect& tile) override {
    auto& [memory, planes] = slots_[slot];
    memory.resize(inputs_ * plane_bytes_);
    planes.clear();
    while (planes.size() < inputs_)
      planes.push_back({&memory[planes.size() * plane_bytes_], precision_, tile, tile.width});
    return {planes, {}};
  }

  void upload(std::size_t /*slot*/) override {}
  void launch(std::size_t /*slot*/, JobContext& /*context*/) override {}
  void download(std::size_t /*slot*/) override {}

  std::vector<PlaneView> await(std::size_t slot) override {
    std::vector<PlaneView> results;
    results.reserve(copied_.size());
    for (const std::size_t plane : copied_) results.push_back(slots_[slot].second[plane]);
    return results;
  }

 private:
  Precision precision_;
  std::vector<std::size_t> copied_;
  std::size_t inputs_;
  std::size_t plane_bytes_;
  std::vector<std::pair<Buffer, std::vector<PlaneView>>> slots_;
};

}  // namespace rasterproc
