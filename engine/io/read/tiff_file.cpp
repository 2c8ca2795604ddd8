#include "io/read/tiff_file.hpp"

#include <array>
#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {

/// The callbacks through which libtiff reads the file and reports errors.
struct TiffFile::Callbacks {
  static TiffFile& of(thandle_t handle) { return *static_cast<TiffFile*>(handle); }
  static VSILFILE* file_of(thandle_t handle) { return of(handle).file_.get(); }

  static tmsize_t read(thandle_t handle, void* into, tmsize_t bytes) {
    return static_cast<tmsize_t>(
        VSIFReadL(into, 1, static_cast<std::size_t>(bytes), file_of(handle)));
  }

  static tmsize_t write(thandle_t, void*, tmsize_t) { return 0; }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    return VSIFSeekL(file_of(handle), offset, whence) == 0 ? VSIFTellL(file_of(handle))
                                                           : ~toff_t{0};
  }

  static int close(thandle_t) { return 0; }

  static toff_t size(thandle_t handle) {
    const toff_t before = seek(handle, 0, SEEK_CUR);
    const toff_t end = seek(handle, 0, SEEK_END);
    seek(handle, before, SEEK_SET);
    return end;
  }

  static int map(thandle_t handle, void** start, toff_t* size) {
    const std::span bytes = of(handle).mapping_.bytes();
    *start = bytes.data();
    *size = bytes.size();
    return bytes.empty() ? 0 : 1;
  }

  static void unmap(thandle_t, void*, toff_t) {}

  static int keep_error(TIFF*, void* handle, const char*, const char* format, va_list arguments) {
    std::array<char, 1000> text{};
    CPLvsnprintf(text.data(), text.size(), format, arguments);
    of(handle).error_ = text.data();
    return 1;
  }

  static int ignore(TIFF*, void*, const char*, const char*, va_list) { return 1; }
};

TiffFile::TiffFile(const std::string& path, bool mapped)
    : file_(VSIFOpenL(path.c_str(), "rb")), mapping_(mapped ? path : "") {
  if (file_ == nullptr) return;
  using P = Callbacks;
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, P::keep_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options, P::ignore, nullptr);
  // "O": look a block up only when it is needed, since there may be millions.
  tiff_.reset(TIFFClientOpenExt("the file", "rO", this, P::read, P::write, P::seek, P::close,
                                P::size, P::map, P::unmap, options));
  TIFFOpenOptionsFree(options);
}

bool TiffFile::holds(const Raster& raster) const {
  constexpr std::array plain_codecs{COMPRESSION_NONE,          COMPRESSION_LZW,
                                    COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
                                    COMPRESSION_ZSTD,          COMPRESSION_LZMA};
  return tiff_ != nullptr &&
         Size{tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tag<std::uint32_t>(TIFFTAG_IMAGELENGTH)} ==
             raster.grid.size &&
         tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 8 * size_of(raster.bands[0].type) &&
         tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_PALETTE &&
         std::ranges::count(plain_codecs, tag<std::uint16_t>(TIFFTAG_COMPRESSION)) > 0 &&
         TIFFIsCODECConfigured(tag<std::uint16_t>(TIFFTAG_COMPRESSION)) != 0;
}

std::size_t TiffFile::samples() const {
  const bool is_interleaved = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  return is_interleaved ? tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) : 1;
}

void TiffFile::check(bool succeeded) const {
  if (!succeeded) fail(ErrorKind::input, "{}", error_.empty() ? "libtiff gives no reason" : error_);
}

}  // namespace rasterproc
