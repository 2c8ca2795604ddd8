// GDAL's driver for "*.rasterproc" files. Every program that uses GDAL loads it, so it does nothing
// until such a file is opened, and starts OpenCL only when one is read.

#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

#include "job_dataset.hpp"
#include "rasterproc/options.hpp"

namespace rasterproc::gdal {
namespace {

constexpr const char* driver_name = "rasterproc";

/// An open option, or else the configuration option of that name with RASTERPROC_ before it.
const char* setting(const GDALOpenInfo& file, const std::string& name,
                    const char* otherwise = nullptr) {
  return CSLFetchNameValueDef(file.papszOpenOptions, name.c_str(),
                              CPLGetConfigOption(("RASTERPROC_" + name).c_str(), otherwise));
}

/// Engines are never destroyed: when a process ends, OpenCL's drivers may be unloaded first.
const Engine& engine_for(const std::string& device) {
  static std::mutex mutex;
  static auto* const engines = new std::map<std::string, Engine>();
  const std::scoped_lock lock(mutex);
  return engines->try_emplace(device, device).first->second;
}

Job job_in(const GDALOpenInfo& file) {
  std::u8string name(reinterpret_cast<const char8_t*>(file.pszFilename));
  if (name.find(u8"://") == std::u8string::npos && !name.starts_with(u8"/vsi"))
    name = std::filesystem::absolute(name).u8string();
  Job job = read_job_file({name.begin(), name.end()});
  for (const auto& [key, option] : {std::pair("DEVICE_MEMORY", "device-memory"),
                                    {"HOST_MEMORY", "host-memory"},
                                    {"THREADS", "threads"}}) {
    if (const char* value = setting(file, key)) set_option(job, option, value);
  }
  return job;
}

PreparedJob prepare(const GDALOpenInfo& file, Job job) {
#if GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 10, 0)
  // While it opens a VRT's source, this GDAL holds a lock that no other thread can open a file
  // without.
  const CPLConfigOptionSetter alone("RASTERPROC_OPEN_ON_ONE_THREAD", "YES", false);
#endif
  return {engine_for(setting(file, "DEVICE", "auto")), std::move(job)};
}

int identify(GDALOpenInfo* file) {
  const bool is_json = file->nHeaderBytes > 0 &&
                       std::strchr(reinterpret_cast<const char*>(file->pabyHeader), '{') != nullptr;
  return is_json &&
                 EQUAL(std::filesystem::path(file->pszFilename).extension().c_str(), ".rasterproc")
             ? TRUE
             : FALSE;
}

GDALDataset* open(GDALOpenInfo* file) {
  if (identify(file) == FALSE) return nullptr;
  if (file->eAccess == GA_Update) {
    CPLError(CE_Failure, CPLE_NotSupported, "%s holds a job and no cells, so it can only be read",
             file->pszFilename);
    return nullptr;
  }
  try {
    const ScopedSpelling as_in_the_file(Spelling::command_line);
    Job job = job_in(*file);
    // GDAL's programs use any overview as if it were the result shrunk, so a file must ask for
    // them.
    const bool has_overviews =
        job.chains[0].output.rough_overviews && CPLTestBool(setting(*file, "OVERVIEWS", "YES"));
    auto dataset = std::make_unique<JobDataset>(prepare(*file, std::move(job)));
    if (has_overviews) dataset->offer_overviews();
    dataset->pass_on_warnings();
    return dataset.release();
  } catch (const std::exception& error) {
    CPLError(CE_Failure, CPLE_OpenFailed, "rasterproc: %s", error.what());
    return nullptr;
  }
}

void register_driver() {
  if (!GDAL_CHECK_VERSION(driver_name) || GDALGetDriverByName(driver_name) != nullptr) return;
  auto driver = std::make_unique<GDALDriver>();
  driver->SetDescription(driver_name);
  driver->SetMetadataItem(GDAL_DMD_LONGNAME, "A job of rasterproc, computed as it is read");
  driver->SetMetadataItem(GDAL_DMD_EXTENSION, "rasterproc");
  driver->SetMetadataItem(GDAL_DCAP_RASTER, "YES");
  driver->SetMetadataItem(GDAL_DCAP_VIRTUALIO, "YES");
  driver->SetMetadataItem(GDAL_DMD_OPENOPTIONLIST, R"(<OpenOptionList>
    <Option name="DEVICE" type="string" default="auto" description="gpu, cpu, an index or part of a name"/>
    <Option name="DEVICE_MEMORY" type="string" description="A ceiling for the device, such as 64M"/>
    <Option name="HOST_MEMORY" type="string" description="A ceiling for the host, such as 1G"/>
    <Option name="THREADS" type="int" description="Threads for each read"/>
    <Option name="OVERVIEWS" type="boolean" default="YES" description="NO withholds the overviews that the file asks for"/>
  </OpenOptionList>)");
  driver->pfnIdentify = identify;
  driver->pfnOpen = open;
  GetGDALDriverManager()->RegisterDriver(driver.release());
}

}  // namespace
}  // namespace rasterproc::gdal

// NOLINTNEXTLINE(readability-identifier-naming): GDAL looks for this name
extern "C" RASTERPROC_API void GDALRegister_rasterproc() { rasterproc::gdal::register_driver(); }
