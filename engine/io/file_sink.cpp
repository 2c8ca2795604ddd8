#include "io/file_sink.hpp"

#include <algorithm>
#include <cerrno>
#include <exception>

#include "io/bands.hpp"
#include "io/georeference.hpp"

namespace rasterproc {
namespace {

/// Carries an exception from GDAL's progress callback, which must not throw.
struct StopCheck {
  const std::function<void()>& check;
  std::exception_ptr thrown{};

  static int CPL_STDCALL progress(double /*share*/, const char* /*message*/, void* data) {
    auto* self = static_cast<StopCheck*>(data);
    try {
      self->check();
      return TRUE;
    } catch (...) {
      self->thrown = std::current_exception();
      return FALSE;
    }
  }
};

class GdalSink final : public FileSink {
 public:
  GdalSink(const Output& output, OutputFormat format, Raster raster,
           std::vector<std::string> inputs, Warn warn)
      : path_(output.path),
        format_(std::move(format)),
        raster_(std::move(raster)),
        warn_(std::move(warn)),
        staged_(output.path, output.overwrite, std::move(inputs)) {
    checked("create", [this] { return create_tiff(); });
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }

  void write(const Rect& cells, std::byte* block) override {
    // Past GDAL's cache, where a dirty block might be flushed by a thread that is reading.
    const auto put = [&](GDALRasterBandH band, std::size_t offset) {
      return GDALWriteBlock(band, static_cast<int>(cells.x / raster_.block.width),
                            static_cast<int>(cells.y / raster_.block.height),
                            block + offset) == CE_None;
    };
    checked("write", [&] {
      for (std::size_t i = 0; i < raster_.bands.size(); ++i) {
        if (!put(band(i), raster_.values_offset(i))) return false;
      }
      return !has_mask() || put(GDALGetMaskBand(band(0)), merge_masks(block));
    });
  }

  void commit(const std::function<void()>& check_stop) override {
    checked("write", [this] { return close(tiff_); });
    if (format_.is_copied()) copy_to_format(check_stop);
    check_stop();
    staged_.publish(warn_);
  }

 private:
  [[nodiscard]] std::string tiff_path() const {
    return (format_.is_copied() ? staged_.scratch("blocks.tif") : staged_.file()).string();
  }
  [[nodiscard]] bool has_mask() const { return raster_.bands[0].has_mask; }
  [[nodiscard]] GDALRasterBandH band(std::size_t index) const {
    return GDALGetRasterBand(tiff_.get(), static_cast<int>(index) + 1);
  }

  void checked(std::string_view verb, const std::function<bool()>& action) {
    GdalMessages messages;
    const bool succeeded = action();
    messages.check(succeeded, ErrorKind::output, verb, path_);
    messages.pass_on_warnings(warn_, path_);
  }

  /// GDAL 3.6 reports a failure only as a message.
  static bool close(Dataset& dataset) {
    GDALClose(dataset.release());
    return true;
  }

  bool create_tiff() {
    tiff_.reset(GDALCreate(GDALGetDriverByName("GTiff"), tiff_path().c_str(),
                           static_cast<int>(raster_.grid.size.width),
                           static_cast<int>(raster_.grid.size.height),
                           static_cast<int>(raster_.bands.size()), gdal_type(raster_.bands[0].type),
                           option_list(format_.tiff_options, "--co").List()));
    if (!tiff_) return false;
    if (block_of(band(0)) != raster_.block) throw std::logic_error("GDAL chose another block size");
    write_grid(tiff_.get(), raster_.grid);
    for (std::size_t i = 0; i < raster_.bands.size(); ++i) write_band(band(i), raster_.bands[i]);
    const CPLConfigOptionSetter in_the_same_file("GDAL_TIFF_INTERNAL_MASK", "YES", false);
    return !has_mask() || GDALCreateDatasetMaskBand(tiff_.get(), GMF_PER_DATASET) == CE_None;
  }

  /// A GeoTIFF has one mask, which must hide a cell that any band lacks. Returns its offset.
  std::size_t merge_masks(std::byte* block) const {
    std::byte* merged = block + raster_.mask_offset(0);
    for (std::size_t i = 1; i < raster_.bands.size(); ++i) {
      std::transform(merged, merged + raster_.block.area(), block + raster_.mask_offset(i), merged,
                     std::bit_and());
    }
    return raster_.mask_offset(0);
  }

  void copy_to_format(const std::function<void()>& check_stop) {
    StopCheck stop{check_stop};
    checked("write", [&] {
      const Dataset blocks(GDALOpen(tiff_path().c_str(), GA_ReadOnly));
      if (!blocks) return false;
      Dataset copy(GDALCreateCopy(
          GDALGetDriverByName(format_.driver.c_str()), staged_.file().c_str(), blocks.get(), FALSE,
          option_list(format_.copy_options, "--co").List(), StopCheck::progress, &stop));
      if (stop.thrown) std::rethrow_exception(stop.thrown);
      return copy && close(copy);
    });
    check_missing_cells_are_marked();
  }

  /// Drivers drop a mask or a nodata value without a word.
  void check_missing_cells_are_marked() const {
    const GdalMessages ignored;
    const Dataset copy(GDALOpen(staged_.file().c_str(), GA_ReadOnly));
    if (!copy || GDALGetRasterCount(copy.get()) == 0) return;
    GDALRasterBandH first = GDALGetRasterBand(copy.get(), 1);
    const int flags = GDALGetMaskFlags(first);
    if (has_mask() && (flags & GMF_PER_DATASET) == 0) {
      fail(ErrorKind::usage, "{} files cannot hold a mask; give --nodata a value", format_.driver);
    }
    if (flags == GMF_ALL_VALID) {
      warn_(fmt::format(
          "{}: the file does not record the nodata value, so any missing cells look like data",
          path_));
    }
  }

  std::string path_;
  OutputFormat format_;
  Raster raster_;
  Warn warn_;
  StagedOutput staged_;
  Dataset tiff_;
};

}  // namespace

std::unique_ptr<FileSink> FileSink::create(const Output& output, const OutputFormat& format,
                                           const Raster& raster, std::vector<std::string> inputs,
                                           Warn warn) {
  return std::make_unique<GdalSink>(output, format, raster, std::move(inputs), std::move(warn));
}

}  // namespace rasterproc
