find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Optimising the tests would take far longer than running them does.
add_compile_options(-O0)

add_library(jddr_test_support STATIC)
jddr_folder_sources(jddr_test_support support/*.cpp)
target_include_directories(jddr_test_support PUBLIC .)
target_link_libraries(jddr_test_support PUBLIC jddr_api jddr_manifest rapidcheck Catch2::Catch2)
target_compile_definitions(jddr_test_support PUBLIC JDDR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Under the sanitizers, the few tests of large heaps would take minutes.
if(JDDR_FUZZ)
  set(quick_only "~[large]")
endif()

add_custom_target(unit_tests DEPENDS golden_test)
# One program for each folder, so that an edit relinks little.
get_property(layers GLOBAL PROPERTY JDDR_LAYERS)
foreach(folder IN LISTS layers ITEMS generator)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    add_executable(${folder}_test)
    jddr_folder_sources(${folder}_test ${folder}/*.cpp)
    target_link_libraries(${folder}_test PRIVATE jddr_test_main jddr_test_support)
    add_dependencies(unit_tests ${folder}_test)
    add_test(NAME ${folder} COMMAND ${folder}_test ${quick_only})
    set_tests_properties(${folder} PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endforeach()

# The fuzzers use the goldens' dumps too.
add_library(jddr_golden_dumps STATIC)
jddr_folder_sources(jddr_golden_dumps golden/dumps/*.cpp)
target_link_libraries(jddr_golden_dumps PUBLIC jddr_test_support)
file(GLOB golden_sources CONFIGURE_DEPENDS golden/*.cpp)
add_executable(golden_test ${golden_sources})
target_link_libraries(golden_test PRIVATE jddr_test_main jddr_golden_dumps)
add_test(NAME golden COMMAND golden_test)
set_tests_properties(golden PROPERTIES LABELS unit)

add_library(jddr_test_main STATIC main.cpp)
target_link_libraries(jddr_test_main PUBLIC Catch2::Catch2)

if(JDDR_FUZZ)
  add_subdirectory(fuzz)
endif()

# Never built: it puts the sources that other builds compile into the database that clang-tidy reads.
file(GLOB built_elsewhere CONFIGURE_DEPENDS fuzz/*.cpp ../examples/*/*.cpp)
add_library(lint_only OBJECT EXCLUDE_FROM_ALL ${built_elsewhere})
target_link_libraries(lint_only PRIVATE jddr_test_support)
set_target_properties(lint_only PROPERTIES UNITY_BUILD OFF)
