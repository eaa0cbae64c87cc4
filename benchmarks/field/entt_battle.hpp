// The whole frame of a bullet-hell game in EnTT: a group for the bullets, a dispatcher for the
// hits and a reactive storage for the changes. EnTT has no grid, so this has one made to measure.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "entt_usual.hpp"

struct Bullet { float life; };
struct Ship { long damage; };
struct Hit { entt::entity ship; };

// Points sorted by cell, over an arena of known size.
struct Grid {
    struct Point { Position at; entt::entity entity; };
    int columns;
    std::vector<int> starts;
    std::vector<Point> points;

    int cell(float at) const { return std::clamp(int(at * float(1 / CELL_SIZE)), 0, columns - 1); }

    template <class View> void fill(View view, size_t count) {
        starts.assign(columns * columns + 2, 0);
        points.resize(count);
        view.each([&](const Ship &, Position at) { starts[cell(at.y) * columns + cell(at.x) + 2]++; });
        for (size_t index = 2; index < starts.size(); index++) starts[index] += starts[index - 1];
        view.each([&](entt::entity entity, const Ship &, Position at) {
            points[starts[cell(at.y) * columns + cell(at.x) + 1]++] = {at, entity};
        });
    }

    template <class Visit> void near(Position at, float radius, Visit visit) const {
        const int left = cell(at.x - radius), right = cell(at.x + radius);
        for (int y = cell(at.y - radius), top = cell(at.y + radius); y <= top; y++) {
            const int stop = starts[y * columns + right + 1];
            for (int row = starts[y * columns + left]; row < stop; row++) {
                const float dx = points[row].at.x - at.x, dy = points[row].at.y - at.y;
                if (dx * dx + dy * dy <= radius * radius) visit(points[row].entity);
            }
        }
    }
};

struct BulletHell : Simulation {
    entt::dispatcher dispatcher;
    entt::storage_for_t<entt::reactive> &changed = registry.storage<entt::reactive>();
    Grid grid;
    int64_t shots, rate, side, redrawn = 0;

    BulletHell(Values bullets, Values ships)
        : shots(bullets.count), rate(shots / LIFE), side(8 * int64_t(std::sqrt(shots))) {
        grid.columns = side / CELL_SIZE + 1;
        changed.on_update<Ship>();
        dispatcher.sink<Hit>().connect<&BulletHell::hurt>(*this);
        for (long index = 0; index < bullets.count; index++)
            registry.emplace<Bullet>(spawn_body(registry, bullets, index), bullets(4, index));
        for (long index = 0; index < ships.count; index++) {
            const auto ship = registry.create();
            registry.emplace<Position>(ship, ships(0, index), ships(1, index));
            registry.emplace<Ship>(ship, 0);
        }
    }

    void hurt(const Hit &hit) { registry.patch<Ship>(hit.ship, [](Ship &ship) { ship.damage++; }); }

    void frame() override {
        auto bullets = registry.group<Position, Velocity, Bullet>();
        auto &ships = registry.storage<Ship>();
        bullets.each([](Position &position, const Velocity &velocity, const Bullet &) {
            position.x += velocity.x * float(DELTA);
            position.y += velocity.y * float(DELTA);
        });
        grid.fill(registry.view<Ship, Position>(), ships.size());
        bullets.each([&](const Position &position, const Velocity &, const Bullet &) {
            grid.near(position, RADIUS, [&](entt::entity ship) { dispatcher.enqueue<Hit>(ship); });
        });
        dispatcher.update();
        for (const auto ship : changed) redrawn += ships.get(ship).damage;
        changed.clear();
        bullets.each([&](entt::entity entity, const Position &, const Velocity &, Bullet &bullet) {
            if (--bullet.life <= 0) registry.destroy(entity);
        });
        for (int64_t count = 0; count < rate; count++) fire(shots++);
    }

    void fire(int64_t shot) {
        const uint32_t first = shot * 1103515245;
        const uint32_t second = (first ^ first >> 15) * 739982445u;
        const uint32_t third = (second ^ second >> 13) * 695872825u;
        const auto entity = registry.create();
        registry.emplace<Position>(entity, float(second % side), float((third >> 8) % side));
        registry.emplace<Velocity>(entity, (first >> 25) * 4.0f - 256, (second >> 25) * 4.0f - 256);
        registry.emplace<Bullet>(entity, float(LIFE));
    }

    Rows result() override {
        Rows rows(5);
        for (auto [entity, at, speed, bullet] : registry.group<Position, Velocity, Bullet>().each()) {
            const float fields[] = {at.x, at.y, speed.x, speed.y, bullet.life};
            for (int field = 0; field < 5; field++) rows[field].push_back(fields[field]);
        }
        rows.push_back(read(registry, &Ship::damage));
        rows.push_back({double(redrawn)});
        return rows;
    }
};
