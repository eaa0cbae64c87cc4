// The field's usual workloads in EnTT. Loops use owning groups, which keep components packed and
// in one order. Workloads that only change structure have none, since groups slow that down.
#pragma once

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <entt/entt.hpp>
#include <fcntl.h>
#include <unistd.h>

using Rows = std::vector<std::vector<double>>;

// Starting values, with a row per field and a column per entity.
struct Values {
    const float *numbers;
    long count;
    float operator()(int field, long entity) const { return numbers[field * count + entity]; }
};

struct Position { float x, y; };
struct Velocity { float x, y; };
struct Rotation { float value; };
struct Size { float value; };
struct Data { float value; };
struct Matrix { float cells[16]; };
template <char Name> struct Letter { float value; };
template <int Index> struct Kind {};

struct Simulation {
    entt::registry registry;
    virtual ~Simulation() = default;
    virtual void prepare() {}
    virtual void frame() = 0;
    virtual Rows result() = 0;
};

template <class Component, class Field>
std::vector<double> read(entt::registry &registry, Field Component::*field) {
    std::vector<double> row;
    for (const Component &component : registry.storage<Component>()) row.push_back(component.*field);
    return row;
}

inline Rows read_moving(entt::registry &registry) {
    return {read(registry, &Position::x), read(registry, &Position::y),
            read(registry, &Velocity::x), read(registry, &Velocity::y)};
}

inline entt::entity spawn_body(entt::registry &registry, Values values, long index) {
    const auto entity = registry.create();
    registry.emplace<Position>(entity, values(0, index), values(1, index));
    registry.emplace<Velocity>(entity, values(2, index), values(3, index));
    return entity;
}

inline void spawn_bodies(entt::registry &registry, Values values) {
    for (long index = 0; index < values.count; index++) spawn_body(registry, values, index);
}

struct SimpleInsert : Simulation {
    std::vector<Position> positions;
    std::vector<Velocity> velocities;
    SimpleInsert(Values values) {
        for (long index = 0; index < values.count; index++) {
            positions.push_back({values(0, index), values(1, index)});
            velocities.push_back({values(2, index), values(3, index)});
        }
    }
    void prepare() override { registry = {}; }
    void frame() override {
        std::vector<entt::entity> ids(positions.size());
        registry.create(ids.begin(), ids.end());
        registry.insert<Position>(ids.begin(), ids.end(), positions.begin());
        registry.insert<Velocity>(ids.begin(), ids.end(), velocities.begin());
        registry.insert(ids.begin(), ids.end(), Rotation{2});
        registry.insert(ids.begin(), ids.end(), Size{3});
    }
    Rows result() override {
        Rows rows = read_moving(registry);
        rows.push_back(read(registry, &Rotation::value));
        rows.push_back(read(registry, &Size::value));
        return rows;
    }
};

struct SimpleIteration : Simulation {
    SimpleIteration(Values values) { spawn_bodies(registry, values); }
    void frame() override {
        registry.group<Position, Velocity>().each([](Position &position, const Velocity &velocity) {
            position.x += velocity.x * float(DELTA);
            position.y += velocity.y * float(DELTA);
        });
    }
    Rows result() override { return {read(registry, &Position::x), read(registry, &Position::y)}; }
};

struct FragmentedIteration : Simulation {
    FragmentedIteration(Values values) { fill(values, std::make_integer_sequence<int, TABLES>{}); }
    template <int... Index> void fill(Values values, std::integer_sequence<int, Index...>) {
        (fill_table<Index>(values), ...);
    }
    template <int Index> void fill_table(Values values) {
        for (long at = values.count * Index / TABLES; at < values.count * (Index + 1) / TABLES; at++) {
            const auto entity = registry.create();
            registry.emplace<Data>(entity, values(0, at));
            registry.emplace<Kind<Index>>(entity);
        }
    }
    void frame() override { registry.view<Data>().each([](Data &data) { data.value += 1; }); }
    Rows result() override { return {read(registry, &Data::value)}; }
};

