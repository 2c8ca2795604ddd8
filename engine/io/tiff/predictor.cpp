#include "io/tiff/predictor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/rect.hpp"
#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

/// A row of `count` values, in which a cell's neighbour is `stride` values away.
template <typename Word>
struct Row {
  const Word* values;
  std::size_t count;
  std::size_t stride;
};

template <typename Word>
RP_VECTORISED void subtract_neighbours(Row<Word> row, Word* __restrict out) {
  std::copy_n(row.values, row.stride, out);
  for (std::size_t i = row.stride; i < row.count; ++i) {
    out[i] = static_cast<Word>(row.values[i] - row.values[i - row.stride]);
  }
}

template <typename Word>
RP_VECTORISED void subtract_bytes(Row<Word> row, std::uint8_t* __restrict out) {
  constexpr unsigned top = 8 * (sizeof(Word) - 1);
  for (unsigned shift = top; shift <= top; shift -= 8, out += row.count) {
    // The differences run on from the last bytes of one significance to the first of the next.
    for (std::size_t i = 0; i < row.stride; ++i) {
      const auto before = shift == top ? 0 : row.values[row.count - row.stride + i] >> (shift + 8);
      out[i] = static_cast<std::uint8_t>((row.values[i] >> shift) - before);
    }
    for (std::size_t i = row.stride; i < row.count; ++i) {
      out[i] = static_cast<std::uint8_t>((row.values[i] >> shift) -
                                         (row.values[i - row.stride] >> shift));
    }
  }
}

template <typename Word>
RP_VECTORISED void gather_bytes(const std::uint8_t* __restrict sorted, std::size_t count,
                                Word* __restrict values) {
  for (std::size_t i = 0; i < count; ++i) {
    Word value = 0;
    for (std::size_t byte = 0; byte < sizeof(Word); ++byte)
      value = (value << 8) | sorted[byte * count + i];
    values[i] = value;
  }
}

/// Makes each byte the sum of those up to it. Sixteen are summed at a time, by doubling the reach.
RP_VECTORISED void add_up(const std::uint8_t* differences, std::size_t count, std::uint8_t* sums) {
  std::size_t i = 0;
#ifdef __GNUC__
  using Lanes = std::uint8_t __attribute__((vector_size(16)));
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  Lanes carried{};
  for (; i + sizeof(Lanes) <= count; i += sizeof(Lanes)) {
    Lanes lanes;
    std::memcpy(&lanes, differences + i, sizeof lanes);
    for (const int bits : {8, 16, 32})
      lanes += std::bit_cast<Lanes>(std::bit_cast<Halves>(lanes) << bits);
    lanes += __builtin_shufflevector(lanes, Lanes{}, 16, 16, 16, 16, 16, 16, 16, 16, 7, 7, 7, 7, 7,
                                     7, 7, 7);
    const Lanes result = lanes + carried;
    std::memcpy(sums + i, &result, sizeof result);
    carried += __builtin_shufflevector(lanes, lanes, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                       15, 15, 15, 15);
  }
#endif
  for (std::uint8_t sum = i > 0 ? sums[i - 1] : 0; i < count; ++i) sums[i] = sum += differences[i];
}

template <typename Word>
void add_neighbours(std::span<std::byte> row) {
  auto* const words = reinterpret_cast<Word*>(row.data());
  Word sum = 0;
  for (std::size_t i = 0; i < row.size() / sizeof(Word); ++i) words[i] = sum += words[i];
}

template <typename Word>
void predict(const Layers& layers, Predictor predictor, std::byte* out) {
  const auto width = static_cast<std::size_t>(layers.size.width);
  const std::size_t bands = layers.bands.size();
  const auto row_of = [&](std::size_t band, std::size_t y) {
    return reinterpret_cast<const Word*>(layers.bands[band]) + y * width;
  };
  std::vector<Word> interleaved(bands > 1 ? width * bands : 0);

  for (std::size_t y = 0; y < static_cast<std::size_t>(layers.size.height); ++y) {
    for (std::size_t band = 0; bands > 1 && band < bands; ++band) {
      const Word* values = row_of(band, y);
      for (std::size_t x = 0; x < width; ++x) interleaved[x * bands + band] = values[x];
    }
    const Row<Word> row{bands > 1 ? interleaved.data() : row_of(0, y), width * bands, bands};
    Word* target = reinterpret_cast<Word*>(out) + y * row.count;
    if (predictor == Predictor::horizontal) {
      subtract_neighbours(row, target);
    } else if (predictor == Predictor::floating_point) {
      subtract_bytes(row, reinterpret_cast<std::uint8_t*>(target));
    } else {
      std::copy_n(row.values, row.count, target);
    }
  }
}

}  // namespace

std::span<const std::byte> predicted(const Layers& layers, Predictor predictor, Buffer& scratch) {
  if (layers.bands.size() == 1 && predictor == Predictor::none)
    return {layers.bands[0], layers.bytes()};
  scratch.resize(layers.bytes());
  constexpr std::array by_size{predict<std::uint8_t>, predict<std::uint16_t>,
                               predict<std::uint32_t>, predict<std::uint64_t>};
  by_size.at(static_cast<std::size_t>(std::countr_zero(size_of(layers.type))))(layers, predictor,
                                                                               scratch.data());
  return scratch;
}

void undo_horizontal(std::span<std::byte> row, PixelType type) {
  constexpr std::array by_size{add_neighbours<std::uint8_t>, add_neighbours<std::uint16_t>,
                               add_neighbours<std::uint32_t>, add_neighbours<std::uint64_t>};
  by_size.at(static_cast<std::size_t>(std::countr_zero(size_of(type))))(row);
}

void undo_floating_point(std::span<std::byte> row, PixelType type, std::byte* scratch) {
  const auto* differences = reinterpret_cast<const std::uint8_t*>(row.data());
  auto* sorted = reinterpret_cast<std::uint8_t*>(scratch);
  add_up(differences, row.size(), sorted);

  if (type == PixelType::float32) {
    gather_bytes(sorted, row.size() / 4, reinterpret_cast<std::uint32_t*>(row.data()));
  } else {
    gather_bytes(sorted, row.size() / 8, reinterpret_cast<std::uint64_t*>(row.data()));
  }
}

Buffer packed_bits(const std::byte* mask, Size size) {
  const std::int64_t row_bytes = divide_up(size.width, 8);
  Buffer bits(static_cast<std::size_t>(row_bytes * size.height));
  for (std::int64_t y = 0; y < size.height; ++y) {
    std::byte* row = bits.data() + y * row_bytes;
    for (std::int64_t x = 0; x < size.width; ++x) {
      row[x / 8] |= (mask[y * size.width + x] & std::byte{0x80}) >> (x % 8);
    }
  }
  return bits;
}

}  // namespace rasterproc
