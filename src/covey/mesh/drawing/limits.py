"""What one camera's view can have. All of it fits any WebGPU device."""

MOST_LIGHTS = 128
MOST_SHADOWED_SUNS = 2
MOST_SHADOWED_LAMPS = 8  # A lamp is a point light or a spot light.
MOST_CASCADES = 4
MOST_MAPS = MOST_CASCADES * MOST_SHADOWED_SUNS + 6 * MOST_SHADOWED_LAMPS
SUN_SIDE = 2048  # in texels, of a cascade
LAMP_SIDE = 1024
MOST_BUFFER = 256 << 20
