// Tells the wheel's own GDAL, PROJ and OpenCL loader where their data, certificates and drivers
// are. Only the wheel has this file, which acts when its module or its program is loaded.

#include "gdal_data.hpp"
#include "os/drivers.hpp"
#include "os/files.hpp"
#include "os/system.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc::bundle {
namespace {

constexpr const char* usual_vendors = "/etc/OpenCL/vendors";

void find_certificates() {
  if (!os::variable("CURL_CA_BUNDLE").empty() || !os::variable("SSL_CERT_FILE").empty()) return;
  for (const char* certificates :
       {"/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/certs/ca-certificates.crt"}) {
    if (os::file_id(certificates)) CPLSetConfigOption("CURL_CA_BUNDLE", certificates);
  }
}

/// Drivers that are installed, and perhaps not registered: Intel's if pip has brought it, and
/// NVIDIA's, which a container gets without its .icd file. The loader takes each library once.
std::vector<Location> unregistered_drivers(const Location& bundle) {
  std::vector<Location> libraries;
  const Location intel = (bundle / "../../../../libintelocl.so").lexically_normal();
  if (os::file_id(intel)) libraries.push_back(intel);
  if (os::file_id("/dev/nvidiactl")) libraries.emplace_back("libnvidia-opencl.so.1");
  return libraries;
}

/// The loader reads one folder of drivers: the system's, or one that is made here and names the
/// unregistered drivers as well.
Location folder_of_drivers(const Location& bundle) {
  const std::vector<Location> more = unregistered_drivers(bundle);
  const auto own = more.empty() ? std::nullopt : os::private_temporary_folder();
  if (!own) return usual_vendors;
  std::vector<Location> others;
  for (const auto& driver : os::registered_drivers(GDALGetDataTypeName(GDT_Byte)))
    others.push_back(driver.entry);
  std::string names;
  for (const Location& library : more) names += library.text();
  for (const Location& icd : others) names += icd.text();
  Location vendors = *own / fmt::format("vendors-{:x}", std::hash<std::string>()(names));
  // Other processes may be doing the same, so nothing that is there is changed.
  std::error_code is_there;
  std::filesystem::create_directory(vendors, is_there);
  for (const Location& icd : others)
    std::filesystem::create_symlink(icd, vendors / icd.filename(), is_there);
  for (const Location& library : more) {
    const std::string line = library.text() + "\n";
    try {
      os::File(vendors / (library.filename() + ".icd")).write(0, std::as_bytes(std::span(line)));
    } catch (const Error&) {
      return usual_vendors;
    }
  }
  return vendors;
}

[[gnu::constructor]] void use_bundle() {
  const Location bundle = folder_of_gdal().parent_path();
  find_data(bundle);
  find_certificates();
  if (os::variable("OPENCL_VENDOR_PATH").empty())
    os::set_variable("OPENCL_VENDOR_PATH", folder_of_drivers(bundle).text());
}

}  // namespace
}  // namespace rasterproc::bundle
