#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jddr {

/// "; did you mean 'histo'?", naming the candidates nearest to `typed`. Empty if none is near.
std::string didYouMean(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace jddr
