cdef extern from "covey/ecs/core/floats.h":
    object recycled_float "covey_float"(double value)
