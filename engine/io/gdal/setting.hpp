#pragma once

#include <cpl_conv.h>

#include <optional>
#include <string>

namespace rasterproc {

/// Gives one of GDAL's configuration options a value, on this thread and while it lives.
class GdalSetting {
 public:
  GdalSetting(const char* key, const char* value) : key_(key) {
    if (const char* earlier = CPLGetThreadLocalConfigOption(key, nullptr)) earlier_ = earlier;
    CPLSetThreadLocalConfigOption(key, value);
  }
  GdalSetting(const GdalSetting&) = delete;
  GdalSetting& operator=(const GdalSetting&) = delete;
  ~GdalSetting() { CPLSetThreadLocalConfigOption(key_, earlier_ ? earlier_->c_str() : nullptr); }

 private:
  const char* key_;
  std::optional<std::string> earlier_;
};

/// The same, unless the option has a value already, or `value` is null.
class GdalDefault {
 public:
  GdalDefault(const char* key, const char* value) {
    if (value != nullptr && CPLGetConfigOption(key, nullptr) == nullptr)
      setting_.emplace(key, value);
  }

 private:
  std::optional<GdalSetting> setting_;
};

}  // namespace rasterproc
