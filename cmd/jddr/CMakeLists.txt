add_executable(jddr main.cpp)
target_link_libraries(jddr PRIVATE jddr_shell)
target_link_options(jddr PRIVATE LINKER:--gc-sections LINKER:--as-needed)

# LLVM's tables have over 100,000 addresses to relocate at each start.
include(CheckLinkerFlag)
check_linker_flag(CXX "LINKER:--fatal-warnings,-z,pack-relative-relocs" JDDR_PACKS_RELOCATIONS)
if(JDDR_PACKS_RELOCATIONS)
  target_link_options(jddr PRIVATE LINKER:-z,pack-relative-relocs)
endif()
