"""What runs a network: TensorFlow to learn, and LiteRT to drive."""
