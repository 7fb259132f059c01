# Gathers a target's sources. A unity build compiles them as one unit, so that shared headers are
# parsed once. The answers and their views are many, so each of those folders is a unit too.
function(jddr_folder_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  foreach(source IN LISTS sources)
    set(group all)
    if(source MATCHES "/lib/[a-z]+/(answers|views)/")
      set(group ${CMAKE_MATCH_1})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Turns structures/<layer>/NAME.manifest into "structures/<layer>/NAME.h" and its source.
function(jddr_generate_structures layer)
  file(GLOB manifests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/structures/${layer}/*.manifest)
  set(root ${PROJECT_BINARY_DIR}/generated/${layer})
  foreach(manifest IN LISTS manifests)
    cmake_path(GET manifest STEM name)
    set(stem ${root}/structures/${layer}/${name})
    add_custom_command(
      OUTPUT ${stem}.h ${stem}.cpp
      COMMAND jddr_generator ${manifest} ${stem}
      DEPENDS jddr_generator ${manifest}
      COMMENT "Generating pointers from ${layer}/${name}.manifest")
    set_source_files_properties(${stem}.cpp PROPERTIES UNITY_GROUP generated)
    target_sources(jddr_${layer} PRIVATE ${stem}.h ${stem}.cpp)
  endforeach()
  if(manifests)
    target_include_directories(jddr_${layer} SYSTEM PUBLIC $<BUILD_INTERFACE:${root}>)
  endif()
endfunction()

# Makes lib/<layer> a library. Its include path holds a link to its own folder and nothing else,
# so including a layer that it does not name under USES fails to compile.
function(jddr_layer layer)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
  set(target jddr_${layer})
  add_library(${target} STATIC)
  set_target_properties(${target} PROPERTIES EXPORT_NAME layer_${layer})
  jddr_folder_sources(${target} ${layer}/*.cpp)
  jddr_generate_structures(${layer})

  set(view ${PROJECT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${layer} ${view}/${layer} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${view}>
                                              $<INSTALL_INTERFACE:include/jddr>)
  target_compile_definitions(${target} PRIVATE JDDR_DUMP_TEXT_ACCESS=private)
  target_compile_features(${target} PUBLIC cxx_std_20)
  list(TRANSFORM ARG_USES PREPEND jddr_)
  target_link_libraries(${target} PUBLIC ${ARG_USES} fmt::fmt PRIVATE ${ARG_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY JDDR_LAYERS ${layer})
endfunction()
