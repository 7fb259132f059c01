# shellcheck shell=bash
# use_ccache_in CHECKOUT: lets release builds in different checkouts share their objects.
use_ccache_in() {
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  export CCACHE_BASEDIR=$1
  # -Werror changes no object, and a fresh clone's files are too new for ccache's liking.
  export CCACHE_IGNOREOPTIONS=-Werror CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
}
