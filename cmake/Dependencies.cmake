find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Archive REQUIRED IMPORTED_TARGET libarchive libzstd zlib)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(Sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.38)
pkg_check_modules(Edit REQUIRED IMPORTED_TARGET libedit)

# Debian keeps each LLVM under its own prefix. Pass -DLLVM_DIR to choose another.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
find_package(LLVM REQUIRED CONFIG HINTS ${llvm_prefixes})

# Static, so that the program starts quickly and runs where there is no LLVM.
llvm_map_components_to_libnames(JDDR_LLVM_SUPPORT support demangle)
llvm_map_components_to_libnames(JDDR_LLVM_OBJECT object)
set(disassembler_components mcdisassembler)
foreach(cpu X86 AArch64 PowerPC SystemZ)
  list(APPEND disassembler_components ${cpu}Disassembler ${cpu}Desc ${cpu}Info)
endforeach()
llvm_map_components_to_libnames(JDDR_LLVM_DISASSEMBLERS ${disassembler_components})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
