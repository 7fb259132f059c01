#include "report/html/page_data.h"
#include "report/views/stacks.h"

namespace jddr {
namespace {

constexpr size_t kStacksKibibytes = 1200, kHangsKibibytes = 200;
constexpr size_t kNamesOfGroupKibibytes = 150;

Value stateOf(const Thread& thread) {
  return hasJavaState(thread) && thread.hasState ? Value(nameOf(thread.state)) : Value();
}

Value hangValue(PageData& page, const answers::Overview& overview, const Hang& hang,
                const WaitGraph& graph) {
  const auto party = [&](const WaitGraph::Party& each) {
    const auto stack = [&](const Canvas& out) {
      StackView{out, overview.lockClasses}.frames(each.frames, each.thread);
    };
    return Value::Record{{"label", page.text(each.label)},
                         {"place", page.text(each.place)},
                         {"state", each.thread != nullptr ? stateOf(*each.thread) : Value()},
                         {"lines", each.thread != nullptr ? page.lines(stack) : Value()}};
  };
  const auto arrow = [&](const WaitGraph::Arrow& each) {
    return Value::Record{
        {"from", each.from}, {"to", each.to}, {"awaited", page.text(each.awaited)}};
  };
  const auto text = [&](const std::string& line) { return page.text(line); };
  return Value::Record{{"summary", page.text(hang.summary)},
                       {"proved", hang.proved},
                       {"evidence", Value::listOf(hang.evidence, text)},
                       {"advice", page.text(hang.advice)},
                       {"parties", Value::listOf(graph.parties, party)},
                       {"arrows", Value::listOf(graph.arrows, arrow)}};
}

Value stackGroupsValue(PageData& page, const answers::ThreadDump& dump) {
  Report unused;
  StackView view{Canvas(unused), dump.deadlocks.lockClasses};  // Copied once, as it may be large.
  const auto group = [&](const std::vector<size_t>& members) {
    const answers::ThreadStack& first = dump.stacks[members.front()];
    const auto name = [&](size_t index) { return page.text(labelOf(dump.stacks[index].thread)); };
    const auto stack = [&](const Canvas& out) {
      view.out = out;
      view.frames(first.frames, members.size() == 1 ? &first.thread : nullptr);
    };
    return Value::Record{{"state", stateOf(first.thread)},
                         {"count", members.size()},
                         {"names", page.list(kNamesOfGroupKibibytes, members, name)},
                         {"lines", page.lines(stack)}};
  };
  return Value::Record{{"total", dump.stacks.size()},
                       {"groups", page.list(kStacksKibibytes, dump.groups, group)}};
}

}  // namespace

Value::Record threadKeys(PageData& page, const answers::Overview& overview) {
  const auto& hangs = overview.triage.deadlocks;
  const auto hang = [&](size_t index) {
    return hangValue(page, overview, hangs->findings[index],
                     index < overview.waitGraphs.size() ? overview.waitGraphs[index] : WaitGraph());
  };
  return {
      {"hangs", page.list(kHangsKibibytes, hangs ? hangs->findings.size() : 0, hang)},
      {"threads", page.part(overview.threads, std::bind_front(stackGroupsValue, std::ref(page)))}};
}

}  // namespace jddr
