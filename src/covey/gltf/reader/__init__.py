"""Reading .gltf and .glb files. A bad one raises ValueError, with the place and the cause."""
