"""A real car's data: ROS bags, the community's logs, and lidar."""
