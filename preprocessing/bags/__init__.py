"""From ROS 1 bags to a recording, with no ROS. This needs the `bags` extra."""
