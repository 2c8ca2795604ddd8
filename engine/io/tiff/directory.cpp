#include "io/tiff/directory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

using Field = TiffDirectory::Field;

constexpr std::uint16_t short_type = 3;
constexpr std::uint16_t long_type = 4;
constexpr std::uint16_t long8_type = 16;

std::size_t value_bytes(std::uint16_t type) {
  constexpr std::array<std::size_t, 19> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                              8, 4, 8, 4, 0, 0, 8, 8, 8};
  return type < sizes.size() ? sizes.at(type) : 0;
}

std::span<const std::byte> part_of(std::span<const std::byte> bytes, std::uint64_t at,
                                   std::uint64_t size) {
  if (at > bytes.size() || size > bytes.size() - at) {
    fail(ErrorKind::output, "GDAL left a TIFF directory unfinished");
  }
  return bytes.subspan(at, size);
}

template <typename Number>
Number load(std::span<const std::byte> bytes, std::uint64_t at) {
  Number number{};
  std::memcpy(&number, part_of(bytes, at, sizeof number).data(), sizeof number);
  return number;
}

std::uint64_t value_at(const Field& field, std::uint64_t index) {
  if (field.type == short_type) return load<std::uint16_t>(field.values, 2 * index);
  if (field.type == long_type) return load<std::uint32_t>(field.values, 4 * index);
  return load<std::uint64_t>(field.values, 8 * index);
}

void append(Buffer& buffer, std::span<const std::byte> bytes) {
  buffer.resize(buffer.size() + bytes.size());
  std::ranges::copy_backward(bytes, buffer.end());
}

template <typename Number>
void append_as(Buffer& buffer, std::uint64_t value) {
  const auto number = static_cast<Number>(value);
  append(buffer, std::as_bytes(std::span(&number, 1)));
}

/// The tags of the blocks' offsets and of their sizes.
std::array<TiffTag, 2> table_tags(const TiffDirectory& directory) {
  if (directory.fields.contains(TiffTag::tile_width))
    return {TiffTag::tile_offsets, TiffTag::tile_bytes};
  return {TiffTag::strip_offsets, TiffTag::strip_bytes};
}

/// Moves the block offsets and sizes from a directory's fields into its `blocks`.
void take_table(TiffDirectory& directory) {
  const auto [offsets, sizes] = table_tags(directory);
  const Field& offset = directory.fields[offsets];
  for (std::uint64_t i = 0; i < offset.count; ++i) {
    directory.blocks.push_back({value_at(offset, i), value_at(directory.fields[sizes], i)});
  }
  directory.fields.erase(offsets);
  directory.fields.erase(sizes);
}

/// Serialises the header and directories of a classic TIFF or a BigTIFF.
class HeadWriter {
 public:
  HeadWriter(bool big, std::string_view preamble) : big_(big) {
    append_as<std::uint16_t>(head_, std::endian::native == std::endian::little ? 0x4949 : 0x4d4d);
    append_as<std::uint16_t>(head_, big ? 43 : 42);
    if (big) {
      append_as<std::uint16_t>(head_, word_bytes());
      append_as<std::uint16_t>(head_, 0);
    }
    link_ = reserve_word();
    append(head_, std::as_bytes(std::span(preamble)));
  }

  void add(const TiffDirectory& directory) {
    point_here(link_);
    std::map<TiffTag, Field> fields = directory.fields;
    const auto [offsets, sizes] = table_tags(directory);
    fields[offsets] = column(directory, &Extent::offset);
    fields[sizes] = column(directory, &Extent::bytes);

    (big_ ? append_as<std::uint64_t> : append_as<std::uint16_t>)(head_, fields.size());
    std::vector<Deferred> values;
    for (auto& [tag, field] : fields) {
      append_as<std::uint16_t>(head_, static_cast<std::uint16_t>(tag));
      append_as<std::uint16_t>(head_, field.type);
      append_word(head_, field.count);
      const std::size_t word = reserve_word();
      if (field.values.size() <= word_bytes()) {
        fill_in(word, field.values);
      } else {
        (tag == offsets || tag == sizes ? tables_ : values)
            .push_back({word, std::move(field.values)});
      }
    }
    link_ = reserve_word();
    place(values);
  }

