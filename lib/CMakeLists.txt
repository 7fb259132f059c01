jddr_layer(base LIBRARIES TBB::tbb ${JDDR_LLVM_SUPPORT})
jddr_layer(dump USES base LIBRARIES ${JDDR_LLVM_OBJECT} PkgConfig::Archive)
jddr_layer(memory USES dump LIBRARIES ${JDDR_LLVM_OBJECT})
jddr_layer(native USES memory LIBRARIES PkgConfig::Dw ${JDDR_LLVM_DISASSEMBLERS})
jddr_layer(types USES memory)
jddr_layer(jvm USES types native LIBRARIES ${JDDR_LLVM_SUPPORT})
jddr_layer(jdk USES jvm)
jddr_layer(openj9 USES jdk)
jddr_layer(hotspot USES jdk)
jddr_layer(session USES jdk LIBRARIES jddr_openj9 jddr_hotspot)
jddr_layer(analysis USES session LIBRARIES nlohmann_json::nlohmann_json TBB::tbb ${JDDR_LLVM_SUPPORT})
jddr_layer(report USES analysis LIBRARIES nlohmann_json::nlohmann_json ${JDDR_LLVM_SUPPORT})
jddr_layer(commands USES report LIBRARIES CLI11::CLI11 ${JDDR_LLVM_SUPPORT})
jddr_layer(ddr USES commands LIBRARIES jddr_openj9 ${JDDR_LLVM_SUPPORT})
jddr_layer(shell USES ddr LIBRARIES PkgConfig::Edit spdlog::spdlog ${JDDR_LLVM_SUPPORT})
target_compile_definitions(jddr_shell PRIVATE JDDR_VERSION="${PROJECT_VERSION}")

# What programs outside link, as jddr::jddr.
add_library(jddr_api INTERFACE)
set_target_properties(jddr_api PROPERTIES EXPORT_NAME jddr)
target_include_directories(jddr_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:include>)
target_link_libraries(jddr_api INTERFACE jddr_shell jddr_openj9 jddr_hotspot)

# The HTML report's page, script and style become string literals: "embedded/NAME.inc".
file(GLOB assets CONFIGURE_DEPENDS report/html/assets/*)
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  file(READ ${asset} content)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report/embedded/${name}.inc
       CONTENT "R\"asset(@content@)asset\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
endforeach()
target_include_directories(jddr_report PRIVATE ${PROJECT_BINARY_DIR}/generated/report)
