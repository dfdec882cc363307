"""The 3D world: circuits, the simulator's car on them, and what its cameras see.

Points are (east, up, north) in metres. Yaw is clockwise from north.
"""
