#include "io/write/format_copy.hpp"

#include <array>
#include <exception>

#include "io/gdal/gdal.hpp"
#include "io/write/copy_checks.hpp"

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

}  // namespace

void copy_to_format(const std::filesystem::path& from, const std::filesystem::path& to,
                    const std::string& name, const OutputFormat& format, int threads,
                    JobContext& context) {
  const std::string count = std::to_string(threads);
  const CPLConfigOptionSetter gdals_threads("GDAL_NUM_THREADS", count.c_str(), false);
  const CPLConfigOptionSetter mask_in_the_same_file("GDAL_TIFF_INTERNAL_MASK", "YES", false);
  CPLStringList options = option_list(format.copy_options.value(), "`--co`");
  if (options.FetchNameValue("NUM_THREADS") != nullptr)
    options.SetNameValue("NUM_THREADS", count.c_str());

  GdalMessages messages;
  constexpr std::array<const char*, 2> one_reader{"NUM_THREADS=1", nullptr};  // see ReadSettings
  const Dataset original(
      GDALOpenEx(from.c_str(), GDAL_OF_RASTER, nullptr, one_reader.data(), nullptr));
  messages.check(original != nullptr, ErrorKind::output, "write", name);

  StopCheck stop{context};
  GDALDatasetH copy =
      GDALCreateCopy(GDALGetDriverByName(format.driver.c_str()), to.c_str(), original.get(), FALSE,
                     options.List(), StopCheck::progress, &stop);
  GDALClose(copy);  // GDAL 3.6 reports a failure here only as a message
  if (stop.thrown) std::rethrow_exception(stop.thrown);
  check_disk_is_not_full(to.parent_path(), name);
  messages.check(copy != nullptr, ErrorKind::output, "write", name);
  messages.pass_on_warnings(context, name);
  check_copy(original.get(), to, name, format, context);
}

}  // namespace rasterproc
