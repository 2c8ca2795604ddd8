# GEOS cannot be built as a unity, and most of its time goes on the standard library's headers.
cmake_language(DEFER CALL target_precompile_headers geos PRIVATE
  <algorithm> <array> <cmath> <deque> <iostream> <map> <memory> <set> <sstream> <unordered_map> <vector>)
