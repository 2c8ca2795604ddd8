#include "raster/borrowed.hpp"

#include <limits>
#include <utility>

#include "raster/values.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

class ViewSink final : public Sink {
 public:
  explicit ViewSink(std::vector<View> bands) : bands_(std::move(bands)) {}

  void write(int band, const Rect& cells, const ConstView& from) override {
    copy_cells(from, part_of(bands_[static_cast<std::size_t>(band - 1)], cells));
  }

 private:
  std::vector<View> bands_;
};

std::vector<OutputClass> classes_in(const Legend& legend) {
  std::map<int, OutputClass> by_value;
  for (const auto& [value, colour] : legend.colours) by_value[value].colour = colour;
  for (std::size_t value = 0; value < legend.names.size(); ++value) {
    if (!legend.names[value].empty()) by_value[static_cast<int>(value)].label = legend.names[value];
  }
  std::vector<OutputClass> classes;
  classes.reserve(by_value.size());
  for (const auto& [value, each] : by_value) classes.push_back({value, each.colour, each.label});
  return classes;
}

}  // namespace

Source::~Source() = default;
Sink::~Sink() = default;

BorrowedSource::BorrowedSource(Raster raster, BandReader fill, std::mutex* caller_mutex)
    : raster_(std::move(raster)), fill_(std::move(fill)), caller_mutex_(caller_mutex) {}

int BorrowedSource::most_readers() const {
  return caller_mutex_ != nullptr ? 1 : std::numeric_limits<int>::max();
}

BlockSource::BandReader BorrowedSource::band_reader() {
  return [this](const auto&... arguments) {
    const auto lock = caller_mutex_ != nullptr ? std::unique_lock(*caller_mutex_)
                                               : std::unique_lock<std::mutex>();
    fill_(arguments...);
  };
}

void BorrowedSource::read(const Rect& cells, const Rect& needed, std::byte* block) {
  read_bands(band_reader(), raster_, cells, needed, block);
}

BorrowedSink::BorrowedSink(Raster raster, std::shared_ptr<Sink> sink, std::mutex* caller_mutex)
    : raster_(std::move(raster)), sink_(std::move(sink)), caller_mutex_(caller_mutex) {}

BlockSink::Write BorrowedSink::encode(const Rect& cells, std::byte* block) {
  if (raster_.bands[0].has_mask) merge_masks(raster_, block);
  const auto write = [this, cells, block] {
    const Rect filled = whole(cells.size());
    int number = 0;
    for (std::size_t band = 0; band < raster_.bands.size(); ++band)
      sink_->write(++number, cells, part_of(values_in(raster_, band, block), filled));
    if (raster_.bands[0].has_mask)
      sink_->write(++number, cells, part_of(mask_in(raster_, 0, block), filled));
  };
  if (caller_mutex_ == nullptr) {
    write();
    return [] {};
  }
  return [this, write] {
    const std::scoped_lock lock(*caller_mutex_);
    // begin() waits for the first write, because until then the job may move to another device.
    if (!std::exchange(has_begun_, true)) sink_->begin(info_of(raster_));
    write();
  };
}

BlockSet BorrowedSink::restored() const {
  return BlockSet({whole(raster_.grid.size), raster_.block});
}

std::vector<Location> BorrowedSink::finish(int /*threads*/) {
  sink_->finish();
  return {};
}

std::shared_ptr<Sink> sink_into(std::vector<View> bands) {
  return std::make_shared<ViewSink>(std::move(bands));
}

RasterInfo info_of(const Raster& raster) {
  RasterInfo info{raster.grid.size, {}, {raster.grid.transform, raster.grid.crs.wkt}};
  for (const Band& band : raster.bands)
    info.bands.push_back({band.type, band.nodata, band.scale, band.offset, band.unit,
                          band.description, classes_in(band.legend), band.colour_meaning,
                          band.kind});
  if (raster.bands[0].has_mask)
    info.bands.push_back({.type = PixelType::uint8, .description = "mask"});
  return info;
}

}  // namespace rasterproc
