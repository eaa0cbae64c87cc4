"""Particles: sparks, smoke, dust and rain."""

from covey.particles.emitter import EmitterShape, ParticleEmitter, ParticleFrames
from covey.particles.plugin import ParticlePlugin
from covey.particles.simulation import simulate_particles

__all__ = [
    "EmitterShape",
    "ParticleEmitter",
    "ParticleFrames",
    "ParticlePlugin",
    "simulate_particles",
]