inline Matrix invert(const Matrix &matrix) {
    const auto &[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = matrix.cells;
    const float s0 = a * f - e * b, s1 = a * g - e * c, s2 = a * h - e * d;
    const float s3 = b * g - f * c, s4 = b * h - f * d, s5 = c * h - g * d;
    const float c0 = i * n - m * j, c1 = i * o - m * k, c2 = i * p - m * l;
    const float c3 = j * o - n * k, c4 = j * p - n * l, c5 = k * p - o * l;
    const float scale = 1 / (s0 * c5 - s1 * c4 + s2 * c3 + s3 * c2 - s4 * c1 + s5 * c0);
    return {{(f * c5 - g * c4 + h * c3) * scale, (c * c4 - b * c5 - d * c3) * scale,
             (n * s5 - o * s4 + p * s3) * scale, (k * s4 - j * s5 - l * s3) * scale,
             (g * c2 - e * c5 - h * c1) * scale, (a * c5 - c * c2 + d * c1) * scale,
             (o * s2 - m * s5 - p * s1) * scale, (i * s5 - k * s2 + l * s1) * scale,
             (e * c4 - f * c2 + h * c0) * scale, (b * c2 - a * c4 - d * c0) * scale,
             (m * s4 - n * s2 + p * s0) * scale, (j * s2 - i * s4 - l * s0) * scale,
             (f * c1 - e * c3 - g * c0) * scale, (a * c3 - b * c1 + c * c0) * scale,
             (n * s1 - m * s3 - o * s0) * scale, (i * s3 - j * s1 + k * s0) * scale}};
}

struct HeavyCompute : Simulation {
    HeavyCompute(Values values) {
        for (long index = 0; index < values.count; index++) {
            const auto entity = registry.create();
            Matrix &matrix = registry.emplace<Matrix>(entity);
            for (int cell = 0; cell < 16; cell++) matrix.cells[cell] = values(cell, index);
            registry.emplace<Data>(entity, 0.0f);
        }
    }
    void frame() override {
        registry.group<Matrix, Data>().each([](Matrix &matrix, Data &data) {
            Matrix turned = matrix;
            for (int turn = 0; turn < INVERSIONS; turn++) turned = invert(turned);
            matrix = turned;
            data.value += matrix.cells[0];
        });
    }
    Rows result() override {
        Rows rows{read(registry, &Data::value), {}, {}};
        for (const Matrix &matrix : registry.storage<Matrix>()) {
            rows[1].push_back(matrix.cells[1]);
            rows[2].push_back(matrix.cells[14]);
        }
        return rows;
    }
};

struct Schedule : Simulation {
    using A = Letter<'A'>; using B = Letter<'B'>; using C = Letter<'C'>;
    using D = Letter<'D'>; using E = Letter<'E'>;
    Schedule(Values values) {
        for (int table = 0; table < 4; table++)
            for (long at = values.count * table / 4; at < values.count * (table + 1) / 4; at++) {
                const auto entity = registry.create();
                registry.emplace<A>(entity, values(0, at));
                registry.emplace<B>(entity, values(1, at));
                if (table >= 1) registry.emplace<C>(entity, values(2, at));
                if (table == 2) registry.emplace<D>(entity, values(3, at));
                if (table == 3) registry.emplace<E>(entity, values(3, at));
            }
    }
    void frame() override {
        const auto swap = [](auto &one, auto &other) { std::swap(one.value, other.value); };
        registry.group<A, B>().each(swap);
        registry.group<C, D>().each(swap);
        registry.group<E>(entt::get<C>).each(swap);  // Only one group can own C.
    }
    Rows result() override {
        return {read(registry, &A::value), read(registry, &B::value), read(registry, &C::value),
                read(registry, &D::value), read(registry, &E::value)};
    }
};

// EnTT leaves the format to its user. This one is raw bytes, and is flushed as Covey's is.
struct Serialisation : Simulation {
    entt::registry loaded;
    std::string folder = std::filesystem::temp_directory_path() / "entt-XXXXXX";
    Serialisation(Values values) {
        if (!mkdtemp(folder.data())) throw std::system_error(errno, std::generic_category());
        spawn_bodies(registry, values);
    }
    ~Serialisation() { std::filesystem::remove_all(folder); }
    void prepare() override { loaded = {}; }
    void frame() override {
        const std::string path = folder + "/world", draft = folder + "/draft";
        std::vector<char> bytes(1 << 16);
        size_t size = 0;
        auto put = [&](const auto &value) {
            if (size + sizeof value > bytes.size()) bytes.resize(2 * bytes.size());
            std::memcpy(&bytes[size], &value, sizeof value);
            size += sizeof value;
        };
        entt::snapshot{registry}.get<entt::entity>(put).get<Position>(put).get<Velocity>(put);
        FILE *file = std::fopen(draft.c_str(), "wb");
        std::fwrite(bytes.data(), 1, size, file);
        std::fflush(file);
        fsync(fileno(file));
        std::fclose(file);
        std::filesystem::rename(draft, path);
        const int listing = open(folder.c_str(), O_RDONLY);
        fsync(listing);
        close(listing);

        file = std::fopen(path.c_str(), "rb");
        std::vector<char> stored(std::filesystem::file_size(path));
        stored.resize(std::fread(stored.data(), 1, stored.size(), file));
        std::fclose(file);
        const char *next = stored.data();
        auto take = [&](auto &value) {
            std::memcpy(&value, next, sizeof value);
            next += sizeof value;
        };
        entt::snapshot_loader{loaded}.get<entt::entity>(take).get<Position>(take).get<Velocity>(take);
    }
    Rows result() override { return read_moving(loaded); }
};
