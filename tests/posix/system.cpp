#include "support/system.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <cstdlib>

namespace rasterproc::test {

int run_script(const std::string& script) {
  const std::string line = "PATH='" RASTERPROC_PROGRAM_DIR "':$PATH; (" + script + ") >.out 2>.err";
  const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe): one thread
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void* opencl_function(const char* name) { return dlsym(RTLD_NEXT, name); }

}  // namespace rasterproc::test
