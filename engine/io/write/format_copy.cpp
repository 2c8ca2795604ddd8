#include "io/write/format_copy.hpp"

#include <cmath>
#include <exception>
#include <numeric>

#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/class_items.hpp"
#include "io/write/copy_checks.hpp"
#include "io/write/png_rows.hpp"
#include "io/write/zarr_chunks.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

/// Carries an exception out of GDAL's progress callback, which must not throw.
struct StopCheck {
  JobContext& context;
  std::exception_ptr thrown{};

  static int CPL_STDCALL progress(double /*share*/, const char* /*message*/, void* data) {
    auto* self = static_cast<StopCheck*>(data);
    try {
      self->context.check_stop();
      return TRUE;
    } catch (...) {
      self->thrown = std::current_exception();
      return FALSE;
    }
  }
};

/// Some drivers copy no category names, but keep those that they are given in a side-car.
void offer_class_names(GDALDatasetH original, GDALDatasetH copy) {
  const GdalMessages ignored;
  const int bands = GDALGetRasterCount(original);
  for (int number = 1; number <= bands && GDALGetRasterCount(copy) == bands; ++number) {
    GDALRasterBandH band = GDALGetRasterBand(copy, number);
    const std::vector names =
        to_strings(GDALGetRasterCategoryNames(GDALGetRasterBand(original, number)));
    if (!names.empty() && GDALGetRasterCategoryNames(band) == nullptr)
      GDALSetRasterCategoryNames(band, StringList(names).get());
  }
}

/// Leaves only the file's name where a driver has recorded the path at which it made the file.
void remove_folder_from_header(const Location& made, const std::string& driver) {
  std::error_code absent;
  if (driver == "PCIDSK" && std::filesystem::exists(made, absent)) {
    constexpr std::uint64_t field_offset = 48;
    std::string field = made.filename();
    field.resize(64, ' ');
    os::File(made).write(field_offset, std::as_bytes(std::span(field)));
  }
  for (const Location& header : {made.with_extension(".hdr"), made.with_suffix(".hdr")}) {
    if (driver != "ENVI" || !std::filesystem::exists(header, absent)) continue;
    os::File file(header);
    std::string text(file.size(), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    text = replaced(text, made.text(), made.filename());
    file.write(0, std::as_bytes(std::span(text)));
    file.resize(text.size());
    file.close();
  }
}

/// Numbers the cells from 0, so that a format which flips the rows can be detected.
bool fill(GDALRasterBandH band, Size size) {
  std::vector<std::uint8_t> cells(static_cast<std::size_t>(size.area()));
  std::iota(cells.begin(), cells.end(), 0);
  return write_layer(band, whole(size), {cells.data(), size});
}

bool write_sample(const Raster& raster, const Location& path) {
  const GdalMessages ignored;
  const Dataset sample = create_described(path, raster, {});
  if (!sample) return false;
  GDALRasterBandH band = GDALGetRasterBand(sample.get(), 1);
  return fill(band, raster.grid.size) &&
         (!raster.bands[0].has_mask || fill(GDALGetMaskBand(band), raster.grid.size));
}

/// Copies a sample and returns the driver's error, if any. Our own usage errors are thrown.
std::exception_ptr try_copy(const Raster& raster, const Location& folder, const std::string& output,
                            const OutputFormat& format) {
  const Location sample = folder.with_suffix(".tif");
  std::error_code ignored;  // a failure here will recur with the real files
  std::filesystem::create_directories(folder, ignored);
  if (!write_sample(raster, sample)) return nullptr;
  try {
    JobContext silent;
    copy_to_format(sample, folder / Location(output).filename(), output, format, 1, silent);
    return nullptr;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::usage) throw;
    return std::current_exception();
  }
}

Raster without_mask_and_north_up(Raster raster) {
  for (Band& band : raster.bands) band.has_mask = false;
  if (auto& t = raster.grid.transform; t && ((*t)[2] != 0 || (*t)[4] != 0 || (*t)[5] > 0)) {
    const double side = std::hypot((*t)[1], (*t)[4]);
    t = {(*t)[0], side, 0, (*t)[3], 0, -side};
  }
  return raster;
}

}  // namespace

void copy_to_format(const Location& from, const Location& to, const std::string& name,
                    const OutputFormat& format, int threads, JobContext& context) {
  const std::string count = std::to_string(threads);
  const GdalSetting gdals_threads("GDAL_NUM_THREADS", count.c_str());
  const GdalSetting mask_in_the_same_file("GDAL_TIFF_INTERNAL_MASK", "YES");
  StringList options = option_list(format.copy_options.value(), "`--co`");
  if (options.has("NUM_THREADS")) options.set("NUM_THREADS", count);

  GdalMessages messages;
  constexpr std::array<const char*, 2> one_reader{"NUM_THREADS=1", nullptr};  // see ReadSettings
  const Dataset original(
      GDALOpenEx(from.c_str(), GDAL_OF_RASTER, nullptr, one_reader.data(), nullptr));
  messages.check(original != nullptr, ErrorKind::output, "write", name);

  if (format.driver != "GTiff" && format.driver != "COG") add_class_items(original.get());
  if (format.driver == "netCDF" || format.driver == "Zarr") add_palette_items(original.get());
  if (format.driver == "Zarr" && !options.has("ARRAY_NAME"))
    options.set("ARRAY_NAME", zarr_array_name(to));

  StopCheck stop{context};
  const bool adds_rows =
      format.driver == "PNG" && can_add_png_rows(original.get(), *format.copy_options);
  const Dataset first_row = adds_rows ? first_row_of(original.get()) : nullptr;
  GDALDatasetH copy = GDALCreateCopy(GDALGetDriverByName(format.driver.c_str()), to.c_str(),
                                     first_row ? first_row.get() : original.get(), FALSE,
                                     options.get(), StopCheck::progress, &stop);
  if (copy != nullptr) offer_class_names(original.get(), copy);
  GDALClose(copy);  // GDAL 3.6 reports a failure here only as a message
  if (stop.thrown) std::rethrow_exception(stop.thrown);
  check_disk_is_not_full(to.parent_path(), name);
  std::vector<std::string> failures;
  messages.share_failures(failures);
  if (format.driver == "Zarr" && !failures.empty())
    check_mask_is_kept(original.get(), nullptr, format);
  messages.check(copy != nullptr, ErrorKind::output, "write", name);
  messages.pass_on_warnings(context, name);
  with_error_prefix(ErrorKind::output, "cannot write " + name, [&] {
    if (first_row) add_png_rows(original.get(), to, threads, context);
    remove_folder_from_header(to, format.driver);
  });
  check_copy(original.get(), to, name, format, context);
}

Location trial_copy(Raster raster, const Location& scratch, const std::string& output,
                    const OutputFormat& format) {
  constexpr std::int64_t side = 10;
  raster.grid.size = {std::min(raster.grid.size.width, side),
                      std::min(raster.grid.size.height, side)};

  const std::exception_ptr refusal = try_copy(raster, scratch / "alike", output, format);
  // Some drivers take only certain sizes, so a refusal counts only if a plainer sample passes.
  if (refusal && !try_copy(without_mask_and_north_up(raster), scratch / "plain", output, format))
    std::rethrow_exception(refusal);
  return scratch / "alike";
}

}  // namespace rasterproc
