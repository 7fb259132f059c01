#pragma once

#include "analysis/answers/sets.h"
#include "analysis/grouping.h"
#include "commands/invocation.h"

namespace jddr {

// jddr's own commands. Each is its parameters and one call.

Commands dumpCommands();
Commands threadCommands();
Commands heapCommands();
Commands graphCommands();
Commands gateCommands();
Command nativeCommand();

constexpr Parameter kOfClassOption{"--of-class", "CLASS",
                                   "Of all the live objects of these classes; * is a wildcard"};
constexpr Parameter kOfSqlOption{"--of-sql", "QUERY",
                                 "Of the objects in the first column of an SQL query"};
constexpr Parameter kGroupByOption{"--group-by", "GROUP", "Add up by class, package or loader"};

/// Nothing if neither option was given. Throws UsageError for both, or for one with an ADDRESS.
std::optional<answers::ObjectSet> objectSetOf(const Invocation& call);
std::optional<GroupBy> groupingOf(const Invocation& call);

/// As `export --hprof`.
void exportHeap(const Invocation& call, const std::string& path, bool liveOnly = false);

}  // namespace jddr
