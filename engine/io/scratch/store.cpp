#include "io/scratch/store.hpp"

#include <zstd.h>

#include <cmath>
#include <limits>

#include "core/pixel_type.hpp"
#include "core/vectorised.hpp"
#include "io/tiff/predictor.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

constexpr int missing_byte = 255;

template <typename Real>
RP_VECTORISED PixelType narrowest_type(const PlaneView& plane) {
  int needs_float = 0;
  int needs_double = 0;
  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    if ((sizeof(Real) == sizeof(float) ? needs_float : needs_double) != 0) break;
    for (const Real value :
         std::span(plane.at<Real>(plane.cells.x, y), static_cast<std::size_t>(plane.cells.width))) {
      const auto single = static_cast<float>(value);
      constexpr float whole_from = 1 << 23;  // adding it rounds a small number
      // The bits of a negative number, of -0 too, are above those of any byte.
      const int is_large =
          std::bit_cast<std::uint32_t>(single) >= std::bit_cast<std::uint32_t>(float{missing_byte});
      const int is_valid = value == value;  // NOLINT(misc-redundant-expression): this vectorises
      needs_float |=
          is_valid & (is_large | static_cast<int>(single + whole_from - whole_from != single));
      needs_double |= is_valid & static_cast<int>(single != value);
    }
  }
  if (needs_double != 0) return PixelType::float64;
  return needs_float != 0 ? PixelType::float32 : PixelType::uint8;
}

Raster layout_of_block(Size size, PixelType type) {
  return {{size}, {{type, is_floating(type) ? NAN : double{missing_byte}}}, size};
}

Predictor predictor_for(PixelType type) {
  return is_floating(type) ? Predictor::floating_point : Predictor::none;
}

auto uncleared_bytes(std::size_t count) {
  return std::make_unique_for_overwrite<std::byte[]>(count);  // NOLINT(modernize-avoid-c-arrays)
}

std::size_t unless_failed(std::size_t result) {
  if (ZSTD_isError(result) != 0) fail(ErrorKind::output, "{}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

Raster Store::Shape::raster() const {
  return {
      {{size.width + (repeats_column ? 1 : 0), size.height}}, {{real_type(precision), NAN}}, block};
}

std::uint64_t Store::Shape::most_bytes() const {
  const std::size_t each = ZSTD_compressBound(raster().block_bytes()) + sizeof(Entry);
  return (Bytes(each) * BlockGrid(whole(size), block).count()).count();
}

// In the journal, a block's `level` is its type.
Store::Store(const Shape& shape, std::unique_ptr<ScratchFile> file, JobContext& context)
    : shape_(shape),
      raster_(shape.raster()),
      blocks_(whole(shape.size), shape.block),
      restored_(blocks_),
      file_(std::move(file)),
      entries_(static_cast<std::size_t>(blocks_.count())) {
  const std::uint64_t file_bytes = file_->size();
  for (const auto& [type, block, offset, sum, sizes] : file_->take_entries(blocks_.count())) {
    context.check_stop();
    if (sizes.size() != 1 || offset + sizes[0] > file_bytes) continue;
    Buffer packed(sizes[0]);
    file_->read(offset, packed);
    if (checksum(packed) != sum) continue;
    entries_[static_cast<std::size_t>(block)] = {offset, static_cast<std::uint32_t>(sizes[0]),
                                                 static_cast<PixelType>(type)};
    restored_.insert(block);
    end_ = std::max(end_.load(), offset + sizes[0]);
  }
}

void Store::write(const PlaneView& cells) {
  PixelType type =
      with_type(cells.precision, [&]<typename Real>(Real) { return narrowest_type<Real>(cells); });
  if (type == PixelType::float64) type = raster_.bands[0].type;
  const Raster layout = layout_of_block(cells.cells.size(), type);
  const auto values = uncleared_bytes(layout.block_bytes());
  pack(cells, layout, 0, values.get(), cells.cells);
  Buffer scratch;
  const std::span plain =
      predicted({{values.get()}, type, layout.block}, predictor_for(type), scratch);
  const std::size_t room = ZSTD_compressBound(plain.size());
  const auto packed = uncleared_bytes(room);
  const std::span bytes(packed.get(), unless_failed(ZSTD_compress(packed.get(), room, plain.data(),
                                                                  plain.size(), 1)));
  const std::uint64_t offset = end_.fetch_add(bytes.size());
  const std::int64_t block = blocks_.index_at({cells.cells.x, cells.cells.y});
  file_->write(offset, bytes);
  file_->record({static_cast<int>(type), block, offset, checksum(bytes), {bytes.size()}});
  entries_[static_cast<std::size_t>(block)] = {offset, static_cast<std::uint32_t>(bytes.size()),
                                               type};
}

void Store::read_block(std::int64_t block, const PlaneView& into) const {
  const Entry& entry = entries_[static_cast<std::size_t>(block)];
  const Raster layout = layout_of_block(blocks_[block].size(), entry.type);
  const auto values = uncleared_bytes(layout.block_bytes());
  Buffer packed(entry.bytes);
  file_->read(entry.offset, packed);
  unless_failed(ZSTD_decompress(values.get(), layout.block_bytes(), packed.data(), packed.size()));
  Buffer scratch(static_cast<std::size_t>(layout.block.width) * size_of(entry.type));
  for (std::size_t row = 0;
       is_floating(entry.type) && row < static_cast<std::size_t>(layout.block.height); ++row)
    undo_floating_point({values.get() + row * scratch.size(), scratch.size()}, entry.type,
                        scratch.data());
  unpack(layout, 0, values.get(), blocks_[block], into);
}

void Store::read(const PlaneView& into) const {
  const Rect stored = intersection(into.cells, blocks_.region());
  if (!stored.empty()) {
    for (const std::int64_t block : blocks_.touching(stored)) read_block(block, into);
  }
  if (stored == into.cells) return;
  PlaneView repeated = into.only({shape_.size.width, into.cells.y, 1, into.cells.height});
  repeated.cells.x = 0;
  read(repeated);
}

int Store::most_readers() const { return std::numeric_limits<int>::max(); }

void Store::read(const Rect& cells, const Rect& needed, std::byte* block) {
  read(plane_in(raster_, 0, block, cells).only(needed));
}

BlockSink::Write Store::encode(const Rect& cells, std::byte* block) {
  write(plane_in(raster_, 0, block, cells).only(cells));
  return [] {};
}

}  // namespace rasterproc