  Buffer finish() {
    place(tables_);
    return std::move(head_);
  }

 private:
  /// Values that do not fit in their directory, and the word there that must point to them.
  struct Deferred {
    std::size_t word;
    Buffer values;
  };

  [[nodiscard]] std::size_t word_bytes() const { return big_ ? 8 : 4; }

  void append_word(Buffer& buffer, std::uint64_t value) const {
    (big_ ? append_as<std::uint64_t> : append_as<std::uint32_t>)(buffer, value);
  }

  std::size_t reserve_word() {
    append_word(head_, 0);
    return head_.size() - word_bytes();
  }

  void fill_in(std::size_t word, const Buffer& bytes) { std::ranges::copy(bytes, &head_[word]); }

  void point_here(std::size_t word) {
    head_.resize(head_.size() + head_.size() % 2);
    Buffer here;
    append_word(here, head_.size());
    fill_in(word, here);
  }

  void place(const std::vector<Deferred>& all) {
    for (const auto& [word, values] : all) {
      point_here(word);
      append(head_, values);
    }
  }

  [[nodiscard]] Field column(const TiffDirectory& directory, std::uint64_t Extent::*member) const {
    Field field{big_ ? long8_type : long_type, directory.blocks.size(), {}};
    for (const Extent& block : directory.blocks) append_word(field.values, block.*member);
    return field;
  }

  bool big_;
  Buffer head_;
  std::size_t link_;  ///< The word that points to the next directory.
  std::vector<Deferred> tables_;
};

}  // namespace

std::optional<std::uint64_t> TiffDirectory::number(TiffTag tag) const {
  const auto found = fields.find(tag);
  return found == fields.end() ? std::nullopt : std::optional(value_at(found->second, 0));
}

void TiffDirectory::set_number(TiffTag tag, std::uint64_t value) {
  Field& field = fields[tag] = {long_type, 1, {}};
  append_as<std::uint32_t>(field.values, value);
}

TiffDirectory TiffDirectory::resized(Size size) const {
  // Subfile type, bits, compression, photometric, samples, rows per strip, planar, predictor,
  // colours, tile size, extra samples, sample format, GDAL's nodata, and LERC's parameters.
  constexpr std::array kept{254, 258, 259, 262, 277, 278,   284,  317,
                            320, 322, 323, 338, 339, 42113, 50674};

  TiffDirectory other;
  for (const auto& [tag, field] : fields) {
    if (std::ranges::count(kept, static_cast<int>(tag)) > 0) other.fields[tag] = field;
  }

  other.set_number(TiffTag::width, static_cast<std::uint64_t>(size.width));
  other.set_number(TiffTag::height, static_cast<std::uint64_t>(size.height));
  return other;
}

std::vector<TiffDirectory> read_directories(std::span<const std::byte> file) {
  constexpr std::uint64_t word = 8;
  constexpr std::uint64_t entry_bytes = 20;  // a tag, a type, a count, and values or their offset

  std::vector<TiffDirectory> directories;
  for (auto at = load<std::uint64_t>(file, word); at != 0; at = load<std::uint64_t>(file, at)) {
    constexpr std::size_t most_directories = 64;  // more than this can only be a cycle
    if (directories.size() == most_directories)
      fail(ErrorKind::output, "a TIFF's directories do not end");
    TiffDirectory& directory = directories.emplace_back();
    auto entries = load<std::uint64_t>(file, at);
    for (at += word; entries > 0; --entries, at += entry_bytes) {
      Field& field = directory.fields[load<TiffTag>(file, at)];
      field.type = load<std::uint16_t>(file, at + 2);
      field.count = load<std::uint64_t>(file, at + 4);
      const std::uint64_t size = field.count * value_bytes(field.type);
      field.values.clear();
      append(field.values,
             part_of(file, size <= word ? at + 12 : load<std::uint64_t>(file, at + 12), size));
    }
    take_table(directory);
  }
  return directories;
}

Buffer tiff_head(std::span<const TiffDirectory> directories, bool big, std::string_view preamble) {
  HeadWriter writer(big, preamble);
  for (const TiffDirectory& directory : directories) writer.add(directory);
  return writer.finish();
}

}  // namespace rasterproc
