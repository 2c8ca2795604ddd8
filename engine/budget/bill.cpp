#include "budget/bill.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "budget/held_blocks.hpp"
#include "budget/vendors.hpp"
#include "core/pixel_type.hpp"
#include "core/rect.hpp"
#include "core/threads.hpp"

namespace rasterproc {
namespace {

Bytes plane_bytes(const Workload& work, const Frame& frame) {
  return Bytes(size_of(work.precision)) * frame.size.width * frame.size.height;
}

/// The private memory that the driver reserves. Passes run one at a time, so the largest counts.
Bytes private_bytes(const VendorRule& rule, const Workload& work) {
  Bytes most;
  for (const PassShape& pass : work.passes) {
    const std::uint64_t each = pass.occupancy.private_bytes;
    const Bytes extra(each - std::min(each, rule.included_private_bytes));
    most = std::max(most, extra * pass.occupancy.concurrent_items);
  }
  return most;
}

/// A number of device memory objects of the same size.
struct Objects {
  std::int64_t count;
  Bytes each;
  Bytes each_padded = each;

  [[nodiscard]] Bytes total() const { return each * count; }
};

/// The frame with the rows that a driver adds to an image.
Frame padded_for_images(const VendorRule& rule, Frame frame) {
  const auto height = std::bit_ceil(static_cast<std::uint64_t>(frame.size.height));
  frame.size.height =
      std::min(static_cast<std::int64_t>(height), round_up(frame.size.height, rule.image_row_step));
  return frame;
}

Objects plane_objects(const VendorRule& rule, const Workload& work, const Frame& frame, int slots) {
  const Frame padded = work.storage == Storage::image ? padded_for_images(rule, frame) : frame;
  return {slots * (work.input_planes + work.output_planes) + work.intermediate_planes,
          plane_bytes(work, frame), plane_bytes(work, padded)};
}

Bytes table_bytes(const Table& table, const Frame& frame) {
  return Bytes(table.bytes) * table.repeats(frame.size);
}

std::vector<Objects> table_objects(const VendorRule& rule, const Workload& work, const Frame& frame,
                                   int slots) {
  std::vector<Objects> tables{{slots, Bytes(2 * size_of(work.precision)) * frame.size.height}};
  if (frame.scratch_bytes > 0) tables.push_back({1, Bytes(frame.scratch_bytes)});
  if (work.checked_kernels > 0)
    tables.push_back({slots, Bytes(2 * sizeof(std::int32_t)) * work.checked_kernels});
  for (const Table& table : work.tables) {
    const bool is_image = table.shape == Table::Shape::rgba_image;
    tables.push_back({table.of_tile ? slots : 1, table_bytes(table, frame),
                      table_bytes(table, is_image ? padded_for_images(rule, frame) : frame)});
  }
  return tables;
}

Bytes largest_object(const Workload& work, const Frame& frame) {
  Bytes largest = std::max(plane_bytes(work, frame), Bytes(frame.scratch_bytes));
  for (const Table& table : work.tables) largest = std::max(largest, table_bytes(table, frame));
  return largest;
}

/// What the objects take from a device that hands out its memory in pages.
Bytes paged_bytes(const std::vector<Objects>& all, std::uint64_t page) {
  const auto in_pages = [page](Bytes bytes) {
    const std::uint64_t over = bytes.count() % page;
    return over == 0 ? bytes : bytes + Bytes(page - over);
  };
  Bytes total;
  for (const Objects& objects : all) {
    const std::uint64_t bytes = objects.each_padded.count();
    const bool shares_a_page = bytes <= page / 2;
    total += (shares_a_page ? Bytes(page / (page / bytes)) : in_pages(objects.each_padded)) *
             objects.count;
  }
  // A ceiling below one page cannot be kept, and is no reason to refuse.
  return total.count() > page ? in_pages(total) : total;
}

Bytes codec_bytes(const FileLoad& file, const Layout& layout) {
  return Bytes(file.codec_bytes) * std::min(file.most_threads, layout.threads) +
         Bytes(file.table_bytes);
}

Bytes decoded_bytes(const FileLoad& source, const Workload& work, const Layout& layout) {
  const BlockGrid blocks = source.blocks(whole(work.raster));
  std::int64_t held = most_blocks_held(blocks, work.window, work.halo(), layout);
  // The blocks on both sides of the globe's seam stay for as long as a row of tiles takes.
  for (const std::int64_t side : {std::int64_t{0}, work.raster.width - 1}) {
    if (!work.wraps) break;
    held += most_blocks_held(blocks, {side, work.window.y, 1, work.window.height}, work.halo(),
                             {{1, layout.tile.height}, 1, layout.slots});
  }
  return Bytes(source.block_bytes) * (work.wraps ? std::min(held, blocks.count()) : held);
}

Bytes pending_bytes(const FileLoad& sink, const Rect& window, const Layout& layout) {
  // A queued block is held raw, and also encoded if the file is compressed on several threads.
  const int queued = (sink.most_threads > 1 ? 2 : 1) * layout.queued_blocks();
  return Bytes(sink.block_bytes) *
         (most_blocks_held(sink.blocks(window), window, {}, layout) + queued +
          most_overview_blocks(window.size(), sink.block, sink.overviews, layout));
}

/// What the job may take of the host even when the user allows more.
std::uint64_t most_host_bytes(const Limits& limits) {
  return limits.available_host_bytes - limits.available_host_bytes / 8;
}

}  // namespace

int tiles_ahead(const Workload& work, const Layout& layout) {
  constexpr std::int64_t cells_ahead = 16 << 20;
  if (layout.slots <= 2 && layout.tile != work.window.size()) return 0;
  return static_cast<int>(
      std::clamp<std::int64_t>(cells_ahead / work.input_planes / layout.tile.area(), 1,
                               std::int64_t{2} * requests_in_flight));
}

bool maps_planes(const DeviceInfo& device, Storage storage) {
  return device.shares_host_memory && storage == Storage::buffer;
}

Bill bill_for(const DeviceLimits& device, const Workload& work, const Layout& layout) {
  const Frame frame = frame_for(work.passes, layout.tile);
  const VendorRule rule = rule_for(device);
  const Objects planes = plane_objects(rule, work, frame, layout.slots);
  // A tile's results are downloaded into the staging memory that its inputs were uploaded from.
  const std::int64_t staged =
      maps_planes(device.info, work.storage) ? 0 : std::max(work.input_planes, work.output_planes);
  const Objects staging{layout.slots * staged, planes.each};
  std::vector<Objects> objects = table_objects(rule, work, frame, layout.slots);
  Bytes tables;
  for (const Objects& table : objects) tables += table.total();
  objects.insert(objects.end(), {planes, staging});
  Bytes resampling;
  for (const FileLoad& source : work.sources) resampling += Bytes(source.device_bytes);
  tables += resampling;
  const Bytes asked = planes.total() + staging.total() + tables;
  const Bytes taken = paged_bytes(objects, rule.page_bytes) + resampling;
  const Bytes private_memory = private_bytes(rule, work);

  Bytes decoded;
  Bytes codecs;
  for (const FileLoad& source : work.sources) {
    Layout reading = layout;
    if (const int ahead = source.is_read_ahead ? tiles_ahead(work, layout) : 0; ahead > 0) {
      reading.slots += ahead;
      reading.threads += requests_in_flight;
    }
    decoded += decoded_bytes(source, work, reading);
    codecs += codec_bytes(source, reading);
  }
  for (const Table& table : work.tables) {
    if (table.of_tile) decoded += table_bytes(table, frame) * layout.slots;  // the host's copies
  }
  Bytes pending;
  for (const FileLoad& sink : work.sinks) {
    pending += pending_bytes(sink, work.window, layout);
    codecs += codec_bytes(sink, layout);
  }

  return {.planes = planes.total().count(),
          .staging = staging.total().count(),
          .tables = tables.count(),
          .rounding = taken.count() - asked.count(),
          .private_memory = private_memory.count(),
          .device_total = (taken + private_memory).count(),
          .decoded_blocks = decoded.count(),
          .pending_blocks = pending.count(),
          .codecs = codecs.count(),
          .host_total = (staging.total() + decoded + pending + codecs).count()};
}

std::uint64_t device_ceiling_bytes(const Limits& limits) {
  const DeviceInfo& device = limits.device.info;
  const std::uint64_t free =
      std::min(device.memory_bytes, limits.device.free_bytes.value_or(device.memory_bytes));
  // Headroom is left for the driver's own context, its programs and the display.
  const std::uint64_t usable = free - std::min(free / 8, gib);
  return std::min(usable, limits.device_memory_bytes.value_or(usable));
}

std::uint64_t host_ceiling_bytes(const Limits& limits) {
  // The default leaves half for the rest of the process and for the page cache.
  return std::min(most_host_bytes(limits),
                  limits.host_memory_bytes.value_or(limits.available_host_bytes / 2));
}

std::string_view to_string(Limit limit) {
  constexpr std::array names{"image_width",   "image_height", "largest_allocation", "address_range",
                             "device_memory", "host_memory",  "shared_memory"};
  return names.at(static_cast<std::size_t>(limit));
}

std::optional<Excess> first_excess(const Limits& limits, const Workload& work,
                                   const Layout& layout) {
  const DeviceInfo& device = limits.device.info;
  const Frame frame = frame_for(work.passes, layout.tile);
  const Bill bill = bill_for(limits.device, work, layout);
  const auto cells = [](std::int64_t count) { return static_cast<std::uint64_t>(count); };

  const Size image = work.storage == Storage::image ? frame.size : Size{};
  const Bytes pool = device.shares_host_memory || limits.host_covers_device
                         ? Bytes(bill.device_total) + Bytes(bill.host_total - bill.staging)
                         : Bytes();
  // Kernels index a plane with an int, and the device must be able to address its bytes.
  const std::uint64_t addressable_cells = std::min<std::uint64_t>(
      std::numeric_limits<std::int32_t>::max(),
      (~std::uint64_t{0} >> (64 - limits.device.address_bits)) / size_of(work.precision));

  for (const Excess& demand : {
           Excess{Limit::image_width, cells(image.width), cells(device.largest_image.width)},
           Excess{Limit::image_height, cells(image.height), cells(device.largest_image.height)},
           Excess{Limit::largest_allocation, largest_object(work, frame).count(),
                  device.largest_allocation_bytes},
           Excess{Limit::address_range, cells(frame.size.area()), addressable_cells},
           Excess{Limit::device_memory, bill.device_total, device_ceiling_bytes(limits)},
           Excess{Limit::host_memory, limits.host_covers_device ? pool.count() : bill.host_total,
                  host_ceiling_bytes(limits)},
           Excess{Limit::shared_memory, pool.count(), most_host_bytes(limits)},
       }) {
    if (demand.needed > demand.allowed) return demand;
  }
  return std::nullopt;
}

}  // namespace rasterproc
