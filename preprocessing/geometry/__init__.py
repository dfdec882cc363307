"""The one geometry that augmentation, replay, the practice track and overlays share.

| Frame  | Origin                         | Axes                   | Unit  |
|--------|--------------------------------|------------------------|-------|
| car    | the road under the rear axle   | x right, y up, z ahead | metre |
| camera | the lens                       | x right, y up, z ahead | metre |
| image  | the top left pixel's centre    | u right, v down        | pixel |

Offsets, yaw, curvature and steering are all positive to the right.
"""
