#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "device/driver/opencl.hpp"

namespace rasterproc {

/// The programs that were used last. A thread waits for a build only if it wants that very program.
class ProgramCache {
 public:
  cl::Program get(const std::string& source, const std::string& options,
                  const std::function<cl::Program()>& build);

 private:
  struct Entry {
    std::string source;
    std::string options;
    std::mutex building{};
    cl::Program program{};  ///< Null until a build has succeeded.
  };

  std::shared_ptr<Entry> entry_for(const std::string& source, const std::string& options);

  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The latest first.
};

}  // namespace rasterproc
