// What entt_driver.py calls. It defines the constants of rules.py as macros.
#include <string_view>

#include "entt_battle.hpp"
#include "entt_commands.hpp"

static Rows last_result;

extern "C" {

const char *version() { return ENTT_VERSION; }

Simulation *create(const char *workload, const float *numbers, long count, const float *ships,
                   long ship_count) {
    const std::string_view name = workload;
    const Values values{numbers, count};
    if (name == "SimpleInsert") return new SimpleInsert(values);
    if (name == "SimpleIteration") return new SimpleIteration(values);
    if (name == "FragmentedIteration") return new FragmentedIteration(values);
    if (name == "HeavyCompute") return new HeavyCompute(values);
    if (name == "Schedule") return new Schedule(values);
    if (name == "AddRemove") return new AddRemove(values);
    if (name == "Serialisation") return new Serialisation(values);
    if (name == "Spawn") return new Population<true>(values);
    if (name == "Despawn") return new Population<false>(values);
    if (name == "Insert") return new Fire<true>(values);
    if (name == "Remove") return new Fire<false>(values);
    if (name == "BulletHell") return new BulletHell(values, {ships, ship_count});
    return nullptr;
}

void destroy(Simulation *simulation) { delete simulation; }

void prepare(Simulation *simulation) { simulation->prepare(); }

// Frames are looped over here, so that the cost of a call from Python is spread over them.
void run_frames(Simulation *simulation, long frames) {
    while (frames--) simulation->frame();
}

long take_result(Simulation *simulation) { return (last_result = simulation->result()).size(); }

long row_size(long row) { return last_result[row].size(); }

void copy_row(long row, double *into) { std::ranges::copy(last_result[row], into); }
}
