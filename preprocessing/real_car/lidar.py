"""A lidar scan as a bird's-eye grid.

A scan is stored as a .npy file: Velodyne packets (n x 1206 bytes) or points (n x 3 floats).
Points are in ROS's frame: x ahead, y left, z up, in metres from the sensor.
"""

import io

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.extras import import_extra

PACKET_BYTES = 1206
GRID_SHAPE = (40, 40, 2)  # Far to near, left to right; the points' density and greatest height.
_CELL_M, _AHEAD_M, _BESIDE_M = 1.0, 35.0, 20.0
_LOWEST_M, _HIGHEST_M = -2.5, 1.5


def points_from_scan(stored: bytes) -> Floats:
    try:
        scan = np.load(io.BytesIO(stored))
        if scan.dtype != np.uint8:
            return np.asarray(scan.reshape(-1, 3))
        velodyne = import_extra("velodyne_decoder", "bags")
        # Packet times serve only to time the points, which a grid has no use for.
        packets = [velodyne.VelodynePacket(0.0, packet.tobytes()) for packet in scan]
        _, points = velodyne.ScanDecoder(velodyne.Config()).decode(velodyne.PacketVector(packets))
    except (ValueError, TypeError, RuntimeError, EOFError) as error:
        raise InputError(f"A lidar scan cannot be decoded: {error}") from error
    return np.asarray(points[:, :3])


def birds_eye_grid(points: Floats) -> Floats:
    ahead_m, left_m, up_m = points.T
    row, column = (_AHEAD_M - ahead_m) / _CELL_M, (_BESIDE_M - left_m) / _CELL_M
    rows, columns, _ = GRID_SHAPE
    inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    inside &= (up_m > _LOWEST_M) & (up_m < _HIGHEST_M)
    cells = row[inside].astype(int) * columns + column[inside].astype(int)
    grid = np.zeros((2, rows * columns), np.float32)
    grid[0] = np.log1p(np.bincount(cells, minlength=rows * columns)) / 4
    np.maximum.at(grid[1], cells, (up_m[inside] - _LOWEST_M) / (_HIGHEST_M - _LOWEST_M))
    return np.ascontiguousarray(grid.T).reshape(GRID_SHAPE)
