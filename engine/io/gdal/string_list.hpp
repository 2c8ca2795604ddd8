#pragma once

#include <cpl_string.h>

#include <string>
#include <utility>
#include <vector>

namespace rasterproc {

inline std::vector<std::string> to_strings(CSLConstList list) {
  return {list, list + CSLCount(list)};
}

/// A list of strings in GDAL's form, such as "KEY=VALUE" options. Keys may have any letter case.
class StringList {
 public:
  StringList() = default;
  /// Takes over a list that GDAL has made for its caller, which may be null.
  explicit StringList(char** list) : list_(list) {}
  /// No strings make a null list. Of a folder, GDAL takes that for "unknown" and not for "empty".
  explicit StringList(const std::vector<std::string>& strings) {
    if (strings.empty()) return;
    list_ = static_cast<char**>(CPLCalloc(strings.size() + 1, sizeof(char*)));
    for (std::size_t i = 0; i < strings.size(); ++i) list_[i] = CPLStrdup(strings[i].c_str());
  }
  StringList(const StringList& other) : list_(CSLDuplicate(other.list_)) {}
  StringList(StringList&& other) noexcept : list_(other.release()) {}
  StringList& operator=(StringList other) noexcept {
    std::swap(list_, other.list_);
    return *this;
  }
  ~StringList() { CSLDestroy(list_); }

  [[nodiscard]] char** get() const { return list_; }
  [[nodiscard]] bool empty() const { return CSLCount(list_) == 0; }
  char** release() { return std::exchange(list_, nullptr); }
  [[nodiscard]] std::vector<std::string> strings() const { return to_strings(list_); }

  void set(const char* key, const std::string& value) {
    list_ = CSLSetNameValue(list_, key, value.c_str());
  }
  void remove(const char* key) { list_ = CSLSetNameValue(list_, key, nullptr); }
  [[nodiscard]] bool has(const char* key) const { return value(key, nullptr) != nullptr; }
  [[nodiscard]] const char* value(const char* key, const char* otherwise = "") const {
    return CSLFetchNameValueDef(list_, key, otherwise);
  }
  [[nodiscard]] bool flag(const char* key, bool otherwise) const {
    return CSLFetchBoolean(list_, key, otherwise ? TRUE : FALSE) != 0;
  }

 private:
  char** list_ = nullptr;
};

}  // namespace rasterproc
