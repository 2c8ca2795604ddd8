#include "io/scratch/store.hpp"

#include <zstd.h>

#include <algorithm>
#include <limits>

#include "core/threads.hpp"
#include "io/tiff/predictor.hpp"

namespace rasterproc {
namespace {

std::size_t bytes_in(const Rect& cells, PixelType type) {
  return static_cast<std::size_t>(cells.area()) * size_of(type);
}

/// TIFF's predictor for floats groups bytes by significance, which serves counts as well.
std::optional<PixelType> predicted_as(PixelType type) {
  if (size_of(type) < sizeof(float)) return std::nullopt;
  return size_of(type) == sizeof(float) ? PixelType::float32 : PixelType::float64;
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
      {{size.width + (repeats_column ? 1 : 0), size.height}}, {{type, missing_in(type)}}, block};
}

std::uint64_t Store::Shape::most_bytes() const {
  const std::size_t each = ZSTD_compressBound(raster().block_bytes()) + sizeof(Block);
  return (Bytes(each) * BlockGrid(whole(size), block).count()).count();
}

// In the journal, a block's `level` is its type.
Store::Store(const Shape& shape, std::unique_ptr<ScratchFile> file, StoreMemory& memory,
             JobContext& context, std::function<bool()> is_durable)
    : shape_(shape),
      raster_(shape.raster()),
      blocks_(whole(shape.size), shape.block),
      file_(std::move(file)),
      is_durable_(std::move(is_durable)),
      held_(static_cast<std::size_t>(blocks_.count())),
      memory_(memory) {
  const std::uint64_t file_bytes = file_->size();
  for (const auto& [type, block, offset, sum, sizes] : file_->take_entries(blocks_.count())) {
    context.check_stop();
    if (sizes.size() != 1 || offset + sizes[0] > file_bytes) continue;
    Buffer packed(sizes[0]);
    file_->read(offset, packed);
    if (checksum(packed) != sum) continue;
    held_[static_cast<std::size_t>(block)] = {.offset = offset,
                                              .file_bytes = static_cast<std::uint32_t>(sizes[0]),
                                              .type = static_cast<PixelType>(type),
                                              .is_in_journal = true};
    end_ = std::max(end_.load(), offset + sizes[0]);
  }
}

Store::~Store() { memory_.give_back(*this, std::move(chunks_)); }

BlockSet Store::restored() const {
  BlockSet written(blocks_);
  for (std::int64_t index = 0; const Block& block : held_) {
    if (block.is_written()) written.insert(index);
    ++index;
  }
  return written;
}

PixelType Store::real_type() const {
  return std::ranges::all_of(held_, fits_float, &Block::type) ? PixelType::float32
                                                              : PixelType::float64;
}

TypedPlane Store::plane_of(std::size_t index, void* memory) const {
  const Rect cells = blocks_[static_cast<std::int64_t>(index)];
  return {memory, held_[index].type, cells, cells.width};
}

void Store::visit(const Rect& cells, const std::function<void(const TypedPlane&)>& visit) const {
  const std::shared_lock lock(spilling_);
  for (const std::int64_t block : blocks_.touching(cells)) {
    const auto index = static_cast<std::size_t>(block);
    const Rect part = intersection(blocks_[block], cells);
    if (held_[index].memory != nullptr) {
      visit(plane_of(index, held_[index].memory).only(part));
    } else if (!held_[index].is_written()) {
      std::vector<float> row(static_cast<std::size_t>(part.width), NAN);
      visit({row.data(), PixelType::float32, part, 0});
    } else {
      const auto values = uncleared_bytes(bytes_in(blocks_[block], held_[index].type));
      read_from_file(index, values.get());
      visit(plane_of(index, values.get()).only(part));
    }
  }
}

void Store::read(const TypedPlane& into) const {
  const Rect stored = intersection(into.cells, blocks_.region());
  if (!stored.empty()) visit(stored, [&](const TypedPlane& part) { copy_plane(part, into); });
  if (stored == into.cells) return;
  TypedPlane repeated = into.only({shape_.size.width, into.cells.y, 1, into.cells.height});
  repeated.cells.x = 0;
  read(repeated);
}

void Store::read_around(const TypedPlane& into, bool wraps) const {
  const Rect& cells = into.cells;
  if (intersection(cells, blocks_.region()) != cells) {
    with_type(into.type, [&]<typename T>(T) {
      for (std::int64_t y = cells.y; y < cells.bottom(); ++y)
        std::fill_n(into.at<T>(cells.x, y), cells.width, static_cast<T>(missing_in(into.type)));
    });
  }
  const std::int64_t width = shape_.size.width;
  for (std::int64_t shift = wraps ? cells.x - modulo(cells.x, width) : 0;
       shift < (wraps ? cells.right() : 1); shift += width) {
    const Rect inside = intersection(cells, moved(blocks_.region(), shift, 0));
    if (inside.empty()) continue;
    TypedPlane part = into.only(inside);
    part.cells.x -= shift;
    read(part);
  }
}

void Store::write(const TypedPlane& cells) {
  const std::shared_lock lock(spilling_);
  for (const std::int64_t block : blocks_.touching(cells.cells))
    write_block(static_cast<std::size_t>(block), cells.only(blocks_[block]));
}

std::byte* Store::take_memory(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  bytes += (cache_line - bytes % cache_line) % cache_line;
  const std::scoped_lock lock(chunks_mutex_);
  if (unused_.size() < bytes) {
    StoreMemory::Chunk chunk = memory_.take(*this, bytes);
    if (!chunk.memory) return nullptr;
    unused_ = {chunk.memory.get(), chunk.bytes};
    chunks_.push_back(std::move(chunk));
  }
  return std::exchange(unused_, unused_.subspan(bytes)).data();
}

void Store::write_block(std::size_t index, const TypedPlane& cells) {
  Block& block = held_[index];
  const PixelType type = narrowest_type(cells);
  const bool fits_in_place = block.memory != nullptr && size_of(type) <= size_of(block.type);
  block = {.memory = fits_in_place ? block.memory : take_memory(bytes_in(cells.cells, type)),
           .type = type};
  if (block.memory != nullptr) return copy_plane(cells, plane_of(index, block.memory));
  const auto values = uncleared_bytes(bytes_in(cells.cells, type));
  copy_plane(cells, plane_of(index, values.get()));
  write_to_file(index, values.get());
}

void Store::write_to_file(std::size_t index, const std::byte* values) {
  Block& block = held_[index];
  const std::optional<PixelType> real = predicted_as(block.type);
  Buffer scratch;
  const std::span plain =
      predicted({{values}, real.value_or(block.type), plane_of(index, nullptr).cells.size()},
                real ? Predictor::floating_point : Predictor::none, scratch);
  const std::size_t room = ZSTD_compressBound(plain.size());
  const auto packed = uncleared_bytes(room);
  const std::span bytes(packed.get(), unless_failed(ZSTD_compress(packed.get(), room, plain.data(),
                                                                  plain.size(), 1)));
  block.offset = end_.fetch_add(bytes.size());
  file_->write(block.offset, bytes);
  block.checksum = checksum(bytes);
  block.file_bytes = static_cast<std::uint32_t>(bytes.size());
}

void Store::read_from_file(std::size_t index, std::byte* values) const {
  const Block& block = held_[index];
  const Rect cells = plane_of(index, nullptr).cells;
  const std::size_t bytes = bytes_in(cells, block.type);
  const auto packed = uncleared_bytes(block.file_bytes);
  file_->read(block.offset, {packed.get(), block.file_bytes});
  unless_failed(ZSTD_decompress(values, bytes, packed.get(), block.file_bytes));
  const std::optional<PixelType> real = predicted_as(block.type);
  Buffer row(static_cast<std::size_t>(cells.width) * size_of(block.type));
  for (std::size_t start = 0; real && start < bytes; start += row.size())
    undo_floating_point({values + start, row.size()}, *real, row.data());
}

void Store::save_block(std::size_t index) {
  Block& block = held_[index];
  if (block.file_bytes == 0 && block.memory != nullptr) write_to_file(index, block.memory);
  if (block.file_bytes == 0 || std::exchange(block.is_in_journal, true)) return;
  file_->record({static_cast<int>(block.type),
                 static_cast<std::int64_t>(index),
                 block.offset,
                 block.checksum,
                 {block.file_bytes}});
}

void Store::save(int threads) {
  const std::scoped_lock lock(spilling_);
  for_each_on_threads(held_.size(), threads, [this](std::size_t index) { save_block(index); });
}

void Store::spill(int threads) {
  save(threads);
  const std::scoped_lock lock(spilling_);
  for (Block& block : held_) block.memory = nullptr;
  unused_ = {};
  memory_.give_back(*this, std::exchange(chunks_, {}));
}

int Store::most_readers() const { return std::numeric_limits<int>::max(); }

void Store::read(const Rect& cells, const Rect& needed, std::byte* block) {
  read(TypedPlane{block, shape_.type, cells, shape_.block.width}.only(needed));
}

BlockSink::Write Store::encode(const Rect& cells, std::byte* block) {
  const auto index = static_cast<std::size_t>(blocks_.index_at({cells.x, cells.y}));
  const std::shared_lock lock(spilling_);
  write_block(index, {block, shape_.type, cells, shape_.block.width});
  if (held_[index].memory == nullptr || is_durable_()) save_block(index);
  return [] {};
}

}  // namespace rasterproc
