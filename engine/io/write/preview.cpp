#include "io/write/preview.hpp"

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

const std::string& named_png(const std::string& path) {
  // If its value is forgotten, `--preview` takes the next argument, which may name a raster.
  if (!lower_case(path).ends_with(".png"))
    fail(ErrorKind::usage, "`--preview` makes a PNG, so '{}' must end in .png", path);
  return path;
}

}  // namespace

Preview::Preview(const std::string& path, bool overwrite, IsInput is_input, const Raster& raster,
                 const Location& temp_dir)
    : path_(named_png(path)),
      output_(path, overwrite, std::move(is_input), temp_dir),
      thumbnail_(raster) {
  output_.clear();
}

std::vector<Location> Preview::finish() {
  constexpr int bands = 4;
  const auto width = static_cast<int>(thumbnail_.size().width);
  const auto height = static_cast<int>(thumbnail_.size().height);
  std::vector<std::uint8_t> bytes = thumbnail_.picture();

  const GdalMessages messages;
  const Dataset picture(
      GDALCreate(GDALGetDriverByName("MEM"), "", width, height, bands, GDT_Byte, nullptr));
  const bool is_drawn = picture && GDALDatasetRasterIO(picture.get(), GF_Write, 0, 0, width, height,
                                                       bytes.data(), width, height, GDT_Byte, bands,
                                                       nullptr, bands, bands * width, 1) == CE_None;
  const Dataset file(is_drawn ? GDALCreateCopy(GDALGetDriverByName("PNG"), output_.file().c_str(),
                                               picture.get(), FALSE, nullptr, nullptr, nullptr)
                              : nullptr);
  messages.check(file != nullptr, ErrorKind::output, "write", path_);
  return output_.prepare();
}

}  // namespace rasterproc
