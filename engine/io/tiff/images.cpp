#include "io/tiff/images.hpp"

#include "core/fail.hpp"
#include "io/gdal/bands.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

/// Has GDAL write an empty TIFF, parses it and removes it. Failures go to the caller's
/// GdalMessages.
std::vector<TiffDirectory> describe(const Location& path, const Raster& raster,
                                    const TiffSettings& settings) {
  std::vector<std::string> options = settings.layout_options;
  options.insert(options.end(), settings.codec_options.begin(), settings.codec_options.end());
  options.emplace_back("SPARSE_OK=YES");  // or closing would fill in every block

  Dataset dataset = create_described(path, raster, options);
  if (!dataset) fail(ErrorKind::output, "GDAL refuses");
  if (block_of(GDALGetRasterBand(dataset.get(), 1)) != raster.block) {
    fail(ErrorKind::output, "GDAL chose another block size");
  }
  GDALClose(dataset.release());

  os::File file(path);
  Buffer bytes(file.size());
  file.read(0, bytes);
  file.close();
  std::error_code error;
  std::filesystem::remove(path, error);
  os::throw_if(error);
  return read_directories(bytes);
}

}  // namespace

TiffImages::TiffImages(const Location& path, const Raster& raster, const TiffSettings& settings)
    : has_mask_(raster.bands[0].has_mask),
      grids_{{whole(raster.grid.size), raster.block}},
      directories_(describe(path, raster, settings)) {
  // The codec is read from the tags, not the options: GDAL drops a predictor that it cannot use.
  const TiffDirectory& values = directories_.at(0);
  codec_ = {static_cast<Compression>(values.number(TiffTag::compression).value_or(1)),
            static_cast<Predictor>(values.number(TiffTag::predictor).value_or(1)), settings.level,
            settings.codec_options};
  if (values.number(TiffTag::planar_configuration) == 2U) value_pieces_ = raster.bands.size();

  const auto blocks = static_cast<std::size_t>(grid(0).count());
  const auto mask_is_usual = [&](const TiffDirectory& mask) {
    return mask.blocks.size() == blocks && mask.number(TiffTag::predictor).value_or(1) == 1 &&
           mask.number(TiffTag::compression) == static_cast<std::uint64_t>(Compression::deflate);
  };
  if (values.blocks.size() != blocks * value_pieces_ ||
      (has_mask_ && !mask_is_usual(directories_.at(1)))) {
    fail(ErrorKind::output, "GDAL chose another layout");
  }
  add_overviews(raster, settings.overviews);
}

void TiffImages::redescribe(const Location& path, const Raster& raster,
                            const TiffSettings& settings) {
  directories_[0].fields = describe(path, raster, settings).at(0).fields;
}

void TiffImages::add_overviews(const Raster& raster, int count) {
  for (int level = 1; level <= count; ++level) {
    grids_.emplace_back(whole(overview_size(raster.grid.size, level)), raster.block);
  }
  const std::size_t kinds = directories_.size();
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    for (int level = 1; level <= count; ++level) {
      TiffDirectory overview = directories_[kind].resized(grid(level).region().size());
      constexpr std::uint64_t is_overview = 1;
      overview.set_number(TiffTag::subfile_type,
                          overview.number(TiffTag::subfile_type).value_or(0) | is_overview);
      overview.blocks.resize(static_cast<std::size_t>(grid(level).count()) *
                             (kind == 0 ? value_pieces_ : 1));
      directories_.push_back(std::move(overview));
    }
  }
}

Extent& TiffImages::extent(int level, std::int64_t block, std::size_t piece) {
  const bool is_mask = piece == value_pieces_;
  int image = is_mask ? 1 : 0;
  if (level > 0) image = level + (has_mask_ ? 1 : 0) + (is_mask ? levels() - 1 : 0);
  const std::size_t first = is_mask ? 0 : piece * static_cast<std::size_t>(grid(level).count());
  return directories_[static_cast<std::size_t>(image)]
      .blocks[first + static_cast<std::size_t>(block)];
}

}  // namespace rasterproc
