// Changing the structure of a registry, entity by entity. EnTT does it at once, with no commands.
// Going straight to a storage, as its manual advises, saves a look-up in each call.
#pragma once

#include "entt_usual.hpp"

struct AddRemove : Simulation {
    AddRemove(Values values) { spawn_bodies(registry, values); }
    void frame() override {
        auto &data = registry.storage<Data>();
        registry.view<Position>().each([&](entt::entity entity, const Position &position) {
            if (data.contains(entity)) data.get(entity).value = position.x;
            else data.emplace(entity, position.x);
        });
        registry.view<Data>().each([&](entt::entity entity, const Data &own) {
            if (own.value < KEPT_FROM) data.erase(entity);
        });
    }
    Rows result() override { return {read(registry, &Data::value), read(registry, &Position::x)}; }
};

template <bool TimesAdding> struct Population : Simulation {
    long count;
    double before = 0;
    Population(Values values) : count(values.count) {}
    void turn(bool is_adding) {
        auto &positions = registry.storage<Position>();
        auto &velocities = registry.storage<Velocity>();
        if (is_adding)
            for (long index = 0; index < count; index++) {
                const auto entity = registry.create();
                positions.emplace(entity, float(index), 1.0f);
                velocities.emplace(entity, 2.0f, 3.0f);
            }
        else
            for (const auto entity : registry.view<Position>()) registry.destroy(entity);
    }
    void prepare() override {
        turn(!TimesAdding);
        before = registry.storage<entt::entity>().free_list();
    }
    void frame() override { turn(TimesAdding); }
    Rows result() override {
        Rows rows = read_moving(registry);
        rows.insert(rows.begin(), {before});
        return rows;
    }
};

template <bool TimesAdding> struct Fire : Simulation {
    double before = 0;
    Fire(Values values) { spawn_bodies(registry, values); }
    void turn(bool is_adding) {
        auto &burning = registry.storage<Data>();
        if (is_adding)
            registry.view<Position>().each([&](entt::entity entity, const Position &position) {
                burning.emplace(entity, position.x);
            });
        else
            for (const auto entity : registry.view<Position>()) burning.remove(entity);
    }
    void prepare() override {
        turn(!TimesAdding);
        before = registry.storage<Data>().size();
    }
    void frame() override { turn(TimesAdding); }
    Rows result() override { return {{before}, read(registry, &Data::value)}; }
};
