// The module fastml._kernels.play.
#include <pybind11/stl.h>

#include "bindings/python.h"
#include "play/core.h"
#include "play/search.h"

namespace fastml {
namespace {

using namespace play;

// Any Python object with Emulator's step, ram, state and restore.
class PythonGame final : public Game {
 public:
  explicit PythonGame(py::object game) : game_(std::move(game)) {}

  void run(std::span<const Buttons> inputs) override {
    const py::gil_scoped_acquire gil;
    for (Buttons buttons : inputs) game_.attr("step")(buttons);
  }
  std::span<const uint8_t> ram() override {
    const py::gil_scoped_acquire gil;
    const Vector<uint8_t> ram(game_.attr("ram"));
    ram_.assign(ram.data(), ram.data() + ram.size());
    return ram_;
  }
  State state() override {
    const py::gil_scoped_acquire gil;
    return py::bytes(game_.attr("state")());
  }
  void restore(const State& state) override {
    const py::gil_scoped_acquire gil;
    game_.attr("restore")(py::bytes(state));
  }

 private:
  py::object game_;
  std::vector<uint8_t> ram_;
};

Rules checked_rules(std::vector<int32_t> addresses, std::vector<Ordering> objectives,
                    std::vector<double> weights, const Vector<uint8_t>& motifs) {
  const auto is_place = [&](int place) { return 0 <= place && place < std::ssize(addresses); };
  const auto is_ordering = [&](const Ordering& each) {
    return std::ranges::all_of(each, is_place);
  };
  if (weights.size() != objectives.size() || !std::ranges::all_of(objectives, is_ordering) ||
      motifs.size() < 2 * kMotifFrames || motifs.size() % kMotifFrames) {
    throw py::value_error("bad rules");
  }
  return {addresses, objectives, weights, {motifs.data(), motifs.data() + motifs.size()}};
}

std::vector<Ordering> orderings(const Vector<uint8_t>& memories, int count, uint64_t seed) {
  if (memories.ndim() != 2) throw py::value_error("the memories must be a matrix");
  const std::span bytes(memories.data(), memories.size());
  const int64_t width = memories.shape(1);
  std::vector<Ordering> found;
  run_released(1, [&](ThreadPool& pool) {
    const Changes changes(bytes, width);
    for (int i = 0; i < count; ++i) found.push_back(changes.random_ordering(seed, pool));
  });
  return found;
}

// Rounds and outcomes go between machines as tuples.

py::tuple round_to_tuple(const Round& round) {
  py::list memories, trials;
  for (const Memory& memory : round.memories) memories.append(py::bytes(memory));
  for (const Trial& each : round.trials) {
    trials.append(py::make_tuple(each.number, int(each.purpose), each.first, each.motifs,
                                 py::bytes(each.state)));
  }
  return py::make_tuple(memories, trials);
}

using TrialTuple = std::tuple<int, int, int, std::vector<int>, State>;

Round round_of(std::pair<std::vector<Memory>, std::vector<TrialTuple>> parts) {
  Round round = {std::move(parts.first), {}};
  for (const auto& [number, purpose, first, motifs, state] : parts.second) {
    round.trials.push_back({number, Purpose(purpose), first, motifs, state});
  }
  return round;
}

py::tuple outcome_to_tuple(const Outcome& outcome) {
  py::list moments;
  for (const Moment& moment : outcome.moments) {
    moments.append(py::make_tuple(py::bytes(moment.state), py::bytes(moment.memory)));
  }
  return py::make_tuple(outcome.effort.frames, outcome.effort.seconds, outcome.number, outcome.gain,
                        moments);
}

Outcome outcome_of(const py::tuple& parts) {
  const auto [frames, seconds, number, gain, moments] =
      parts.cast<std::tuple<int64_t, double, int, double, std::vector<std::pair<State, Memory>>>>();
  Outcome outcome = {{frames, seconds}, number, gain, {}};
  for (const auto& [state, memory] : moments) outcome.moments.push_back({state, memory});
  return outcome;
}

// Trials are dealt to and fro, which evens out the parts' lengths.
std::vector<Round> parts_of(const Round& round, size_t count) {
  count = std::clamp<size_t>(count, 1, round.trials.size());
  std::vector<Round> parts(count, {round.memories, {}});
  for (size_t i = 0; i < round.trials.size(); ++i) {
    parts[i / count % 2 ? count - 1 - i % count : i % count].trials.push_back(round.trials[i]);
  }
  return parts;
}

void bind_core(py::module_& module) {
  py::class_<Game>(module, "Game", py::module_local());
  py::class_<PythonGame, Game>(module, "PythonGame", py::module_local())
      .def(py::init<py::object>());
  py::class_<Core, Game>(module, "Core", py::module_local())
      .def(py::init<std::string, std::string, std::string, std::string>())
      .def_property_readonly("name", &Core::name)
      .def_property_readonly("frames_per_second", &Core::frames_per_second)
      .def("step", &Core::step)
      .def("reset", &Core::reset)
      .def("ram",
           [](py::object self) {
             const std::span<uint8_t> ram = self.cast<Core&>().writable_ram();
             return py::array_t<uint8_t>(ram.size(), ram.data(), self);
           })
      .def("state", [](Core& core) { return py::bytes(core.state()); })
      .def("restore", &Core::restore)
      .def("screen", [](const Core& core) {
        const Picture picture = core.screen();
        return py::array_t<uint8_t>({picture.height, picture.width, 3}, picture.rgb.data());
      });
}

void bind_search(py::module_& module) {
  py::class_<Rules>(module, "Rules", py::module_local())
      .def(py::init(&checked_rules))
      .def("vote",
           [](const Rules& rules, const Memory& one, const Memory& other) {
             if (std::min(one.size(), other.size()) < rules.addresses.size())
               throw py::value_error("a memory is too short");
             return rules.vote(one, other);
           })
      .def("run", [](const Rules& rules, const Round& round, const std::vector<Game*>& games) {
        if (games.empty()) throw py::value_error("a game is needed");
        Outcome outcome;
        run_released(games.size(),
                     [&](ThreadPool& pool) { outcome = run_trials(rules, round, games, pool); });
        return outcome;
      });
  py::class_<Round>(module, "Round", py::module_local())
      .def(py::pickle(&round_to_tuple,
                      [](const py::tuple& parts) {
                        return round_of(
                            parts.cast<std::pair<std::vector<Memory>, std::vector<TrialTuple>>>());
                      }))
      .def("parts", &parts_of);
  py::class_<Outcome>(module, "Outcome", py::module_local())
      .def(py::pickle(&outcome_to_tuple, &outcome_of));
  py::class_<Search>(module, "Search", py::module_local())
      .def(py::init<const Rules&, Game&, uint64_t, int64_t, std::vector<int>>(),
           py::keep_alive<1, 2>())
      .def("propose", &Search::propose)
      .def("advance",
           [](Search& search, const Round& round, const std::vector<Outcome*>& parts, Game& game) {
             Outcome outcome;
             for (Outcome* part : parts) outcome.merge(std::exchange(*part, {}));
             search.advance(round, std::move(outcome), game);
           })
      .def_property_readonly("played", &Search::played)
      .def_property_readonly("plan", &Search::plan)
      .def_property_readonly("settled", &Search::settled)
      .def_property_readonly("behind", &Search::behind)
      .def_property_readonly(
          "memory", [](const Search& search) { return py::bytes(search.present().memory); })
      .def_property_readonly("effort", [](const Search& search) {
        return std::pair(search.effort().frames, search.effort().seconds);
      });
}

}  // namespace
}  // namespace fastml

PYBIND11_MODULE(play, module) {
  using namespace fastml;
  module.doc() =
      "The emulator's front end and the search. fastml/_kernels/play.pyi describes them.";
  module.attr("MOTIF_FRAMES") = kMotifFrames;
  module.attr("MOTIFS_BEHIND") = kMotifsBehind;
  module.attr("MUTANTS") = kMutants;
  module.def("orderings", &orderings);
  bind_core(module);
  bind_search(module);
}
