# Tracing comparisons finds magic numbers, but would slow the heap walks in the other tests.
foreach(layer dump memory)
  target_compile_options(jddr_${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
foreach(layer base types openj9 hotspot commands shell)
  target_compile_options(jddr_${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()

add_executable(fuzz_seeds seeds.cpp ../support/elf_writer.cpp ../support/minidump_writer.cpp)
target_include_directories(fuzz_seeds PRIVATE ..)
target_link_libraries(fuzz_seeds PRIVATE jddr_shell)
add_test(NAME fuzz_seeds COMMAND fuzz_seeds corpus)
set_tests_properties(fuzz_seeds PROPERTIES LABELS fuzz FIXTURES_SETUP corpus)

add_custom_target(fuzzers DEPENDS fuzz_seeds)
foreach(parser dump ddr_blob vm_structs command_line)
  add_executable(${parser}_fuzzer ${parser}_fuzzer.cpp)
  target_include_directories(${parser}_fuzzer PRIVATE ..)
  target_link_libraries(${parser}_fuzzer PRIVATE jddr_shell)
  target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${parser}_fuzzer)
endforeach()

# A short, seeded run. For a long one, give a fuzzer its corpus folder and -max_total_time.
function(jddr_fuzz_test parser corpus)
  add_test(NAME fuzz_${corpus} COMMAND ${parser}_fuzzer corpus/${corpus} -seed=1 -runs=5000
                                       -timeout=60 -rss_limit_mb=1024 -verbosity=0)
  set_tests_properties(fuzz_${corpus} PROPERTIES LABELS fuzz FIXTURES_REQUIRED corpus)
endfunction()
jddr_fuzz_test(dump elf_core)
jddr_fuzz_test(dump minidump)
jddr_fuzz_test(ddr_blob ddr_blob)
jddr_fuzz_test(vm_structs vm_structs)
jddr_fuzz_test(command_line command_line)
