#include "io/tiff/deflater.hpp"

#include <new>

#include "core/fail.hpp"

namespace rasterproc {

std::span<const std::byte> Deflater::compress(std::span<const std::byte> plain, Buffer& into) {
  constexpr int usual_level = 6;
  // Either coder may store what it cannot shorten, with a few bytes for each piece.
  into.resize(libdeflate_zlib_compress_bound(nullptr, plain.size()) + ISAL_DEF_MAX_HDR_SIZE);
  std::size_t bytes = 0;
  if (level_ != level_by_data || !is_noisy(plain, into)) {
    bytes = with_libdeflate(level_ != level_by_data ? level_ : usual_level, plain, into);
  } else if (predictor_ == Predictor::none) {
    // Without a predictor, whole values repeat at distances that ISA-L overlooks.
    bytes = with_libdeflate(1, plain, into);
  } else {
    bytes = with_isal(plain, into);
  }
  return std::span(into).first(bytes);
}

// Tries a few slices of the block. The noisiest decides, since such parts are most of the result.
bool Deflater::is_noisy(std::span<const std::byte> plain, Buffer& scratch) {
  constexpr std::size_t slices = 4;
  constexpr std::size_t slice_bytes = 4 * kib;
  // ISA-L counts in 32 bits, and on a small block the trial would cost as much as it could save.
  if (plain.size() < 2 * slices * slice_bytes || plain.size() > gib) return false;
  // The floating-point predictor turns the high bytes of any values into runs, which all coders
  // find.
  const double least_share = predictor_ == Predictor::floating_point ? 0.3 : 0.55;
  for (std::size_t i = 0; i < slices; ++i) {
    const std::span slice = plain.subspan(plain.size() / (2 * slices) * (2 * i + 1), slice_bytes);
    if (static_cast<double>(with_isal(slice, scratch)) > least_share * slice_bytes) return true;
  }
  return false;
}

std::size_t Deflater::with_isal(std::span<const std::byte> plain, Buffer& into) {
  isal_tables_.resize(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_stateless_init(&isal_);
  isal_.level = 1;
  isal_.level_buf = isal_tables_.data();
  isal_.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  isal_.gzip_flag = IGZIP_ZLIB;
  isal_.end_of_stream = 1;
  isal_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
  isal_.avail_in = static_cast<std::uint32_t>(plain.size());
  isal_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
  isal_.avail_out = static_cast<std::uint32_t>(into.size());
  if (const int status = isal_deflate_stateless(&isal_); status != COMP_OK)
    fail(ErrorKind::output, "ISA-L cannot compress a block (error {})", status);
  return isal_.total_out;
}

std::size_t Deflater::with_libdeflate(int level, std::span<const std::byte> plain, Buffer& into) {
  Compressor& compressor =
      compressors_.try_emplace(level, nullptr, libdeflate_free_compressor).first->second;
  if (!compressor) compressor.reset(libdeflate_alloc_compressor(level));
  if (!compressor) throw std::bad_alloc();
  return libdeflate_zlib_compress(compressor.get(), plain.data(), plain.size(), into.data(),
                                  into.size());
}

}  // namespace rasterproc
