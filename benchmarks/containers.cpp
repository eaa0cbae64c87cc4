// The systems of container_work.py, with the standard containers.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <numeric>
#include <queue>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

using Int = std::int64_t;
using Cell = std::pair<Int, Int>;

struct CellHash {
    std::size_t operator()(const Cell& cell) const noexcept {
        return cell.first * 1000003 + cell.second;
    }
};

template <typename T>
using ByCell = std::unordered_map<Cell, T, CellHash>;

static const Cell STEPS[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
static const double CELL = 16.0;

static bool is_open(const bool* walls, Int size, Int x, Int y) {
    return 0 <= x && x < size && 0 <= y && y < size && !walls[y * size + x];
}

extern "C" void find_paths(Int count, const Int* starts, Int* answers, const bool* walls, Int size) {
    using Entry = std::pair<Int, Cell>;
    const Cell goal{size - 1, size - 1};
    for (Int walker = 0; walker < count; walker++) {
        Cell current{starts[2 * walker], starts[2 * walker + 1]};
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
        ByCell<Int> cost{{current, 0}};
        ByCell<Cell> came_from;
        frontier.push({0, current});
        while (!frontier.empty()) {
            current = frontier.top().second;
            frontier.pop();
            if (current == goal) break;
            const Int new_cost = cost[current] + 1;
            for (auto [dx, dy] : STEPS) {
                const Cell step{current.first + dx, current.second + dy};
                if (!is_open(walls, size, step.first, step.second)) continue;
                auto [known, is_new] = cost.try_emplace(step, new_cost);
                if (is_new || new_cost < known->second) {
                    known->second = new_cost;
                    came_from[step] = current;
                    frontier.push({new_cost + 2 * (size - 1) - step.first - step.second, step});
                }
            }
        }
        std::vector<Cell> path;
        for (auto at = came_from.find(current); at != came_from.end(); at = came_from.find(at->second)) {
            path.push_back(at->first);
        }
        answers[walker] = path.size() + cost.size();
    }
}

extern "C" void flood(Int count, const Int* starts, Int* answers, const bool* walls, Int size) {
    for (Int walker = 0; walker < count; walker++) {
        const Cell start{starts[2 * walker], starts[2 * walker + 1]};
        std::deque<std::tuple<Int, Int, Int>> queue{{start.first, start.second, 0}};
        std::unordered_set<Cell, CellHash> seen{start};
        Int total = 0;
        while (!queue.empty()) {
            auto [old_x, old_y, distance] = queue.front();
            queue.pop_front();
            total += distance;
            for (auto [dx, dy] : STEPS) {
                const Int x = old_x + dx, y = old_y + dy;
                if (is_open(walls, size, x, y) && seen.insert({x, y}).second) {
                    queue.emplace_back(x, y, distance + 1);
                }
            }
        }
        answers[walker] = total;
    }
}

extern "C" void count_neighbours(Int count, const float* spots, Int* answers) {
    ByCell<std::vector<std::tuple<Int, double, double>>> cells;
    const auto cell_of = [&](Int at) {
        return Cell(std::floor(spots[2 * at] / CELL), std::floor(spots[2 * at + 1] / CELL));
    };
    for (Int at = 0; at < count; at++) {
        cells[cell_of(at)].emplace_back(at, spots[2 * at], spots[2 * at + 1]);
    }
    for (Int at = 0; at < count; at++) {
        const auto [column, row] = cell_of(at);
        Int found = 0;
        for (Int dx = -1; dx <= 1; dx++) {
            for (Int dy = -1; dy <= 1; dy++) {
                const auto cell = cells.find({column + dx, row + dy});
                if (cell == cells.end()) continue;
                for (auto [other, x, y] : cell->second) {
                    const double gap_x = x - spots[2 * at], gap_y = y - spots[2 * at + 1];
                    found += other != at && gap_x * gap_x + gap_y * gap_y < CELL * CELL;
                }
            }
        }
        answers[at] = found;
    }
}

struct Fighter {
    Int seed;
    std::vector<Int> hits;
    std::unordered_map<std::string, Int> cooldowns;
};

extern "C" void fight(Int count, const Int* seeds, Int* answers) {
    static const std::string SPELLS[] = {"fire", "frost", "heal", "dash"};
    static std::vector<Fighter> fighters;
    while (Int(fighters.size()) < count) fighters.push_back({seeds[fighters.size()], {}, {}});
    for (Int at = 0; at < count; at++) {
        Fighter& fighter = fighters[at];
        fighter.seed = (fighter.seed * 1103515245 + 12345) & 0x7FFFFFFF;
        fighter.hits.push_back(fighter.seed >> 24);
        if (fighter.hits.size() > 8) fighter.hits.erase(fighter.hits.begin());
        for (auto& [spell, left] : fighter.cooldowns) left = std::max<Int>(0, left - 1);
        Int& left = fighter.cooldowns[SPELLS[fighter.seed >> 16 & 3]];
        if (left == 0) {
            left = 5;
            answers[at] += std::accumulate(fighter.hits.begin(), fighter.hits.end(), Int(0));
        }
    }
}
